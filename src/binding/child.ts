// A program that this package runs for its user. native/children.h says why Node's child processes will not do.
import { closeSync, existsSync, fstatSync, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { getSystemErrorMap } from 'node:util';
import { bytesOf } from '../base/bytes.js';
import { deferred } from '../base/deferred.js';
import { delays } from '../base/delays.js';
import { inherited } from '../base/inherited.js';
import { mayExecute, pathsInLists } from '../base/programs.js';
import { show } from '../base/show.js';
import { statusOfSignal, trySignal } from '../base/signals.js';
import { native } from './addon.js';
import { ChildOutput, type OutputSink } from './child-output.js';

export interface ChildSettings {
  command: string;
  args: readonly string[];
  /** Where a `command` without a slash is. By default it is looked for in the `PATH` of `env`. */
  file?: string | undefined;
  env: Readonly<Record<string, string | undefined>>;
  cwd?: string | undefined;
  /** By default it is this process's. */
  input?: 'pipe' | 'none';
  /** Without it, the child writes to this process's streams. */
  output?: OutputSink;
  /** Whether it gets a socket as `lineDescriptor()`. */
  hasLine?: boolean;
  /** More of this process's descriptors, which it gets under the same numbers. */
  descriptors?: readonly number[];
  /** Whether it leads a session and a process group of its own. */
  detached?: boolean;
  /** The processors to bind it to. */
  cpus?: readonly number[] | undefined;
}

export interface Exit {
  /** As a shell would give it. */
  status: number;
  signal: number | undefined;
}

/** 3, unless the user has given this process that one. */
export function lineDescriptor(): number {
  let number = 3;
  while (inherited().descriptors.includes(number)) number++;
  return number;
}

function systemError(errno: number, command: string): NodeJS.ErrnoException {
  const [code, text] = getSystemErrorMap().get(errno) ?? [String(errno), 'unknown error'];
  return Object.assign(new Error(`${show(command)} cannot be run: ${text} (${code})`), { code });
}

function fileOf({ command, file, env, cwd = '.' }: ChildSettings): string {
  if (command.includes('/')) return command;
  const paths = file ? [file] : pathsInLists(command, cwd, env['PATH'] ?? '/usr/bin:/bin');
  // No program has an empty name.
  return paths.find((path) => mayExecute(path)) ?? paths.find((path) => existsSync(bytesOf(path))) ?? '';
}

function packed(strings: readonly string[]): Buffer {
  const cut = strings.find((text) => text.includes('\0'));
  if (cut !== undefined) throw new TypeError(`A program cannot be given a NUL character; got ${show(cut)}`);
  return bytesOf(strings.map((text) => `${text}\0`).join(''));
}

/** A child that another library has waited for has no status left, and must not pass for a success. */
function exitOf(waitStatus: number): Exit {
  const signal = waitStatus > 0 ? waitStatus & 0x7f || undefined : undefined;
  return { signal, status: signal ? statusOfSignal(signal) : (waitStatus >> 8) & 0xff };
}

/** Waits for the children of this thread. */
class Reaper {
  readonly running = new Map<number, (exit: Exit) => void>();
  readonly #referenced = new Set<number>();
  #timer: NodeJS.Timeout | undefined;

  watch(pid: number): Promise<Exit> {
    const { promise, resolve } = deferred<Exit>();
    this.running.set(pid, resolve);
    this.#referenced.add(pid);
    if (!this.#timer) {
      process.on('SIGCHLD', this.#look);
      setImmediate(this.#look);
    }
    this.#lookLater();
    return promise;
  }

  unref(pid: number): void {
    this.#referenced.delete(pid);
    this.#look();
  }

  readonly #look = (): void => {
    for (const [pid, settle] of this.running) {
      const waitStatus = native.reapChild(pid);
      if (waitStatus === null) continue;
      this.running.delete(pid);
      this.#referenced.delete(pid);
      settle(exitOf(waitStatus));
    }
    if (this.running.size > 0) return this.#lookLater();
    clearTimeout(this.#timer);
    this.#timer = undefined;
    process.off('SIGCHLD', this.#look);
  };

  /** The timer keeps Node alive, and serves where no signal comes: in a worker, or in a test runner's sandbox. */
  #lookLater(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.#look, delays.longestPause + this.running.size);
    if (this.#referenced.size === 0) this.#timer.unref();
  }
}

const reaper = new Reaper();

export class Child {
  readonly pid: number;
  readonly exited: Promise<Exit>;
  /** Each is there if the settings ask for it. */
  readonly stdin: Socket | undefined;
  /** The inode of `stdin`. */
  readonly inputPipe: number | undefined;
  readonly output: ChildOutput | undefined;
  readonly line: Socket | undefined;

  /** Throws an error with the system's `code` if the program cannot be started. */
  constructor(settings: ChildSettings) {
    const { command, args, env, cwd = '', input, output, hasLine, detached = false, cpus = [] } = settings;
    const { ignoredSignals, openFiles, descriptors } = inherited();
    const shared = [0, 1, 2, ...descriptors, ...(settings.descriptors ?? [])];
    const theirs = new Map(shared.map((number) => [number, number]));
    const ours = new Map<number, number>();
    const connect = (number: number) => {
      const ends = native.openPipe(number > 2);
      if (typeof ends === 'number') throw systemError(ends, command);
      if (number === 0) ends.reverse();
      ours.set(number, ends[0]);
      theirs.set(number, ends[1]);
    };
    try {
      if (input === 'none') theirs.set(0, openSync('/dev/null', 'r'));
      if (input === 'pipe') connect(0);
      if (output) [1, 2].forEach(connect);
      if (hasLine) connect(lineDescriptor());
      this.pid = native.startChild(
        packed([fileOf(settings), cwd, command, ...args]),
        packed(
          Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`)),
        ),
        Int32Array.from([...theirs].flat()),
        detached,
        Int32Array.from(cpus),
        Int32Array.from(ignoredSignals),
        openFiles,
      );
      if (this.pid < 0) throw systemError(this.pid, command);
    } catch (error) {
      for (const end of ours.values()) closeSync(end);
      throw error;
    } finally {
      for (const [number, end] of theirs) if (end !== number) closeSync(end);
    }
    this.exited = reaper.watch(this.pid);
    if (input === 'pipe') {
      this.inputPipe = fstatSync(ours.get(0)!).ino;
      // A program need not read its input, and what is written after it has closed it is dropped.
      this.stdin = new Socket({ fd: ours.get(0), readable: false }).on('error', () => {});
    }
    if (output) this.output = new ChildOutput(ours.get(1)!, ours.get(2)!, output);
    if (hasLine) this.line = new Socket({ fd: ours.get(lineDescriptor()) });
  }

  /** Node's `end` would leave a pipe open, as it can only shut sockets down. */
  endInput(): void {
    this.stdin?.end(() => this.stdin!.destroy());
  }

  /** Does nothing once it has ended. */
  kill(signal: NodeJS.Signals | number): void {
    if (reaper.running.has(this.pid)) trySignal(this.pid, signal);
  }

  /** Lets Node exit while it runs. */
  unref(): void {
    reaper.unref(this.pid);
  }

  /** Resolves once it has ended and its output is delivered, with what its children write soon after. */
  async ended(): Promise<Exit> {
    const exit = await this.exited;
    await this.output?.within(delays.lateOutput);
    await this.output?.finish();
    return exit;
  }
}
