import { availableParallelism } from 'node:os';
import { PmixError } from '../base/errors.js';
import { ranks as specialRanks } from '../base/generated/constants.js';
import { Proc, type ProcLike } from '../base/proc.js';
import { show } from '../base/show.js';
import type { ToolRequest } from '../server/handlers.js';
import type { HostJob } from './job.js';
import type { HostRank } from './rank.js';

const wholeJob: readonly number[] = [
  specialRanks.PMIX_RANK_WILDCARD,
  specialRanks.PMIX_RANK_LOCAL_PEERS,
  specialRanks.PMIX_RANK_LOCAL_NODE,
];

/** The host's jobs and attached tools, by namespace. It has one Proc for each process, so sets can go by identity. */
export class ProcessTable {
  readonly jobs = new Map<string, HostJob>();
  readonly tools = new Map<string, Proc>();
  #toolsNamed = 0;

  /** A tool that brings no name gets one that starts with `prefix`. */
  attach({ directives }: ToolRequest, prefix: string): Proc {
    const { PMIX_NSPACE: nspace, PMIX_RANK: rank = 0 } = directives;
    const tool = nspace ? new Proc(nspace, rank) : new Proc(`${prefix}-tool@${++this.#toolsNamed}`, 0);
    if (!this.jobs.has(tool.nspace)) this.tools.set(tool.nspace, tool);
    return tool;
  }

  rank({ nspace, rank }: ProcLike): HostRank | undefined {
    return this.jobs.get(nspace)?.ranks[rank];
  }

  /** The distinct ranks that `procs` name, in order and with wildcards expanded. */
  ranksOf(procs: readonly ProcLike[], operation?: string): HostRank[] {
    const named = procs.flatMap((proc) => {
      const found = wholeJob.includes(proc.rank) ? this.jobs.get(proc.nspace)?.ranks : this.rank(proc);
      if (found) return found;
      const detail = `This host has no process ${show({ nspace: proc.nspace, rank: proc.rank })}.`;
      throw new PmixError('PMIX_ERR_NOT_FOUND', { operation, detail });
    });
    return [...new Set(named)];
  }

  /** Like `ranksOf`, where attached tools may take part too. */
  expand(procs: readonly Proc[]): Proc[] {
    const named = procs.flatMap(
      (proc) => this.tools.get(proc.nspace) ?? this.ranksOf([proc]).map((rank) => rank.proc),
    );
    return [...new Set(named)];
  }

  isGone(proc: Proc): boolean {
    return this.rank(proc)?.isGone ?? !this.tools.has(proc.nspace);
  }

  runningJobs(): HostJob[] {
    return [...this.jobs.values()].filter((job) => !job.isOver);
  }

  liveRanks(): HostRank[] {
    return this.runningJobs().flatMap((job) => job.ranks.filter((rank) => !rank.isGone));
  }

  universeSize(): number {
    return Math.max(availableParallelism(), this.liveRanks().length);
  }

  freeNodeRanks(count: number): number[] {
    const taken = new Set(this.liveRanks().map(({ nodeRank }) => nodeRank));
    const free: number[] = [];
    for (let nodeRank = 0; free.length < count; nodeRank++) if (!taken.has(nodeRank)) free.push(nodeRank);
    return free;
  }
}
