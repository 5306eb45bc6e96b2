// A job's fate: judging how each of its ranks ends, and ending the rest when one fails.
import { availableParallelism, constants } from 'node:os';
import { basename } from 'node:path';
import { deferred } from '../base/deferred.js';
import { delays } from '../base/delays.js';
import { procStates } from '../base/generated/constants.js';
import { Proc } from '../base/proc.js';
import { statusOfSignal } from '../base/signals.js';
import type { StatusName } from '../base/statuses.js';
import { after } from '../base/timers.js';
import { forOpenMpi4 } from '../quirks/open-mpi.js';
import type { Program } from './programs.js';
import { HostRank } from './rank.js';
import type { JobFailure, LocalJobResult, LocalLaunchOptions, LocalOutputChunk } from './types.js';

export const defaultGraceSeconds = 3;
const timeoutStatus = 124;

const { SIGHUP, SIGINT, SIGQUIT, SIGKILL, SIGTERM } = constants.signals;

/** Who has asked for a job, and what follows from that. */
export interface JobOrigin {
  /** Takes the ranks' output. They are held up while its promise is pending. */
  output?: (chunk: LocalOutputChunk) => Promise<unknown> | undefined;
  /** The client or tool that asked for the job. */
  spawner?: Proc;
  /** The job of a spawner that is a client. It waits for this one. */
  parent?: HostJob;
  /** Whether the parent is ended when this job fails. */
  failsParent?: boolean;
  /** Whether this job goes on when its parent fails. */
  outlivesParent?: boolean;
  /** The streams that the spawner gets from the start. */
  forwarded?: ReadonlyArray<LocalOutputChunk['stream']>;
  /** The processors that each rank is bound to. */
  cpus?: ReadonlyArray<readonly number[]> | undefined;
  /** For a job that was spawned through PMI-1: what its store starts with. */
  pmi1Values?: Readonly<Record<string, string>>;
}

export class HostJob {
  readonly ranks: HostRank[] = [];
  readonly children = new Set<HostJob>();
  readonly failures: JobFailure[] = [];
  /** How PMIx names the first failure. */
  termination: StatusName = 'PMIX_SUCCESS';
  /** Whether its own ranks have all gone. */
  isOver = false;
  /** The last signal that was sent to end it. */
  endingSignal: number | undefined;
  /** Whether its user wants it gone, so that a slow reader is no reason to wait for what its ranks have left. */
  isCancelled = false;
  readonly #result = deferred<LocalJobResult>();
  /** Settles once the jobs that it spawned have ended too, and all output has been delivered. */
  readonly finished = this.#result.promise;
  readonly #timers: NodeJS.Timeout[] = [];
  readonly #isOversubscribed: boolean;
  #hasCollapsed = false;
  #absentee: HostRank | undefined;
  #absenceTimer: NodeJS.Timeout | undefined;

  constructor(
    readonly proc: Proc,
    readonly programs: readonly Program[],
    nodeRanks: number[],
    readonly options: LocalLaunchOptions & JobOrigin,
  ) {
    for (const [appNumber, program] of programs.entries()) {
      for (let appRank = 0; appRank < program.count; appRank++) {
        const own = new Proc(proc.nspace, this.ranks.length);
        this.ranks.push(new HostRank(own, program, appNumber, appRank, nodeRanks[own.rank]!));
      }
    }
    const processors = options.cpus ? new Set(options.cpus.flat()).size : availableParallelism();
    this.#isOversubscribed = this.ranks.length > processors;
    options.parent?.children.add(this);
  }

  get nspace(): string {
    return this.proc.nspace;
  }

  get status(): number {
    return this.failures[0]?.status ?? 0;
  }

  get isEnding(): boolean {
    return this.endingSignal !== undefined;
  }

