import type { Socket } from 'node:net';
import { deferred } from '../base/deferred.js';
import { afterReadyInput } from '../base/timers.js';
import { native } from '../binding/addon.js';
import type { Identity } from './address.js';
import { copyOf, deliver, headBytes, type Arrival, type Head, type Sent, type Wire } from './frame.js';
import { SocketWire } from './socket-wire.js';
import type { UcxWire } from './ucx-wire.js';

export interface LinkEvents {
  onFrame(link: Link, head: Head, hasBody: boolean): Arrival | undefined;
  onClose(link: Link): void;
}

/** The link's own frames. A receipt's size is that of all the frames that have been read. */
const types = { goodbye: 0, receipt: 1 };
const ownFrame = (type: number, size = 0): Head => ({
  channel: 0,
  type,
  format: 0,
  source: 0,
  tag: 0,
  ticket: 0,
  size,
});

/**
 * The peer's kernel takes this much even while the peer is busy. What is beyond may still be on this node, and would
 * be lost with this process, so it counts as sent only with a receipt.
 */
const safeUnread = 32 * 1024;

/** Frames to and from one other endpoint, in order. Its socket stays beside UCX, to show when the peer has gone. */
export class Link {
  /** 'refused' means that no endpoint with that key is there, and 'unusable' that one may be. */
  end: 'refused' | 'unusable' | 'orderly' | 'broken' | undefined;
  /** What closed it, where that is known. */
  cause: unknown;
  /** There from the moment that both ends have settled on it. */
  socket: Socket | undefined;
  #wire: Wire | undefined;
  #ucx: UcxWire | undefined;
  #queued: Array<{ head: Head; body: Uint8Array | undefined; resolve: (sent: Sent) => void }> = [];
  #unconfirmed: Array<{ end: number; confirm: () => void }> = [];
  /** In bytes: what has been sent and read, and how much of each the other end knows of. */
  #sent = 0;
  #sentConfirmed = 0;
  #read = 0;
  #readConfirmed = 0;
  #safeUnread = safeUnread;
  #hasSaidGoodbye = false;

  constructor(
    readonly peer: Identity,
    private readonly events: LinkEvents,
  ) {}

  /** Undefined until it is open. */
  get transport(): Wire['transport'] | undefined {
    return this.#wire?.transport;
  }

  /** Whether its kernel still holds back frames, as it does with many small ones until the first have arrived. */
  get hasUnsent(): boolean {
    const descriptor = (this.socket as { _handle?: { fd: number } } | undefined)?._handle?.fd;
    return descriptor !== undefined && native.unsentBytes(descriptor) > 0;
  }

  send(head: Head, body?: Uint8Array): Sent {
    if (this.end) return undefined;
    if (!this.#wire) {
      const { promise, resolve } = deferred<Sent>();
      this.#queued.push({ head, body: body && copyOf(body), resolve });
      return promise as Promise<void>;
    }
    const end = (this.#sent += headBytes + (body?.length ?? 0));
    const sent = this.#wire.send(head, body);
    if (end - this.#sentConfirmed <= this.#safeUnread || this.end) return sent;
    return new Promise((resolve) => this.#unconfirmed.push({ end, confirm: () => resolve(sent) }));
  }

  /** Opens it on its socket, or on UCX. One that `losesUnread` frames when their sender ends confirms each. */
  open(ucx: UcxWire | undefined, losesUnread: boolean): void {
    const socket = this.socket!;
    if (this.end) return ucx?.close();
    this.#ucx = ucx;
    if (ucx && losesUnread) this.#safeUnread = 0;
    this.#start(ucx ?? new SocketWire(socket));
    if (!ucx) return;
    socket.on('data', () => (this.#hasSaidGoodbye = true)).resume();
    if (socket.closed) ucx.finish(socket.errored);
    else socket.once('close', () => ucx.finish(socket.errored));
  }

  /** Opens it as the way from an endpoint to itself. */
  openToSelf(): void {
    const send = (head: Head, body?: Uint8Array) => {
      const copy = body && copyOf(body);
      queueMicrotask(() => deliver(this.#take, head, copy));
      return undefined;
    };
    this.#start({ transport: 'tcp', send, start() {} });
  }

  /** The peer closes it when it has read everything. */
  leave(): void {
    if (!this.socket) return this.close('orderly');
    void this.send(ownFrame(types.goodbye));
    // UCX may have no room for the frame before this process ends.
    if (this.#ucx) this.socket.write('.');
  }

  close(end: NonNullable<Link['end']>, cause?: unknown): void {
    if (this.end) return;
    [this.end, this.cause] = [end, cause];
    this.#ucx?.close();
    this.socket?.destroy();
    this.events.onClose(this);
    for (const { resolve } of this.#queued.splice(0)) resolve(undefined);
    for (const { confirm } of this.#unconfirmed.splice(0)) confirm();
  }

  #start(wire: Wire): void {
    this.#wire = wire;
    for (const { head, body, resolve } of this.#queued.splice(0)) resolve(this.send(head, body));
    const close = (cause: unknown) => this.close(this.#hasSaidGoodbye ? 'orderly' : 'broken', cause);
    // UCX can notice the peer's end before the goodbye on the socket has been read.
    wire.start(this.#take, this.#ucx ? (cause) => void afterReadyInput().then(() => close(cause)) : close);
  }

  readonly #take = (head: Head, hasBody: boolean): Arrival | undefined => {
    if (this.end) return undefined;
    if (head.channel === 0)
      return void (head.type === types.goodbye ? this.close('orderly') : this.#confirm(head.size));
    const read = (this.#read += headBytes + (hasBody ? head.size : 0));
    const arrival = this.events.onFrame(this, head, hasBody);
    if (read - this.#readConfirmed < this.#safeUnread / 2) return arrival;
    this.#readConfirmed = read;
    const sendReceipt = () => void (this.end ?? this.#wire!.send(ownFrame(types.receipt, read)));
    if (!arrival) return sendReceipt();
    return { bytes: arrival.bytes, complete: () => (sendReceipt(), arrival.complete()) };
  };

  #confirm(bytes: number): void {
    this.#sentConfirmed = bytes;
    const waiting = this.#unconfirmed.findIndex(({ end }) => end - bytes > this.#safeUnread);
    for (const { confirm } of this.#unconfirmed.splice(0, waiting < 0 ? Infinity : waiting)) confirm();
  }
}
