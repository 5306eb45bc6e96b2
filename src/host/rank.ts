// One process of a job, with its clones and other children. It leads their process group.
import type { Socket } from 'node:net';
import { delays } from '../base/delays.js';
import { procStates } from '../base/generated/constants.js';
import type { Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import { describeSignal, trySignal } from '../base/signals.js';
import { afterReadyInput, poll } from '../base/timers.js';
import { Child, type ChildSettings } from '../binding/child.js';
import { endLeftovers, membersOf } from './leftovers.js';
import type { Program } from './programs.js';
import type { LocalOutputChunk } from './types.js';

export class HostRank {
  /** 0 until it has started. */
  pid = 0;
  /** One of `procStates`. */
  state: number = procStates.PMIX_PROC_STATE_PREPPED;
  /** As a shell would give it. Undefined until the rank and its clones have gone. */
  status: number | undefined;
  /** The signal that ended it. */
  killedBy: string | undefined;
  /** How many of its processes have initialised and not yet finalized. */
  connections = 0;
  hasConnected = false;
  #child: Child | undefined;
  #sink: ((stream: LocalOutputChunk['stream'], data: Buffer) => Promise<unknown>) | undefined;
  #groupMayExist = false;

  constructor(
    readonly proc: Proc,
    readonly program: Program,
    readonly appNumber: number,
    readonly appRank: number,
    readonly nodeRank: number,
  ) {}

  get isGone(): boolean {
    return this.status !== undefined;
  }

  get stdin(): Socket | undefined {
    return this.#child?.stdin;
  }

  /** Resolves when the process that was started has exited. */
  get exited(): Promise<unknown> | undefined {
    return this.#child?.exited;
  }

  start(
    settings: Pick<ChildSettings, 'env' | 'input' | 'hasLine' | 'cpus'>,
    sink: (chunk: LocalOutputChunk) => Promise<unknown>,
  ): Child {
    const { executable: file, command, args, cwd } = this.program;
    const output = (this.#sink = (stream, data) => sink({ ...this.proc, stream, data }));
    this.#child = new Child({ ...settings, file, command, args, cwd, output, detached: true });
    this.pid = this.#child.pid;
    this.#groupMayExist = true;
    this.state = procStates.PMIX_PROC_STATE_RUNNING;
    return this.#child;
  }

  finalized(): void {
    this.connections = Math.max(this.connections - 1, 0);
  }

  /** Resolves once the pipe has taken `data`. No data is the end of the input. */
  async writeInput(data: Uint8Array): Promise<void> {
    const { stdin } = this;
    if (!stdin?.writable) return;
    if (data.length === 0) this.#child!.endInput();
    else await new Promise((resolve) => stdin.write(data, resolve));
  }

  signal(signal: number | NodeJS.Signals): void {
    if (this.#groupMayExist) trySignal(-this.pid, signal);
  }

  /** Resolves once the process that was started has exited, and its clones have finalized or exited too. */
  async waitUntilGone(): Promise<void> {
    const { status, signal } = await this.#child!.exited;
    // Lets requests that came before the exit be handled first.
    await afterReadyInput();
    if (status === 0) await poll(() => this.connections === 0 || membersOf(this.pid).length === 0);
    this.killedBy = signal === undefined ? undefined : describeSignal(signal);
    this.status = status;
  }

  /** Ends what the rank has left running, and delivers the last of its output. */
  async cleanUp(isHurried: () => boolean): Promise<void> {
    const { stdin, inputPipe: input, output } = this.#child!;
    stdin?.destroy();
    const cut = trySignal(-this.pid, 0)
      ? await endLeftovers({ group: this.pid, output: output!, input, isHurried })
      : [];
    this.#groupMayExist = false;
    await output!.finish();
    if (cut.length === 0) return;
    const late = `still read from a pipe ${delays.lateFilter / 1000} s after rank ${this.proc.rank} had ended`;
    await this.#sink!('stderr', Buffer.from(`pmix: ${cut.map(show).join(', ')} ${late}, and was killed\n`));
  }
}
