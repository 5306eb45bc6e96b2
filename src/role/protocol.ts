import { attempt } from '../base/procfs.js';
import type { DirectiveObject } from '../codec/attributes.js';
import type { PmixEvent } from './events.js';

/** The messages of one of the package's own protocols. Each is an event that carries JSON. */
export class Protocol<Message> {
  /** `key` has the version in it, so that a message of another version is not even seen. */
  constructor(
    readonly code: number,
    private readonly key: string,
    private readonly isMessage: (parsed: Record<string, unknown>) => boolean,
  ) {}

  /** The info of the event that carries `message`. */
  write(message: Message): DirectiveObject {
    return {
      PMIX_EVENT_DO_NOT_CACHE: true,
      PMIX_EVENT_NON_DEFAULT: true,
      [this.key]: JSON.stringify(message),
    };
  }

  /** Any process can send any event, so what is no message is ignored. */
  read({ status, info }: PmixEvent): Message | undefined {
    const text = info[this.key];
    if (status !== this.code || typeof text !== 'string') return undefined;
    const parsed = attempt(() => JSON.parse(text) as Record<string, unknown> | null);
    return parsed && attempt(() => this.isMessage(parsed)) ? (parsed as Message) : undefined;
  }
}
