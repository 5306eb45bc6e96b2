// Daemons and ranks leave their parent's process group and session, so they are found by a variable that they inherit.
import { spawn, type ChildProcess } from 'node:child_process';
import { join } from 'node:path';
import { pidsWithInEnvironment } from '../base/procfs.js';
import { trySignal } from '../base/signals.js';
import { poll } from '../base/timers.js';

/** Kills every process of this node that has `mark`, a random text, in its environment. */
export async function sweep(mark: string): Promise<void> {
  await poll(() => pidsWithInEnvironment(mark).filter((pid) => trySignal(pid, 'SIGKILL')).length === 0);
}

/** Starts a process that cleans up once this one has ended, however that happens. Until then it is an idle shell. */
export function startSweeper(mark: string, folder: string): ChildProcess {
  const program = [process.execPath, join(import.meta.dirname, 'sweeper.cjs'), mark, folder];
  const sweeper = spawn('/bin/sh', ['-c', 'read _; exec "$@"', 'sh', ...program], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  sweeper.unref();
  return sweeper;
}
