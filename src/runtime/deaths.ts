import { dropOldest, entryFor } from '../base/collections.js';
import { delays } from '../base/delays.js';
import { ranges, ranks } from '../base/generated/constants.js';
import { statusTable } from '../base/generated/statuses.js';
import { encodeProc, jobsOf, Proc, type ProcLike } from '../base/proc.js';
import { after, afterReadyInput } from '../base/timers.js';
import type { WireInfo } from '../binding/addon.js';
import { directive } from '../codec/directives.js';
import { encodeDirectives } from '../codec/encode.js';
import { launcherHas } from '../quirks/index.js';
import { eventsReachHost } from '../quirks/launchers.js';
import type { Calls } from './calls.js';
import type { Events } from './events.js';

/** The events by which this package's processes say that one has ended, and that it has failed. */
export const endedCode = -1_886_218_618;
const failedCode = -1_886_218_622;

const failureCodes: number[] = [
  failedCode,
  statusTable.PMIX_ERR_PROC_ABORTED,
  statusTable.PMIX_ERR_PROC_ABORTED_BY_SIG,
  statusTable.PMIX_ERR_PROC_REQUESTED_ABORT,
  statusTable.PMIX_ERR_PROC_KILLED_BY_CMD,
  statusTable.PMIX_ERR_PROC_TERM_WO_SYNC,
  statusTable.PMIX_ERR_EXIT_NONZERO_TERM,
];

export const endedInfo = (proc: Proc): WireInfo[] =>
  encodeDirectives({ PMIX_EVENT_AFFECTED_PROC: proc, PMIX_EVENT_NON_DEFAULT: true });

/** Every rank of a healthy job ends with one of these, so only a process that waits for long listens to them. */
const endCodes = [statusTable.PMIX_EVENT_PROC_TERMINATED, statusTable.PMIX_PROC_TERMINATED, endedCode];

/** How an end became known: by a launcher's word of a failure, by a look from here, or by a word to all. */
type News = 'failure' | 'seen' | 'told';

interface Watcher {
  members: () => readonly Proc[];
  check: () => void;
}

const mostJobs = 65_536;

/** Which processes are known to have ended, well or badly. */
export class Deaths {
  /** Finds out about ends that send no event. Only a client has one. */
  lookout: ((members: readonly Proc[]) => Promise<void>) | undefined;
  /** A job that has ended as a whole has the wildcard among its ranks. */
  readonly #ranksByJob = new Map<string, Map<number, News>>();
  readonly #watchers = new Set<Watcher>();
  readonly #failureListeners = new Set<(proc: Proc) => void>();
  readonly #passedOn = new Set<string>();
  /** Set once failures are being sent. */
  #listening: Promise<unknown> | undefined;
  #nextLook: NodeJS.Timeout | undefined;

  constructor(
    private readonly self: Proc,
    private readonly calls: Calls,
    private readonly events: Events,
  ) {
    events.observe(({ status, info }) => {
      const isJobEnd = status === statusTable.PMIX_EVENT_JOB_END;
      const isFailure = failureCodes.includes(status);
      if (!isJobEnd && !isFailure && !endCodes.includes(status)) return;
      const named = directive(info, 'PMIX_EVENT_AFFECTED_PROC');
      for (const proc of named ? [named] : (directive(info, 'PMIX_EVENT_AFFECTED_PROCS') ?? []))
        this.record(isJobEnd ? new Proc(proc.nspace) : proc, isFailure ? 'failure' : 'told');
    });
  }

