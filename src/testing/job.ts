import { EventEmitter, once } from 'node:events';
import { Deadline } from '../base/deadline.js';
import { delays } from '../base/delays.js';
import { hasCode } from '../base/errors.js';
import { statusOfSignal } from '../base/signals.js';
import { atMost } from '../base/timers.js';
import { waitFor } from '../runtime/waits.js';
import { excerpt, JobTimeoutError, RankError } from './errors.js';
import type { Launch } from './launchers/launcher.js';
import { checkTimeout } from './plan.js';
import { Rank, type RankLine, type RankPlan } from './rank.js';
import { sweep } from './sweep.js';
import { tracesOf } from './traces.js';
import type { JobOutcome } from './types.js';
import type { Hello } from './wire.js';

/** @internal */
export interface JobSettings {
  /** In the environment of each of the job's processes. */
  key: string;
  timeout: number;
  recoverable: boolean;
  serverLog: () => string;
  /** Called when the launcher has failed to start or to end the job, or may have been damaged by it. */
  onStuck: () => void;
}

/** A job that a harness has launched. */
export class Job<Result = unknown> {
  /** The job's namespace. PRRTE and Slurm do not tell it for a job of direct commands, so there it is empty. */
  get nspace(): string {
    return this.#nspace;
  }

  readonly ranks: readonly Rank<Result>[];
  readonly #settings: JobSettings;
  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #output = { stdout: [] as Uint8Array[], stderr: [] as Uint8Array[] };
  #nspace = '';
  #launch: Launch | undefined;
  #status: number | undefined;
  #failure: RankError | undefined;
  #timedOut: JobTimeoutError | undefined;
  #timer: NodeJS.Timeout | undefined;
  #released = false;
  #cutShort = false;
  #killing: Promise<void> | undefined;

