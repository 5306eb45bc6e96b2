// Checks what users say of a program to start, and finds its file.
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { checkList } from './proc.js';
import { attempt } from './procfs.js';
import { show } from './show.js';
import { checkText } from './text.js';

/** The most processes in a job of the host or the harness. */
export const maxRanks = 4096;

export function checkWhole(value: unknown, what: string, least: number, most = 2 ** 31 - 1): number {
  if (typeof value === 'number' && Number.isInteger(value) && value >= least && value <= most) return value;
  throw new RangeError(`${what} takes a whole number from ${least} to ${most}; got ${show(value)}`);
}

export const checkWords = (words: unknown, what: string): string[] =>
  Array.from(checkList(words, what, 'strings'), (word, index) => checkText(word, `${what}[${index}]`));

/** With `mayRemove`, a value can be undefined. */
export function checkEnvironment<Env>(env: Env, what: string, mayRemove = false): Env {
  if (typeof env !== 'object' || env === null || Symbol.iterator in env) {
    throw new TypeError(`${what} takes an object of strings; got ${show(env)}`);
  }
  const entries: Array<[string, unknown]> = Object.entries(env);
  for (const [name, value] of entries) {
    if (checkText(name, what) === '' || name.includes('=')) {
      throw new TypeError(`${what} cannot have a variable named ${show(name)}`);
    }
    if (value !== undefined || !mayRemove) checkText(value, `${what}.${name}`);
  }
  return Object.fromEntries(entries) as Env;
}

export const mayExecute = (path: string, kind: 'isFile' | 'isDirectory' = 'isFile'): boolean =>
  attempt(() => accessSync(path, constants.X_OK) ?? statSync(path)[kind]()) ?? false;

/** Where launchers look for a command: for a bare name, in lists such as PATH and last in `cwd`. */
export function pathsToTry(command: string, cwd: string, ...lists: Array<string | undefined>): string[] {
  const folders = command.includes('/') ? [] : lists.flatMap((list) => list?.split(delimiter) ?? []);
  return [...folders, '.'].map((folder) => resolve(cwd, folder, command));
}
