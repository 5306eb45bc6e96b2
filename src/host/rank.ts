// One process of a job, with its clones and other children. It leads their process group.
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync } from 'node:fs';
import { Socket } from 'node:net';
import { delays } from '../base/delays.js';
import { procStates } from '../base/generated/constants.js';
import type { Proc } from '../base/proc.js';
import { allPids, statusOf } from '../base/procfs.js';
import { shellStatus, trySignal } from '../base/signals.js';
import { afterReadyInput, atMost, poll } from '../base/timers.js';
import { openPipes, PipeReader } from './pipes.js';
import type { Program } from './programs.js';
import type { LocalOutputChunk } from './types.js';

/** Zombies do not count: in a container there may be nobody to reap them. */
const groupIsAlive = (leader: number): boolean =>
  trySignal(-leader, 0) && allPids().some((pid) => statusOf(pid)?.group === leader);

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
  stdin: Socket | undefined;
  /** Resolves when the process that was started has exited. */
  exited: Promise<unknown> | undefined;
  #readers: PipeReader[] = [];
  #child: ChildProcess | undefined;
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

  /** With `hasLine`, resolves to a socket whose other end is the rank's descriptor 3. */
  async start(
    env: Record<string, string>,
    readsInput: boolean,
    hasLine: boolean,
    sink: (chunk: LocalOutputChunk) => Promise<unknown>,
  ): Promise<Socket | undefined> {
    const [output, errors, input] = await openPipes(readsInput ? 3 : 2);
    const { executable, command, args, cwd } = this.program;
    this.#readers = (['stdout', 'stderr'] as const).map(
      (stream, index) =>
        new PipeReader([output!, errors!][index]![0], (data) => sink({ ...this.proc, stream, data })),
    );
    // A rank need not read its input, and what is written after it has closed it is dropped.
    if (input) this.stdin = new Socket({ fd: input[1], readable: false }).on('error', () => {});
    const stdio = [input?.[0] ?? ('ignore' as const), output![1], errors![1]];
    try {
      this.#child = spawn(executable, args, {
        argv0: command,
        cwd,
        env,
        stdio: hasLine ? [...stdio, 'pipe'] : stdio,
        detached: true,
      });
    } finally {
      for (const end of stdio) if (end !== 'ignore') closeSync(end);
    }
    if (this.#child.pid === undefined) throw (await once(this.#child, 'error'))[0];
    this.pid = this.#child.pid;
    this.#groupMayExist = true;
    this.exited = once(this.#child, 'exit');
    this.state = procStates.PMIX_PROC_STATE_RUNNING;
    return this.#child.stdio[3] as Socket | undefined;
  }

  finalized(): void {
    this.connections = Math.max(this.connections - 1, 0);
  }

  /** Resolves once the pipe has taken `data`. No data is the end of the input. */
  async writeInput(data: Uint8Array): Promise<void> {
    const { stdin } = this;
    if (!stdin?.writable) return;
    if (data.length === 0) stdin.end(() => stdin.destroy());
    else await new Promise((resolve) => stdin.write(data, resolve));
  }

  signal(signal: number | NodeJS.Signals): void {
    if (this.#groupMayExist) trySignal(-this.pid, signal);
  }

  /** Resolves once the process that was started has exited, and its clones have finalized or exited too. */
  async waitUntilGone(): Promise<void> {
    await this.exited;
    // Lets requests that came before the exit be handled first.
    await afterReadyInput();
    const { exitCode, signalCode } = this.#child!;
    if (exitCode === 0) await poll(() => this.connections === 0 || !groupIsAlive(this.pid));
    this.killedBy = signalCode ?? undefined;
    this.status = shellStatus(exitCode, signalCode);
  }

  /** Ends what the rank has left running, and delivers the last of its output. */
  async cleanUp(): Promise<void> {
    this.stdin?.destroy();
    this.#groupMayExist &&= trySignal(-this.pid, 0);
    if (this.#groupMayExist) {
      await atMost(delays.lateOutput, Promise.all(this.#readers.map((reader) => reader.closed)));
      this.signal('SIGKILL');
      this.#groupMayExist = false;
    }
    await Promise.all(this.#readers.map((reader) => reader.finish()));
  }
}
