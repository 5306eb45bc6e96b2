// The sending side of messages. A small one goes at once, on credit that the receiver renews as it reads. Any other is
// announced, and its bytes follow when they are asked for, so the receiver can still read messages in any order.
import { entryFor } from '../../base/collections.js';
import { deferred } from '../../base/deferred.js';
import type { Head, Sent } from '../../links/frame.js';
import type { Channel, Part } from './channel.js';
import { memberLeft } from './errors.js';
import { frames } from './frames.js';
import type { Payload } from './values.js';

const largestOnCredit = 256 * 1024;
/** The receiver renews credit in steps of this size. */
export const creditStep = 256 * 1024;
/** With this, 1 MiB can always be unread. */
const credit = 1024 * 1024 + creditStep;

/** Also an empty message takes memory. */
export const costOf = (size: number): number => size + 128;

interface Outgoing {
  dest: number;
  size: number;
  bytes: Uint8Array;
  operation: string;
  resolve: () => void;
  reject: (error: unknown) => void;
}

/** Why a call cannot count on this member, if it cannot. */
export function obstacleAt(channel: Channel, rank: number, operation: string): Error | undefined {
  const obstacle = channel.obstacle(operation);
  if (obstacle) return obstacle;
  if (channel.left.has(rank)) return memberLeft(channel.members[rank]!, operation);
  if (!channel.silent.has(rank)) return undefined;
  channel.miss(rank);
  return channel.obstacle(operation);
}

export class Outbox implements Part {
  readonly types = [frames.request, frames.credit];
  /** By rank. */
  readonly #spent = new Map<number, number>();
  /** By rank and ticket, oldest first. */
  readonly #announced = new Map<number, Map<number, Outgoing>>();
  readonly #onTheWire = new Set<Outgoing>();
  #lastTicket = 0;

  constructor(private readonly channel: Channel) {}

  /** Undefined if the message is on its way already. */
  send({ format, bytes }: Payload, dest: number, tag: number, operation: string): Sent {
    const { channel } = this;
    const obstacle = obstacleAt(channel, dest, operation);
    if (obstacle) throw obstacle;
    const size = bytes.length;
    const isOnCredit = this.#spend(dest, size);
    const sent = isOnCredit ? channel.send(dest, frames.message, { format, tag }, bytes) : undefined;
    if (isOnCredit && !sent) return undefined;

    const { promise, resolve, reject } = deferred();
    const outgoing = { dest, size, bytes, operation, resolve, reject };
    if (isOnCredit) {
      this.#follow(outgoing, sent);
      return promise;
    }
    const ticket = (this.#lastTicket = (this.#lastTicket + 1) >>> 0);
    entryFor(this.#announced, dest, () => new Map<number, Outgoing>()).set(ticket, outgoing);
    void channel.send(dest, frames.announcement, { format, tag, ticket, size });
    channel.expect(dest);
    return promise;
  }

  onFrame({ type, source, ticket, size }: Head): undefined {
    if (type === frames.request) return void this.#handOver(source, ticket, frames.requested);
    this.#spent.set(source, this.#spent.get(source)! - size);
    for (const [waiting, outgoing] of this.#announced.get(source) ?? []) {
      if (outgoing.size > largestOnCredit) continue;
      if (!this.#spend(source, outgoing.size)) break;
      this.#handOver(source, waiting, frames.pushed);
    }
  }

  onChange(): void {
    const { channel } = this;
    for (const announced of this.#announced.values()) {
      for (const [ticket, { dest, operation, reject }] of announced) {
        const obstacle = obstacleAt(channel, dest, operation);
        if (!obstacle) break;
        announced.delete(ticket);
        reject(obstacle);
      }
    }
    if (channel.closedBy || channel.failed.size > 0)
      for (const { operation, reject } of this.#onTheWire) reject(channel.obstacle(operation));
  }

  #spend(dest: number, size: number): boolean {
    const spent = (this.#spent.get(dest) ?? 0) + costOf(size);
    if (size > largestOnCredit || spent > credit) return false;
    this.#spent.set(dest, spent);
    return true;
  }

  #handOver(dest: number, ticket: number, type: number): void {
    const outgoing = this.#announced.get(dest)?.get(ticket);
    // A request can cross the bytes that it asks for.
    if (!outgoing) return;
    this.#announced.get(dest)!.delete(ticket);
    const { bytes, size, operation } = outgoing;
    if (bytes.length === size)
      return this.#follow(outgoing, this.channel.send(dest, type, { ticket }, bytes));
    if (type === frames.pushed) this.#spent.set(dest, this.#spent.get(dest)! - costOf(size));
    void this.channel.send(dest, frames.withdrawal, { ticket });
    outgoing.reject(
      new TypeError(`The array's buffer was detached or shrunk before ${operation} had read it`),
    );
  }

  #follow(outgoing: Outgoing, sent: Sent): void {
    if (!sent) return outgoing.resolve();
    const { dest, operation, resolve, reject } = outgoing;
    this.#onTheWire.add(outgoing);
    void sent.then(() => {
      this.#onTheWire.delete(outgoing);
      // A link that never opened has carried nothing.
      if (this.channel.wasUnreachable(dest)) reject(obstacleAt(this.channel, dest, operation));
      else resolve();
    });
  }
}
