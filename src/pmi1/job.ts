// What the ranks of one server share: the store, the barrier and the job's fate.
import { encodeProcessMapping, mappingKey } from './mapping.js';
import type { Pmi1ServerOptions } from './options.js';
import { checkString, checkWord, formatLine, limits } from './wire.js';

/** MPICH reads a reply into 1024 bytes, with its newline and a NUL, and loses its place after a longer one. */
const longestMapping = 1022 - formatLine('get_result', { rc: 0, value: '' }).length;

/** Roughly what an entry costs beside its text, so that a flood of tiny ones is bounded too. */
const entryOverhead = 64;

export const reasonOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export class Pmi1Job {
  readonly #store = new Map<string, string>();
  readonly #unshared = new Map<string, string>();
  readonly #storedBy = new Map<number, number>();
  #waiting = new Map<number, () => void>();
  #firstToEnd: number | undefined;
  #aborted = false;

  constructor(readonly options: Pmi1ServerOptions) {
    const { size, nodes, values = {} } = options;
    const mapping = nodes ? encodeProcessMapping(nodes) : `(vector,(0,1,${size}))`;
    // MPICH 4 aborts when it reads an empty mapping, and finds the layout itself when there is none.
    if (mapping !== '' && mapping.length <= longestMapping) this.#store.set(mappingKey, mapping);
    for (const [key, value] of Object.entries(values)) {
      this.#store.set(checkWord(key, 'A key', limits.key), checkString(value, key, limits.value));
    }
  }

  get aborted(): boolean {
    return this.#aborted;
  }

  abort(rank: number, status: number, what: string): void {
    if (this.#aborted) return;
    this.#aborted = true;
    this.options.abort({ rank, status, message: `rank ${rank} ${what}` });
  }

  get(key: string): string | undefined {
    return this.#store.get(key);
  }

  /** Returns false when the rank has used up its share of memory. */
  put(rank: number, key: string, value: string): boolean {
    const old = this.#store.get(key);
    const growth =
      Buffer.byteLength(value) - (old === undefined ? -key.length - entryOverhead : Buffer.byteLength(old));
    const stored = (this.#storedBy.get(rank) ?? 0) + growth;
    if (stored > limits.storedPerRank) return false;
    this.#storedBy.set(rank, stored);
    // A slice of a string keeps the whole line alive.
    const [ownKey, ownValue] = structuredClone([key, value] as const);
    this.#store.set(ownKey, ownValue);
    if (this.options.exchange) this.#unshared.set(ownKey, ownValue);
    return true;
  }

  /** Calls `release` once every rank of the job has entered. */
  enterBarrier(rank: number, release: () => void): void {
    const { size, localSize = size, exchange } = this.options;
    const waiting = this.#waiting.set(rank, release);
    if (waiting.size < localSize) return this.#checkBarrier();
    this.#waiting = new Map();
    const releaseAll = () => waiting.forEach((releaseOne) => releaseOne());
    if (!exchange) return releaseAll();
    this.#share(exchange).then(releaseAll, (error: unknown) => {
      this.abort(rank, 1, `could not pass a PMI-1 barrier: ${reasonOf(error)}`);
    });
  }

  rankEnded(rank: number): void {
    this.#firstToEnd ??= rank;
    this.#waiting.delete(rank);
    this.#checkBarrier();
  }

  #checkBarrier(): void {
    if (this.#firstToEnd === undefined || this.#waiting.size === 0) return;
    const [waiter] = this.#waiting.keys();
    this.abort(this.#firstToEnd, 1, `has ended, but rank ${waiter} waits for it in a PMI-1 barrier`);
  }

  async #share(exchange: NonNullable<Pmi1ServerOptions['exchange']>): Promise<void> {
    const values = [...this.#unshared];
    this.#unshared.clear();
    for (const [key, value] of await exchange(values)) this.#store.set(key, value);
  }
}
