// The launchers on PATH, and the libpmix that each would use.
import { execFile } from 'node:child_process';
import { accessSync, constants, existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { kindOfLauncher, type LauncherKind } from '../compat/tool-features.js';
import { attempt } from '../core/procfs.js';

export interface Launcher {
  name: string;
  path: string;
  kind: LauncherKind;
  launcherVersion: string | undefined;
  /** The version of its libpmix, where that can be told without running a job. */
  version: string | undefined;
  library: string | undefined;
}

const names = ['prterun', 'prte', 'mpirun', 'mpiexec', 'srun'];

function onPath(name: string): string | undefined {
  const folders = (process.env['PATH'] ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  return folders
    .map((folder) => join(folder, name))
    .find((path) => attempt(() => accessSync(path, constants.X_OK) ?? true));
}

/** All that a program prints, whether or not it succeeds. */
const outputOf = (path: string, ...args: string[]) =>
  new Promise<string>((resolve) => {
    execFile(path, args, { timeout: 10_000, killSignal: 'SIGKILL' }, (_, out, errors) =>
      resolve(out + errors),
    );
  });

async function libraryOf(path: string, kind: LauncherKind): Promise<string | undefined> {
  if (kind !== 'prrte') return undefined;
  // Open MPI's mpirun only starts the prterun beside it.
  const prte = join(dirname(realpathSync(path)), 'prte');
  return /=> (\/.*libpmix\.so\S*) \(/.exec(await outputOf('ldd', existsSync(prte) ? prte : path))?.[1];
}

async function examine(name: string, path: string): Promise<Launcher> {
  // srun looks for its controller on the network even to print its version.
  if (basename(realpathSync(path)) === 'srun')
    return { name, path, kind: 'slurm', launcherVersion: undefined, version: undefined, library: undefined };
  const text = await outputOf(path, '--version');
  const kind = kindOfLauncher(text);
  const words =
    kind === 'hydra' ? `Hydra ${/Version:\s*(\S+)/.exec(text)?.[1] ?? ''}` : text.trim().split('\n')[0];
  const library = await libraryOf(path, kind);
  const version =
    library && /OpenPMIx (\d[\w.]*)/.exec(attempt(() => readFileSync(library, 'latin1')) ?? '')?.[1];
  return {
    name,
    path,
    kind,
    launcherVersion: words?.replace(/^\S+ \((.*)\)/, '$1') || undefined,
    version,
    library,
  };
}

export function findLaunchers(): Promise<Launcher[]> {
  return Promise.all(names.flatMap((name) => [onPath(name) ?? []].flat().map((path) => examine(name, path))));
}
