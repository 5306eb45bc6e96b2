// What each launcher can do with each libpmix, for `pmix doctor`.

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

/** `major` is that of the launcher's libpmix. */
export function featuresOf(kind: LauncherKind, major: number | undefined): Features {
  if (kind === 'other') return { groups: null, bootstrap: null, sets: null, tools: null };
  if (kind !== 'pmix-run' && kind !== 'prrte')
    return { groups: false, bootstrap: false, sets: false, tools: false };
  const bootstrap = major === undefined ? null : major >= 6 ? 'native' : 'portable';
  return { groups: true, bootstrap, sets: true, tools: true };
}

/** What goes wrong between a library and a server of different major versions; undefined when they agree. */
export function mismatch(library: number, server: number): string | undefined {
  if (library === server) return undefined;
  const failures = [
    Math.min(library, 6) !== Math.min(server, 6) && 'groups fail',
    library > server && library >= 6 && 'the server may refuse a tool',
  ].filter(Boolean);
  return failures.join(' and ') || 'the two are not tested together';
}
