import { deferred } from '../base/deferred.js';
import {
  allocate,
  deliver,
  hasBodyAt,
  headBytes,
  readHead,
  viewOf,
  writeHead,
  type Head,
  type Reader,
  type Sent,
  type Wire,
} from './frame.js';
import type { Driver } from './ucx-addon.js';

/** What a wire needs of the thread's engine. */
export interface Drive {
  readonly driver: Driver;
  readonly outboxView: DataView;
  /** A transfer is under way, and needs polls. */
  keepGoing(): void;
  /** Reads all that has come. */
  drain(): void;
  forget(id: number): void;
}

/** Large enough for UCX to take its path for large bodies. */
const trialBytes = 2 ** 18;

/** Frames on UCX. A small body travels with its head, and a large one by itself, straight to its place. */
export class UcxWire implements Wire {
  readonly transport = 'ucx';
  readonly #transfers = new Map<number, () => void>();
  #lastTicket = 0;
  /** The frames that wait for `start`, or behind a large body. */
  #backlog: Uint8Array[] | undefined = [];
  #read: Reader | undefined;
  #onEnd: ((cause?: unknown) => void) | undefined;
  #isClosed = false;

  constructor(
    private readonly drive: Drive,
    readonly id: number,
    readonly address: Buffer,
  ) {}

  /** Resolves once a large body has gone each way. The peer does the same. */
  async connect(address: Uint8Array, peersId: number): Promise<void> {
    const { driver } = this.drive;
    driver.connect(this.id, address, peersId);
    const received = this.#track(driver.receiveBody(this.id, allocate(trialBytes), this.#nextTicket()));
    const sent = this.#track(driver.sendBody(this.id, new Uint8Array(trialBytes), this.#nextTicket()));
    await received;
    await sent;
    if (this.#isClosed) throw new Error('UCX could not carry a first message');
  }

  send(head: Head, body?: Uint8Array): Sent {
    if (this.#isClosed) return undefined;
    const { driver, outboxView } = this.drive;
    const isInline = !!body && headBytes + body.length <= outboxView.byteLength;
    writeHead(outboxView, head, body !== undefined);
    if (isInline) driver.outbox.set(body, headBytes);
    try {
      const length = headBytes + (isInline ? body.length : 0);
      const frame = this.#track(driver.sendFrame(this.id, length, this.#nextTicket()));
      if (!body || isInline) return frame;
      const rest = this.#track(driver.sendBody(this.id, body, this.#nextTicket()));
      return frame ? frame.then(() => rest) : rest;
    } catch (error) {
      return void this.close(error);
    }
  }

  start(read: Reader, onEnd: (cause?: unknown) => void): void {
    [this.#read, this.#onEnd] = [read, onEnd];
    if (this.#isClosed) onEnd();
    else this.#catchUp();
  }

  /** The peer has gone, and what it has sent is all there. */
  finish(cause?: unknown): void {
    if (!this.#isClosed) this.drive.drain();
    this.close(cause);
  }

  close(cause?: unknown): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.drive.forget(this.id);
    this.#onEnd?.(cause);
    for (const done of this.#transfers.values()) done();
  }

  onDone(ticket: number): void {
    const done = this.#transfers.get(ticket);
    this.#transfers.delete(ticket);
    done?.();
  }

  onFrame(view: DataView, at: number, length: number): void {
    const bytesFrom = (start: number) =>
      new Uint8Array(view.buffer, view.byteOffset + at + start, length - start);
    if (this.#backlog) return void this.#backlog.push(bytesFrom(0).slice());
    const head = readHead(view, at);
    if (!hasBodyAt(view, at)) return void this.#read!(head, false);
    if (head.size === length - headBytes) return deliver(this.#read!, head, bytesFrom(headBytes));
    const arrival = this.#read!(head, true);
    const [ticket, bytes] = [this.#nextTicket(), arrival?.bytes ?? allocate(head.size)];
    if (this.drive.driver.receiveBody(this.id, bytes, ticket)) return arrival?.complete();
    this.#backlog = [];
    this.#transfers.set(ticket, () => {
      if (this.#isClosed) return;
      arrival?.complete();
      this.#catchUp();
    });
    this.drive.keepGoing();
  }

  #catchUp(): void {
    const frames = this.#backlog!;
    this.#backlog = undefined;
    for (const [index, frame] of frames.entries()) {
      if (this.#isClosed) return;
      this.onFrame(viewOf(frame), 0, frame.length);
      if (this.#backlog) return void (this.#backlog = frames.slice(index + 1));
    }
  }

  #nextTicket(): number {
    return (this.#lastTicket = (this.#lastTicket + 1) & 0x3fffffff);
  }

  /** For the transfer that has the latest ticket. */
  #track(isDone: boolean): Sent {
    if (isDone) return undefined;
    const { promise, resolve } = deferred();
    this.#transfers.set(this.#lastTicket, resolve);
    this.drive.keepGoing();
    return promise;
  }
}
