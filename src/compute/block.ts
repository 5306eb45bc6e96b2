import { constants } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Deadline, type CallOptions } from '../base/deadline.js';
import { hasCode, PmixError } from '../base/errors.js';
import { Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import { signalNumber, statusOfSignal } from '../base/signals.js';
import type { ProcessInfo } from '../role/inspect.js';
import { sendSignal } from '../role/job-control.js';
import { JobEvents, type JobResult } from '../role/job-events.js';
import { waitFor } from '../runtime/waits.js';
import { processesOf, type Handle } from '../session/launcher.js';
import { SpawnedJob } from '../tool/job.js';
import { requestCoupling } from './coupling.js';

const { SIGKILL } = constants.signals;

/** A compute set that has been launched. It goes on when the process that launched it ends. */
export class ComputeBlock<Job extends Proc = Proc> {
  /** The name of its process set. */
  readonly name: string;
  /** Its job's wildcard. A tool's has the job's output and input too. */
  readonly job: Job;
  /** The nodes that its resource set came to. */
  readonly hosts: readonly string[];
  readonly #pmix: Handle;
  readonly #end: Promise<JobResult>;
  #isOver = false;
  #wasKilled = false;

  /** @internal */
  constructor(pmix: Handle, name: string, job: Job, hosts: string[], release: () => void) {
    this.#pmix = pmix;
    this.name = name;
    this.job = job;
    this.hosts = Object.freeze(hosts);
    const ended =
      job instanceof SpawnedJob
        ? job.ended()
        : pmix.whileConnected(pmix.runtime.part(JobEvents).ended.of(job.nspace), 'wait');
    this.#end = ended.finally(release);
    this.#end.then(
      () => (this.#isOver = true),
      () => {},
    );
  }

  /** Resolves when it has ended, whatever its status. */
  async wait(options?: CallOptions): Promise<JobResult> {
    const result = await waitFor(this.#end, new Deadline('wait', options, this.name));
    return this.#wasKilled && result.status === 0 ? { ...result, status: statusOfSignal(SIGKILL) } : result;
  }

  /** Its process table, by rank; empty once it has ended. */
  async processes(options?: CallOptions): Promise<ProcessInfo[]> {
    const deadline = this.#pmix.begin('processes', [], options, this.name);
    return this.#isOver ? [] : waitFor(processesOf(this.#pmix, this.job.nspace), deadline);
  }

  /** Sends a signal to its processes and no others, or rejects where the launcher cannot. */
  async kill(signal: NodeJS.Signals | number = 'SIGTERM', options?: CallOptions): Promise<void> {
    const number = signalNumber(signal);
    const deadline = this.#pmix.begin('kill', [], options, this.name);
    if (this.#isOver) return;
    const job = new Proc(this.job.nspace);
    try {
      await sendSignal(this.#pmix.inspect(deadline), [job], number);
    } catch (error) {
      if (this.#isOver) return;
      if (number !== SIGKILL || !hasCode(error, 'PMIX_ERR_NOT_SUPPORTED', 'PMIX_ERR_NOT_FOUND')) throw error;
      // A launcher that cannot aim a signal can still end one job, and then reports no failure.
      this.#wasKilled = true;
      await this.#pmix.jobControl([job], { PMIX_JOB_CTRL_KILL: true }, options).catch((refusal: unknown) => {
        this.#wasKilled = !(refusal instanceof PmixError);
        throw refusal;
      });
    }
  }

  /**
   * Has the processes of both blocks, which call `acceptCoupling`, form one communicator with this block's
   * first. Resolves when they have, and rejects if either block ends before that.
   */
  async couple(other: ComputeBlock, options?: CallOptions): Promise<void> {
    if (!(other instanceof ComputeBlock))
      throw new TypeError(`couple takes a ComputeBlock; got ${show(other)}`);
    if (other === this) throw new RangeError('A block cannot be coupled with itself');
    const deadline = this.#pmix.begin('couple', [], options, `${this.name} ${other.name}`);
    const ends = [this, other].map(async (block) => {
      const { status } = await block.#end;
      // News of the coupling that came just before the end takes more steps to be read.
      await nextTurn();
      const detail = `The block ${show(block.name)} ended with status ${status} before it was coupled.`;
      throw deadline.error('PMIX_ERR_JOB_ABORTED', detail);
    });
    await waitFor(requestCoupling(this.#pmix, [this, other], Promise.race(ends), deadline), deadline);
  }
}
