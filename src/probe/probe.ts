// Answers a tool's questions about the ranks on this node, in the tool's own process or in one of its daemons.
import { availableParallelism, hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { delays } from '../base/delays.js';
import { ranks as specialRanks } from '../base/generated/constants.js';
import { figureOf, programFileOf } from '../base/procfs.js';
import { now } from '../base/timers.js';
import { traceRank, type Detail, type Trace } from './frames.js';
import { Processes, type FoundRank, type RankProcess } from './ranks.js';

/** Whose ranks: those of these jobs, or all in a Slurm job. */
export type Subject = { jobs: string[] } | { allocation: string };

export interface Question {
  subject: Subject;
  /** What the launcher says, which also finds a rank that has cleared its variables. */
  known?: RankProcess[];
  usage?: boolean;
  /** With `only`, just the ranks that are in it under their job's name. A wildcard there stands for all. */
  stacks?: Detail & { only?: Map<string, Set<number>> };
}

export interface Sighting extends RankProcess, Partial<Pick<FoundRank, 'size'>> {
  host: string;
  executable: string | null;
  stopped: boolean;
  cpu?: number | undefined;
  rss?: number;
  trace?: Trace;
}

const mostTracers = 8;

export function ranksAskedFor({ subject, known = [] }: Question, processes: Processes): RankProcess[] {
  if ('allocation' in subject)
    return processes.innermostRanks().filter((one) => one.allocation === subject.allocation);
  const found = processes.ranks().filter(({ nspace }) => subject.jobs.includes(nspace));
  const all = [...found, ...known.filter(({ pid }) => processes.statusOf(pid))];
  return [...new Map(all.map((one) => [`${one.rank} ${one.nspace}`, one])).values()];
}

const isChosen = ({ nspace, rank }: RankProcess, only: Map<string, Set<number>> | undefined) =>
  !only || [rank, specialRanks.PMIX_RANK_WILDCARD].some((one) => only.get(nspace)?.has(one));

/** The ranks at one moment. A rank's figures are those of all its processes together. */
class Look {
  readonly time = now();
  readonly processes = new Processes();
  readonly ranks: RankProcess[];
  /** By pid. */
  readonly cpuTimes: Map<number, number>;

  constructor(question: Question) {
    this.ranks = ranksAskedFor(question, this.processes);
    const cpuTimeOf = (pid: number) => this.processes.statusOf(pid)!.cpuTime;
    this.cpuTimes = new Map(this.ranks.map(({ pid }) => [pid, this.total(pid, cpuTimeOf)]));
  }

  total(pid: number, figure: (member: number) => number): number {
    return this.processes.familyOf(pid).reduce((sum, member) => sum + figure(member), 0);
  }

  /** In percent of one core. */
  cpuSince(before: Look, pid: number): number | undefined {
    const then = before.cpuTimes.get(pid);
    if (then === undefined) return undefined;
    return Math.round((Math.max(0, this.cpuTimes.get(pid)! - then) * 1e6) / (this.time - before.time)) / 10;
  }
}

export class Probe {
  #lastMeasured: Look | undefined;

  /** Ranks are traced only while `isWanted`. */
  async answer(question: Question, isWanted: () => boolean): Promise<Sighting[]> {
    const { usage, stacks } = question;
    let look = new Look(question);
    const last = this.#lastMeasured;
    const before = last && look.ranks.every(({ pid }) => last.cpuTimes.has(pid)) ? last : look;
    const lacking = delays.cpuSample - (look.time - before.time);
    if (usage && lacking > 0 && look.ranks.length > 0)
      look = await sleep(lacking).then(() => new Look(question));
    if (usage) this.#lastMeasured = look;

    const { processes, ranks } = look;
    const sightings = ranks.map((rank): Sighting => ({
      ...rank,
      host: hostname(),
      executable: programFileOf(rank.pid) ?? null,
      stopped: processes.statusOf(rank.pid)!.stopped,
      ...(usage && {
        cpu: look.cpuSince(before, rank.pid),
        rss: look.total(rank.pid, (member) => figureOf(member, 'VmRSS') * 1024),
      }),
    }));
    if (!stacks) return sightings;
    const chosen = sightings.filter((one) => isChosen(one, stacks.only)).values();
    const work = async () => {
      for (const one of chosen) if (isWanted()) one.trace = await traceRank(one.pid, processes, stacks);
    };
    await Promise.all(Array.from({ length: Math.min(availableParallelism(), mostTracers) }, work));
    return sightings;
  }
}
