// A job's life: starting its ranks, judging how each ends, and ending the rest when one fails.
import { constants } from 'node:os';
import { basename } from 'node:path';
import { PmixError } from '../base/errors.js';
import { procStates } from '../base/generated/constants.js';
import { Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import type { StatusName } from '../base/statuses.js';
import { announceJob, announceRank } from './announcements.js';
import type { Host } from './host.js';
import { rankEnvironment } from './job-data.js';
import { Pmi1Service } from './pmi1.js';
import type { Program } from './programs.js';
import { Rank } from './rank.js';
import type { JobFailure, LocalJobResult, LocalLaunchOptions, LocalOutputChunk } from './types.js';

/** How long ranks may stay connected after a peer has gone without ever initialising. */
const absenceMilliseconds = 2000;
const defaultGraceSeconds = 3;
const timeoutStatus = 124;

const { SIGHUP, SIGINT, SIGQUIT, SIGKILL, SIGTERM } = constants.signals;

export interface JobOptions extends LocalLaunchOptions {
  /** Takes the ranks' output. They are held up while its promise is pending. */
  output?: ((chunk: LocalOutputChunk) => Promise<unknown> | undefined) | undefined;
  /** The client or tool that asked for the job. */
  spawner?: Proc | undefined;
  /** The job of a spawner that is a client. It waits for this one. */
  parent?: Job | undefined;
  /** Whether the parent is ended when this job fails. */
  failsParent?: boolean | undefined;
  /** Whether this job goes on when its parent fails. */
  outlivesParent?: boolean | undefined;
  /** The streams that the spawner gets from the start. */
  forwarded?: ReadonlyArray<LocalOutputChunk['stream']> | undefined;
  /** For a job that was spawned through PMI-1: what its store starts with. */
  pmi1Values?: Readonly<Record<string, string>> | undefined;
}

export class Job {
  readonly proc: Proc;
  readonly programs: readonly Program[];
  readonly ranks: readonly Rank[];
  readonly options: JobOptions;
  readonly children = new Set<Job>();
  readonly failures: JobFailure[] = [];
  /** How PMIx names the first failure. */
  termination: StatusName = 'PMIX_SUCCESS';
  /** Whether its own ranks have all gone. */
  hasEnded = false;
  /** Settles once the jobs that it spawned have ended too, and all output has been delivered. */
  readonly finished: Promise<LocalJobResult>;
  readonly #host: Host;
  readonly #timers: NodeJS.Timeout[] = [];
  readonly #lives: Promise<void>[] = [];
  #finish!: (result: LocalJobResult) => void;
  #pmi1: Pmi1Service | undefined;
  #endingSignal: number | undefined;
  #hasCollapsed = false;
  #absentee: Rank | undefined;
  #absenceTimer: NodeJS.Timeout | undefined;

  constructor(host: Host, nspace: string, programs: Program[], nodeRanks: number[], options: JobOptions) {
    this.#host = host;
    this.proc = new Proc(nspace);
    this.programs = programs;
    this.options = options;
    this.ranks = programs
      .flatMap((program, appNumber) =>
        Array.from({ length: program.count }, (_, appRank) => ({ program, appNumber, appRank })),
      )
      .map((place, rank) => new Rank({ ...place, proc: new Proc(nspace, rank), nodeRank: nodeRanks[rank]! }));
    this.finished = new Promise((resolve) => (this.#finish = resolve));
    options.parent?.children.add(this);
  }

  get nspace(): string {
    return this.proc.nspace;
  }

  get status(): number {
    return this.failures[0]?.status ?? 0;
  }

  get isEnding(): boolean {
    return this.#endingSignal !== undefined;
  }

  /** Starts the ranks once `register` has made the job known. If that or any rank fails, none is left. */
  async start(register: () => Promise<void>): Promise<void> {
    const { stdin, timeout, pmi } = this.options;
    try {
      if (pmi !== 'pmix') this.#pmi1 = new Pmi1Service(this.#host, this);
      await register();
      for (const rank of this.ranks) {
        const forked = pmi === 'pmi1' ? {} : await this.#host.server.setupFork(rank.proc);
        if (this.isEnding) break;
        const env = { ...rankEnvironment(this, rank), ...forked };
        const readsInput = stdin === 'all' || stdin === rank.proc.rank;
        await rank.start(env, readsInput, (chunk) => this.write(chunk), this.#pmi1);
        this.#host.janitor.watch(rank.pid);
        this.#lives.push(this.#follow(rank));
        if (this.#endingSignal !== undefined) rank.signal(this.#endingSignal);
      }
      announceJob(this.#host, this, 'PMIX_EVENT_JOB_START');
      announceJob(this.#host, this, 'PMIX_LAUNCH_COMPLETE');
      if (timeout) this.#after(timeout, () => this.#timeOut(timeout));
    } catch (error) {
      // The spawner gets the error, and decides what it means.
      this.options.failsParent = false;
      this.#record(this.proc, 1, 'PMIX_ERR_JOB_FAILED_TO_LAUNCH', 'the job could not be started');
      this.end(SIGKILL);
      if (error instanceof PmixError) throw error;
      const { message, code } = error as NodeJS.ErrnoException;
      const hint = code === 'EMFILE' ? ' Raise the limit on open files, ulimit -n.' : '';
      const detail = `A process could not be started: ${message}.${hint}`;
      throw new PmixError('PMIX_ERR_JOB_FAILED_TO_LAUNCH', { operation: 'launch', detail, cause: error });
    } finally {
      void this.#conclude();
    }
  }

  /** Passes a signal on to every rank, those of spawned jobs too. One that asks for an end is followed up. */
  kill(signal: number): void {
    if ([SIGHUP, SIGINT, SIGQUIT, SIGKILL, SIGTERM].some((ending) => ending === signal)) this.end(signal);
    else for (const rank of this.ranks) rank.signal(signal);
    for (const child of this.children) child.kill(signal);
  }

  /** Sends this job's ranks `signal`, and SIGKILL to those that are left after the grace period. */
  end(signal: number = SIGTERM): void {
    if (this.hasEnded) return;
    const sent = this.#host.terminator.send(this.ranks, signal);
    if (!this.isEnding) {
      const grace = this.options.grace ?? defaultGraceSeconds;
      void sent.then(() => this.hasEnded || this.#after(grace, () => this.end(SIGKILL)));
    }
    this.#endingSignal = signal;
  }

  /** Ends the job because a rank asked for that. */
  abort(caller: Proc, status: number, text: string): void {
    const rank = this.#host.rank(caller);
    if (rank?.proc.nspace === this.nspace) rank.state = procStates.PMIX_PROC_STATE_CALLED_ABORT;
    const what = `aborted with status ${status}${text ? `: ${JSON.stringify(text.trim())}` : ''}`;
    // An exit status has eight bits, and a failure must not come out as 0.
    const exitStatus = status & 255 || Number(status !== 0);
    this.fail(caller, exitStatus, 'PMIX_ERR_JOB_ABORTED', `${this.describe(caller)} ${what}`);
  }

  /** Ends the job, and those that depend on it, with `status`. */
  fail(proc: Proc, status: number, termination: StatusName, message: string): void {
    if (this.isEnding) return;
    this.#record(proc, status, termination, message);
    this.#collapse();
  }

  async write(chunk: LocalOutputChunk): Promise<void> {
    await Promise.all([this.options.output?.(chunk), this.#host.tools.forward(this, chunk)]);
  }

  /** Resolves once every rank that reads input has taken `data`. No data is the end of the input. */
  async writeInput(data: Uint8Array): Promise<void> {
    await Promise.all(this.ranks.map((rank) => rank.writeInput(data)));
  }

  /**
   * A rank that never initialises is fine by itself, but libpmix keeps its peers waiting for it in their first
   * fence, and does not tell the host. Their staying connected is the only sign.
   */
  watchAbsence(): void {
    const absentee = this.#absentee;
    const peersConnected = () => this.ranks.some((rank) => !rank.isGone && rank.connections > 0);
    if (!absentee || this.#absenceTimer || this.options.recoverable || !peersConnected()) return;
    this.#absenceTimer = this.#after(absenceMilliseconds / 1000, () => {
      this.#absenceTimer = undefined;
      if (!peersConnected()) return;
      const message = `${this.describe(absentee.proc)} exited without initialising, which leaves its peers waiting`;
      this.fail(absentee.proc, 1, 'PMIX_ERR_JOB_TERM_WO_SYNC', message);
    });
  }

  #timeOut(seconds: number): void {
    this.fail(this.proc, timeoutStatus, 'PMIX_ERR_TIMEOUT', `the job did not end within ${seconds} s`);
    this.#endDescendants();
  }

  /** Also those that were spawned to outlive their parent. */
  #endDescendants(): void {
    for (const child of this.children) {
      if (!child.isEnding) child.end();
      child.#endDescendants();
    }
  }

  #after(seconds: number, action: () => void): NodeJS.Timeout {
    const timer = setTimeout(action, seconds * 1000);
    this.#timers.push(timer);
    return timer;
  }

  describe(proc: Proc): string {
    const rank = this.#host.rank(proc);
    if (!rank) return `the tool ${show(String(proc))}`;
    const isPlain = !this.options.spawner && proc.nspace === this.nspace;
    const name = JSON.stringify(basename(rank.program.command)).slice(1, -1);
    return `rank ${proc.rank}${isPlain ? '' : ` of job ${proc.nspace}`} (${name}, pid ${rank.pid})`;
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
    this.#endingSignal ??= SIGTERM;
    for (const child of this.children) if (!child.options.outlivesParent) child.#collapse();
    const { parent, failsParent } = this.options;
    if (parent && failsParent) parent.#collapse();
  }

  async #follow(rank: Rank): Promise<void> {
    await rank.waitUntilGone();
    this.#judge(rank);
    this.#host.rankGone(rank);
    await this.#pmi1?.rankGone(rank);
    await rank.cleanUp();
    this.#host.janitor.forget(rank.pid);
    announceRank(this.#host, rank);
  }

  #judge(rank: Rank): void {
    const verdict = verdictOf(rank);
    if (rank.state !== procStates.PMIX_PROC_STATE_CALLED_ABORT) {
      const wasEnded = this.isEnding && rank.killedBy;
      rank.state = procStates[wasEnded ? 'PMIX_PROC_STATE_KILLED_BY_CMD' : verdict.state];
    }
    if (verdict.state === 'PMIX_PROC_STATE_TERMINATED') {
      if (!rank.hasConnected) this.#absentee ??= rank;
      return this.watchAbsence();
    }
    if (this.isEnding && this.failures.length > 0) return;
    const termination = this.isEnding ? 'PMIX_ERR_JOB_KILLED_BY_CMD' : verdict.termination;
    this.#record(rank.proc, rank.status || 1, termination, `${this.describe(rank.proc)} ${verdict.what}`);
    if (!this.options.recoverable) this.#collapse();
  }

  async #conclude(): Promise<void> {
    const unstarted = this.ranks.filter(({ pid }) => pid === 0);
    for (const rank of unstarted) {
      rank.status = 1;
      rank.state = procStates.PMIX_PROC_STATE_FAILED_TO_START;
      this.#host.rankGone(rank);
    }
    await Promise.all([...this.#lives, ...unstarted.map((rank) => rank.cleanUp())]);
    if (unstarted.length > 0 && this.failures.length === 0) {
      const message = 'the job was ended while it was starting';
      this.#record(this.proc, 128 + this.#endingSignal!, 'PMIX_ERR_JOB_KILLED_BY_CMD', message);
    }
    this.hasEnded = true;
    await this.#host.jobEnded(this);
    for (const child of this.children) await child.finished;
    for (const timer of this.#timers) clearTimeout(timer);
    this.options.parent?.children.delete(this);
    this.#finish({ status: this.status, failures: this.failures });
  }
}

function verdictOf({ killedBy, status, connections }: Rank): {
  state: keyof typeof procStates;
  termination: StatusName;
  what: string;
} {
  if (killedBy) {
    const what = `was killed by ${killedBy}`;
    return { state: 'PMIX_PROC_STATE_ABORTED_BY_SIG', termination: 'PMIX_ERR_JOB_ABORTED_BY_SIG', what };
  }
  if (status !== 0) {
    const what = `exited with status ${status}`;
    return { state: 'PMIX_PROC_STATE_TERM_NON_ZERO', termination: 'PMIX_ERR_JOB_NON_ZERO_TERM', what };
  }
  if (connections > 0) {
    const what = 'exited without finalizing';
    return { state: 'PMIX_PROC_STATE_TERM_WO_SYNC', termination: 'PMIX_ERR_JOB_TERM_WO_SYNC', what };
  }
  return { state: 'PMIX_PROC_STATE_TERMINATED', termination: 'PMIX_SUCCESS', what: 'exited' };
}
