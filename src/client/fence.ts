import { start, unwrap, type Wait } from '../core/calls.js';
import { canonicalProcs, collective, laneOfProcs } from '../core/collectives.js';
import type { WireInfo, WireProc } from '../native.js';

export async function fence(
  procs: readonly WireProc[],
  info: readonly WireInfo[],
  wait: Wait,
): Promise<void> {
  const members = canonicalProcs(procs);
  unwrap(await collective(laneOfProcs(members), wait, () => start('fence', [members, info])), wait.operation);
}
