import type { Writable } from 'node:stream';
import { Deadline, type CallOptions } from '../base/deadline.js';
import { Proc } from '../base/proc.js';
import type { JobResult } from '../role/job-events.js';
import { waitFor } from '../runtime/waits.js';
import type { OutputStream } from './output.js';

/** @internal A stop at which a job waits for a debugger. */
export interface Hold {
  /** False where the launcher does not say whether the ranks have got there. */
  reached(deadline: Deadline): Promise<boolean>;
  release(options: CallOptions | undefined): Promise<void>;
}

/** @internal How a job is reached. */
export interface Controls {
  ended(operation: string): Promise<JobResult>;
  signal(signal: NodeJS.Signals | number, options: CallOptions | undefined): Promise<void>;
  /** Waits for the job's stop. Undefined if it has none. */
  hold(deadline: Deadline): Promise<Hold | undefined>;
}

/** A tool's handle on a job. As a process it is the job's wildcard. */
export class AttachedJob extends Proc {
  readonly #controls: Controls;

  /** @internal */
  constructor(nspace: string, controls: Controls) {
    super(nspace);
    this.#controls = controls;
    // A subclass has private fields only.
    Object.freeze(this);
  }

  /** Resolves when the job has ended, whatever its status. */
  async wait(options?: CallOptions): Promise<JobResult> {
    const deadline = new Deadline('wait', options, this.nspace);
    return waitFor(this.#controls.ended('wait'), deadline);
  }

  /** Sends a signal to every process of the job. */
  async kill(signal: NodeJS.Signals | number = 'SIGTERM', options?: CallOptions): Promise<void> {
    await this.#controls.signal(signal, options);
  }

  /** Resolves when every process has stopped where the job was told to wait for a debugger. */
  async held(options?: CallOptions): Promise<void> {
    const deadline = new Deadline('held', options, this.nspace);
    if (await this.#unlessEnded((await this.#hold(deadline)).reached(deadline), deadline)) return;
    const detail =
      "PRRTE does not tell this tool whether the ranks have stopped: it tells of a stop in the app only the job's spawner, and before 5 a compute node nothing of others. `release` works.";
    throw deadline.error('PMIX_ERR_NOT_SUPPORTED', detail);
  }

  /** Lets a held job go on. */
  async release(options?: CallOptions): Promise<void> {
    await (await this.#hold(new Deadline('release', options, this.nspace))).release(options);
  }

  /** @internal As `wait`, without keeping Node alive. */
  ended(): Promise<JobResult> {
    return this.#controls.ended('wait');
  }

  #unlessEnded<T>(work: Promise<T>, deadline: Deadline): Promise<T> {
    const ended = this.#controls.ended(deadline.operation).then(({ status }) => {
      const detail = `The job ended with status ${status} before it was held. Only a program that uses PMIx or MPI stops in init.`;
      throw deadline.error('PMIX_ERR_JOB_ABORTED', detail);
    });
    return waitFor(Promise.race([work, ended]), deadline);
  }

  async #hold(deadline: Deadline): Promise<Hold> {
    const hold = await this.#unlessEnded(this.#controls.hold(deadline), deadline);
    if (hold) return hold;
    const detail =
      'The job was not started with PMIX_DEBUG_STOP_IN_INIT, PMIX_DEBUG_STOP_ON_EXEC or PMIX_DEBUG_STOP_IN_APP.';
    throw deadline.error('PMIX_ERR_INVALID_OPERATION', detail);
  }
}

/** A job that a tool has spawned. */
export class SpawnedJob extends AttachedJob {
  readonly #output: OutputStream;
  readonly #stdin: () => Writable;

  /** @internal `stdin` gives the same stream each time. */
  constructor(nspace: string, controls: Controls, output: OutputStream, stdin: () => Writable) {
    super(nspace, controls);
    this.#output = output;
    this.#stdin = stdin;
  }

  /** All that the job writes, from its first byte. It ends when the job does. */
  get output(): OutputStream {
    return this.#output;
  }

  /** The standard input of rank 0, or of those that `PMIX_STDIN_TGT` names. */
  get stdin(): Writable {
    return this.#stdin();
  }
}
