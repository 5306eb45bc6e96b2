// Each rank leads a process group, which its children are in unless they leave it.
import { readdirSync, readFileSync } from 'node:fs';

/** Returns whether the group had a process to signal. */
export function signalGroup(leader: number, signal: number | NodeJS.Signals): boolean {
  try {
    return process.kill(-leader, signal);
  } catch {
    return false;
  }
}

/** The fields of /proc/PID/stat from the state on; none for a process that has gone. */
export function statusFields(pid: number | string): string[] {
  try {
    const text = readFileSync(`/proc/${pid}/stat`, 'latin1');
    return text.slice(text.lastIndexOf(')') + 2).split(' ');
  } catch {
    return [];
  }
}

/** Zombies do not count: in a container there may be nobody to reap them. */
export function groupIsAlive(leader: number): boolean {
  if (!signalGroup(leader, 0)) return false;
  return readdirSync('/proc').some((name) => {
    const [state, , group] = /^\d+$/.test(name) ? statusFields(name) : [];
    return Number(group) === leader && state !== 'Z';
  });
}
