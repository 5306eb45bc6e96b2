// How a rank shows tools the calls that it waits for: in a deleted file, which its user can open through /proc.
// No code runs in the rank for a reader, so it works as well when the rank is stopped or busy.
import { closeSync, openSync, readFileSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { attempt, openFilesOf } from './procfs.js';

const prefix = '/node.pmix.calls.1.';

/** Returns the function that takes the notice down. Without a place for it there is no notice, and no error. */
export function postCalls(calls: readonly string[]): () => void {
  const file = tmpdir() + prefix + Math.random().toString(36).slice(2);
  const descriptor = attempt(() => openSync(file, 'wx', 0o600));
  if (descriptor === undefined) return () => {};
  attempt(() => unlinkSync(file));
  attempt(() => writeFileSync(descriptor, JSON.stringify(calls)));
  return () => closeSync(descriptor);
}

/** Those of all threads. */
export const postedCallsOf = (pid: number): string[] =>
  openFilesOf(pid)
    .filter(({ target }) => target?.includes(prefix))
    .flatMap(({ path }) => attempt(() => JSON.parse(readFileSync(path, 'utf8')) as string[]) ?? []);
