// A collective that collects data between nodes takes a snapshot of its members' values, and stores that at its end,
// on their own nodes too. That undoes what was committed in between (undone-commit.c), so the owner commits it again.
// Until then readers have to be able to tell. A snapshot leaves keys that it lacks alone, so the values have an edition,
// which is set back with them, and each edition has a key of its own, which is not.
import { PmixError } from '../base/errors.js';
import { scopes } from '../base/generated/constants.js';
import { show } from '../base/show.js';
import { native, type WireValue } from '../binding/addon.js';
import { payloadOf, type Outcome } from '../binding/operations.js';
import { interimFor } from '../codec/transport.js';
import { typeCodes } from '../codec/types.js';
import { losesResizedValues } from '../quirks/stores.js';
import type { Calls } from './calls.js';
import { checkMessageSize, sizeOnWire } from './message-size.js';

export const editionKey = 'node.pmix.edition';

/** A value that replaces another. */
interface Replacement {
  scope: number;
  value: WireValue;
  /** What shows the change, if the server might take the value for unchanged. */
  interim?: WireValue | undefined;
  /** Whether a reader cannot tell it from the value before. */
  isUnstamped?: boolean;
}

/** What this thread has put. A put returns at once, and the next commit reports its failure. */
export class Puts {
  #latest: Promise<void> | undefined;
  #committing: Promise<void> | undefined;
  #failure: { key: string; status: number } | undefined;
  #uncommitted = false;
  #total = 0;
  readonly #sizes = new Map<string, number>();
  /** Whether each key of `replace` has been put more than once. */
  readonly #unstampedKeys = new Map<string, boolean>();
  /** Those since the last commit. */
  readonly #replacements = new Map<string, Replacement>();
  /** Those that have been committed, for as long as a collective might undo them. */
  readonly #atRisk = new Map<string, Replacement>();
  #hasUnstampedToSend = false;
  #needsEdition = false;
  #announcing: Promise<unknown> | undefined;
  #commitsUnderWay = 0;
  #snapshotsUnderWay = 0;

  constructor(
    private readonly calls: Calls,
    private readonly isAlone: boolean,
  ) {}

  /** For a value that says itself how recent it is. */
  put(scope: number, key: string, value: WireValue): void {
    const isRepeat = this.#sizes.has(key);
    this.#reserve(scope, key, value);
    this.#store(scope, key, value);
    if (isRepeat) this.#replacements.set(key, { scope, value });
  }

  /** For any value. It counts even if the key has one already, and is then kept, so it must not change. */
  replace(scope: number, key: string, value: WireValue): void {
    const isRepeat = this.has(key);
    const interim = isRepeat && !losesResizedValues() ? interimFor(value) : undefined;
    if (scope !== scopes.PMIX_INTERNAL) this.#reserve(scope, key, interim ?? value);
    this.#unstampedKeys.set(key, isRepeat);
    this.#replacements.delete(key);
    if (interim) this.#store(scope, key, interim);
    this.#store(scope, key, value);
    this.#hasUnstampedToSend ||= scope !== scopes.PMIX_INTERNAL;
    if (isRepeat) this.#replacements.set(key, { scope, value, interim, isUnstamped: true });
  }

  has(key: string): boolean {
    return this.#unstampedKeys.has(key);
  }

  wasReplaced(key: string): boolean {
    return this.#unstampedKeys.get(key) === true;
  }

  /** Runs `work` once libpmix has the puts. They run in order, so the latest stands for all. */
  after<T>(work: () => Promise<T>): Promise<T> {
    return this.#latest ? this.#latest.then(work) : work();
  }

