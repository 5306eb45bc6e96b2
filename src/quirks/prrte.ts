// PRRTE, which is also the mpirun of Open MPI 5 and later: how to know it, and what each release gets wrong.
import type { ProcLike } from '../base/proc.js';
import { mappedLibrary } from '../base/procfs.js';
import { releaseOf, type Release } from '../binding/release.js';
import { always, before, between, since, Table } from './table.js';

/** PRRTE names its daemons PROGRAM-HOST-PID@0. */
export const isPrrte = ({ nspace }: ProcLike): boolean => !isOwnHost(nspace) && /-\d+@0$/.test(nspace);

/** `pmix run` names its jobs as PRRTE does, after this. */
export const isOwnHost = (nspace: string): boolean => nspace.startsWith('node-pmix-');

const isDvm = ({ nspace }: ProcLike) => nspace.startsWith('prte-');
const isPrterun = (server: ProcLike) => !isDvm(server);
const isLaterDaemon = ({ rank }: ProcLike) => rank > 0;

// prettier-ignore
export const prrte = new Table({
  formsGroups: { in: always, see: 'pmix_server_group_fn', symptom: 'Groups need no probe.' },
  countsOutEndedRanks: { in: always, see: 'absent-member.c',
    symptom: 'A collective succeeds without a member that has ended on this node.' },
  hidesEndsOnOtherNodes: { in: always, see: 'absent-member.c',
    symptom: "Other nodes do not hear of an exit in good order, nor other jobs of a failure." },
  matchesGroupsByMembers: { in: before('4'), see: 'concurrent-constructs.c',
    symptom: 'Two group calls of the same members at once hang, whatever their ids.' },
  takesGroupCallForFence: { in: before('4'), see: 'pmix_server_group_fn',
    symptom: 'Across nodes, a group call is matched with a fence that lists the same members.' },
  awaitsAddedLeaderTwice: { in: since('4'), see: 'added-leader.c',
    symptom: 'A leader that another has added is waited for as an added member too.' },
  forgetsRoundsUnderWay: { in: since('5'), see: 'reused-group-id.c',
    symptom: 'A call with an id that was used before hangs if other calls push that use out of a list of 64.' },
  completesGroupsLocally: { in: before('4'), see: 'pmix_server_group_fn',
    symptom: 'Without a context id or a barrier, a group call waits for no other node.' },
  dropsCollectedData: { in: between('3.0.1', '4'), see: 'dropped-collect.c',
    symptom: "An empty block comes before a fence's data, at which libpmix stops reading." },
  takesConnectForFence: { in: always, see: 'pmix_server_connect_fn',
    symptom: 'Across nodes, a connect or disconnect is matched with a fence of the same members.' },
  connectOverrunsArray: { in: before('4'), see: 'connect-overrun.c',
    symptom: "A connect across nodes damages the daemons' memory." },
  collectsOneJob: { in: always, see: 'pmix_server_fencenb_fn',
    symptom: "After a fence, another job's values from other nodes can stay as they were." },
  fetchesFromOtherNodes: { in: always, see: 'pmix_server_dmodex_req_fn',
    symptom: "A daemon asks the owner's node for a value, but asks again only for a get with a scope." },
  answersPartialLookups: { in: always, see: 'ds_lookup.c', symptom: 'A lookup can find only some keys.' },
  losesRepeatedKey: { in: before('3.0.9'), see: 'prte_data_server.c',
    symptom: 'The lookup of a key that has been published twice fails.' },
  answersFromOwnThread: { in: always, see: 'concurrent-answers.c',
    symptom: "Answers are queued while libpmix's thread sends earlier ones." },
  loadsAllocationPlugins: { in: always, see: 'server-faults.c',
    symptom: "libpmix's plugins for Slurm and PBS load unless PMIX_MCA_prm says otherwise." },
  laterDaemonForgetsJobs: { in: before('5'), where: isLaterDaemon, see: 'track_procs',
    symptom: "A job is forgotten as soon as this node's part has ended." },
  laterDaemonKeepsOtherJobs: { in: before('5'), where: isLaterDaemon, see: 'PRTE_DAEMON_DVM_CLEANUP_JOB_CMD',
    symptom: 'A job with no rank on this node stays listed for good, as being launched.' },
  laterDaemonLacksStates: { in: before('5'), where: isLaterDaemon, see: 'pmix_server_queries.c',
    symptom: 'A rank on another node is for ever being launched, and has no pid.' },
  laterDaemonListsEndedJobs: { in: since('5'), where: isLaterDaemon, see: 'pmix_server_queries.c',
    symptom: 'A job that has ended stays listed, with no processes.' },
  groupNeedsEndedPart: { in: always, see: 'ended-part.c',
    symptom: "A group call of several jobs hangs on a node where all processes of one of them have ended." },
  passesOnChildSep: { in: before('3.0.7'), see: 'pmix_server_dyn.c',
    symptom: 'PMIX_SPAWN_CHILD_SEP is handed to libpmix as job data, which on 4.2 fails the launch.' },
  answersSpawnTwice: { in: before('5'), where: isLaterDaemon, see: 'repeated-spawn-answer.c',
    symptom: "A spawn is answered again when its job ends, which drops the request that has its place by then." },
  freesEndedChildren: { in: between('3.0.5', '3.0.6'), where: isDvm, see: 'ended-child.c',
    symptom: 'The DVM crashes when a job outlives one that it has spawned.' },
  allocationQueryUsesFreedList: { in: before('5'), see: 'pmix_server_queries.c',
    symptom: 'The answer to PMIX_QUERY_ALLOCATION is added to a list that has been freed.' },
  listsItsOwnNode: { in: always, see: 'pmix_server_queries.c',
    symptom: "The first daemon's node comes first in the allocation, whether or not it takes jobs." },
  listsToolsAsJobs: { in: always, see: 'pmix_server_queries.c',
    symptom: 'A tool is listed like a job of one, but is not among the local processes.' },
  tableLacksEndings: { in: always, see: 'pmix_server_queries.c',
    symptom: 'A process table has no exit codes, and on 3 no state for a process that has exited or closed its output.' },
  putsProgramsInFolder: { in: always, see: 'pmix_server_queries.c',
    symptom: "A process table has a program from the PATH as a file in the job's working directory." },
  mapsWholeJobs: { in: before('5'), see: 'pmix_server_dyn.c', symptom: 'A job takes one mapping rule.' },
  listsOnlyLaunchedSets: { in: always, see: 'PRTE_DAEMON_DEFINE_PSET',
    symptom: 'A set that is defined at run time is announced unchecked, and is in the answer to no query.' },
  givesNoSetMembers: { in: before('3.0.4'), see: 'pmix_server_register_fns.c',
    symptom: 'A set that a launch has named is listed, but has no members.' },
  namesNoSetsByRank: { in: before('3.0.12'), see: 'pmix_server_register_fns.c',
    symptom: 'A rank has no PMIX_PSET_NAMES, and the sets of a job that was killed can stay listed.' },
  laterDaemonKeepsSets: { in: always, where: isLaterDaemon, see: 'state_dvm.c',
    symptom: 'The sets of a job that has ended are still listed.' },
  labelsOnlyApps: { in: always, see: 'pmix_server_dyn.c',
    symptom: "A job's PMIX_PSET_NAME is ignored, an app keeps only its last, and a name that is in use is taken." },
  recoversSilently: { in: always, see: 'check_send_notification',
    symptom: 'PMIX_JOB_RECOVERABLE counts even if it is false, and tells no rank of a failure without notifyerrors.' },
  countsFailedExitTwice: { in: before('4.1'), see: 'errmgr_dvm.c',
    symptom: 'A rank that exits with an error counts as two, so a recoverable job ends while one more still runs.' },
  signalsWholeJob: { in: always, see: 'tool-signal.c', symptom: 'A signal for some ranks goes to all of their job.' },
  signalsEveryJob: { in: before('5'), see: 'tool-signal.c', symptom: 'A signal goes to every job.' },
  endsWithLastJob: { in: always, where: isPrterun, see: 'query-at-shutdown.c',
    symptom: 'The server finalizes without notice to its tools.' },
  waitsForTools: { in: [...between('3.0.12', '4'), ...since('4.1')], where: isPrterun, see: 'prte_pmix_server_register_tool',
    symptom: "A tool counts as a job unless it is in the daemons' namespace, and keeps prterun from ending." },
  missesDepartures: { in: [...between('3.0.12', '4'), ...between('4.1', '5')], see: 'tool-departures.c',
    symptom: 'Of the tools that are lost within a second, only the first is noticed.' },
  missesKilledTools: { in: since('5'), where: isPrterun, see: '_lost_conn',
    symptom: 'Of the tools that are killed within a second, only the first is noticed.' },
});

/** The oldest libpmix that each series needs, with the release that stands for the series. */
const series = [
  ['7', '5'],
  ['6.1', '4.1'],
  ['6', '4'],
  ['0', '3.0.14'],
] as const;

/**
 * PRRTE states its version nowhere, but the name of its library has it. Where none of `pids` shows that, as for a
 * daemon on another node, its libpmix tells the series.
 */
export function prrteRelease(pids: Iterable<number>, libpmix: Release): Release {
  const paired = releaseOf(series.find(([needed]) => libpmix >= releaseOf(needed)!)![1])!;
  for (const pid of pids) {
    const named = /\.so\.(\d+\.\d+\.\d+)$/.exec(mappedLibrary(pid, 'libprrte')?.path ?? '')?.[1];
    // 4.1.0 calls its library 3.1.0, and the snapshots between 4.0 and 5 call theirs 4.0.0.
    if (named) return named === '3.1.0' ? releaseOf('4.1')! : named === '4.0.0' ? paired : releaseOf(named)!;
  }
  return paired;
}
