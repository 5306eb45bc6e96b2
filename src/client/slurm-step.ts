// Slurm passes no events between nodes. Each of this package's processes commits a key at its init instead, which
// tells the other nodes that it is one, and by its silence that its node has ended.
import { memoized } from '../base/collections.js';
import { delays } from '../base/delays.js';
import { scopes } from '../base/generated/constants.js';
import type { Proc } from '../base/proc.js';
import { atMost } from '../base/timers.js';
import { native } from '../binding/addon.js';
import { attributeOf } from '../codec/attributes.js';
import { typeCodes } from '../codec/types.js';
import { fromOtherNode, Gets } from '../role/get.js';
import type { Neighbourhood } from '../role/neighbours.js';
import type { Runtime } from '../runtime/runtime.js';

const attribute = attributeOf('node.pmix.began.1');

/** Gets that one member has under way at once. */
export const batch = 32;

/** A job step on several nodes. */
export class SlurmStep {
  readonly #answerable = new Set<number>();
  #probes = 0;

  constructor(
    private readonly runtime: Runtime,
    readonly job: Neighbourhood,
  ) {}

  async begin(): Promise<void> {
    if (native.count(attribute.key, 1) > 1) return;
    this.runtime.puts.put(scopes.PMIX_GLOBAL, attribute.key, [typeCodes.double, Date.now()]);
    await this.runtime.puts.commit('init');
  }

  /**
   * Whether all ranks use this package. One in C that never commits cannot be told from one that is late, so ranks
   * that began too far apart count as mixed too. All find the same.
   */
  readonly isUnmixed = memoized(async () => {
    let [first, last] = [Infinity, -Infinity];
    for (let rank = 0; rank < this.job.size; rank += batch) {
      const ranks = Array.from({ length: Math.min(batch, this.job.size - rank) }, (_, at) => rank + at);
      const times = await Promise.all(ranks.map((one) => this.#beginningOf(one)));
      [first, last] = [Math.min(first, ...times), Math.max(last, ...times)];
      if (!(last - first <= delays.slurmStart.spread)) return false;
    }
    return true;
  });

  /** Records the end of one of `members` whose node has fallen silent. Each call asks another. */
  async probe(members: readonly Proc[]): Promise<void> {
    const { nspace } = this.job;
    const isMember = (rank: number) => members.some((member) => member.covers({ nspace, rank }));
    const ranks = [...this.#answerable].filter(isMember);
    const rank = ranks[(this.runtime.self.rank + this.#probes++) % ranks.length];
    if (rank === undefined) return;
    const answer = this.runtime.part(Gets).one({ proc: [nspace, rank], attribute }, fromOtherNode());
    if ((await atMost(delays.slurmSilence, answer)) === undefined)
      this.runtime.deaths.record({ nspace, rank });
  }

  /** NaN if the rank has not said. */
  async #beginningOf(rank: number): Promise<number> {
    const asked = this.runtime.part(Gets).one({ proc: [this.job.nspace, rank], attribute }, []);
    const found = await atMost(delays.slurmStart.patience, asked);
    if (typeof found !== 'object') return NaN;
    if (!this.job.places.has(rank)) this.#answerable.add(rank);
    return found[1] as number;
  }
}
