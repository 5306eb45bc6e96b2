import { start, unwrap, type Needs, type Outcome, type Wait } from '../core/calls.js';
import { canonicalProcs, collective, laneOfProcs } from '../core/collectives.js';
import type { WireInfo, WireProc } from '../native.js';
import { isSingleton } from './startup.js';

/** Starts libpmix's fence, which fails where there is no server to wait with. */
export const startFence = (
  procs: readonly WireProc[],
  info: readonly WireInfo[],
  needs: Needs = () => procs,
): Promise<Outcome> =>
  isSingleton() ? Promise.resolve({ status: 0, payload: null }) : start('fence', [procs, info], needs);

export async function fence(
  procs: readonly WireProc[],
  info: readonly WireInfo[],
  wait: Wait,
): Promise<void> {
  const members = canonicalProcs(procs);
  unwrap(await collective(laneOfProcs(members), wait, () => startFence(members, info)), wait.operation);
}
