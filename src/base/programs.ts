// Finds the file of a program to start.
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { attempt } from './procfs.js';

/** The most processes in a job of the host or the harness. */
export const maxRanks = 4096;

export const mayExecute = (path: string, kind: 'isFile' | 'isDirectory' = 'isFile'): boolean =>
  attempt(() => accessSync(path, constants.X_OK) ?? statSync(path)[kind]()) ?? false;

/** Where launchers look for a command: for a bare name, in lists such as PATH and last in `cwd`. */
export function pathsToTry(command: string, cwd: string, ...lists: Array<string | undefined>): string[] {
  const folders = command.includes('/') ? [] : lists.flatMap((list) => list?.split(delimiter) ?? []);
  return [...folders, '.'].map((folder) => resolve(cwd, folder, command));
}
