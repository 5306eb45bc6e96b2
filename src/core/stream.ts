import { PmixError } from './errors.js';

/** Items that arrive on their own time, for `for await`. Leaving the loop ends the stream. */
export class Stream<Item> implements AsyncIterableIterator<Item> {
  #items: Item[] = [];
  #next = 0;
  #readers: Array<(result: Promise<IteratorResult<Item>>) => void> = [];
  #ended = false;
  #failure: { error: unknown } | undefined;
  readonly #name: string;
  readonly #limit: number;
  readonly #onEnd: () => void | Promise<void>;
  #cleanedUp: void | Promise<void> = undefined;

  /** Past `limit` unread items the stream ends, and its reader gets an error after the last one kept. */
  constructor(name: string, limit: number, onEnd: () => void | Promise<void> = () => {}) {
    this.#name = name;
    this.#limit = limit;
    this.#onEnd = onEnd;
  }

  push(item: Item): void {
    if (this.#ended) return;
    const reader = this.#readers.shift();
    if (reader) return reader(Promise.resolve({ done: false, value: item }));
    if (this.#items.length - this.#next < this.#limit) return void this.#items.push(item);
    const detail = `More than ${this.#limit} items were waiting to be read, and later ones are lost.`;
    this.fail(new PmixError('PMIX_ERR_OUT_OF_RESOURCE', { operation: this.#name, detail }));
  }

  /** No more items come. Those that wait can still be read. */
  end(): void {
    if (this.#ended) return;
    this.#ended = true;
    this.#cleanedUp = this.#onEnd();
    for (const reader of this.#readers.splice(0)) reader(this.next());
  }

  fail(error: unknown): void {
    if (!this.#ended) this.#failure = { error };
    this.end();
  }

  async next(): Promise<IteratorResult<Item>> {
    if (this.#next < this.#items.length) {
      const value = this.#items[this.#next++]!;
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

  async return(): Promise<IteratorResult<Item>> {
    [this.#items, this.#next, this.#failure] = [[], 0, undefined];
    this.end();
    await this.#cleanedUp;
    return { done: true, value: undefined };
  }

  [Symbol.asyncIterator](): this {
    return this;
  }
}
