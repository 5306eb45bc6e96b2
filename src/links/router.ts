// Hands frames to their channels. A channel's first frames can come before it is opened here, and its last after it
// has been closed.
import { dropOldest, entryFor } from '../base/collections.js';
import { allocate, deliver, type Arrival, type Head } from './frame.js';
import type { Link, LinkEvents } from './link.js';

export interface Frame {
  head: Head;
  body: Uint8Array | undefined;
}

const mostRemembered = 4096;

export class Router implements LinkEvents {
  readonly #open = new Map<number, LinkEvents>();
  readonly #early = new Map<number, Array<Frame & { link: Link }>>();
  readonly #lastWords = new Map<number, Frame>();

  /** `isAnswered` picks the frames to which a closed channel gives its last word. */
  constructor(private readonly isAnswered: (head: Head) => boolean) {}

  open(channel: number, events: LinkEvents): void {
    this.#lastWords.delete(channel);
    this.#open.set(channel, events);
    for (const link of this.#replayEarly(channel)) if (link.end) events.onClose(link);
  }

  close(channel: number, lastWord: Frame): void {
    this.#open.delete(channel);
    dropOldest(this.#lastWords.set(channel, lastWord), mostRemembered);
    this.#replayEarly(channel);
  }

  onFrame(link: Link, head: Head, hasBody: boolean): Arrival | undefined {
    const events = this.#open.get(head.channel);
    if (events) return events.onFrame(link, head, hasBody);
    const lastWord = this.#lastWords.get(head.channel);
    if (lastWord) return void (this.isAnswered(head) && link.send(lastWord.head, lastWord.body));
    if (!hasBody) return this.#keep(link, { head, body: undefined });
    const bytes = allocate(head.size);
    return { bytes, complete: () => this.#keep(link, { head, body: bytes }) };
  }

  onClose(link: Link): void {
    for (const events of [...this.#open.values()]) events.onClose(link);
  }

  #keep(link: Link, frame: Frame): undefined {
    const { channel } = frame.head;
    if (this.#open.has(channel) || this.#lastWords.has(channel)) return void this.#replay(link, frame);
    entryFor(this.#early, channel, () => []).push({ ...frame, link });
    dropOldest(this.#early, mostRemembered);
  }

  /** Returns the links that they came on. */
  #replayEarly(channel: number): Set<Link> {
    const early = this.#early.get(channel) ?? [];
    this.#early.delete(channel);
    for (const frame of early) this.#replay(frame.link, frame);
    return new Set(early.map(({ link }) => link));
  }

  #replay(link: Link, { head, body }: Frame): void {
    deliver((same, hasBody) => this.onFrame(link, same, hasBody), head, body);
  }
}
