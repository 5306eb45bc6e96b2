// A child's standard output and error.
import { readSync } from 'node:fs';
import { Socket } from 'node:net';
import { Mutex } from '../base/mutex.js';
import { now, poll } from '../base/timers.js';

/** The child is held up while its promise is pending. */
export type OutputSink = (stream: 'stdout' | 'stderr', data: Buffer) => unknown;

/** Hands what comes out of a pipe to `sink`, and reads no more while the promise that it returns is pending. */
class PipeReader {
  /** The most that a pipe can be made to hold. One for each pipe would set off garbage collections. */
  static #scratch: Buffer | undefined;
  readonly #socket: Socket;
  readonly #deliveries = new Mutex();

  constructor(
    private readonly descriptor: number,
    private readonly sink: (data: Buffer) => Promise<unknown>,
  ) {
    const socket = (this.#socket = new Socket({ fd: descriptor, readable: true, writable: false }));
    socket.on('error', () => {});
    socket.on('data', (data: Buffer) => {
      socket.pause();
      void this.#deliver(data).then(() => socket.resume());
    });
  }

  get isClosed(): boolean {
    return this.#socket.destroyed;
  }

  async finish(): Promise<void> {
    if (!this.isClosed) {
      this.#socket.removeAllListeners('data').pause();
      const buffered = this.#socket.read() as Buffer | null;
      if (buffered) void this.#deliver(buffered);
      const rest = this.#readRest();
      if (rest.length > 0) void this.#deliver(rest);
      this.#socket.destroy();
    }
    await this.#deliveries.run(() => {});
  }

  #readRest(): Buffer {
    const scratch = (PipeReader.#scratch ??= Buffer.allocUnsafe(2 ** 20));
    try {
      return Buffer.from(scratch.subarray(0, readSync(this.descriptor, scratch)));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EAGAIN') return Buffer.alloc(0);
      throw error;
    }
  }

  #deliver(data: Buffer): Promise<unknown> {
    return this.#deliveries.run(() => this.sink(data));
  }
}

export class ChildOutput {
  readonly #readers: PipeReader[];
  #bytes = 0;
  #deliveries = 0;
  /** The time until the last change of `#deliveries` in which there were none. */
  #unheld = 0;
  #changedAt = 0;

  constructor(stdout: number, stderr: number, sink: OutputSink) {
    const readerOf = (descriptor: number, stream: 'stdout' | 'stderr') =>
      new PipeReader(descriptor, async (data) => {
        this.#bytes += data.length;
        this.#count(1);
        try {
          await sink(stream, data);
        } finally {
          this.#count(-1);
        }
      });
    this.#readers = [readerOf(stdout, 'stdout'), readerOf(stderr, 'stderr')];
  }

  /** Whether every writer has closed both pipes. */
  get isClosed(): boolean {
    return this.#readers.every((reader) => reader.isClosed);
  }

  /**
   * Resolves to whether `holds` came true within `limit` ms. So that a slow reader gets as much as a quick one, the time
   * in which the sink holds the writers up does not count, until `mostBytes` have come or while `isHurried`.
   */
  async within(
    limit: number,
    { holds = () => this.isClosed, isHurried = (): boolean => false, mostBytes = 16 * 2 ** 20 } = {},
  ): Promise<boolean> {
    const [start, unheld, bytes] = [now(), this.#count(0), this.#bytes];
    const spent = () =>
      isHurried() || this.#bytes - bytes > mostBytes ? now() - start : this.#count(0) - unheld;
    let held = false;
    await poll(() => (held = holds()) || spent() >= limit);
    return held;
  }

  /** Delivers what has been written so far, without waiting for a process that still has a pipe open. */
  async finish(): Promise<void> {
    await Promise.all(this.#readers.map((reader) => reader.finish()));
  }

  #count(step: number): number {
    const time = now();
    if (this.#deliveries === 0) this.#unheld += time - this.#changedAt;
    [this.#changedAt, this.#deliveries] = [time, this.#deliveries + step];
    return this.#unheld;
  }
}
