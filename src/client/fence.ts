import type { WireInfo, WireProc } from '../binding/addon.js';
import { start, unwrap, type Needs, type Outcome, type Wait } from '../runtime/calls.js';
import { canonicalProcs, collective, laneOfProcs } from '../runtime/lanes.js';
import { fenceByMarks, forSlurmFence, needsMarks } from './slurm-fence.js';
import { isSingleton } from './startup.js';

/** Starts libpmix's fence, which fails where there is no server to wait with. */
export function startFence(
  procs: readonly WireProc[],
  info: readonly WireInfo[],
  needs: Needs = () => procs,
): Promise<Outcome> {
  if (isSingleton()) return Promise.resolve({ status: 0, payload: null });
  return needsMarks(procs) ? fenceByMarks(procs) : start('fence', [procs, info], needs);
}

/** The processes of a fence, ready to be used again. */
export interface Party {
  members: readonly WireProc[];
  lane: string;
}

export function partyOf(procs: readonly WireProc[]): Party {
  const members = forSlurmFence(canonicalProcs(procs));
  return { members, lane: laneOfProcs(members) };
}

export async function fence({ members, lane }: Party, info: readonly WireInfo[], wait: Wait): Promise<void> {
  unwrap(await collective(lane, wait, () => startFence(members, info)), wait.operation);
}
