// Merges the ranks' output into one stream, a line at a time where it can, without changing a byte.
import type { Writable } from 'node:stream';
import { delays } from '../base/delays.js';
import { afterReadyInput } from '../base/timers.js';
import type { LocalOutputChunk } from '../host/types.js';

const newline = 0x0a;
/** A line without its end is held back up to this size. */
const holdBytes = 2 ** 16;

export const jobNumberOf = (nspace: string): string => nspace.slice(nspace.lastIndexOf('@') + 1);

export class MergedOutput {
  readonly #held = new Map<string, { data: Buffer; timer: NodeJS.Timeout }>();
  /** Whose line the target is in the middle of. */
  #unfinished: string | undefined;
  #written: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly target: Writable,
    private readonly tagged: boolean,
  ) {}

  /** Resolves once the target has taken everything so far. */
  write({ nspace, rank, data }: Omit<LocalOutputChunk, 'stream'>): Promise<unknown> {
    const jobNumber = jobNumberOf(nspace);
    const writer = jobNumber === '1' ? `${rank}` : `${jobNumber}:${rank}`;
    const held = this.#held.get(writer);
    const all = held ? Buffer.concat([held.data, data]) : data;
    const whole = all.lastIndexOf(newline) + 1;
    const end = all.length - whole > holdBytes ? all.length : whole;
    if (held && end === 0) {
      held.data = all;
      return this.#written;
    }
    clearTimeout(held?.timer);
    this.#held.delete(writer);
    if (end > 0) this.#emit(writer, all.subarray(0, end));
    if (end < all.length) this.#hold(writer, all.subarray(end));
    return this.#written;
  }

  /** Writes what is held back. */
  flush(): Promise<unknown> {
    for (const writer of this.#held.keys()) this.#release(writer);
    return this.#written;
  }

  /** Adds a line of the launcher's own. */
  say(line: string): Promise<unknown> {
    void this.flush();
    this.#put(`${this.#unfinished === undefined ? '' : '\n'}${line}\n`);
    this.#unfinished = undefined;
    return this.#written;
  }

  #hold(writer: string, data: Buffer): void {
    const held = { data, timer: setTimeout(() => void releaseIfIdle(), delays.unfinishedLine) };
    // The rest of the line may be in the rank's pipe, unread because the target is slow.
    const releaseIfIdle = async () => {
      await this.#written;
      await afterReadyInput();
      if (this.#held.get(writer) === held) this.#release(writer);
    };
    this.#held.set(writer, held);
  }

  #release(writer: string): void {
    const { data, timer } = this.#held.get(writer)!;
    clearTimeout(timer);
    this.#held.delete(writer);
    this.#emit(writer, data);
  }

  #emit(writer: string, data: Buffer): void {
    this.#put(this.tagged ? this.#tag(writer, data) : data);
    this.#unfinished = data.at(-1) === newline ? undefined : writer;
  }

  #tag(writer: string, data: Buffer): Buffer {
    const tag = `[${writer}] `;
    const start = this.#unfinished === writer ? '' : this.#unfinished === undefined ? tag : `\n${tag}`;
    // Latin-1 has a character for every byte, so binary data comes through.
    return Buffer.from(start + data.toString('latin1').replace(/\n(?!$)/g, `\n${tag}`), 'latin1');
  }

  #put(data: Buffer | string): void {
    this.#written = new Promise((resolve) => this.target.write(data, resolve));
  }
}
