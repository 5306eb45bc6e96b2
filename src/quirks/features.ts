// What each launcher can do with each libpmix, for `pmix doctor`.
import type { ProcLike } from '../base/proc.js';
import { releaseOfFile } from '../binding/linked.js';
import { versionOf, type Library } from '../binding/loader.js';
import { majorOf, releaseOf } from '../binding/release.js';
import { libpmix, shareGroupMessages } from './libpmix.js';
import { isOwnHost, isPrrte } from './prrte.js';

export type LauncherKind = 'pmix-run' | 'prrte' | 'slurm' | 'open-mpi-4' | 'hydra' | 'other';

/** Null is not known. */
export interface Features {
  groups: boolean | null;
  bootstrap: 'native' | 'portable' | false | null;
  sets: boolean | null;
  tools: boolean | null;
}

/** `version` is that of the launcher's libpmix. */
export function featuresOf(kind: LauncherKind, version: string | undefined): Features {
  const release = releaseOf(version);
  if (kind === 'other') return { groups: null, bootstrap: null, sets: null, tools: null };
  if (kind !== 'pmix-run' && kind !== 'prrte')
    return { groups: kind !== 'hydra', bootstrap: false, sets: false, tools: false };
  const bootstrap =
    release === undefined ? null : libpmix.has(release, 'lacksBootstrap') ? 'portable' : 'native';
  return { groups: true, bootstrap, sets: true, tools: true };
}

/** What goes wrong between a library and a server; undefined when they fit. */
export function mismatch(own: string, theirs: string): string | undefined {
  const library = releaseOf(own)!;
  const server = releaseOf(theirs) ?? library;
  const failures = [
    !shareGroupMessages(library, server) && 'groups fail',
    majorOf(library) > majorOf(server) && majorOf(library) >= 6 && 'the server may refuse a tool',
  ].filter(Boolean);
  return (
    failures.join(' and ') ||
    (majorOf(library) === majorOf(server) ? undefined : 'the two are not tested together')
  );
}

export const adviceByKind: Partial<Record<LauncherKind, string>> = {
  slurm:
    'needs --mpi=pmix, and then has put, fence, get and collective groups within one job step. For more, start PRRTE inside the allocation: see docs/launchers.md.',
  'open-mpi-4':
    'has only put, fence, get and collective groups within one job. On one node `pmix run` runs the same programs with all features.',
  hydra: 'has no PMIx server. Start PMIx programs with `pmix run` or prterun.',
};

export const kindOfServer = (server: ProcLike): LauncherKind =>
  isPrrte(server) ? 'prrte' : isOwnHost(server.nspace) ? 'pmix-run' : 'other';

/** What to say of a program whose libpmix is the file `path`. Undefined if that is the host's release. */
export function describeMismatch(who: string, path: string, host: Library): string | undefined {
  const release = releaseOfFile(path);
  if (release === versionOf(host)) return undefined;
  const remedy = host.passedOver.some((one) => one.path === path)
    ? `The host cannot load ${path}, so link the program to ${host.path}.`
    : `Start the host with NODE_PMIX_LIBRARY=${path}, or link the program to ${host.path}.`;
  return (
    `${who} uses libpmix ${release ?? 'of another release'} and the host ${versionOf(host)}. ` +
    `Groups, and so MPI sessions, can fail between them. ${remedy}`
  );
}
