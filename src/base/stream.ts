import type { WritableOptions } from 'node:stream';
import { onAbort } from './abort.js';
import { PmixError } from './errors.js';

export interface StreamSettings<Item> {
  /** Past this much unread the stream ends, and its reader gets an error after the last item kept. */
  limit?: { operation: string; most: number; unit: string; sizeOf?: (item: Item) => number; advice?: string };
  /** Fails the stream with its reason. */
  signal?: AbortSignal | undefined;
  /** Runs once, however the stream ends. `close` waits for it. */
  onEnd?: () => unknown;
}

/** Items that arrive on their own time, for `for await`. Leaving the loop ends the stream. */
export class Stream<Item> implements AsyncIterableIterator<Item>, AsyncDisposable {
  readonly #settings: StreamSettings<Item>;
  readonly #readers: Array<(result: Promise<IteratorResult<Item>>) => void> = [];
  readonly #forgetSignal: () => void;
  #items: Item[] = [];
  #next = 0;
  #unread = 0;
  #ended = false;
  #failure: { error: unknown } | undefined;
  #cleanedUp: unknown;

  constructor(settings: StreamSettings<Item> = {}) {
    this.#settings = settings;
    this.#forgetSignal = onAbort(settings.signal, () => this.fail(settings.signal!.reason));
  }

  /** Whether items can still come. */
  get isOpen(): boolean {
    return !this.#ended;
  }

  /** Whether a reader waits for an item. */
  get isAwaited(): boolean {
    return this.#readers.length > 0;
  }

  push(item: Item): void {
    if (this.#ended) return;
    const reader = this.#readers.shift();
    if (reader) return reader(Promise.resolve({ done: false, value: item }));
    const { limit } = this.#settings;
    if (limit && this.#unread >= limit.most) {
      const { operation, most, unit, advice = '' } = limit;
      const detail =
        `More than ${most} ${unit} were waiting to be read, and later ones are lost. ${advice}`.trim();
      return this.fail(new PmixError('PMIX_ERR_OUT_OF_RESOURCE', { operation, detail }));
    }
    this.#unread += limit?.sizeOf?.(item) ?? 1;
    this.#items.push(item);
  }

  /** No more items come. Those that wait can still be read. */
  end(): void {
    if (this.#ended) return;
    this.#ended = true;
    this.#forgetSignal();
    this.#cleanedUp = this.#settings.onEnd?.();
    for (const reader of this.#readers.splice(0)) reader(this.next());
  }

  fail(error: unknown): void {
    if (!this.#ended) this.#failure = { error };
    this.end();
  }

  async next(): Promise<IteratorResult<Item>> {
    if (this.#next < this.#items.length) {
      const value = this.#items[this.#next++]!;
      this.#unread -= this.#settings.limit?.sizeOf?.(value) ?? 1;
      if (this.#next * 2 >= this.#items.length)
        [this.#items, this.#next] = [this.#items.slice(this.#next), 0];
      return { done: false, value };
    }
    if (!this.#ended) return new Promise((resolve) => this.#readers.push(resolve));
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure) throw failure.error;
    return { done: true, value: undefined };
  }

  /** Ends the stream, and drops what has not been read. */
  async close(): Promise<void> {
    [this.#items, this.#next, this.#failure] = [[], 0, undefined];
    this.end();
    await this.#cleanedUp;
  }

  async return(): Promise<IteratorResult<Item>> {
    await this.close();
    return { done: true, value: undefined };
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

/** Makes a `Writable` a process's standard input. `write` gets no bytes at its end. */
export const asInput = (write: (data: Uint8Array) => Promise<void>): WritableOptions => ({
  write: (data: Buffer, _, done) => (data.length > 0 ? void write(data).then(() => done(), done) : done()),
  final: (done) => void write(new Uint8Array()).then(() => done(), done),
});