  /** Resolves once the launcher sends the failures of processes, and with `all` every end, if it can. */
  listen(all = false): Promise<unknown> {
    if (!all && this.#listening) return this.#listening;
    const lists = all ? [failureCodes, [statusTable.PMIX_EVENT_JOB_END, ...endCodes]] : [failureCodes];
    const listening = Promise.allSettled(lists.map((codes) => this.events.listen(codes)));
    void listening.then(([first]) => void (first!.status === 'fulfilled' && (this.#listening ??= listening)));
    return listening;
  }

  /** For a wildcard: whether any process of the job has ended. */
  readonly has = (proc: ProcLike): boolean => this.#find(proc) !== undefined;

  /** The same, for an end of which the launcher has said that it was a failure. */
  readonly hasFailed = (proc: ProcLike): boolean => this.#find(proc, 'failure') !== undefined;

  hasJob(nspace: string): boolean {
    return this.#ranksByJob.get(nspace)?.has(ranks.PMIX_RANK_WILDCARD) ?? false;
  }

  record({ nspace, rank }: ProcLike, news: News = 'seen'): void {
    const dead = entryFor(this.#ranksByJob, nspace, () => new Map<number, News>());
    if (news === 'failure' || !dead.has(rank)) dead.set(rank, news);
    dropOldest(this.#ranksByJob, mostJobs);
    for (const { check } of this.#watchers) check();
    if (news === 'failure') for (const listener of this.#failureListeners) listener(new Proc(nspace, rank));
  }

  /** Passes on the launcher's word of each failure, until the result is called. Unlike `watch`, it asks nothing. */
  onFailure(listener: (proc: Proc) => void): () => void {
    this.#failureListeners.add(listener);
    return () => void this.#failureListeners.delete(listener);
  }

  /**
   * One of `members` that has ended. The others hear of it, where their launcher would not tell them.
   * `hasOtherJobs` is for a caller that does not know all members.
   */
  report(members: readonly Proc[], hasOtherJobs = false): Proc | undefined {
    if (this.#ranksByJob.size === 0) return undefined;
    const member = members.find(this.has);
    if (!member) return undefined;
    const dead = new Proc(member.nspace, this.#find(member));
    const news = this.#ranksByJob.get(dead.nspace)!.get(dead.rank);
    const isNews =
      news === 'seen' ||
      (news === 'failure' &&
        dead.nspace === this.self.nspace &&
        (hasOtherJobs || jobsOf(members).length > 1));
    if (
      isNews &&
      !this.#passedOn.has(String(dead)) &&
      launcherHas('hidesEndsOnOtherNodes') &&
      eventsReachHost()
    ) {
      this.#passedOn.add(String(dead));
      void this.calls.start('notifyEvent', [
        news === 'failure' ? failedCode : endedCode,
        encodeProc(this.self),
        ranges.PMIX_RANGE_SESSION,
        endedInfo(dead),
      ]);
    }
    return dead.isWildcard ? member : dead;
  }

  /** Calls `onDeath` `grace` ms after one of `members` is known to have ended, until the result is called. */
  watch(
    members: () => readonly Proc[],
    onDeath: (member: Proc) => void,
    grace: number = delays.answerAfterDeath,
  ) {
    let timer: NodeJS.Timeout | undefined;
    const conclude = () => {
      timer = undefined;
      const member = this.#watchers.has(watcher) && this.report(members());
      if (member) onDeath(member);
    };
    const check = () => {
      // A thread that was busy has its timers before the answer that came meanwhile.
      if (!timer && this.report(members()))
        timer = after(grace, () => void afterReadyInput().then(conclude)).unref();
    };
    const watcher = { members, check };
    if (this.#watchers.add(watcher).size === 1) this.#lookAfter(delays.deathPoll.first);
    void this.listen();
    check();
    return (): void => {
      clearTimeout(timer);
      if (this.#watchers.delete(watcher) && this.#watchers.size === 0) clearTimeout(this.#nextLook);
    };
  }

  #lookAfter(pause: number): void {
    const look = async () => {
      await this.listen(true);
      await this.lookout?.([...this.#watchers].flatMap(({ members }) => members()));
      // Whom a call needs can have changed.
      for (const { check } of this.#watchers) check();
      if (this.#nextLook === timer && this.#watchers.size > 0)
        this.#lookAfter(Math.min(pause * 2, delays.deathPoll.last));
    };
    const timer = (this.#nextLook = after(pause, () => void look()).unref());
  }

  /** The rank under which the end of `proc`, or for a wildcard that of any of its job, is recorded. */
  #find({ nspace, rank }: ProcLike, only?: News): number | undefined {
    const dead = this.#ranksByJob.get(nspace);
    if (!dead) return undefined;
    const candidates =
      rank === ranks.PMIX_RANK_WILDCARD ? [...dead.keys()] : [rank, ranks.PMIX_RANK_WILDCARD];
    return candidates.find((one) => (only ? dead.get(one) === only : dead.has(one)));
  }
}
