// Jobs under srun, Open MPI 4 and Hydra, which take no tools. Their ranks are found by their environment.
import { entryFor } from '../base/collections.js';
import { Deadline, type CallOptions } from '../base/deadline.js';
import { delays } from '../base/delays.js';
import { compareProcs, jobsOf, Proc, type ProcLike } from '../base/proc.js';
import { ageOf, family, statusOf } from '../base/procfs.js';
import { show } from '../base/show.js';
import { poll } from '../base/timers.js';
import type { Question, Sighting, Subject } from '../probe/probe.js';
import { Processes } from '../probe/ranks.js';
import type { Stack } from '../probe/stacks.js';
import { kindOfProcess } from '../quirks/launchers.js';
import { rowsNamed, type JobInfo, type ProcessInfo } from '../role/inspect.js';
import { waitFor } from '../runtime/waits.js';
import type { AttachTarget } from './locate.js';
import {
  procsOfJob,
  someProcs,
  stacksOf,
  stacksQuestion,
  usageOf,
  type Observer,
  type ProcessUsage,
  type Sighted,
  type StackOptions,
} from './observer.js';
import { nameOfRank, Probes } from './probes.js';
import { reachAllocation, runningAllocations, stepOfSrun } from './slurm.js';

interface Choice {
  subjects: Subject[];
  /** Which of their jobs. */
  includes: (nspace: string) => boolean;
  /** False for all steps of a Slurm job. */
  isOfSteps: boolean;
}

/** `id` is JOB or JOB.STEP. */
const slurmChoice = (id: string): Choice => ({
  subjects: [{ allocation: id.split('.')[0]! }],
  includes: (nspace) => !id.includes('.') || nspace === `slurm.${id}` || nspace === `slurm.pmix.${id}`,
  isOfSteps: id.includes('.'),
});

function choiceHere({ pid, nspace }: AttachTarget): Choice | undefined {
  const under = pid === undefined ? undefined : new Set(family(pid));
  const ranks = new Processes()
    .innermostRanks()
    .filter((one) => one.isClosed && (under?.has(one.pid) ?? (nspace ?? one.nspace) === one.nspace));
  if (ranks.length === 0) return undefined;
  const jobs = jobsOf(ranks.filter(({ allocation }) => allocation === undefined));
  const allocations = new Set(ranks.flatMap(({ allocation }) => allocation ?? []));
  const named = pid === undefined && nspace === undefined ? undefined : jobsOf(ranks);
  return {
    subjects: [
      ...(jobs.length > 0 ? [{ jobs }] : []),
      ...Array.from(allocations, (allocation) => ({ allocation })),
    ],
    includes: (job) => named?.includes(job) ?? true,
    isOfSteps: named !== undefined,
  };
}

async function choose(target: AttachTarget, deadline: Deadline): Promise<Choice | undefined> {
  const { pid, nspace } = target;
  const [, id] = /^slurm(?:\.pmix)?\.(\d+(?:\.\d+)?)$/.exec(nspace ?? '') ?? [];
  if (id) return slurmChoice(id);
  const step = pid !== undefined && statusOf(pid)?.program === 'srun' && (await stepOfSrun(pid));
  const choice = step ? slurmChoice(step) : choiceHere(target);
  if (choice || pid !== undefined || nspace !== undefined) return choice;
  const { SLURM_JOB_ID: own } = process.env;
  const ids = own ? [own] : await runningAllocations();
  if (ids.length <= 1) return ids[0] === undefined ? undefined : slurmChoice(ids[0]);
  const names = ids.map((one) => show(`slurm.${one}`)).join(', ');
  throw deadline.error(
    'PMIX_ERR_BAD_PARAM',
    `Slurm runs ${ids.length} jobs of this user: ${names}. Choose one by that namespace.`,
  );
}

/** Whether these are all the ranks of their jobs. */
const isWhole = (sightings: Sighting[]) =>
  sightings.length > 0 && [...byJob(sightings).values()].every((own) => own.length === own[0]!.size);

function byJob<Row extends ProcLike>(rows: readonly Row[]): Map<string, Row[]> {
  const jobs = new Map<string, Row[]>();
  for (const row of rows) entryFor(jobs, row.nspace, () => []).push(row);
  return jobs;
}

/** A job's table, with a row that says nothing for each rank that was not seen. */
function tableOf(nspace: string, own: Sighting[]): Sighted[] {
  const seen = new Map(own.map((one) => [one.rank, one]));
  const ranks = new Set([...Array(own[0]!.size ?? 0).keys(), ...seen.keys()]);
  return Array.from(ranks, (rank) => {
    const sighting = seen.get(rank);
    const { pid = null, host = null, executable = null } = sighting ?? {};
    const state = !sighting ? 'unknown' : sighting.stopped ? 'stopped' : 'running';
    return { row: { nspace, rank, pid, host, state, executable, exitCode: null }, sighting };
  });
}

