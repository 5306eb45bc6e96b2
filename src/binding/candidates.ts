// Where libpmix may be, best first. A client works best with the very library that its server runs.
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ancestors, attempt, mappedLibrary, ownerOf } from '../base/procfs.js';
import { linksOf, openMpiOnPath, releaseOfFile, type Executable } from './linked.js';

/** Why a library was tried. */
export type LibrarySource =
  'NODE_PMIX_LIBRARY' | 'program' | 'server' | 'launcher' | 'conda' | 'open-mpi' | 'system';

export interface Candidate {
  path: string;
  source: LibrarySource;
}

const soname = 'libpmix.so.2';

/** The libpmix that a process has loaded. Another user's choice of code is not ours to run. */
export function libraryOfProcess(pid: number): string | undefined {
  const mapped = ownerOf(pid) === process.getuid?.() ? mappedLibrary(pid, 'libpmix') : undefined;
  // In another mount namespace, such as a container's, the same path can be another file.
  return mapped && attempt(() => statSync(mapped.path, { bigint: true }).ino) === mapped.inode
    ? mapped.path
    : undefined;
}

function libraryOfLauncher(): string | undefined {
  for (const pid of ancestors()) {
    const path = libraryOfProcess(pid);
    if (path) return path;
  }
  return undefined;
}

/** Whether the library is of another major version than the launcher's. */
function differsFromLauncher(path: string): boolean {
  const wanted = /^\d+/.exec(process.env['PMIX_VERSION'] ?? '')?.[0];
  return wanted !== undefined && !releaseOfFile(path)?.startsWith(`${wanted}.`);
}

/** For what shows no libpmix until it runs, such as a script or mpi4py. */
function libraryOfOpenMpi(env: Executable['env']): string | undefined {
  const openMpi = openMpiOnPath(env);
  // The distribution's own has the system's libpmix.
  return openMpi && !/^(\/usr)?\/bin\//.test(openMpi.executable) ? linksOf(openMpi).libpmix : undefined;
}

/** Each is looked for only when those before it have failed. `programs` are those that a host is to run. */
export function* candidates(
  serverPid: number | undefined,
  programs: readonly Executable[],
): Generator<Candidate> {
  const { NODE_PMIX_LIBRARY: named, PMIX_NAMESPACE: launched, CONDA_PREFIX: prefix } = process.env;
  if (named) {
    yield { path: named, source: 'NODE_PMIX_LIBRARY' };
    return;
  }
  for (const program of programs) {
    const { libpmix } = linksOf(program);
    if (libpmix) yield { path: libpmix, source: 'program' };
  }
  const ofServer = serverPid && libraryOfProcess(serverPid);
  if (ofServer) yield { path: ofServer, source: 'server' };
  const ofLauncher = launched && libraryOfLauncher();
  if (ofLauncher) yield { path: ofLauncher, source: 'launcher' };

  const ofConda = prefix && join(prefix, 'lib', soname);
  const conda: Candidate | undefined =
    ofConda && existsSync(ofConda) ? { path: ofConda, source: 'conda' } : undefined;
  const condaComesLast = conda && differsFromLauncher(conda.path);
  if (conda && !condaComesLast) yield conda;
  // A launcher that is out of sight, as Slurm's daemon is, more likely runs the system's.
  const ofOpenMpi = !launched && libraryOfOpenMpi(programs[0]?.env ?? process.env);
  if (ofOpenMpi) yield { path: ofOpenMpi, source: 'open-mpi' };
  yield { path: soname, source: 'system' };
  if (conda && condaComesLast) yield conda;
}
