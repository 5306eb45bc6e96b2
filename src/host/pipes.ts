// A rank's standard streams.
import { closeSync, readSync } from 'node:fs';
import { Socket } from 'node:net';
import { getSystemErrorName } from 'node:util';
import { PmixError } from '../base/errors.js';
import { Mutex } from '../base/mutex.js';
import { start } from '../binding/operations.js';

export type Pipe = [readEnd: number, writeEnd: number];

/** All or none. */
export async function openPipes(count: number): Promise<Pipe[]> {
  const outcomes = await Promise.all(Array.from({ length: count }, () => start('pipe', [])));
  const pipes = outcomes.flatMap(({ status, payload }) => (status === 0 ? [payload as Pipe] : []));
  const failed = outcomes.find(({ status }) => status !== 0);
  if (!failed) return pipes;
  for (const end of pipes.flat()) closeSync(end);
  const reason = typeof failed.payload === 'number' ? getSystemErrorName(-failed.payload) : 'finalized';
  const detail = `No pipe could be made (${reason}). Raise the limit on open files, ulimit -n.`;
  throw new PmixError(failed.status, { operation: 'launch', detail });
}

/** The most that a pipe can be made to hold. One for each pipe would set off garbage collections. */
const scratch = Buffer.allocUnsafe(2 ** 20);

/** Hands what comes out of a pipe to `sink`, and reads no more while the promise that it returns is pending. */
export class PipeReader {
  /** Resolves once every writer has closed the pipe. */
  readonly closed: Promise<void>;
  readonly #socket: Socket;
  readonly #deliveries = new Mutex();

  constructor(
    private readonly descriptor: number,
    private readonly sink: (data: Buffer) => Promise<unknown>,
  ) {
    const socket = (this.#socket = new Socket({ fd: descriptor, readable: true, writable: false }));
    socket.on('data', (data: Buffer) => {
      socket.pause();
      void this.#deliver(data).then(() => socket.resume());
    });
    this.closed = new Promise((resolve) => socket.on('error', () => {}).on('close', () => resolve()));
  }

  /** Delivers what has been written so far, without waiting for a process that still has the pipe open. */
  async finish(): Promise<void> {
    if (!this.#socket.destroyed) {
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
