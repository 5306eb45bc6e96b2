import { encodeProc } from '../base/proc.js';
import { attempt } from '../base/procfs.js';
import type { DirectiveObject } from '../codec/attributes.js';
import type { PmixEvent } from './events.js';

export type Check = (field: unknown) => boolean;

export const isText: Check = (field) => typeof field === 'string';

export const isProc: Check = (field) =>
  Array.isArray(field) && !!encodeProc({ nspace: field[0] as unknown, rank: field[1] as unknown });

export const listOf =
  (isItem: Check): Check =>
  (field) =>
    Array.isArray(field) && field.every(isItem);

export function withFields(checks: Record<string, Check>): Check {
  const names = Object.keys(checks);
  return (parsed) => names.every((name) => checks[name]!((parsed as Record<string, unknown>)[name]));
}

/** The messages of one of the package's own protocols. Each is an event that carries JSON. */
export class Protocol<Message> {
  /**
   * `key` has the version in it, so that a message of another version is not even seen. Servers keep a message that
   * `lasts` for those who listen later.
   */
  constructor(
    readonly code: number,
    readonly key: string,
    private readonly isMessage: (parsed: Record<string, unknown>) => boolean,
    private readonly lasts = false,
  ) {}

  /** The info of the event that carries `message`. */
  write(message: Message): DirectiveObject {
    return {
      PMIX_EVENT_DO_NOT_CACHE: !this.lasts || undefined,
      PMIX_EVENT_NON_DEFAULT: true,
      [this.key]: JSON.stringify(message),
    };
  }

  /** Any process can send any event, so what is no message is ignored. */
  read({ status, info }: Pick<PmixEvent, 'status' | 'info'>): Message | undefined {
    return status === this.code ? this.parse(info[this.key]) : undefined;
  }

  parse(text: unknown): Message | undefined {
    if (typeof text !== 'string') return undefined;
    const parsed = attempt(() => JSON.parse(text) as Record<string, unknown> | null);
    return parsed && attempt(() => this.isMessage(parsed)) ? (parsed as Message) : undefined;
  }
}
