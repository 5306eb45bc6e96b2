// Finds the program that a rank asks for.
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import type { Pmi1App } from './spawn.js';

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * Applies the `MPI_Info` keys `wdir` and `path`, on top of the asking rank's own directory and `PATH`. As with
 * launchers, a bare name is last looked for in the working directory.
 */
export function locate(
  { command, info }: Pick<Pmi1App, 'command' | 'info'>,
  asker: { cwd: string; env: Readonly<Record<string, string | undefined>> },
): { command: string; cwd: string } {
  const cwd = resolve(asker.cwd, info['wdir'] ?? '.');
  const lists = command.includes('/') ? [] : [info['path'], asker.env['PATH']];
  const folders = [...lists.flatMap((list) => list?.split(delimiter) ?? []), '.'];
  return { command: folders.map((folder) => resolve(cwd, folder, command)).find(isProgram) ?? command, cwd };
}
