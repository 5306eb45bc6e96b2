// Finds the file of a program to start.
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { bytesOf } from './bytes.js';
import { attempt } from './procfs.js';

/** The most processes in a job of the host or the harness. */
export const maxRanks = 4096;

export const mayExecute = (path: string, kind: 'isFile' | 'isDirectory' = 'isFile'): boolean =>
  attempt(() => accessSync(bytesOf(path), constants.X_OK) ?? statSync(bytesOf(path))[kind]()) ?? false;

/** Where a shell looks for a bare name, in lists such as PATH. A `cwd` that has been deleted has nothing. */
export function pathsInLists(command: string, cwd: string, ...lists: Array<string | undefined>): string[] {
  const folders = command.includes('/') ? [] : lists.flatMap((list) => list?.split(delimiter) ?? []);
  return folders.flatMap((folder) => attempt(() => resolve(cwd, folder, command)) ?? []);
}

/** Launchers look last in `cwd`. */
export const pathsToTry = (command: string, cwd: string, ...lists: Array<string | undefined>): string[] => [
  ...pathsInLists(command, cwd, ...lists),
  resolve(cwd, command),
];
