// The launchers on PATH, and the libpmix that each would use.
import { execFile } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { delays } from '../base/delays.js';
import { withHome } from '../binding/home.js';
import { linksOf, onPath, releaseOfFile } from '../binding/linked.js';
import type { LauncherKind } from './features.js';

export interface InstalledLauncher {
  name: string;
  path: string;
  kind: LauncherKind;
  launcherVersion: string | undefined;
  /** The version of its libpmix, where that can be told without running a job. */
  version: string | undefined;
  library: string | undefined;
}

const names = ['prterun', 'prte', 'mpirun', 'mpiexec', 'srun'];

/** All that a program prints, whether or not it succeeds. */
const outputOf = (path: string, ...args: string[]) =>
  new Promise<string>((resolve) => {
    execFile(
      path,
      args,
      { env: withHome(process.env), timeout: delays.shortCommand, killSignal: 'SIGKILL' },
      (_, out, errors) => resolve(out + errors),
    );
  });

/** Which launcher a program is, from what it prints for --version. */
function kindOfLauncher(versionText: string): LauncherKind {
  if (/HYDRA/.test(versionText)) return 'hydra';
  if (/\((Open MPI|OpenRTE)\) [1-4]\./.test(versionText)) return 'open-mpi-4';
  return /\((Open MPI|PRRTE)\)/.test(versionText) ? 'prrte' : 'other';
}

function libraryOf(path: string, kind: LauncherKind): string | undefined {
  if (kind !== 'prrte') return undefined;
  // Open MPI's mpirun only starts the prterun beside it.
  const prte = join(dirname(realpathSync(path)), 'prte');
  return linksOf({ executable: existsSync(prte) ? prte : path, env: process.env }).libpmix;
}

async function examine(name: string, path: string): Promise<InstalledLauncher> {
  // srun looks for its controller on the network even to print its version.
  if (basename(realpathSync(path)) === 'srun')
    return { name, path, kind: 'slurm', launcherVersion: undefined, version: undefined, library: undefined };
  const text = await outputOf(path, '--version');
  const kind = kindOfLauncher(text);
  const words =
    kind === 'hydra' ? `Hydra ${/Version:\s*(\S+)/.exec(text)?.[1] ?? ''}` : text.trim().split('\n')[0];
  const library = libraryOf(path, kind);
  const version = library && releaseOfFile(library);
  return {
    name,
    path,
    kind,
    launcherVersion: words?.replace(/^\S+ \((.*)\)/, '$1') || undefined,
    version,
    library,
  };
}

export function findLaunchers(): Promise<InstalledLauncher[]> {
  return Promise.all(names.flatMap((name) => [onPath(name) ?? []].flat().map((path) => examine(name, path))));
}
