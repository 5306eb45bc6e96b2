import { Writable } from 'node:stream';
import { Deadline, type CallOptions } from '../base/deadline.js';
import { PmixError } from '../base/errors.js';
import { Proc } from '../base/proc.js';
import { signalNumber } from '../base/signals.js';
import { waitFor } from '../runtime/waits.js';
import type { Link } from './link.js';
import type { LocalJobResult, LocalOutputChunk } from './types.js';

/** How much output is kept for a reader that has not started yet. */
const keptBytes = 16 * 2 ** 20;

/** A job's output. Once somebody reads it, the ranks are held to that reader's pace. */
export class Output {
  readonly #link: Link;
  readonly #job: number;
  /** `isCredited` says that the host has been told to go on regardless of this chunk. */
  #queue: Array<{ chunk: LocalOutputChunk; isCredited: boolean }> = [];
  #bytes = 0;
  #reader: 'awaited' | 'reading' | 'gone' = 'awaited';
  #hasEnded = false;
  #failure: Error | undefined;
  #wake = () => {};

  constructor(link: Link, job: number) {
    this.#link = link;
    this.#job = job;
  }

  push(chunk: LocalOutputChunk): void {
    if (this.#reader === 'awaited' && (this.#bytes += chunk.data.length) > keptBytes) {
      const detail =
        'More than 16 MiB came before anyone read it, and the rest is lost. Read it as the job runs.';
      this.#failure ??= new PmixError('PMIX_ERR_OUT_OF_RESOURCE', { operation: 'output', detail });
    }
    const isKept = this.#reader !== 'gone' && !this.#failure;
    const isCredited = this.#reader !== 'reading' || !isKept;
    if (isKept) this.#queue.push({ chunk, isCredited });
    if (isCredited) this.#credit(chunk.data.length);
    this.#wake();
  }

  end(failure?: Error): void {
    this.#hasEnded = true;
    this.#failure ??= failure;
    this.#wake();
  }

  async *read(): AsyncGenerator<LocalOutputChunk, void, undefined> {
    this.#reader = 'reading';
    let owed = 0;
    try {
      while (this.#queue.length > 0 || !(this.#hasEnded || this.#failure)) {
        const batch = this.#queue.splice(0);
        if (batch.length === 0) await this.#link.hold(new Promise<void>((resolve) => (this.#wake = resolve)));
        for (const { chunk, isCredited } of batch) if (!isCredited) owed += chunk.data.length;
        for (const { chunk } of batch) yield chunk;
        this.#credit(owed);
        owed = 0;
      }
      if (this.#failure) throw this.#failure;
    } finally {
      this.#reader = 'gone';
      this.#queue = [];
      this.#credit(Infinity);
    }
  }

  #credit(bytes: number): void {
    if (bytes > 0) this.#link.call('resume', this.#job, bytes).catch(() => {});
  }
}

/** A job that a `LocalHost` runs. As a process it is the job's wildcard. */
export class LocalJob extends Proc {
  /** The ranks' process ids, by rank. Each is also the id of that rank's process group. */
  readonly pids: readonly number[];
  /**
   * What the ranks write, and those of the jobs that they spawn. It can be read once, and the ranks keep to its
   * reader's pace. Until reading starts 16 MiB are kept; past that the reader gets an error after the last of them.
   */
  readonly output: AsyncIterableIterator<LocalOutputChunk>;
  /** The standard input of the ranks that the option `stdin` named. */
  readonly stdin: Writable;
  readonly #link: Link;
  readonly #number: number;
  readonly #result: Promise<LocalJobResult>;

  /** @internal */
  constructor(
    link: Link,
    number: number,
    started: { nspace: string; pids: number[] },
    output: Output,
    readsInput: boolean,
  ) {
    super(started.nspace);
    this.pids = started.pids;
    this.output = output.read();
    this.#link = link;
    this.#number = number;
    const write = (data: Uint8Array, done: (error?: Error) => void) =>
      data.length > 0 && !readsInput
        ? done(
            new TypeError("No rank reads this job's input. Launch it with { stdin: 0 } or { stdin: 'all' }"),
          )
        : void link.hold(link.call('writeInput', number, data)).then(() => done(), done);
    this.stdin = new Writable({
      write: (data: Buffer, _encoding, done) => (data.length > 0 ? write(data, done) : done()),
      final: (done) => write(new Uint8Array(), done),
    });
    this.#result = link.call('wait', number).then(({ status, failures }) => ({
      status,
      failures: failures.map((failure) => ({
        ...failure,
        proc: new Proc(failure.proc.nspace, failure.proc.rank),
      })),
    }));
    void this.#result
      .then(
        () => output.end(),
        (error: Error) => output.end(error),
      )
      .then(() => link.sinks.delete(number));
  }

  /**
   * Signals every rank, those of spawned jobs too. After SIGTERM, SIGINT, SIGHUP or SIGQUIT, the ranks that are
   * left after the grace period get SIGKILL. Does nothing once the job has ended.
   */
  async kill(signal: NodeJS.Signals | number = 'SIGTERM'): Promise<void> {
    // A host that is lost has ended its jobs, which `wait` reports.
    await this.#link.hold(this.#link.call('kill', this.#number, signalNumber(signal))).catch(() => {});
  }

  /** Resolves once this job and those that it spawned have ended. Rejects only if the host is lost. */
  async wait(options?: CallOptions): Promise<LocalJobResult> {
    const wait = new Deadline('wait', options, this.nspace);
    return this.#link.hold(waitFor(this.#result, wait));
  }
}