  /** @internal */
  constructor(plans: readonly RankPlan[], settings: JobSettings) {
    this.#settings = settings;
    this.ranks = plans.map((plan, index) => {
      const rank: Rank<Result> = new Rank(index, plan, () => this.#update(rank));
      return rank;
    });
  }

  /** Sends a value to every rank's function. */
  send(message?: unknown): void {
    for (const rank of this.ranks) rank.send(message);
  }

  /** The next value from every rank's function, by rank. */
  receive(): Promise<unknown[]> {
    return Promise.all(this.ranks.map((rank) => rank.receive()));
  }

  /** How the job and each rank ended, well or badly. Rejects only with a `JobTimeoutError`. */
  async wait(): Promise<JobOutcome<Result>> {
    await this.#until(() => this.ended);
    await this.#killing;
    if (this.#timedOut) throw this.#timedOut;
    const [stdout, stderr] = [this.#text('stdout'), this.#text('stderr')];
    const ranks = this.ranks.map((rank) => rank.outcome());
    // A prun can end with 0 after a rank has failed.
    const failed = this.#failure && ranks[this.#failure.rank]!;
    const own = failed ? (failed.signal ? statusOfSignal(failed.signal) : (failed.status ?? 1)) : 0;
    const status = this.#status! || own || (this.#cutShort ? statusOfSignal('SIGKILL') : 0);
    return { status, stdout, stderr, ranks };
  }

  /** What each rank's function returned. The first rank to fail ends the job, and its `RankError` is thrown. */
  async results(): Promise<Result[]> {
    await this.#until(() => this.ended || this.#failure !== undefined);
    if (this.#failure) await this.kill();
    const { status, ranks } = await this.wait();
    if (this.#failure || status !== 0 || this.ranks.some((rank) => rank.inFunction || !rank.arrived))
      throw this.#reason();
    return ranks.map(({ value }) => value as Result);
  }

  /** Replaces the job's time limit by one that counts from now. */
  setTimeout(milliseconds: number): void {
    checkTimeout(milliseconds);
    clearTimeout(this.#timer);
    if (!this.ended) this.#timer = setTimeout(() => void this.#timeOut(milliseconds), milliseconds);
  }

  /** Kills all ranks, and resolves when they are gone. */
  kill(): Promise<void> {
    return (this.#killing ??= this.#kill());
  }

  /** @internal */
  get ended(): boolean {
    return this.#status !== undefined && !this.ranks.some((rank) => rank.connected);
  }

  /** @internal Resolves when every rank has started, or the job has ended. */
  async follow(launching: Promise<Launch>): Promise<void> {
    const { timeout, onStuck } = this.#settings;
    const launch = await waitFor(
      launching,
      new Deadline('launch', {}, undefined, Math.max(timeout, delays.leastLaunch) / 1000),
    ).catch((error: unknown) => {
      if (hasCode(error, 'PMIX_ERR_TIMEOUT')) onStuck();
      this.#status = 1;
      throw error;
    });
    this.#launch = launch;
    this.#nspace ||= launch.nspace ?? '';
    this.setTimeout(timeout);
    void launch.ended.then((status) => {
      this.#status = status;
      this.#update();
    });
    await this.#until(() => this.ended || this.ranks.every((rank) => rank.arrived));
    if (this.#timedOut) await this.wait();
    if (!this.ranks.some((rank) => rank.arrived)) throw new Error(`No rank started.${this.#printed()}`);
  }

  /** @internal */
  record(stream: 'stdout' | 'stderr', data: Uint8Array): void {
    this.#output[stream].push(data);
  }

  /** @internal */
  take(line: RankLine): void {
    line.input.ref();
    line.onMessage = (hello) => void (hello.type === 'hello' && this.#attach(line, hello));
  }

  #attach(line: RankLine, hello: Hello): void {
    const rank = this.ranks[hello.rank];
    if (!rank || this.#killing || this.ended) return void line.input.destroy();
    this.#nspace ||= hello.nspace;
    rank.attach(line, hello);
    // PRRTE 3 takes a rank that ends while others are being started for a failed launch.
    if (!this.#released && this.ranks.every(({ launched }) => launched)) {
      this.#released = true;
      for (const each of this.ranks) each.release();
    }
    this.#update();
  }

  async #kill(): Promise<void> {
    if (!this.#launch) return;
    if (!this.ended) {
      this.#cutShort = true;
      if (this.#launch.endsRanksSafely) this.#launch.cancel();
      else for (const rank of this.ranks) rank.hangUp();
      const willNotice =
        this.#launch.endsRanksSafely ?? this.ranks.every((rank) => rank.ended || rank.connected);
      const ended = this.#until(() => this.ended).then(() => true);
      if (!(await atMost(willNotice ? delays.killNotice : 0, ended))) {
        if (willNotice) this.#settings.onStuck();
        for (const rank of this.ranks) rank.hangUp();
        this.#launch.cancel();
      }
      if (!(await atMost(delays.killNotice, ended))) await this.#abandon();
      await ended;
    }
    await sweep(this.#settings.key);
  }

  async #abandon(): Promise<void> {
    this.#settings.onStuck();
    await sweep(this.#settings.key);
    this.#status ??= statusOfSignal('SIGKILL');
    this.#update();
  }

  async #timeOut(milliseconds: number): Promise<void> {
    const tracing = tracesOf(this.ranks, this.#settings.key);
    const [states, traces] = [await Promise.all(this.ranks.map((rank) => rank.state())), await tracing];
    if (this.ended || this.#killing) return;
    if (!this.ranks.every(({ launched }) => launched)) this.#settings.onStuck();
    const threw = this.#failure?.cause === undefined ? '' : `\n${this.#failure.message}`;
    this.#timedOut = new JobTimeoutError(milliseconds, states, threw + this.#printed(), traces);
    await this.kill();
  }

  #noteFailure(rank: Rank<Result>): void {
    const blamed = this.#failure && this.ranks[this.#failure.rank];
    // A launcher ends all ranks when one fails, and the news of their ends can overtake that of the cause.
    const overtaken =
      !this.#settings.recoverable && blamed?.endedBy === 'launcher' && rank.endedBy === 'itself or the test';
    if (blamed ? overtaken : !this.#killing) this.#failure = rank.failure() ?? this.#failure;
  }

  #update(changed?: Rank<Result>): void {
    if (changed) this.#noteFailure(changed);
    const running = this.ranks.filter((rank) => rank.inFunction);
    if (running.every((rank) => rank.inBarrier)) {
      for (const rank of running) {
        rank.inBarrier = false;
        rank.tell({ type: 'barrier' });
      }
    }
    if (this.ended) {
      clearTimeout(this.#timer);
      // A rank that dies in init or in a fence can wreck a server before PMIx 7, which only later jobs show.
      const diedMidway = this.ranks.some((rank) => (rank.ended ? rank.diedMidway : this.#cutShort));
      if (diedMidway && !this.#launch?.endsRanksSafely) this.#settings.onStuck();
      const reason = this.#reason();
      for (const rank of this.ranks) rank.closeInbox(reason);
    } else if (changed?.ended) {
      const own = this.#settings.recoverable ? changed.failure() : undefined;
      const silent = new RankError(changed.rank, `Rank ${changed.rank} has ended and sent no more messages.`);
      changed.closeInbox(this.#timedOut ?? own ?? this.#failure ?? silent);
    }
    this.#changes.emit('change');
  }

  /** Why the job gave less than was expected of it. */
  #reason(): Error {
    if (this.#timedOut) return this.#timedOut;
    const ended = `The job ${this.#killing ? 'was killed' : `ended with status ${this.#status}`}.`;
    const failure = this.#failure;
    if (!failure) return new Error(ended + this.#printed());
    if (this.ranks[failure.rank]!.endedBy !== 'launcher' || !this.#status) return failure;
    // The cause, such as an abort, is then known only to the launcher.
    const cause = `\nThe job ended with status ${this.#status}.${this.#printed()}`;
    return new RankError(failure.rank, failure.message + cause);
  }

  #printed(): string {
    const own = this.#text('stdout') + this.#text('stderr');
    return excerpt('The job printed', own) + excerpt('The server printed', this.#settings.serverLog());
  }

  #text(stream: 'stdout' | 'stderr'): string {
    return Buffer.concat(this.#output[stream]).toString();
  }

  async #until(done: () => boolean): Promise<void> {
    while (!done()) await once(this.#changes, 'change');
  }
}
