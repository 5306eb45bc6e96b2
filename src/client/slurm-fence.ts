import { hash } from 'node:crypto';
import { delays } from '../base/delays.js';
import { ranks, scopes } from '../base/generated/constants.js';
import { statusTable } from '../base/generated/statuses.js';
import type { WireProc } from '../base/proc.js';
import { atMost, poll } from '../base/timers.js';
import { native } from '../binding/addon.js';
import type { Outcome } from '../binding/operations.js';
import { attributeOf } from '../codec/attributes.js';
import { typeCodes } from '../codec/types.js';
import { launcherHas } from '../quirks/index.js';
import { fromOtherNode, Gets, pastTheCache } from '../role/get.js';
import { Neighbours } from '../role/neighbours.js';
import type { Stakes } from '../runtime/calls.js';
import type { Runtime } from '../runtime/runtime.js';
import { batch, SlurmStep } from './slurm-step.js';

const hasWildcard = (procs: readonly WireProc[]) =>
  procs.some(([, rank]) => rank === ranks.PMIX_RANK_WILDCARD);

/**
 * Where Slurm garbles a fence over a list, one of the whole job becomes the wildcard. For part of a job, each member
 * puts a mark and asks for the others' until they are there.
 */
export class SlurmFences {
  /** Undefined unless this is a job step on several nodes. */
  readonly step: SlurmStep | undefined;

  constructor(private readonly runtime: Runtime) {
    const job = runtime.part(Neighbours).known(runtime.self.nspace);
    if (job && job.places.size < job.size && launcherHas('garblesListedFence'))
      this.step = new SlurmStep(runtime, job);
  }

  /** Takes distinct procs, and gives the form in which a fence over them works. */
  formOf(procs: WireProc[]): WireProc[] {
    const isWholeJob = this.#areInStep(procs) && (procs.length === this.step!.job.size || hasWildcard(procs));
    return isWholeJob ? [[this.runtime.self.nspace, ranks.PMIX_RANK_WILDCARD]] : procs;
  }

  /** Whether a fence is over part of a job and several nodes. All its members find the same. */
  needsMarks(procs: readonly WireProc[]): boolean {
    return this.#areInStep(procs) && !hasWildcard(procs) && procs.some(this.#isRemote);
  }

  /** Whether a fence of the whole step has to collect data in order to wait. Peers in C would not expect that. */
  async mustCollect(procs: readonly WireProc[]): Promise<boolean> {
    const mayNotWait = launcherHas('plainFenceStaysOnNode') && process.env['SLURM_PMIX_FENCE'] !== 'ring';
    return this.#areInStep(procs) && hasWildcard(procs) && (await this.step!.isUnmixed()) && mayNotWait;
  }

  /** Fetching a mark brings all that its owner has committed, so this also collects data. */
  async fenceByMarks(procs: readonly WireProc[], { needs }: Stakes): Promise<Outcome> {
    // A mark counts the steps of the series: entering a fence, and having seen all others enter it.
    const key = `node.fence.${hash('sha1', procs.join(), 'base64url').slice(0, 12)}`;
    const step = native.count(key, 2);
    let loss = 0;
    const stopGuarding = this.runtime.calls.guard(needs, (status) => (loss = status));
    const status = await this.#exchangeMarks(procs, key, step, Infinity, () => loss).finally(stopGuarding);
    // Nobody may end before the other nodes have fetched its mark. One that has ended had fetched them all.
    if (status === 0)
      await this.#exchangeMarks(procs.filter(this.#isRemote), key, step + 1, delays.slurmSilence);
    return { status, payload: null };
  }

  #areInStep(procs: readonly WireProc[]): boolean {
    return this.step !== undefined && procs.every(([nspace]) => nspace === this.runtime.self.nspace);
  }

  readonly #isRemote = ([, rank]: WireProc) => !this.step?.job.places.has(rank);

  /** Marks `step`, and gives a status once all of `procs` have, or have been silent for `patience` ms. */
  async #exchangeMarks(
    procs: readonly WireProc[],
    key: string,
    step: number,
    patience: number,
    loss = () => 0,
  ): Promise<number> {
    const { runtime } = this;
    // The ds21 store replaces a value only with one of the same size.
    runtime.puts.put(scopes.PMIX_GLOBAL, key, [typeCodes.string, String(step).padStart(16, '0')]);
    await runtime.puts.commit('fence');
    const look = async (proc: WireProc) => {
      const info = this.#isRemote(proc) ? fromOtherNode() : pastTheCache('PMIX_LOCAL');
      const found = await atMost(
        patience,
        runtime.part(Gets).one({ proc, attribute: attributeOf(key) }, info),
      );
      if (typeof found !== 'object') return found ?? 0;
      return Number(found[1]) >= step ? 0 : statusTable.PMIX_ERR_NOT_FOUND;
    };
    const lateness: number[] = [statusTable.PMIX_ERR_NOT_FOUND, statusTable.PMIX_ERR_TIMEOUT];
    let [missing, failure] = [procs, 0];
    const haveAllCome = async () => {
      while (missing.length > 0) {
        const asked = missing.slice(0, batch);
        const statuses = await Promise.all(asked.map(look));
        failure = statuses.find((status) => status !== 0 && !lateness.includes(status)) ?? loss();
        const late = asked.filter((_, at) => statuses[at] !== 0);
        missing = [...late, ...missing.slice(batch)];
        if (late.length > 0) return failure !== 0;
      }
      return true;
    };
    // The caller's wait keeps Node alive.
    await poll(haveAllCome, Infinity, false);
    return failure;
  }
}
