import { Writable } from 'node:stream';
import { Deadline, type CallOptions } from '../base/deadline.js';
import { Proc } from '../base/proc.js';
import { signalNumber } from '../base/signals.js';
import { asInput, Stream } from '../base/stream.js';
import { waitFor } from '../runtime/waits.js';
import type { Link } from './link.js';
import { outputWindow, type StartedJob } from './protocol.js';
import type { LocalJobResult, LocalOutputChunk } from './types.js';

/** A job's output. Once somebody reads it, the ranks are held to that reader's pace. */
export class JobOutput {
  /** The host waits for a chunk that `isPaced` to be read. The others count towards the limit. */
  readonly stream = new Stream<{ chunk: LocalOutputChunk; isPaced: boolean }>({
    limit: {
      operation: 'output',
      most: 16,
      unit: 'MiB',
      sizeOf: ({ chunk, isPaced }) => (isPaced ? 0 : chunk.data.length / 2 ** 20),
      advice: 'Read the output as the job runs.',
    },
  });
  #hasReader = false;
  #owed = 0;

  constructor(
    private readonly link: Link,
    private readonly job: number,
  ) {}

  push(chunk: LocalOutputChunk): void {
    const isPaced = this.#hasReader && this.stream.isOpen;
    this.stream.push({ chunk, isPaced });
    if (!isPaced) this.#credit(chunk.data.length);
  }

  async *read(): AsyncGenerator<LocalOutputChunk, void, undefined> {
    this.#hasReader = true;
    try {
      for (let next; !(next = await this.link.hold(this.stream.next())).done;) {
        const { chunk, isPaced } = next.value;
        // The reader may detach the buffer.
        const bytes = isPaced ? chunk.data.length : 0;
        yield chunk;
        this.#credit(bytes);
      }
    } finally {
      this.#credit(Infinity);
      await this.stream.close();
    }
  }

  /** Lets the host send more. Small chunks share a message. */
  #credit(bytes: number): void {
    if ((this.#owed += bytes) < outputWindow / 16) return;
    this.link.callUnheld('resume', this.job, this.#owed).catch(() => {});
    this.#owed = 0;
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
  constructor(link: Link, number: number, started: StartedJob, output: JobOutput, readsInput: boolean) {
    super(started.nspace);
    this.pids = started.pids;
    this.output = output.read();
    this.#link = link;
    this.#number = number;
    const write = async (data: Uint8Array) => {
      if (readsInput || data.length === 0) return link.call('writeInput', number, data);
      throw new TypeError("No rank reads this job's input. Launch it with { stdin: 0 } or { stdin: 'all' }");
    };
    this.stdin = new Writable(asInput(write));
    this.#result = link.callUnheld('wait', number);
    void this.#result
      .then(
        () => output.stream.end(),
        (error: Error) => output.stream.fail(error),
      )
      .then(() => link.sinks.delete(number));
  }

  /**
   * Signals every rank, those of spawned jobs too. After SIGTERM, SIGINT, SIGHUP or SIGQUIT, the ranks that are
   * left after the grace period get SIGKILL. Does nothing once the job has ended.
   */
  async kill(signal: NodeJS.Signals | number = 'SIGTERM'): Promise<void> {
    // A host that is lost has ended its jobs, which `wait` reports.
    await this.#link.call('kill', this.#number, signalNumber(signal)).catch(() => {});
  }

  /** Resolves once this job and those that it spawned have ended. Rejects only if the host is lost. */
  async wait(options?: CallOptions): Promise<LocalJobResult> {
    const wait = new Deadline('wait', options, this.nspace);
    return this.#link.hold(waitFor(this.#result, wait));
  }
}
