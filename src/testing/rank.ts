import { setTimeout as sleep } from 'node:timers/promises';
import { delays } from '../base/delays.js';
import { trySignal } from '../base/signals.js';
import { Stream } from '../base/stream.js';
import { atMost } from '../base/timers.js';
import type { Trace } from '../probe/frames.js';
import type { Line } from '../remote/line.js';
import { excerpt, RankError } from './errors.js';
import type { Command } from './launchers/launcher.js';
import { transfer } from './transfer.js';
import type { RankOutcome } from './types.js';
import type { FromRank, Hello, Task, ToRank } from './wire.js';

/** @internal */
export type RankLine = Line<FromRank, ToRank>;

/** @internal What a rank's watcher is to start and its agent is to run, where it has them. */
export interface RankPlan {
  command: Command | undefined;
  task: Task | undefined;
  delay: number;
}

/** One process of a job that a harness has launched. */
export class Rank<Result = unknown> {
  readonly rank: number;
  /** The process id, on its node; undefined until it has started, and for a direct command. */
  get pid(): number | undefined {
    return this.#pid;
  }

  #pid: number | undefined;
  /** @internal */
  inBarrier = false;
  readonly #plan: RankPlan;
  readonly #onChange: () => void;
  readonly #lines: Partial<Record<Hello['part'], RankLine>> = {};
  readonly #unsent: ToRank[] = [];
  readonly #inbox = new Stream<unknown>();
  readonly #output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  #openLines = 0;
  #exit: Pick<RankOutcome, 'status' | 'signal'> | undefined;
  #result: { type: 'returned' | 'threw'; value: unknown } | undefined;
  #lastSignal: NodeJS.Signals | undefined;
  /** Why no more messages come. */
  #silence: Error | undefined;
  readonly #stateAskers: Array<(text: string) => void> = [];
  #onTrace: ((trace: Trace) => void) | undefined;

  /** @internal */
  constructor(rank: number, plan: RankPlan, onChange: () => void) {
    this.rank = rank;
    this.#plan = plan;
    this.#onChange = onChange;
  }

