// Finds this user's ranks on this node by the variables that their launchers give them.
import { readlinkSync } from 'node:fs';
import { entryFor } from '../base/collections.js';
import {
  allPids,
  attempt,
  commandLineOf,
  environmentOf,
  isOurs,
  ownerOf,
  statusOf,
  type ProcessStatus,
} from '../base/procfs.js';

/** In the environment of a tool's daemons, which are no ranks whatever their launcher tells them. */
export const daemonVariable = 'NODE_PMIX_DAEMON';

export interface RankProcess {
  nspace: string;
  rank: number;
  /** The process that the launcher has started. */
  pid: number;
}

export interface FoundRank extends RankProcess {
  /** How many ranks its job has, where the launcher says. */
  size: number | undefined;
  /** The Slurm job that it runs in. */
  allocation: string | undefined;
  /** Whether its launcher is one of those that take no tools. */
  isClosed: boolean;
}

/** Slurm numbers the batch script and the like from here. */
const firstSpecialStep = 0xfffffff0;

type Identity = Omit<FoundRank, 'pid'>;

/** A process inherits the variables of all launchers above it, so the likeliest inner one is asked first. */
function identify(pid: number, { parent }: ProcessStatus): Identity | undefined {
  const variable = environmentOf(pid);
  if (variable(daemonVariable) !== undefined) return undefined;
  const [allocation, step, job] = ['SLURM_JOB_ID', 'SLURM_STEP_ID', 'PMIX_NAMESPACE'].map(variable);
  const as = (nspace: string, rankName: string, sizeName: string | undefined): Identity | undefined => {
    const [rank, size] = [Number(variable(rankName)), Number(sizeName && variable(sizeName)) || undefined];
    return Number.isInteger(rank) ? { nspace, rank, size, allocation, isClosed: !!sizeName } : undefined;
  };
  if (variable('PMI_RANK') !== undefined && statusOf(parent)?.program === 'hydra_pmi_proxy') {
    const words = commandLineOf(parent);
    return as(`hydra.${words[words.indexOf('--control-port') + 1]}`, 'PMI_RANK', 'PMI_SIZE');
  }
  if (job === undefined) {
    const isTask = Number(step) < firstSpecialStep;
    return isTask ? as(`slurm.${allocation}.${step}`, 'SLURM_PROCID', 'SLURM_STEP_NUM_TASKS') : undefined;
  }
  if (job === `slurm.pmix.${allocation}.${step}`) return as(job, 'PMIX_RANK', 'SLURM_STEP_NUM_TASKS');
  return as(
    job,
    'PMIX_RANK',
    variable('OMPI_MCA_ess_base_jobid') === job ? 'OMPI_COMM_WORLD_SIZE' : undefined,
  );
}

/** Containers that stand for nodes can see each other's processes, but each has a network of its own. */
const networkOf = (pid: number | 'self') => attempt(() => readlinkSync(`/proc/${pid}/ns/net`));

/** This user's processes on this node, at one moment. */
export class Processes {
  readonly #statuses = new Map<number, ProcessStatus>();
  readonly #children = new Map<number, number[]>();

  constructor() {
    for (const pid of allPids()) {
      const status = isOurs(ownerOf(pid)) ? statusOf(pid) : undefined;
      if (!status) continue;
      this.#statuses.set(pid, status);
      entryFor(this.#children, status.parent, (): number[] => []).push(pid);
    }
  }

  statusOf(pid: number): ProcessStatus | undefined {
    return this.#statuses.get(pid);
  }

  childrenOf(pid: number): number[] {
    return this.#children.get(pid) ?? [];
  }

  /** A process and all that descend from it, the nearest first. */
  familyOf(pid: number): number[] {
    const family = new Set([pid]);
    for (const member of family) for (const child of this.childrenOf(member)) family.add(child);
    return [...family];
  }

  /** Of the processes with one rank's variables, the oldest has passed them on to the others. */
  ranks(): FoundRank[] {
    const [found, network] = [new Map<string, FoundRank>(), networkOf('self')];
    const isChildOf = (pid: number, rank: FoundRank | undefined) =>
      this.statusOf(rank?.pid ?? 0)?.parent === pid;
    for (const [pid, status] of [...this.#statuses].sort(([, a], [, b]) => a.startedAt - b.startedAt)) {
      const identity = identify(pid, status);
      if (!identity || networkOf(pid) !== network) continue;
      // A Slurm task's child is of the same rank, also if it was not given the variables of PMIx.
      const name = `${identity.rank} ${identity.nspace.replace(/^slurm\.pmix\./, 'slurm.')}`;
      if (!found.has(name) || isChildOf(pid, found.get(name))) found.set(name, { ...identity, pid });
    }
    return [...found.values()];
  }

  /** Without those that are launchers or daemons of other ranks, as under an mpirun that uses srun. */
  innermostRanks(): FoundRank[] {
    const ranks = this.ranks();
    const pids = new Set(ranks.map(({ pid }) => pid));
    return ranks.filter(
      ({ pid }) => !this.familyOf(pid).some((member) => member !== pid && pids.has(member)),
    );
  }
}
