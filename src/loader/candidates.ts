// Where libpmix may be, best first. A client works best with the very library that its server runs.
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { statusOf } from '../core/procfs.js';

/** Why a library was tried. */
export type LibrarySource = 'NODE_PMIX_LIBRARY' | 'server' | 'launcher' | 'conda' | 'system';

export interface Candidate {
  path: string;
  source: LibrarySource;
}

const soname = 'libpmix.so.2';

/** The libpmix that a process has loaded. Another user's choice of code is not ours to run. */
export function libraryOfProcess(pid: number): string | undefined {
  try {
    if (statSync(`/proc/${pid}`).uid !== process.getuid?.()) return undefined;
    const maps = readFileSync(`/proc/${pid}/maps`, 'utf8');
    const [, inode, path] = /^(?:\S+ ){4}(\d+) +(\/.*\/libpmix\.so[.\d]*)$/m.exec(maps) ?? [];
    // In another mount namespace, such as a container's, the same path can be another file.
    return path && statSync(path, { bigint: true }).ino === BigInt(inode!) ? path : undefined;
  } catch {
    return undefined;
  }
}

function libraryOfLauncher(): string | undefined {
  for (let pid = process.ppid; pid > 0; pid = statusOf(pid)?.parent ?? 0) {
    const path = libraryOfProcess(pid);
    if (path) return path;
  }
  return undefined;
}

/** Whether the library's folder says that it is of another major version than the launcher's. */
function condaDiffersFromLauncher(prefix: string): boolean {
  const wanted = /^\d+/.exec(process.env['PMIX_VERSION'] ?? '')?.[0];
  if (!wanted) return false;
  const bytes = readFileSync(realpathSync(join(prefix, 'lib', soname)));
  return !bytes.includes(`OpenPMIx ${wanted}.`);
}

export function* candidates(serverPid: number | undefined): Generator<Candidate> {
  const { NODE_PMIX_LIBRARY: named, PMIX_NAMESPACE: launched, CONDA_PREFIX: prefix } = process.env;
  if (named) {
    yield { path: named, source: 'NODE_PMIX_LIBRARY' };
    return;
  }
  const ofServer = serverPid && libraryOfProcess(serverPid);
  if (ofServer) yield { path: ofServer, source: 'server' };
  const ofLauncher = launched && libraryOfLauncher();
  if (ofLauncher) yield { path: ofLauncher, source: 'launcher' };

  const ordinary: Candidate[] = [{ path: soname, source: 'system' }];
  if (prefix && existsSync(join(prefix, 'lib', soname))) {
    const conda: Candidate = { path: join(prefix, 'lib', soname), source: 'conda' };
    ordinary.splice(condaDiffersFromLauncher(prefix) ? 1 : 0, 0, conda);
  }
  yield* ordinary;
}
