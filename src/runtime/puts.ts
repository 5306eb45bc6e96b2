import { PmixError } from '../base/errors.js';
import { scopes } from '../base/generated/constants.js';
import { show } from '../base/show.js';
import type { WireValue } from '../binding/addon.js';
import { payloadOf } from '../binding/operations.js';
import { interimFor } from '../codec/transport.js';
import { losesResizedValues } from '../quirks/stores.js';
import type { Calls } from './calls.js';
import { checkMessageSize, sizeOnWire } from './message-size.js';

/** What this thread has put. A put returns at once, and the next commit reports its failure. */
export class Puts {
  #latest: Promise<void> | undefined;
  #committing: Promise<void> | undefined;
  #failure: { key: string; status: number } | undefined;
  #uncommitted = false;
  #total = 0;
  readonly #sizes = new Map<string, number>();
  /** Whether each key of the user's has been put more than once. */
  readonly #usersKeys = new Map<string, boolean>();
  /** Values that replace others and that the server might take for unchanged, each with what shows the change. */
  readonly #replacements = new Map<string, { scope: number; value: WireValue; interim: WireValue }>();

  constructor(
    private readonly calls: Calls,
    private readonly isAlone: boolean,
  ) {}

  put(scope: number, key: string, value: WireValue): void {
    if (scope !== scopes.PMIX_INTERNAL) this.#reserve(scope, key, value);
    const stored = this.calls.start('put', [scope, key, value]).then(({ status }) => {
      if (status !== 0) this.#failure ??= { key, status };
      if (this.#latest === stored) this.#latest = undefined;
    });
    this.#latest = stored;
    this.#uncommitted = true;
  }

  /** A put that counts even if the key has a value already. */
  replace(scope: number, key: string, value: WireValue): void {
    const isRepeat = this.#usersKeys.has(key);
    const interim = isRepeat && !losesResizedValues() && interimFor(value);
    this.#usersKeys.set(key, isRepeat);
    this.#replacements.delete(key);
    if (interim) this.put(scope, key, interim);
    this.put(scope, key, value);
    if (interim) this.#replacements.set(key, { scope, value, interim });
  }

  wasReplaced(key: string): boolean {
    return this.#usersKeys.get(key) === true;
  }

  /** Runs `work` once libpmix has the puts. They run in order, so the latest stands for all. */
  after<T>(work: () => Promise<T>): Promise<T> {
    return this.#latest ? this.#latest.then(work) : work();
  }

  async commit(operation: string): Promise<void> {
    if (this.#replacements.size > 0) {
      for (const [key, { scope, interim }] of this.#replacements) this.put(scope, key, interim);
      void this.calls.start('commit', []);
      for (const [key, { scope, value }] of this.#replacements) this.put(scope, key, value);
      this.#replacements.clear();
    }
    this.#uncommitted = false;
    const outcome = await this.calls.start('commit', []);
    if (this.#failure) {
      const { key, status } = this.#failure;
      this.#failure = undefined;
      throw new PmixError(status, { operation, detail: `libpmix refused the earlier put of ${show(key)}.` });
    }
    if (!this.isAlone) payloadOf(outcome, operation);
  }

  /** Calls resolve in order, also those that have nothing to commit themselves. */
  async commitIfNeeded(operation: string): Promise<void> {
    if (this.#uncommitted) this.#committing = this.commit(operation);
    const awaited = this.#committing;
    try {
      await (awaited ?? this.#latest);
    } finally {
      if (this.#committing === awaited) this.#committing = undefined;
    }
  }

  /** A commit sends the latest value of every key in one message, a global one twice. */
  #reserve(scope: number, key: string, value: WireValue): void {
    const size = sizeOnWire([key, value]) * (scope === scopes.PMIX_GLOBAL ? 2 : 1);
    const total = this.#total + size - (this.#sizes.get(key) ?? 0);
    checkMessageSize(
      total,
      () => `With ${show(key)}, all that this process has put (PMIX_GLOBAL values count twice)`,
    );
    this.#total = total;
    this.#sizes.set(key, size);
  }
}
