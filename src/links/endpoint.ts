import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { delays } from '../base/delays.js';
import { poll } from '../base/timers.js';
import { chooseHosts } from '../base/interfaces.js';
import { ownNode, sharesUcx, type Address, type Identity } from './address.js';
import type { Wire } from './frame.js';
import { admit, dial, hear, prepare, say } from './handshake.js';
import { Link, type LinkEvents } from './link.js';
import { chooseTransport, reaches, type TransportChoice } from './ucx-addon.js';
import { UcxEngine } from './ucx-engine.js';
import type { UcxWire } from './ucx-wire.js';
import { upgrade } from './upgrade.js';

/** Callers that have yet to show the key. Past this many, the oldest is dropped. */
const mostStrangers = 256;

/** A call can be among those, if its caller is busy. */
const mostCalls = 4;

/** One thread's end of all its links. Each opens at its first use. */
export class Endpoint {
  readonly #links = new Map<string, Link>();
  /** The calls that have been accepted and are no links yet, and those of them that are strangers'. */
  readonly #callers = new Set<Socket>();
  readonly #strangers = new Set<Socket>();
  readonly #events: LinkEvents;
  #engine: UcxEngine | undefined;
  #isClosing = false;

  private constructor(
    readonly address: Address,
    private readonly server: Server,
    private readonly choice: TransportChoice,
    events: LinkEvents,
  ) {
    this.#events = {
      onFrame: (link, head, hasBody) => events.onFrame(link, head, hasBody),
      onClose: (link) => {
        this.#links.delete(link.peer.id);
        events.onClose(link);
        this.#stopIfIdle();
      },
    };
    server.on('connection', (socket) => void this.#answer(prepare(socket)).catch(() => socket.destroy()));
    // A call that cannot be accepted, for lack of descriptors, is its caller's failure.
    server.on('error', () => {});
    process.on('exit', this.#flush);
  }

  /** `nearestFirst` names the node's network interfaces. */
  static async open(events: LinkEvents, nearestFirst: () => Promise<string[]>, operation: string) {
    const choice = chooseTransport(operation);
    const { listenOn, hosts } = await chooseHosts(nearestFirst, operation);
    const server = createServer().listen({ host: listenOn, port: 0, backlog: 4096, exclusive: true });
    await once(server, 'listening');
    const ucx = typeof choice.ucx === 'string' ? undefined : choice.ucx;
    const address: Address = {
      id: randomBytes(12).toString('base64url'),
      node: ownNode(),
      ucx: [!!ucx, ucx?.far !== undefined],
      needsUcx: choice.forced === 'ucx',
      key: randomBytes(24).toString('base64url'),
      hosts,
      port: (server.unref().address() as AddressInfo).port,
    };
    return new Endpoint(address, server, choice, events);
  }

  /** The link that there is, or a new one. One that cannot be opened closes. */
  linkTo(address: Address): Link {
    let link = this.#links.get(address.id);
    if (link) return link;
    this.#links.set(address.id, (link = new Link(address, this.#events)));
    if (address.id === this.address.id) link.openToSelf();
    else void this.#call(link, address);
    return link;
  }

  /** What carries the link to `peer`, or is going to. */
  transportTo(peer: Identity): Wire['transport'] {
    const actual = peer.id === this.address.id ? undefined : this.#links.get(peer.id)?.transport;
    return actual ?? (sharesUcx(this.address, peer) ? 'ucx' : 'tcp');
  }

  /** Says that a frame is due. */
  expectSoon(): void {
    this.#engine?.expectSoon();
  }

  /** Waits for no peer. What has been sent is still delivered. */
  close(): void {
    if (this.#isClosing) return;
    this.#isClosing = true;
    this.server.close();
    for (const socket of this.#callers) socket.destroy();
    for (const link of [...this.#links.values()]) link.leave();
    this.#stopIfIdle();
  }

  /** An exit with unread input resets a socket, which discards what has not been sent. */
  readonly #flush = (): void => {
    const [end, cell] = [performance.now() + delays.lastFrames, new Int32Array(new SharedArrayBuffer(4))];
    for (const link of this.#links.values())
      while (link.hasUnsent && performance.now() < end) Atomics.wait(cell, 0, 0, 1);
  };

  #stopIfIdle(): void {
    if (!this.#isClosing || this.#links.size > 0) return;
    process.off('exit', this.#flush);
    const engine = this.#engine;
    this.#engine = undefined;
    // Not from within its own poll.
    queueMicrotask(() => engine?.stop());
  }

  /** When two call each other at once, the call of the lower id counts. The other repeats its own until then. */
  async #call(link: Link, address: Address): Promise<void> {
    const { id, node, ucx, needsUcx } = this.address;
    let calls = 0;
    const isSettled = async () => {
      if (link.socket || link.end) return true;
      try {
        const socket = await dial(address, address.node === node);
        say(socket, { id, node, ucx, needsUcx } satisfies Identity);
        const isTaken = await hear<boolean>(socket);
        if (isTaken && !link.socket && !link.end) void this.#open(link, socket);
        else socket.destroy();
        return isTaken;
      } catch (error) {
        const { code = 'ECONNRESET' } = error as NodeJS.ErrnoException;
        const isDropped = code === 'ECONNRESET' || code === 'EPIPE';
        if (link.socket || (isDropped && ++calls < mostCalls)) return false;
        link.close(isDropped || code === 'ECONNREFUSED' ? 'refused' : 'unusable', error);
        return true;
      }
    };
    await poll(isSettled, Infinity, false);
  }

  async #answer(socket: Socket): Promise<void> {
    const strangers = this.#strangers.add(socket);
    const [oldest] = strangers;
    if (strangers.size > mostStrangers && strangers.delete(oldest!)) oldest!.destroy();
    const isKnown = () => void strangers.delete(socket);
    this.#callers.add(socket);
    const peer = await admit(socket, this.address.key, isKnown)
      .then(() => hear<Identity>(socket))
      .finally(() => (isKnown(), this.#callers.delete(socket)));
    const known = this.#links.get(peer.id);
    const isTaken = !known || (!known.socket && peer.id < this.address.id);
    say(socket, isTaken);
    if (!isTaken) return void socket.end().resume();
    const link = known ?? new Link(peer, this.#events);
    this.#links.set(peer.id, link);
    await this.#open(link, socket);
  }

  async #open(link: Link, socket: Socket): Promise<void> {
    link.socket = socket;
    const { ucx } = this.choice;
    const openWire = () => {
      if (typeof ucx === 'string') throw new Error(ucx);
      const reach = link.peer.node === this.address.node ? reaches.sharedMemory : ucx.far!;
      return (this.#engine ??= new UcxEngine(ucx)).open(reach);
    };
    const isForced = this.address.needsUcx || link.peer.needsUcx;
    let wire: UcxWire | undefined;
    try {
      if (sharesUcx(this.address, link.peer)) wire = await upgrade(socket, openWire, isForced);
      else if (isForced) throw new Error('NODE_PMIX_TRANSPORT is ucx at only one end of the link');
    } catch (error) {
      if (socket.destroyed || socket.readableEnded) return link.close('refused', error);
      if (isForced) return link.close('unusable', error);
    }
    // Only then can it be on UCX's own TCP, which drops what is unread when a write fails.
    link.open(wire, isForced && link.peer.node !== this.address.node);
  }
}
