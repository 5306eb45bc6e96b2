import { dropOldest, entryFor } from '../base/collections.js';
import { delays } from '../base/delays.js';
import { ranks } from '../base/generated/constants.js';
import { statusTable } from '../base/generated/statuses.js';
import { Proc, type ProcLike } from '../base/proc.js';
import { after } from '../base/timers.js';
import { directive } from '../codec/directives.js';
import type { Events } from './events.js';

/** The events by which launchers say that a process has ended. */
const deathCodes: number[] = [
  statusTable.PMIX_EVENT_PROC_TERMINATED,
  statusTable.PMIX_PROC_TERMINATED,
  statusTable.PMIX_ERR_PROC_ABORTED,
  statusTable.PMIX_ERR_PROC_ABORTED_BY_SIG,
  statusTable.PMIX_ERR_PROC_REQUESTED_ABORT,
  statusTable.PMIX_ERR_PROC_KILLED_BY_CMD,
  statusTable.PMIX_ERR_PROC_TERM_WO_SYNC,
  statusTable.PMIX_ERR_EXIT_NONZERO_TERM,
];

const mostJobs = 65_536;

/** Which processes are known to have ended, well or badly. That matters in jobs that outlive their ranks. */
export class Deaths {
  /** A job that has ended as a whole has the wildcard among its ranks. */
  readonly #ranksByJob = new Map<string, Set<number>>();
  readonly #watchers = new Set<() => void>();

  constructor(private readonly events: Events) {
    events.observe(({ status, info }) => {
      const isJobEnd = status === statusTable.PMIX_EVENT_JOB_END;
      if (!isJobEnd && !deathCodes.includes(status)) return;
      const named = directive(info, 'PMIX_EVENT_AFFECTED_PROC');
      for (const proc of named ? [named] : (directive(info, 'PMIX_EVENT_AFFECTED_PROCS') ?? []))
        this.record(isJobEnd ? new Proc(proc.nspace) : proc);
    });
  }

  /** Resolves once the launcher sends the ends of processes, and with `jobsToo` those of jobs, if it can. */
  async listen(jobsToo = false): Promise<void> {
    await this.events
      .listen(jobsToo ? [statusTable.PMIX_EVENT_JOB_END, ...deathCodes] : deathCodes)
      .catch(() => {});
  }

  /** For a wildcard: whether any process of the job has ended. */
  readonly has = ({ nspace, rank }: ProcLike): boolean => {
    const dead = this.#ranksByJob.get(nspace);
    return !!dead && (rank === ranks.PMIX_RANK_WILDCARD || dead.has(rank) || this.hasJob(nspace));
  };

  hasJob(nspace: string): boolean {
    return this.#ranksByJob.get(nspace)?.has(ranks.PMIX_RANK_WILDCARD) ?? false;
  }

  record({ nspace, rank }: ProcLike): void {
    entryFor(this.#ranksByJob, nspace, () => new Set<number>()).add(rank);
    dropOldest(this.#ranksByJob, mostJobs);
    for (const watcher of this.#watchers) watcher();
  }

  /** Calls `onDeath` `grace` ms after one of `members` is known to have ended, until the result is called. */
  watch(
    members: () => readonly Proc[],
    onDeath: (member: Proc) => void,
    grace: number = delays.answerAfterDeath,
  ) {
    let timer: NodeJS.Timeout | undefined;
    const check = () => {
      const member = timer ? undefined : members().find(this.has);
      if (!member) return;
      timer = after(grace, () => {
        timer = undefined;
        onDeath(member);
      }).unref();
    };
    this.#watchers.add(check);
    void this.listen();
    check();
    return (): void => {
      this.#watchers.delete(check);
      clearTimeout(timer);
    };
  }
}