  /** The bytes that it has written to its standard output so far. */
  get stdout(): Buffer {
    return Buffer.concat(this.#output.stdout);
  }

  /** The bytes that it has written to its standard error so far. */
  get stderr(): Buffer {
    return Buffer.concat(this.#output.stderr);
  }

  /** Sends a value to the rank's function, which reads it with `context.receive()`. */
  send(message?: unknown): void {
    this.tell({ type: 'message', value: transfer.pack(message) });
  }

  /** The next value that the rank's function has sent. Rejects if none will come. */
  async receive(): Promise<unknown> {
    const next = await this.#inbox.next();
    if (next.done) throw this.#silence!;
    return next.value;
  }

  /** Signals the process. `'SIGSTOP'` freezes it until `'SIGCONT'`. */
  kill(signal: NodeJS.Signals = 'SIGKILL'): void {
    if (this.isDirectCommand) {
      throw new TypeError('The ranks of a direct command cannot be told apart. Leave out the option direct.');
    }
    if (this.ended) return;
    const { watcher, agent } = this.#lines;
    this.#lastSignal = signal;
    if (watcher) void watcher.send({ type: 'signal', signal });
    else if (agent && agent.input.remoteAddress === undefined) trySignal(this.pid!, signal);
    else
      throw new TypeError('A direct rank on another node cannot be signalled. Leave out the option direct.');
  }

  /** Freezes the process for a while. */
  async pause(milliseconds: number): Promise<void> {
    this.kill('SIGSTOP');
    await sleep(milliseconds);
    this.kill('SIGCONT');
  }

  /** What the rank is doing now, such as `'waits in fence'`. */
  async state(): Promise<string> {
    if (this.ended) return this.#howItEnded();
    if (!this.launched) return 'has not been started';
    if (this.#lastSignal === 'SIGSTOP') return 'is stopped';
    if (!this.#plan.task) return this.#plan.command ? 'is running' : 'is a direct command';
    if (!this.#lines.agent) return 'is starting';
    const answer = new Promise<string>((resolve) => this.#stateAskers.push(resolve));
    this.tell({ type: 'state' });
    return (await atMost(delays.rankState, answer)) ?? 'does not answer: its JavaScript thread is blocked';
  }

  /** @internal The native stack of a command, as its watcher takes it. */
  async trace(): Promise<Trace | undefined> {
    const { watcher } = this.#lines;
    if (this.#plan.task || this.ended || !watcher || this.#pid === undefined) return undefined;
    void watcher.send({ type: 'trace' });
    return new Promise((resolve) => (this.#onTrace = resolve));
  }

  /** @internal Whether it can be signalled, or never will. */
  get arrived(): boolean {
    const { command, task, delay } = this.#plan;
    if (command) return this.pid !== undefined || this.ended || (delay > 0 && this.connected);
    return !task || this.pid !== undefined;
  }

  /** @internal */
  get connected(): boolean {
    return this.#openLines > 0;
  }

  /** @internal */
  get ended(): boolean {
    return !this.connected && Object.keys(this.#lines).length > 0;
  }

  /** @internal Who ended it, as far as that can be known. A function that threw may have done so for any reason. */
  get endedBy(): 'itself or the test' | 'launcher' | undefined {
    if (!this.ended || this.#result?.type === 'threw') return undefined;
    const killedByTest = this.#lastSignal !== undefined && !['SIGSTOP', 'SIGCONT'].includes(this.#lastSignal);
    // Launchers send SIGTERM and then SIGKILL to the process group, which leaves no watcher to report the latter.
    const likeLauncher = !this.#exit || this.#exit.signal === 'SIGTERM';
    return likeLauncher && !killedByTest ? 'launcher' : 'itself or the test';
  }

  /** @internal Whether it was killed, or exited from within its function. */
  get diedMidway(): boolean {
    const exited = typeof this.#exit?.status === 'number';
    return this.ended && (!exited || (this.#plan.task !== undefined && !this.#result));
  }

  /** @internal Whether its function has yet to end. */
  get inFunction(): boolean {
    return this.#plan.task !== undefined && !this.#result && !this.ended;
  }

  /** @internal */
  tell(message: ToRank): void {
    if (this.#lines.agent) void this.#lines.agent.send(message);
    else this.#unsent.push(message);
  }

  /** @internal */
  attach(line: RankLine, { part, pid }: Hello): void {
    this.#lines[part] = line;
    this.#openLines++;
    line.onMessage = (message) => this.#handle(message, part);
    line.input.on('close', () => {
      this.#openLines--;
      this.#onChange();
    });
    if (part === 'watcher') return;
    this.#pid = pid;
    if (this.#plan.command) void line.send({ type: 'task', task: this.#plan.task!, delay: 0 });
    for (const message of this.#unsent.splice(0)) void line.send(message);
  }

  /** @internal Such a rank has no line to the test. */
  get isDirectCommand(): boolean {
    return !this.#plan.command && !this.#plan.task;
  }

  /** @internal Whether the launcher has started it, as far as that can be known. */
  get launched(): boolean {
    return this.connected || this.ended || this.isDirectCommand;
  }

  /** @internal Lets the process that the launcher has started do its work. */
  release(): void {
    const { command, task, delay } = this.#plan;
    if (command) void this.#lines.watcher!.send({ type: 'command', command, delay });
    else if (task) this.tell({ type: 'task', task, delay });
  }

  /** @internal Its processes kill themselves when their line ends. */
  hangUp(): void {
    for (const line of Object.values(this.#lines)) line.input.destroy();
  }

  /** @internal */
  closeInbox(reason: Error): void {
    this.#silence ??= reason;
    this.#inbox.end();
  }

  /** @internal What is wrong with this rank so far. */
  failure(): RankError | undefined {
    if (this.#result?.type === 'threw') return RankError.threw(this.rank, this.#result.value);
    if (!this.ended || (this.#exit?.status === 0 && (this.#result || !this.#plan.task))) return undefined;
    return new RankError(
      this.rank,
      `Rank ${this.rank} ${this.#howItEnded()}.${excerpt('stderr', String(this.stderr))}`,
    );
  }

  /** @internal */
  outcome(): RankOutcome<Result> {
    const { type, value } = this.#result ?? {};
    return {
      rank: this.rank,
      ...(this.#exit ?? { status: null, signal: null }),
      stdout: String(this.stdout),
      stderr: String(this.stderr),
      value: type === 'returned' ? (value as Result) : undefined,
      error: type === 'threw' ? value : undefined,
    };
  }

  #howItEnded(): string {
    const { status = null, signal } = this.#exit ?? {};
    const how =
      status === null ? `was killed${signal ? ` by ${signal}` : ''}` : `ended with status ${status}`;
    return this.#plan.task && !this.#result ? `${how} before its function returned` : how;
  }

  #handle(message: FromRank, part: Hello['part']): void {
    switch (message.type) {
      case 'output':
        return void this.#output[message.stream].push(message.data);
      case 'message':
        return this.#inbox.push(transfer.unpack(message.value));
      case 'state':
        return this.#stateAskers.splice(0).forEach((resolve) => resolve(message.text));
      case 'trace':
        return this.#onTrace?.(message.trace);
      case 'started':
        this.#pid = message.pid;
        break;
      case 'exit':
        // A process can still crash after its 'exit' event, which only a watcher sees.
        if (part === 'watcher' || !this.#plan.command)
          this.#exit = { status: message.status, signal: message.signal };
        break;
      case 'barrier':
        this.inBarrier = true;
        break;
      case 'returned':
      case 'threw':
        if (this.#result?.type !== 'threw')
          this.#result = { type: message.type, value: transfer.unpack(message.value) };
    }
    this.#onChange();
  }
}
