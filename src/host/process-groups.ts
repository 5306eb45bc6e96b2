// Each rank leads a process group, which its children are in unless they leave it.
import { allPids, statusOf } from '../base/procfs.js';

/** Returns whether the group had a process to signal. */
export function signalGroup(leader: number, signal: number | NodeJS.Signals): boolean {
  try {
    return process.kill(-leader, signal);
  } catch {
    return false;
  }
}

/** Zombies do not count: in a container there may be nobody to reap them. */
export function groupIsAlive(leader: number): boolean {
  return signalGroup(leader, 0) && allPids().some((pid) => statusOf(pid)?.group === leader);
}
