// What the MPI_Info of a spawned program says about how to start it.
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import type { Pmi1App } from './spawn.js';

/** Applies the keys `wdir` and `path`. `cwd` is the working directory of the rank that asks. */
export function locate({ command, info }: Pmi1App, cwd: string): { command: string; cwd: string } {
  const wdir = resolve(cwd, info['wdir'] ?? '.');
  // Like Hydra, finds a bare name in the working directory too.
  const folders = [...(info['path']?.split(delimiter) ?? []), '.'];
  const found = folders.map((folder) => resolve(wdir, folder, command)).find(isProgram);
  return { command: found ?? command, cwd: wdir };
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
