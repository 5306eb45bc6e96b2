// PRRTE, which is also the mpirun of Open MPI 5 and later: how to know it, and what each release gets wrong.
import { mappedLibrary } from '../base/procfs.js';
import { before, between, releaseOf, since, Table, type Release } from '../base/release.js';

// prettier-ignore
export const prrte = new Table({
  matchesGroupsByMembers: { in: before('4'), see: 'concurrent-constructs.c' },
  completesGroupsLocally: { in: before('4'), see: 'pmix_server_group_fn' },
  dropsCollectedData: { in: between('3.0.1', '4'), see: 'dropped-collect.c' },
  laterDaemonForgetsJobs: { in: before('5'), see: 'track_procs' },
  answersSpawnTwice: { in: before('5'), see: 'repeated-spawn-answer.c' },
  freesEndedChildren: { in: between('3.0.5', '3.0.6'), see: 'ended-child.c' },
  allocationQueryUsesFreedList: { in: before('5'), see: 'pmix_server_queries.c' },
  mapsWholeJobs: { in: before('5'), see: 'pmix_server_dyn.c' },
  signalsEveryJob: { in: before('5'), see: 'tool-signal.c' },
  countsToolsAsJobs: { in: [...between('3.0.12', '4'), ...since('4.1')], see: 'prte_pmix_server_register_tool' },
  missesDepartures: { in: [...between('3.0.12', '4'), ...between('4.1', '5')], see: 'tool-departures.c' },
});

export type PrrteQuirk = keyof typeof prrte.quirks;

/** PRRTE names its daemons PROGRAM-HOST-PID@0. */
export const isPrrte = (server: { readonly nspace: string } | undefined): boolean =>
  server !== undefined && !server.nspace.startsWith('pmix-') && /-\d+@0$/.test(server.nspace);

/** `prte` runs until it is told to end, and prterun ends with its last job. */
export const isPersistent = (server: { readonly nspace: string }): boolean =>
  server.nspace.startsWith('prte-');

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