  environmentOf({ proc, program, nodeRank }: HostRank): Record<string, string> {
    // Ranks that spin while they wait would starve those that have work.
    const yields = this.#isOversubscribed && { OMPI_MCA_mpi_yield_when_idle: '1' };
    const [rank, size] = [String(proc.rank), String(this.ranks.length)];
    // Wrapper scripts read these, such as to choose a GPU.
    const place = {
      OMPI_COMM_WORLD_RANK: rank,
      OMPI_COMM_WORLD_SIZE: size,
      OMPI_COMM_WORLD_LOCAL_RANK: rank,
      OMPI_COMM_WORLD_LOCAL_SIZE: size,
      OMPI_COMM_WORLD_NODE_RANK: String(nodeRank),
      MPI_LOCALRANKID: rank,
      MPI_LOCALNRANKS: size,
    };
    return { ...forOpenMpi4, ...yields, ...program.env, ...place };
  }

  started(): void {
    const { timeout } = this.options;
    if (!timeout) return;
    this.#after(timeout * 1000, () => {
      this.fail(this.proc, timeoutStatus, 'PMIX_ERR_TIMEOUT', `the job did not end within ${timeout} s`);
      this.#endDescendants();
    });
  }

  failedToStart(): void {
    this.isCancelled = true;
    // The spawner gets the error, and decides what it means.
    this.options.failsParent = false;
    this.#record(this.proc, 1, 'PMIX_ERR_JOB_FAILED_TO_LAUNCH', 'the job could not be started');
    this.end(SIGKILL);
  }

  /** Passes a signal on to every rank, those of spawned jobs too. One that asks for an end is followed up. */
  kill(signal: number): void {
    const ends = [SIGHUP, SIGINT, SIGQUIT, SIGKILL, SIGTERM].some((ending) => ending === signal);
    this.isCancelled ||= ends;
    if (ends) this.end(signal);
    else for (const rank of this.ranks) rank.signal(signal);
    for (const child of this.children) child.kill(signal);
  }

  /** Sends this job's ranks `signal`, and SIGKILL to those that are left after the grace period. */
  end(signal: number = SIGTERM): void {
    if (this.isOver) return;
    this.signalRanks(this.ranks, signal, true);
    if (!this.isEnding) {
      const grace = this.options.grace ?? defaultGraceSeconds;
      this.#after(grace * 1000, () => this.end(SIGKILL));
    }
    this.endingSignal = signal;
  }

  /** A signal that `ends` the ranks reaches those that are stopped too. */
  signalRanks(
    ranks: readonly HostRank[],
    signal: number,
    ends = signal === SIGKILL || signal === SIGTERM,
  ): void {
    const living = ends ? ranks.filter((rank) => !rank.isGone) : ranks;
    // A rank must not see the others go and run on.
    if (ends && living.some((rank) => rank.connections > 0))
      for (const rank of living) rank.signal('SIGSTOP');
    for (const rank of living) rank.signal(signal);
    if (ends) for (const rank of living) rank.signal('SIGCONT');
  }

  /** Ends the job, and those that depend on it, with `status`. */
  fail(proc: Proc, status: number, termination: StatusName, message: string): void {
    if (this.isEnding) return;
    this.#record(proc, status, termination, message);
    this.#collapse();
  }

  /** Resolves once every rank that reads input has taken `data`. No data is the end of the input. */
  async writeInput(data: Uint8Array): Promise<void> {
    await Promise.all(this.ranks.map((rank) => rank.writeInput(data)));
  }

  /** One of the rank's processes has initialised. */
  connected(rank: HostRank): void {
    rank.connections++;
    rank.hasConnected = true;
    this.#watchAbsence();
  }

  /**
   * A rank that never initialises is fine by itself, but libpmix keeps its peers waiting for it in their first
   * fence, and does not tell the host. Their staying connected is the only sign.
   */
  #watchAbsence(): void {
    const absentee = this.#absentee;
    const peersConnected = () => this.ranks.some((rank) => !rank.isGone && rank.connections > 0);
    if (!absentee || this.#absenceTimer || this.options.recoverable || !peersConnected()) return;
    this.#absenceTimer = this.#after(delays.absentPeer, () => {
      this.#absenceTimer = undefined;
      if (!peersConnected()) return;
      const message = `${this.describe(absentee)} exited without initialising, which leaves its peers waiting`;
      this.fail(absentee.proc, 1, 'PMIX_ERR_JOB_TERM_WO_SYNC', message);
    });
  }

  /** Also those that were spawned to outlive their parent. */
  #endDescendants(): void {
    this.isCancelled = true;
    for (const child of this.children) {
      if (!child.isEnding) child.end();
      child.#endDescendants();
    }
  }

  #after(milliseconds: number, action: () => void): NodeJS.Timeout {
    const timer = after(milliseconds, action);
    this.#timers.push(timer);
    return timer;
  }

  describe({ proc, program, pid }: HostRank): string {
    const isPlain = !this.options.spawner && proc.nspace === this.nspace;
    const name = JSON.stringify(basename(program.command)).slice(1, -1);
    return `rank ${proc.rank}${isPlain ? '' : ` of job ${proc.nspace}`} (${name}, pid ${pid})`;
  }

  #record(proc: Proc, status: number, termination: StatusName, message: string): void {
    if (this.failures.length === 0) this.termination = termination;
    this.failures.push({ proc, status, message });
    const { parent, failsParent } = this.options;
    if (!parent || !failsParent || (parent.isEnding && parent.failures.length > 0)) return;
    parent.#record(proc, status, termination, message);
  }

  #collapse(): void {
    if (this.#hasCollapsed) return;
    this.#hasCollapsed = true;
    if (!this.isEnding) this.end();
    this.endingSignal ??= SIGTERM;
    for (const child of this.children) if (!child.options.outlivesParent) child.#collapse();
    const { parent, failsParent } = this.options;
    if (parent && failsParent) parent.#collapse();
  }

  judge(rank: HostRank): void {
    const [state, fault, what] = verdictOf(rank);
    if (rank.state !== procStates.PMIX_PROC_STATE_CALLED_ABORT) {
      const wasEnded = this.isEnding && rank.killedBy;
      rank.state = procStates[wasEnded ? 'PMIX_PROC_STATE_KILLED_BY_CMD' : state];
    }
    if (state === 'PMIX_PROC_STATE_TERMINATED') {
      if (!rank.hasConnected) this.#absentee ??= rank;
      return this.#watchAbsence();
    }
    if (this.isEnding && this.failures.length > 0) return;
    const termination = this.isEnding ? 'PMIX_ERR_JOB_KILLED_BY_CMD' : fault;
    this.#record(rank.proc, rank.status || 1, termination, `${this.describe(rank)} ${what}`);
    if (!this.options.recoverable) this.#collapse();
  }

  allRanksGone(): void {
    if (this.failures.length === 0 && this.ranks.some(({ pid }) => pid === 0)) {
      const message = 'the job was ended while it was starting';
      this.#record(this.proc, statusOfSignal(this.endingSignal!), 'PMIX_ERR_JOB_KILLED_BY_CMD', message);
    }
    this.isOver = true;
  }

  async finish(): Promise<void> {
    for (const child of this.children) await child.finished;
    for (const timer of this.#timers) clearTimeout(timer);
    this.options.parent?.children.delete(this);
    this.#result.resolve({ status: this.status, failures: this.failures });
  }
}

function verdictOf(rank: HostRank): [keyof typeof procStates, StatusName, string] {
  const { killedBy, status, connections } = rank;
  if (killedBy) {
    return ['PMIX_PROC_STATE_ABORTED_BY_SIG', 'PMIX_ERR_JOB_ABORTED_BY_SIG', `was killed by ${killedBy}`];
  }
  if (status !== 0) {
    return ['PMIX_PROC_STATE_TERM_NON_ZERO', 'PMIX_ERR_JOB_NON_ZERO_TERM', `exited with status ${status}`];
  }
  return connections > 0
    ? ['PMIX_PROC_STATE_TERM_WO_SYNC', 'PMIX_ERR_JOB_TERM_WO_SYNC', 'exited without finalizing']
    : ['PMIX_PROC_STATE_TERMINATED', 'PMIX_SUCCESS', 'exited'];
}