  commit(operation: string): Promise<void> {
    const committing = (this.#committing = this.#commit(operation));
    const forget = () => void (this.#committing === committing && (this.#committing = undefined));
    committing.then(forget, forget);
    return committing;
  }

  async #commit(operation: string): Promise<void> {
    const sending = this.#send();
    this.#uncommitted = false;
    const outcome = await sending;
    if (this.#failure) {
      const { key, status } = this.#failure;
      this.#failure = undefined;
      throw new PmixError(status, { operation, detail: `libpmix refused the earlier put of ${show(key)}.` });
    }
    if (!this.isAlone) payloadOf(outcome, operation);
  }

  /** Calls resolve in order, also those that have nothing to commit themselves. */
  async commitIfNeeded(operation: string): Promise<void> {
    await (this.#uncommitted ? this.commit(operation) : (this.#committing ?? this.#latest));
  }

  /** Whether `after` would wait. */
  get arePending(): boolean {
    return this.#latest !== undefined;
  }

  /** Whether `meet` has more to do than to run a collective that takes no snapshot. */
  get mayHoldUp(): boolean {
    return this.#snapshotsUnderWay > 0 || this.#announcing !== undefined;
  }

  /** Runs a collective, after which the others count on what has been committed so far. */
  meet<T>(takesSnapshot: boolean, collective: () => Promise<T>): Promise<T> {
    if (this.#needsEdition && this.#snapshotsUnderWay > 0) {
      this.#needsEdition = false;
      this.put(scopes.PMIX_REMOTE, `${editionKey}.${native.count(editionKey, 1)}`, [typeCodes.bool, true]);
      const announcing = (this.#announcing = this.#send().then(() => {
        if (this.#announcing === announcing) this.#announcing = undefined;
      }));
    }
    const run = takesSnapshot ? () => this.#outlast(collective) : collective;
    return this.#announcing ? this.#announcing.then(run) : run();
  }

  async #outlast<T>(snapshot: () => Promise<T>): Promise<T> {
    this.#snapshotsUnderWay++;
    try {
      return await snapshot();
    } finally {
      if (this.#atRisk.size > 0) await this.#send();
      this.#snapshotsUnderWay--;
      this.#forgetIfSafe();
    }
  }

  /** A commit, which also restores what a snapshot may have undone by now. */
  async #send(): Promise<Outcome> {
    for (const [key, replacement] of this.#replacements) {
      this.#atRisk.set(key, replacement);
      this.#needsEdition ||= !!replacement.isUnstamped;
    }
    const restores = this.#snapshotsUnderWay > 0;
    const sent = [...(restores ? this.#atRisk : this.#replacements)];
    this.#replacements.clear();
    // A snapshot of libpmix 7 has only what was committed since the last, so the edition goes with every value.
    if (restores || this.#hasUnstampedToSend)
      this.#store(scopes.PMIX_REMOTE, editionKey, [typeCodes.uint32, native.count(editionKey, 0)]);
    this.#hasUnstampedToSend = false;
    for (const [key, { scope, value, interim }] of sent)
      if (interim || restores) this.#store(scope, key, interim ?? value);
    if (sent.some(([, { interim }]) => interim)) void this.calls.start('commit', []);
    for (const [key, { scope, value, interim }] of sent) if (interim) this.#store(scope, key, value);
    this.#commitsUnderWay++;
    const outcome = await this.calls.start('commit', []);
    this.#commitsUnderWay--;
    this.#forgetIfSafe();
    return outcome;
  }

  #forgetIfSafe(): void {
    if (this.#commitsUnderWay > 0 || this.#snapshotsUnderWay > 0) return;
    this.#atRisk.clear();
    this.#needsEdition = false;
  }

  #store(scope: number, key: string, value: WireValue): void {
    const stored = this.calls.start('put', [scope, key, value]).then(({ status }) => {
      if (status !== 0) this.#failure ??= { key, status };
      if (this.#latest === stored) this.#latest = undefined;
    });
    this.#latest = stored;
    this.#uncommitted = true;
  }

  /** Throws as a put would. A commit sends the latest value of every key in one message, a global one twice. */
  checkRoom(scope: number, key: string, value: WireValue): number {
    const size = sizeOnWire([key, value]) * (scope === scopes.PMIX_GLOBAL ? 2 : 1);
    checkMessageSize(
      this.#total + size - (this.#sizes.get(key) ?? 0),
      () => `With ${show(key)}, all that this process has put (PMIX_GLOBAL values count twice)`,
    );
    return size;
  }

  #reserve(scope: number, key: string, value: WireValue): void {
    const size = this.checkRoom(scope, key, value);
    this.#total += size - (this.#sizes.get(key) ?? 0);
    this.#sizes.set(key, size);
  }
}
