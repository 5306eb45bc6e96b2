// Changes are found by comparing lists, since most launchers send no event for a set that goes, and none for
// groups. The events that do come only bring the next comparison forward.
import type { CallOptions } from '../base/deadline.js';
import { show } from '../base/show.js';
import type { Client } from '../client/client.js';
import { encodeCodes, StandingStream, type Subscription } from '../role/events.js';
import type { Catalog, ProcessSet } from './catalog.js';
import { unanswered } from './launcher.js';

/** A set that has come or gone. One whose members change goes and comes again. */
export interface ProcessSetChange {
  readonly type: 'added' | 'removed';
  readonly set: ProcessSet;
}

/** What `watch` takes. */
export interface WatchOptions extends CallOptions {
  /** Milliseconds between two looks at the launcher's lists. The default is 500. */
  interval?: number | undefined;
}

/** Changes for `for await`. Leaving the loop closes it. It fails when more than 10,000 wait to be read. */
export interface ProcessSetWatch extends Subscription, AsyncIterableIterator<ProcessSetChange> {}

const hints = ['PMIX_PROCESS_SET_DEFINE', 'PMIX_PROCESS_SET_DELETE', 'PMIX_EVENT_JOB_END'] as const;

const isSame = (a: ProcessSet, b: ProcessSet | undefined) =>
  a.kind === b?.kind && a.group.compare(b.group) !== 'unequal';

export class Watch extends StandingStream<ProcessSetChange> implements ProcessSetWatch {
  readonly #catalog: Catalog;
  readonly #timer: NodeJS.Timeout;
  #known = new Map<string, ProcessSet>();
  #isLooking = false;
  #isOutdated = false;

  constructor(client: Client, catalog: Catalog, options: WatchOptions | undefined) {
    const deadline = client.begin('watch', [], options);
    const interval = options?.interval ?? 500;
    if (typeof interval !== 'number' || !(interval >= 1 && interval < 2 ** 31)) {
      throw new RangeError(`The option interval takes milliseconds from 1 to 2^31; got ${show(interval)}`);
    }
    super(deadline, 10_000, () => {
      clearTimeout(this.#timer);
      return subscription.close();
    });
    this.#catalog = catalog;
    const look = () => void this.#look();
    this.#timer = setTimeout(look, interval).unref();
    const subscription = client.subscribe(encodeCodes(hints), [], look, () => this.end()).unref();
    subscription.registered.catch(unanswered).then(look, (error: unknown) => this.fail(error));
  }

  async #look(): Promise<void> {
    this.#isOutdated = this.#isLooking;
    if (this.#isLooking || !this.isOpen) return;
    this.#isLooking = true;
    await this.#catalog.list().then(
      (sets) => this.#compare(sets),
      (error: unknown) => this.fail(error),
    );
    this.#isLooking = false;
    if (this.#isOutdated) void this.#look();
    else if (this.isOpen) this.#timer.refresh();
  }

  #compare(sets: readonly ProcessSet[]): void {
    const before = this.#known;
    this.#known = new Map(sets.map((set) => [set.name, set]));
    for (const set of before.values()) {
      if (!isSame(set, this.#known.get(set.name))) this.push({ type: 'removed', set });
    }
    for (const set of sets) if (!isSame(set, before.get(set.name))) this.push({ type: 'added', set });
  }
}
