// What each launcher can do with each libpmix, for `pmix doctor`.
import { majorOf, type Release } from '../base/release.js';
import { libpmix, shareGroupMessages } from './libpmix.js';

export type LauncherKind = 'pmix-run' | 'prrte' | 'slurm' | 'open-mpi-4' | 'hydra' | 'other';

/** Null is not known. */
export interface Features {
  groups: boolean | null;
  bootstrap: 'native' | 'portable' | false | null;
  sets: boolean | null;
  tools: boolean | null;
}

/** Which launcher a program is, from what it prints for --version. */
export function kindOfLauncher(versionText: string): LauncherKind {
  if (/HYDRA/.test(versionText)) return 'hydra';
  if (/\((Open MPI|OpenRTE)\) [1-4]\./.test(versionText)) return 'open-mpi-4';
  return /\((Open MPI|PRRTE)\)/.test(versionText) ? 'prrte' : 'other';
}

/** `release` is that of the launcher's libpmix. */
export function featuresOf(kind: LauncherKind, release: Release | undefined): Features {
  if (kind === 'other') return { groups: null, bootstrap: null, sets: null, tools: null };
  if (kind !== 'pmix-run' && kind !== 'prrte')
    return { groups: kind !== 'hydra', bootstrap: false, sets: false, tools: false };
  const bootstrap =
    release === undefined ? null : libpmix.has(release, 'lacksBootstrap') ? 'portable' : 'native';
  return { groups: true, bootstrap, sets: true, tools: true };
}

/** What goes wrong between a library and a server; undefined when they fit. */
export function mismatch(library: Release, server = library): string | undefined {
  const failures = [
    !shareGroupMessages(library, server) && 'groups fail',
    majorOf(library) > majorOf(server) && majorOf(library) >= 6 && 'the server may refuse a tool',
  ].filter(Boolean);
  return (
    failures.join(' and ') ||
    (majorOf(library) === majorOf(server) ? undefined : 'the two are not tested together')
  );
}
