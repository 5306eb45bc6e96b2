import type { Deadline } from '../base/deadline.js';
import { canonicalProcs, type WireProc } from '../base/proc.js';
import type { WireInfo } from '../binding/addon.js';
import type { Outcome } from '../binding/operations.js';
import { directive, replacing, withTimeLeft } from '../codec/directives.js';
import { laneOfProcs } from '../runtime/lanes.js';
import type { Runtime } from '../runtime/runtime.js';
import { Attendance, collectiveFailure } from './attendance.js';
import { SlurmFences } from './slurm-fence.js';

/** The processes of a fence, ready to be used again. */
export interface Party {
  procs: readonly WireProc[];
  lane: string;
}

export function partyOf(runtime: Runtime, given: readonly WireProc[]): Party {
  const procs = runtime.part(SlurmFences).formOf(canonicalProcs(given));
  return { procs, lane: laneOfProcs(procs) };
}

/** For a caller whose turn it is in the party's lane. libpmix's fence fails where there is no server to wait with. */
export async function startFence(
  runtime: Runtime,
  { procs, lane }: Party,
  given: readonly WireInfo[],
  deadline?: Deadline,
): Promise<Outcome> {
  if (runtime.isAlone) return { status: 0, payload: null };
  const slurm = runtime.part(SlurmFences);
  const byMarks = slurm.needsMarks(procs);
  const isAsked = directive(given, 'PMIX_COLLECT_DATA');
  const info =
    slurm.step && !isAsked && (await slurm.mustCollect(procs))
      ? replacing(given, { PMIX_COLLECT_DATA: true })
      : given;
  const collects = isAsked || info !== given;
  const call = {
    kind: 'fence',
    series: lane,
    members: procs,
    collectsData: byMarks || collects,
    takesSnapshot: !byMarks && collects,
  } as const;
  return runtime
    .part(Attendance)
    .attend(call, deadline, (stakes) =>
      byMarks
        ? slurm.fenceByMarks(procs, stakes)
        : runtime.calls.start('fence', [procs, deadline ? withTimeLeft(info, deadline) : info], stakes),
    );
}

export async function fence(
  runtime: Runtime,
  party: Party,
  info: readonly WireInfo[],
  deadline: Deadline,
): Promise<void> {
  const run = () => startFence(runtime, party, info, deadline);
  const { status } = await runtime.lanes.collective(party.lane, deadline, run);
  if (status !== 0) throw collectiveFailure(runtime, party.procs, status, deadline.operation);
}
