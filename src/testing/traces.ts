// Where the ranks that are not functions were when their job ran out of time.
import { delays } from '../base/delays.js';
import { read } from '../base/procfs.js';
import { atMost } from '../base/timers.js';
import { traceRank, type Trace } from '../probe/frames.js';
import { Processes } from '../probe/ranks.js';
import type { Rank } from './rank.js';

/** By rank. A direct command is found on this node by its job's `key`. */
export function tracesOf(ranks: readonly Rank[], key: string): Promise<Array<Trace | undefined>> {
  const processes = ranks.some((rank) => rank.isDirectCommand) ? new Processes() : undefined;
  const found = processes?.ranks().filter(({ pid }) => read(`${pid}/environ`)?.includes(key));
  const trace = async (rank: Rank) => {
    if (!rank.isDirectCommand) return rank.trace();
    const pid = found!.find((one) => one.rank === rank.rank)?.pid;
    return pid === undefined ? undefined : traceRank(pid, processes!, { lines: true });
  };
  return Promise.all(ranks.map((rank) => atMost(delays.rankTrace, trace(rank))));
}
