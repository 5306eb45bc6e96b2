// Daemons and ranks leave their parent's process group and session, so they are found by a variable that they inherit.
import { spawn, type ChildProcess } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

function processesWith(text: string): number[] {
  return readdirSync('/proc').flatMap((entry) => {
    try {
      return /^\d+$/.test(entry) && readFileSync(`/proc/${entry}/environ`).includes(text)
        ? Number(entry)
        : [];
    } catch {
      return []; // It has ended, or is another user's.
    }
  });
}

/** Whether a process of this node has a program, which one that waits to be reaped has not. */
export const isRunning = (pid: number): boolean => existsSync(`/proc/${pid}/exe`);

export function signalIfAlive(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

/** Kills every process of this node that has `mark`, a random text, in its environment. */
export async function sweep(mark: string): Promise<void> {
  for (let left; (left = processesWith(mark)).length > 0; await sleep(10)) {
    for (const pid of left) signalIfAlive(pid, 'SIGKILL');
  }
}

/** Starts a process that cleans up once this one has ended, however that happens. Until then it is an idle shell. */
export function startSweeper(mark: string, folder: string): ChildProcess {
  const program = [process.execPath, join(import.meta.dirname, 'sweeper.js'), mark, folder];
  const sweeper = spawn('/bin/sh', ['-c', 'read _; exec "$@"', 'sh', ...program], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  sweeper.unref();
  return sweeper;
}
