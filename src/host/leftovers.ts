// The processes that stay in a rank's group after the rank has gone.
import { readlinkSync } from 'node:fs';
import { delays } from '../base/delays.js';
import { allPids, attempt, family, statusOf } from '../base/procfs.js';
import { trySignal } from '../base/signals.js';
import type { ChildOutput } from '../binding/child-output.js';

/** Zombies do not count: in a container there may be nobody to reap them. */
export const membersOf = (group: number): number[] =>
  trySignal(-group, 0) ? allPids().filter((pid) => statusOf(pid)?.group === group) : [];

const inputOf = (pid: number) => attempt(() => readlinkSync(`/proc/${pid}/fd/0`));

export interface Leftovers {
  group: number;
  output: ChildOutput;
  /** The inode of the pipe that was the rank's own input. */
  input: number | undefined;
  isHurried: () => boolean;
}

/**
 * A filter, as in `exec > >(sort)`, may hold output until its writers have gone, and then ends by itself. So the others
 * are killed first. Resolves to the programs of the filters that had to be killed too.
 */
export async function endLeftovers({ group, output, input, isHurried }: Leftovers): Promise<string[]> {
  await output.within(delays.lateOutput, { isHurried });
  const isFilter = (pid: number) => inputOf(pid)?.startsWith('pipe:') && inputOf(pid) !== `pipe:[${input}]`;
  let filters: number[] = [];
  const haveEnded = () => {
    const members = membersOf(group);
    filters = members.filter(isFilter);
    const spared = new Set(filters.flatMap((pid) => [...family(pid)]));
    for (const pid of members) if (!spared.has(pid)) trySignal(pid, 'SIGKILL');
    return filters.length === 0 || isHurried();
  };
  const inTime = await output.within(delays.lateFilter, { holds: haveEnded, mostBytes: Infinity });
  const programs = inTime ? [] : filters.flatMap((pid) => statusOf(pid)?.program ?? []);
  trySignal(-group, 'SIGKILL');
  return [...new Set(programs)];
}
