// Reading from a process on another node whose values a snapshot can have set back: see runtime/puts.ts.
import { statusTable } from '../base/generated/statuses.js';
import { decodeProc, nameOf, type WireProc } from '../base/proc.js';
import { poll } from '../base/timers.js';
import type { WireInfo } from '../binding/addon.js';
import { attributeOf } from '../codec/attributes.js';
import { encodeDirectives } from '../codec/encode.js';
import { editionKey as key } from '../runtime/puts.js';
import type { Runtime } from '../runtime/runtime.js';
import { fromOwnStore, Gets, type Found, type Wanted } from './get.js';
import { fetchFromOwner } from './neighbours.js';

export class Editions {
  readonly #overtaking = new Set<string>();
  readonly #cached = encodeDirectives({ PMIX_OPTIONAL: true });

  constructor(private readonly runtime: Runtime) {}

  /** Takes what has just been fetched of a process on another node, and waits for better if that was set back. */
  async unlessSetBack(wanted: Wanted, fetched: Found): Promise<Found> {
    const { proc } = wanted;
    if (typeof fetched === 'number') return fetched;
    if (!this.canBeSetBack(proc) && (await this.#read(proc, `${key}.1`, this.#cached)) === undefined)
      return fetched;
    this.#overtaking.add(nameOf(proc));
    return this.restored(wanted);
  }

  /** Whether the process is known to have had a second edition. */
  canBeSetBack(proc: WireProc): boolean {
    return this.#overtaking.size > 0 && this.#overtaking.has(nameOf(proc));
  }

  /** Reads from the copy of such a process's values, once that is not set back. */
  async restored(wanted: Wanted): Promise<Found> {
    const { proc } = wanted;
    const gets = this.runtime.part(Gets);
    let found: Found = statusTable.PMIX_ERR_PROC_ABORTED;
    let hasEnded = false;
    const isCurrent = async () => {
      if (await this.#isSetBack(proc)) return false;
      const value = await gets.one(wanted, fromOwnStore([]));
      // Another get from that process may have replaced the copy meanwhile.
      if (await this.#isSetBack(proc)) return false;
      found = value;
      return true;
    };
    if (await isCurrent()) return found;
    const stopWatching = this.runtime.deaths.watch(
      () => [decodeProc(proc)],
      () => (hasEnded = true),
    );
    const askOwner = async () => {
      const wasOver = hasEnded;
      const answer = await fetchFromOwner(this.runtime, { proc, attribute: attributeOf(key) });
      const hasFailed = typeof answer === 'number' && answer !== statusTable.PMIX_ERR_NOT_FOUND;
      if (!hasFailed) return (await isCurrent()) || wasOver;
      found = answer;
      return true;
    };
    // The caller's wait keeps Node alive.
    await poll(askOwner, Infinity, false).finally(stopWatching);
    return found;
  }

  async #isSetBack(proc: WireProc): Promise<boolean> {
    const edition = await this.#read(proc, key, fromOwnStore([]));
    return (
      edition === undefined || (await this.#read(proc, `${key}.${edition + 1}`, this.#cached)) !== undefined
    );
  }

  async #read(proc: WireProc, name: string, info: readonly WireInfo[]): Promise<number | undefined> {
    const found = await this.runtime.part(Gets).one({ proc, attribute: attributeOf(name) }, info);
    return typeof found === 'number' ? undefined : (found[1] as number);
  }
}
