// Which libpmix a program would load, found without running it.
import { spawnSync } from 'node:child_process';
import { readFileSync, realpathSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { delays } from '../base/delays.js';
import { attempt } from '../base/procfs.js';
import { mayExecute } from '../base/programs.js';

/** A program, with what the dynamic linker's choice depends on. */
export interface Executable {
  executable: string;
  cwd?: string;
  env: Readonly<Record<string, string | undefined>>;
}

export interface Links {
  /** Linked directly, or through another library such as libmpi. */
  libpmix: string | undefined;
  /** The libraries without which the program cannot start. */
  missing: string[];
}

/** A script and a static program link nothing. */
export function linksOf({ executable, cwd = '.', env }: Executable): Links {
  // ldd takes $ORIGIN from the path that it is given, whereas a program that runs follows symbolic links.
  const file = attempt(() => realpathSync(executable)) ?? executable;
  const { stdout } = spawnSync('ldd', [file], {
    cwd,
    // ldd is a bash script, in which the program's LD_PRELOAD and BASH_ENV would run.
    env: { PATH: `/usr/bin:/bin:${process.env['PATH'] ?? ''}`, LD_LIBRARY_PATH: env['LD_LIBRARY_PATH'] },
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: delays.shortCommand,
    killSignal: 'SIGKILL',
  });
  const listing = (stdout as string | null) ?? '';
  // A library that is found in the working directory has no arrow.
  const path = /^\s*(?:libpmix\.so\S* => )?((?:.*\/)?libpmix\.so[.\d]*) \(0x/m.exec(listing)?.[1];
  return {
    libpmix: path && attempt(() => realpathSync.native(isAbsolute(path) ? path : `${cwd}/${path}`)),
    missing: [...new Set(Array.from(listing.matchAll(/(\S+) => not found/g), ([, name]) => name!))],
  };
}

/** Looks only in absolute folders: nobody has asked for this program to be taken from the working directory. */
export function onPath(name: string, env: Executable['env'] = process.env): string | undefined {
  const folders = (env['PATH'] ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  return folders.map((folder) => join(folder, name)).find((path) => mayExecute(path));
}

/** A program that links what the programs of the Open MPI on PATH do. `mpirun` may be another MPI's. */
export function openMpiOnPath(env: Executable['env']): Executable | undefined {
  const executable = onPath('ompi_info', env);
  return executable === undefined ? undefined : { executable, env };
}

/** The release of a libpmix that is not loaded, such as `5.0.8`. */
export const releaseOfFile = (path: string): string | undefined =>
  /OpenPMIx (\d[\w.]*)/.exec(attempt(() => readFileSync(path, 'latin1')) ?? '')?.[1];
