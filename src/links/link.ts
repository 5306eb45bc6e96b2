import type { Socket } from 'node:net';
import { deferred } from '../base/deferred.js';
import { delays } from '../base/delays.js';
import type { Identity } from './address.js';
import { deliver, type Arrival, type Head, type Sent, type Wire } from './frame.js';
import { SocketWire } from './socket-wire.js';
import type { UcxWire } from './ucx-wire.js';

export interface LinkEvents {
  onFrame(link: Link, head: Head, hasBody: boolean): Arrival | undefined;
  onClose(link: Link): void;
}

const goodbye: Head = { channel: 0, type: 0, format: 0, source: 0, tag: 0, ticket: 0, size: 0 };

/** Frames to and from one other endpoint, in order. Its socket stays beside UCX, to show when the peer has gone. */
export class Link {
  isClosed = false;
  /** Whether it was open, and closed without a goodbye. */
  isBroken = false;
  /** What closed it, where that is known. */
  cause: unknown;
  /** There from the moment that both ends have settled on it. */
  socket: Socket | undefined;
  #wire: Wire | undefined;
  #ucx: UcxWire | undefined;
  #queued: Array<{ head: Head; body: Uint8Array | undefined; resolve: (sent: Sent) => void }> = [];
  #linger: NodeJS.Timeout | undefined;

  constructor(
    readonly peer: Identity,
    private readonly events: LinkEvents,
  ) {}

  /** Undefined until it is open. */
  get transport(): Wire['transport'] | undefined {
    return this.#wire?.transport;
  }

  send(head: Head, body?: Uint8Array): Sent {
    if (this.isClosed) return undefined;
    if (this.#wire) return this.#wire.send(head, body);
    const { promise, resolve } = deferred<Sent>();
    this.#queued.push({ head, body, resolve });
    return promise as Promise<void>;
  }

  /** Opens it on its socket, or on UCX. */
  open(ucx: UcxWire | undefined): void {
    const socket = this.socket!;
    if (this.isClosed) return ucx?.close();
    this.#ucx = ucx;
    this.#start(ucx ?? new SocketWire(socket));
    if (!ucx) return;
    if (socket.closed) ucx.finish(socket.errored);
    else socket.once('close', () => ucx.finish(socket.errored)).resume();
  }

  /** Opens it as the way from an endpoint to itself. */
  openToSelf(): void {
    const read = (head: Head, hasBody: boolean) => this.events.onFrame(this, head, hasBody);
    const send = (head: Head, body?: Uint8Array) => Promise.resolve().then(() => deliver(read, head, body));
    this.#start({ transport: 'tcp', send, start() {} });
  }

  /** The peer closes it when it has read everything, and for a while Node stays alive for that. */
  leave(): void {
    if (!this.socket && this.#queued.length === 0) return this.close();
    void this.send(goodbye);
    if (!this.isClosed) this.#linger ??= setTimeout(() => {}, delays.linkLinger);
  }

  close(cause?: unknown, isOrderly = false): void {
    if (this.isClosed) return;
    [this.isClosed, this.isBroken, this.cause] = [true, !!this.#wire && !isOrderly, cause];
    clearTimeout(this.#linger);
    this.#ucx?.close();
    this.socket?.destroy();
    this.events.onClose(this);
    for (const { resolve } of this.#queued.splice(0)) resolve(undefined);
  }

  #start(wire: Wire): void {
    this.#wire = wire;
    for (const { head, body, resolve } of this.#queued.splice(0)) resolve(wire.send(head, body));
    const read = (head: Head, hasBody: boolean) => {
      if (head.channel === goodbye.channel) this.close(undefined, true);
      return this.isClosed ? undefined : this.events.onFrame(this, head, hasBody);
    };
    wire.start(read, (cause) => this.close(cause));
  }
}
