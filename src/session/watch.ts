// Changes are found by comparing lists, since most launchers send no event for a set that goes, and none for
// groups. The events that do come only bring the next comparison forward.
import type { CallOptions } from '../base/deadline.js';
import { show } from '../base/show.js';
import { Stream } from '../base/stream.js';
import { KeepAlive } from '../binding/queue.js';
import type { Client } from '../client/client.js';
import type { Subscription } from '../role/events.js';
import type { Catalog, ProcessSet } from './catalog.js';
import { unknown } from './launcher.js';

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

export class Watch extends Stream<ProcessSetChange> implements ProcessSetWatch {
  readonly #keepAlive = new KeepAlive();
  readonly #catalog: Catalog;
  readonly #timer: NodeJS.Timeout;
  #known = new Map<string, ProcessSet>();
  #state: 'idle' | 'looking' | 'outdated' | 'closed' = 'idle';

  constructor(client: Client, catalog: Catalog, options: WatchOptions | undefined) {
    const { signal } = client.begin('watch', [], options);
    const interval = options?.interval ?? 500;
    if (typeof interval !== 'number' || !(interval >= 1 && interval < 2 ** 31)) {
      throw new RangeError(`The option interval takes milliseconds from 1 to 2^31; got ${show(interval)}`);
    }
    const abort = () => this.fail(signal?.reason);
    super({
      limit: { operation: 'watch', most: 10_000, unit: 'items' },
      onEnd: async () => {
        this.#state = 'closed';
        this.#keepAlive.set(false);
        clearTimeout(this.#timer);
        signal?.removeEventListener('abort', abort);
        disown();
        await (await subscribed)?.close();
      },
    });
    this.#catalog = catalog;
    this.#keepAlive.set(true);
    this.#timer = setTimeout(() => void this.#look(), interval).unref();
    const disown = client.own({ close: () => this.end() });
    signal?.addEventListener('abort', abort);
    const subscribed = client
      .on(hints, () => void this.#look())
      .then((subscription) => subscription.unref(), unknown)
      .catch((error: unknown) => void this.fail(error));
    void subscribed.then(() => this.#look());
  }

  async #look(): Promise<void> {
    if (this.#state === 'looking') this.#state = 'outdated';
    if (this.#state !== 'idle') return;
    this.#state = 'looking';
    await this.#catalog.list().then(
      (sets) => this.#compare(sets),
      (error: unknown) => this.fail(error),
    );
    this.#rest();
  }

  #rest(): void {
    if (this.#state === 'closed') return;
    const outdated = this.#state === 'outdated';
    this.#state = 'idle';
    if (outdated) void this.#look();
    else this.#timer.refresh();
  }

  #compare(sets: readonly ProcessSet[]): void {
    const before = this.#known;
    this.#known = new Map(sets.map((set) => [set.name, set]));
    for (const set of before.values()) {
      if (!isSame(set, this.#known.get(set.name))) this.push({ type: 'removed', set });
    }
    for (const set of sets) if (!isSame(set, before.get(set.name))) this.push({ type: 'added', set });
  }

  unref(): this {
    this.#keepAlive.set(false);
    return this;
  }

  ref(): this {
    this.#keepAlive.set(this.#state !== 'closed');
    return this;
  }
}
