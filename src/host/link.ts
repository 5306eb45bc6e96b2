// The parent's end of the connection to a host's process.
import { fork, type ChildProcess } from 'node:child_process';
import { join } from 'node:path';
import { delays } from '../base/delays.js';
import { PmixError } from '../base/errors.js';
import { describeShortage } from '../base/limits.js';
import { describeUnaskedEnd } from '../base/signals.js';
import { hostTransfer, type HostCalls, type HostReply } from './protocol.js';
import type { Environment, LocalOutputChunk } from './types.js';

type Answer<Name extends keyof HostCalls> = Awaited<ReturnType<HostCalls[Name]>>;

export class Link {
  /** Where each job's output goes. */
  readonly sinks = new Map<number, (chunk: LocalOutputChunk) => void>();
  readonly #child: ChildProcess;
  readonly #pending = new Map<number, (reply: HostReply | undefined) => void>();
  readonly #closed: Promise<void>;
  #lastId = 0;
  #holds = 0;
  #isReferenced = true;
  #fate: string | undefined;

  constructor(env: Environment) {
    // In a session of its own, so that a Ctrl-C which this process handles does not end the jobs.
    const child = (this.#child = fork(join(import.meta.dirname, 'daemon.cjs'), {
      env,
      execArgv: [],
      detached: true,
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    }));
    child.on('message', (reply: HostReply) => {
      if ('chunk' in reply) this.sinks.get(reply.job)?.(reply.chunk);
      else this.#pending.get(reply.id)?.(reply);
    });
    this.#closed = new Promise((resolve) => {
      const close = (fate: string) => {
        this.#fate ??= fate;
        for (const settle of this.#pending.values()) settle(undefined);
        resolve();
      };
      child.on('error', (error) => close(`could not be started: ${describeShortage(error)}`));
      child.on('close', (code, signal) => close(`has ended with ${describeUnaskedEnd(code, signal)}.`));
    });
  }

  get pid(): number {
    return this.#child.pid!;
  }

  /** Keeps Node alive until the answer has come. */
  call<Name extends keyof HostCalls>(
    name: Name,
    ...args: Parameters<HostCalls[Name]>
  ): Promise<Answer<Name>> {
    return this.hold(this.callUnheld(name, ...args));
  }

  async callUnheld<Name extends keyof HostCalls>(
    name: Name,
    ...args: Parameters<HostCalls[Name]>
  ): Promise<Answer<Name>> {
    const id = ++this.#lastId;
    const reply = await new Promise<HostReply | undefined>((resolve) => {
      if (this.#fate) return resolve(undefined);
      this.#pending.set(id, resolve);
      this.#child.send({ id, name, args }, () => {});
    });
    this.#pending.delete(id);
    if (reply && 'value' in reply) return hostTransfer.unpack(reply.value) as Answer<Name>;
    if (reply && 'error' in reply) throw hostTransfer.unpack(reply.error);
    throw new PmixError('PMIX_ERR_UNREACH', { operation: name, detail: `The host's process ${this.#fate}` });
  }

  /** Keeps Node alive until `work` has settled. */
  hold<Result>(work: Promise<Result>): Promise<Result> {
    this.#holds++;
    this.#update();
    return work.finally(() => {
      this.#holds--;
      this.#update();
    });
  }

  setReferenced(isReferenced: boolean): void {
    this.#isReferenced = isReferenced;
    this.#update();
  }

  async stop(): Promise<void> {
    if (!this.#fate) this.#child.send('stop', () => {});
    this.#fate ??= 'has been stopped.';
    const deadline = setTimeout(() => this.#child.kill('SIGKILL'), delays.hostStop);
    await this.hold(this.#closed);
    clearTimeout(deadline);
  }

  #update(): void {
    const method = this.#isReferenced || this.#holds > 0 ? 'ref' : 'unref';
    this.#child[method]();
    this.#child.channel?.[method]();
  }
}
