import type { Deadline } from '../base/deadline.js';
import { canonicalProcs, type WireProc } from '../base/proc.js';
import type { WireInfo } from '../binding/addon.js';
import type { Outcome } from '../binding/operations.js';
import { queue } from '../binding/queue.js';
import { directive, replacing, withTimeLeft } from '../codec/directives.js';
import { laneOfProcs } from '../runtime/lanes.js';
import type { Runtime } from '../runtime/runtime.js';
import { Attendance, collectiveFailure, type Collective, type Party } from './attendance.js';
import { SlurmFences } from './slurm-fence.js';

export function partyOf(runtime: Runtime, given: readonly WireProc[]): Party {
  const procs = runtime.part(SlurmFences).formOf(canonicalProcs(given));
  return { procs, lane: laneOfProcs(procs) };
}

/** For a caller whose turn it is in the party's lane. */
export function startFence(
  runtime: Runtime,
  party: Party,
  given: readonly WireInfo[],
  deadline?: Deadline,
  onEntry?: Collective['onEntry'],
): Promise<Outcome> {
  const begun = given.length === 0 ? runtime.part(Attendance).plainFence(party, onEntry) : undefined;
  if (begun === 'over') return queue.resolved({ status: 0, payload: null });
  return begun ?? attendFence(runtime, party, given, deadline, onEntry);
}

/** libpmix's fence fails where there is no server to wait with. */
async function attendFence(
  runtime: Runtime,
  { procs, lane }: Party,
  given: readonly WireInfo[],
  deadline: Deadline | undefined,
  onEntry: Collective['onEntry'],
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
    onEntry,
  } as const;
  return runtime
    .part(Attendance)
    .attend(call, deadline, (stakes) =>
      byMarks
        ? slurm.fenceByMarks(procs, stakes)
        : runtime.calls.start('fence', [procs, deadline ? withTimeLeft(info, deadline) : info], stakes),
    );
}

export function fence(
  runtime: Runtime,
  party: Party,
  info: readonly WireInfo[],
  deadline: Deadline,
): Promise<void> {
  const isFree = info.length === 0 && !runtime.lanes.isBusy(party.lane);
  const begun = isFree ? runtime.part(Attendance).plainFence(party) : undefined;
  return begun === 'over' ? queue.resolved(undefined) : fenceInTurn(runtime, party, info, deadline, begun);
}

async function fenceInTurn(
  runtime: Runtime,
  party: Party,
  info: readonly WireInfo[],
  deadline: Deadline,
  begun: Promise<Outcome> | undefined,
): Promise<void> {
  const run = () => begun ?? startFence(runtime, party, info, deadline);
  const { status } = await runtime.lanes.collective(party.lane, deadline, run);
  if (status !== 0) throw collectiveFailure(runtime, party.procs, status, deadline.operation);
}
