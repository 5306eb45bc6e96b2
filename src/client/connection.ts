// connect and disconnect. PRRTE 3 answers a connect across nodes by writing past an array, which sooner or later
// crashes or hangs the daemon (test/upstream/connect-overrun.c). It matches collectives by their members alone, and
// keeps no record of a connection. So a node takes part with a fence instead, unless a member there cannot know that.
import type { CallOptions, Deadline } from '../base/deadline.js';
import { delays } from '../base/delays.js';
import { statusTable } from '../base/generated/statuses.js';
import { canonicalProcs, decodeProc, jobsOf, type WireProc } from '../base/proc.js';
import { poll } from '../base/timers.js';
import type { WireInfo } from '../binding/addon.js';
import type { Outcome } from '../binding/operations.js';
import { without, withTimeLeft } from '../codec/directives.js';
import { encodeDirectives } from '../codec/encode.js';
import { launcherHas, serverHas } from '../quirks/index.js';
import { Neighbours } from '../role/neighbours.js';
import type { Stakes } from '../runtime/calls.js';
import { laneOfProcs } from '../runtime/lanes.js';
import type { Runtime } from '../runtime/runtime.js';
import { waitFor } from '../runtime/waits.js';
import { Attendance, collectiveFailure } from './attendance.js';
import { startFence } from './fence.js';
import { Lookout } from './lookout.js';
import { participants, type Member } from './members.js';
import type { Sheet } from './sheet.js';

type Operation = 'connect' | 'disconnect';

/** Resolves to a status, which is 0 once all members on this node have entered, or one is known to be in C. */
async function awaitStragglers(runtime: Runtime, sheet: Sheet, deadline: Deadline): Promise<number> {
  const lookout = runtime.part(Lookout);
  // Half of a time limit is left for the call itself.
  const patienceEnd = performance.now() + Math.min(delays.lateNeighbour, deadline.millisecondsLeft / 2);
  let status = 0;
  const stopGuarding = runtime.calls.guard(
    () => sheet.members,
    (failure) => (status = failure),
  );
  const isSettled = async () => {
    const late = sheet.unmarked();
    if (sheet.isMixed || late.length + sheet.absent().length === 0) return true;
    if (late.length > 0) await lookout.lookAtProcesses(jobsOf(late));
    sheet.giveUpOn(late.filter((proc) => performance.now() > patienceEnd || lookout.runsOtherClient(proc)));
    if (deadline.millisecondsLeft <= 0) status ||= statusTable.PMIX_ERR_TIMEOUT;
    return status !== 0 || sheet.isMixed;
  };
  // The caller's wait keeps Node alive.
  await poll(isSettled, Infinity, false);
  stopGuarding();
  return status;
}

/** For a caller whose turn it is. */
async function change(
  runtime: Runtime,
  operation: Operation,
  members: readonly WireProc[],
  given: readonly WireInfo[],
  deadline: Deadline,
): Promise<Outcome> {
  await runtime.puts.commitIfNeeded(operation);
  const [attendance, series] = [runtime.part(Attendance), laneOfProcs(members)];
  const call = { kind: operation, series, members, takesSnapshot: operation === 'connect' };
  const info = serverHas('connectTimerOutlivesRequest') ? without(given, 'PMIX_TIMEOUT') : given;
  const start = (stakes: Stakes) =>
    runtime.calls.start(operation, [members, withTimeLeft(info, deadline)], stakes);
  const mayOverrun = operation === 'connect' && launcherHas('connectOverrunsArray');
  const sheet = mayOverrun ? await attendance.sheetOf(call) : undefined;
  // PRRTE refuses a connect with a job that it does not know, and never answers such a fence.
  if (!sheet?.spansNodes || !sheet.isFinal) return attendance.attend(call, deadline, start);
  return attendance.attend(call, deadline, async (stakes): Promise<Outcome> => {
    const status = await awaitStragglers(runtime, sheet, deadline);
    if (status !== 0) return { status, payload: null };
    return sheet.isMixed
      ? start(stakes)
      : startFence(runtime, { procs: members, lane: series }, given, deadline);
  });
}

export async function changeConnection(
  client: Member,
  operation: Operation,
  procs: unknown,
  directives: unknown,
  options: CallOptions | undefined,
): Promise<void> {
  const { runtime } = client;
  const members = canonicalProcs(participants(client, procs, operation));
  const info = encodeDirectives(directives);
  const deadline = client.begin(operation, info, options);
  const [neighbours, named] = [runtime.part(Neighbours), members.map(decodeProc)];
  const located = launcherHas('takesConnectForFence') && neighbours.learnOf(named);
  if (located) await waitFor(located, deadline);
  const isLikeFence = launcherHas('takesConnectForFence') && !neighbours.hasAll(named);
  const lane = isLikeFence ? laneOfProcs(members) : `connect ${laneOfProcs(members)}`;
  const run = () => change(runtime, operation, members, info, deadline);
  const { status } = await runtime.lanes.collective(lane, deadline, run);
  const unconnected = operation === 'disconnect' && status === statusTable.PMIX_ERR_INVALID_OPERATION;
  if (unconnected) throw deadline.error(status, 'These are not connected.');
  if (status !== 0) throw collectiveFailure(runtime, members, status, operation);
}
