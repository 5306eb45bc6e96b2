import type { Writable } from 'node:stream';
import { Deadline, type CallOptions } from '../base/deadline.js';
import { PmixError } from '../base/errors.js';
import { Proc } from '../base/proc.js';
import { JobEvents, type JobResult } from '../role/job-events.js';
import type { Role } from '../role/role.js';
import { waitFor } from '../runtime/waits.js';
import type { Connection } from './connection.js';
import type { OutputStream } from './output.js';

/** @internal What the job was spawned with. */
export interface Origin {
  tool: Pick<Role, 'runtime' | 'notifyEvent'> & {
    stdin(targets: readonly Proc[]): Writable;
    signal(procs: readonly Proc[], signal: NodeJS.Signals | number, options?: CallOptions): Promise<void>;
  };
  connection: Connection;
  output: OutputStream;
  hold: 'exec' | 'event' | undefined;
  stdin: Proc;
}

/** A job that a tool has spawned. As a process it is the job's wildcard. It outlives the tool. */
export class SpawnedJob extends Proc {
  readonly #origin: Origin;
  readonly #result: Promise<JobResult>;
  #stdin: Writable | undefined;

  /** @internal */
  constructor(nspace: string, origin: Origin) {
    super(nspace);
    this.#origin = origin;
    this.#result = origin.tool.runtime.part(JobEvents).ended.of(nspace);
    Object.freeze(this);
  }

  /** All that the job writes, from its first byte. It ends when the job does. */
  get output(): OutputStream {
    return this.#origin.output;
  }

  /** The standard input of rank 0, or of those that `PMIX_STDIN_TGT` names. */
  get stdin(): Writable {
    return (this.#stdin ??= this.#origin.tool.stdin([this.#origin.stdin]));
  }

  /** Resolves when the job has ended, whatever its status. */
  async wait(options?: CallOptions): Promise<JobResult> {
    return this.#until(this.#result, 'wait', options);
  }

  /** Sends a signal to every process of the job. */
  async kill(signal: NodeJS.Signals | number = 'SIGTERM', options?: CallOptions): Promise<void> {
    await this.#origin.tool.signal([this], signal, options);
  }

  /** Resolves when every process has stopped where its `PMIX_DEBUG_STOP_…` directive said. */
  async held(options?: CallOptions): Promise<void> {
    this.#checkHold('held');
    const ended = this.#result.then(({ status }) => {
      const detail = `The job ended with status ${status} before it was held. Only a program that uses PMIx or MPI stops in init.`;
      throw new PmixError('PMIX_ERR_JOB_ABORTED', { operation: 'held', detail });
    });
    const held = this.#origin.tool.runtime.part(JobEvents).held.of(this.nspace);
    await this.#until(Promise.race([held, ended]), 'held', options);
  }

  /** Lets a held job go on, once it has stopped. */
  async release(options?: CallOptions): Promise<void> {
    this.#checkHold('release');
    await this.held(options);
    const { tool, hold } = this.#origin;
    if (hold === 'exec') return tool.signal([this], 'SIGCONT', options);
    const info = { PMIX_EVENT_CUSTOM_RANGE: new Proc(this.nspace), PMIX_EVENT_NON_DEFAULT: true };
    await tool.notifyEvent('PMIX_DEBUGGER_RELEASE', 'PMIX_RANGE_CUSTOM', info, options);
  }

  /** @internal As `wait`, without keeping Node alive. */
  ended(): Promise<JobResult> {
    return this.#origin.connection.whileOpen(this.#result, 'wait');
  }

  #checkHold(operation: string): void {
    if (this.#origin.hold) return;
    const detail =
      'The job was not spawned with PMIX_DEBUG_STOP_IN_INIT, PMIX_DEBUG_STOP_ON_EXEC or PMIX_DEBUG_STOP_IN_APP.';
    throw new PmixError('PMIX_ERR_INVALID_OPERATION', { operation, detail });
  }

  #until<T>(work: Promise<T>, operation: string, options: CallOptions | undefined): Promise<T> {
    const deadline = new Deadline(operation, options, this.nspace);
    return waitFor(this.#origin.connection.whileOpen(work, operation), deadline);
  }
}