export class ClosedJobs implements Observer {
  readonly server = undefined;
  readonly #probes: Map<Subject, Probes>;
  #isDetached = false;

  private constructor(private readonly choice: Choice) {
    this.#probes = new Map(choice.subjects.map((subject) => [subject, new Probes()]));
  }

  /** Undefined if `target` names no such job. A launcher that has just been started gets time for its ranks. */
  static async find(target: AttachTarget, deadline: Deadline): Promise<ClosedJobs | undefined> {
    let found: ClosedJobs | undefined;
    const { pid, uri, file } = target;
    if ((uri ?? file) !== undefined) return undefined;
    const isStarting = () =>
      pid !== undefined && kindOfProcess(pid) === 'closed' && (ageOf(pid) ?? Infinity) < delays.serverAnswer;
    const isSettled = async () => {
      deadline.signal?.throwIfAborted();
      const choice = found ? undefined : await choose(target, deadline);
      found ??= choice && new ClosedJobs(choice);
      return !isStarting() || (found !== undefined && (await found.processes()).length > 0);
    };
    await waitFor(poll(isSettled), deadline.untimed());
    return found;
  }

  get unreached(): string | undefined {
    return [...this.#probes.values()].find(({ trouble }) => trouble)?.trouble;
  }

  async jobs(options?: CallOptions): Promise<JobInfo[]> {
    const rows = await this.processes(null, options);
    return Array.from(byJob(rows), ([nspace, processes]) => ({ nspace, kind: 'application', processes }));
  }

  async processes(job?: string | ProcLike | null, options?: CallOptions): Promise<ProcessInfo[]> {
    const sighted = await this.#look(procsOfJob(job, 'processes'), {}, new Deadline('processes', options));
    return sighted.map(({ row }) => row);
  }

  async usage(job?: string | ProcLike | null, options?: CallOptions): Promise<ProcessUsage[]> {
    return (await this.#look(procsOfJob(job, 'usage'), { usage: true }, new Deadline('usage', options))).map(
      usageOf,
    );
  }

  async stacks(procs?: readonly ProcLike[] | null, options?: StackOptions): Promise<Stack[]> {
    const deadline = new Deadline('stacks', options);
    const chosen =
      procs == null
        ? jobsOf(await this.processes(null, options)).map((job) => new Proc(job))
        : someProcs(procs, 'stacks');
    return stacksOf(
      await this.#look(chosen, stacksQuestion(chosen, options), deadline),
      this.unreached,
      deadline,
    );
  }

  detach(): Promise<void> {
    this.#isDetached = true;
    for (const probes of this.#probes.values()) probes.close();
    return Promise.resolve();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.detach();
  }

  async #look(
    procs: Proc[] | undefined,
    about: Pick<Question, 'usage' | 'stacks'>,
    deadline: Deadline,
  ): Promise<Sighted[]> {
    if (this.#isDetached) throw deadline.error('PMIX_ERR_INIT', 'This observer has been detached.');
    const askAll = Array.from(this.#probes, ([subject, probes]) =>
      probes.inTurn(async () => {
        const ask = async (more = {}) => {
          const { sightings } = await probes.ask({ subject, ...more }, deadline.signal);
          return [...sightings.values()].filter(({ nspace }) => this.choice.includes(nspace));
        };
        const place = 'allocation' in subject && { nspace: subject.allocation };
        if (place && probes.needsDaemon(place)) {
          const here = await ask();
          // Only a daemon can tell of a step that has no rank on this node.
          if (!this.choice.isOfSteps || !isWhole(here))
            await probes.start([place], (daemons) =>
              reachAllocation(daemons, place.nspace, here.length > 0, deadline.operation),
            );
        }
        return ask(about);
      }),
    );
    const jobs = byJob((await waitFor(Promise.all(askAll), deadline)).flat());
    if (jobs.size === 0 && this.unreached) throw deadline.error('PMIX_ERR_UNREACH', this.unreached);
    const all = [...jobs].flatMap((job) => tableOf(...job)).sort((a, b) => compareProcs(a.row, b.row));
    if (!procs) return all;
    const tables = byJob(all.map(({ row }) => row));
    const named = jobsOf(procs).flatMap((nspace) =>
      rowsNamed(procs, nspace, tables.get(nspace) ?? [], deadline),
    );
    const names = new Set(named.map(nameOfRank));
    return all.filter(({ row }) => names.has(nameOfRank(row)));
  }
}
