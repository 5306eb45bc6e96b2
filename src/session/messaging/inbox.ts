// The receiving side of messages. A message keeps its place until a receive has completed with it.
import { onAbort } from '../../base/abort.js';
import type { Deadline } from '../../base/deadline.js';
import { deferred } from '../../base/deferred.js';
import type { Arrival, Head } from '../../links/frame.js';
import type { Channel, Part } from './channel.js';
import { frames } from './frames.js';
import { costOf, creditStep, obstacleAt } from './outbox.js';
import { bytesOf, decode, encodeCopy, formatOf, kindOf, placeFor, type TypedArray } from './values.js';

/** What `recv` resolves to. */
export interface ReceivedMessage<V = unknown> {
  value: V;
  /** The sender's rank. */
  source: number;
  tag: number;
}

export interface Wish {
  source: number | undefined;
  tag: number | undefined;
  into: TypedArray | undefined;
}

interface Receive extends Wish {
  operation: string;
  message: Message | undefined;
  resolve: (received: ReceivedMessage) => void;
  reject: (error: unknown) => void;
}

interface Message {
  head: Head;
  state: 'announced' | 'requested' | 'arriving' | 'arrivingInPlace' | 'here';
  isOnCredit: boolean;
  bytes: Uint8Array | undefined;
  receive: Receive | undefined;
}

const matches = ({ source, tag }: Wish, { head }: Message) =>
  (source === undefined || source === head.source) && (tag === undefined || tag === head.tag);

function misfit({ into, operation }: Receive, { format, size, source }: Head): Error | undefined {
  if (!into) return undefined;
  const [Kind, Own] = [kindOf(format), kindOf(formatOf(into)!)!];
  if (Kind === Own && size <= into.byteLength) return undefined;
  const what = Kind ? `a ${Kind.name} of ${size / Kind.BYTES_PER_ELEMENT}` : 'no typed array';
  return new (Kind === Own ? RangeError : TypeError)(
    `${operation} got a ${Own.name} of ${into.length} to read into, but the message from rank ${source} is ${what}. ` +
      'It can still be received.',
  );
}

export class Inbox implements Part {
  readonly types = [frames.message, frames.announcement, frames.requested, frames.pushed, frames.withdrawal];
  /** Oldest first. */
  #messages = new Set<Message>();
  readonly #receives = new Set<Receive>();
  /** By sender and ticket, those whose bytes have yet to come. */
  readonly #announced = new Map<string, Message>();
  /** By rank, the credit that has yet to be renewed. */
  readonly #owed = new Map<number, number>();

  constructor(private readonly channel: Channel) {}

  /** Rejects when the signal aborts, unless the bytes are already flowing into the caller's array. */
  receive({ source, tag, into }: Wish, { operation, signal }: Deadline): Promise<ReceivedMessage> {
    const { promise, resolve, reject } = deferred<ReceivedMessage>();
    const receive: Receive = { source, tag, into, operation, message: undefined, resolve, reject };
    this.#receives.add(receive);
    this.#findMessage(receive);
    if (this.#receives.has(receive)) this.#check(receive);
    if (!signal) return promise;
    const giveUp = () => {
      if (receive.message?.state !== 'arrivingInPlace') this.#reject(receive, signal.reason);
    };
    return promise.finally(onAbort(signal, giveUp));
  }

  /** For a message that cannot be handed to its caller after all. */
  putBack({ value, source, tag }: ReceivedMessage): void {
    const { format, bytes } = encodeCopy(value, 'recv');
    const head = { channel: 0, type: frames.message, format, source, tag, ticket: 0, size: bytes.length };
    const message: Message = { head, state: 'here', isOnCredit: false, bytes, receive: undefined };
    this.#messages = new Set([message, ...this.#messages]);
    this.#findReceive(message);
  }

  onFrame(head: Head): Arrival | undefined {
    const { type } = head;
    if (type === frames.message || type === frames.announcement) {
      const isOnCredit = type === frames.message;
      const state = isOnCredit ? 'arriving' : 'announced';
      const message: Message = { head, state, isOnCredit, bytes: undefined, receive: undefined };
      this.#messages.add(message);
      if (!isOnCredit) this.#announced.set(`${head.source} ${head.ticket}`, message);
      this.#findReceive(message);
      return isOnCredit ? this.#arrival(message) : undefined;
    }
    const name = `${head.source} ${head.ticket}`;
    const message = this.#announced.get(name)!;
    this.#announced.delete(name);
    message.isOnCredit = type === frames.pushed;
    if (type !== frames.withdrawal) return this.#arrival(message);
    this.#messages.delete(message);
    if (!message.receive) return undefined;
    message.receive.message = undefined;
    return void this.#findMessage(message.receive);
  }

  onChange(): void {
    for (const receive of this.#receives) this.#check(receive);
  }

  /** Rejects a receive that can no longer complete. */
  #check(receive: Receive): void {
    const { channel } = this;
    const { message, operation } = receive;
    const source = message?.head.source ?? receive.source ?? this.#anySource();
    // A member that is leaving still hands over what it has announced.
    const isFlowing = message && (message.state !== 'requested' || channel.failed.size === 0);
    if (isFlowing && !channel.closedBy && !channel.silent.has(source)) return;
    const obstacle = obstacleAt(channel, source, operation);
    if (obstacle) this.#reject(receive, obstacle);
    else channel.expect(source);
  }

  /** The next member that can still send. Watching only that one opens few links, and still shows when none is left. */
  #anySource(): number {
    const { rank, members, left, silent } = this.channel;
    for (let step = 1; step < members.length; step++) {
      const other = (rank + step) % members.length;
      if (!left.has(other) && !silent.has(other)) return other;
    }
    return (rank + 1) % members.length;
  }

  #findMessage(receive: Receive): void {
    for (const message of this.#messages)
      if (!message.receive && matches(receive, message)) return void this.#pair(receive, message);
  }

  #findReceive(message: Message): void {
    for (const receive of this.#receives)
      if (!receive.message && matches(receive, message) && this.#pair(receive, message)) return;
  }

  /** Returns whether the receive has taken the message. */
  #pair(receive: Receive, message: Message): boolean {
    const error = misfit(receive, message.head);
    if (error) return (this.#reject(receive, error), false);
    receive.message = message;
    message.receive = receive;
    if (message.state === 'here') this.#complete(message);
    if (message.state === 'announced') {
      message.state = 'requested';
      void this.channel.send(message.head.source, frames.request, { ticket: message.head.ticket });
      this.channel.expect(message.head.source);
    }
    return true;
  }

  #arrival(message: Message): Arrival {
    const { head, receive } = message;
    const into = receive?.into && !misfit(receive, head) ? receive.into : undefined;
    message.state = into ? 'arrivingInPlace' : 'arriving';
    const bytes = into ? bytesOf(into, head.size) : (message.bytes = placeFor(head.format, head.size));
    const complete = () => {
      message.state = 'here';
      if (message.receive) this.#complete(message);
    };
    return { bytes, complete };
  }

  #complete(message: Message): void {
    const { head, bytes } = message;
    const { source, tag, size, format } = head;
    const receive = message.receive!;
    const { into } = receive;
    const error = bytes && misfit(receive, head);
    if (error) return this.#reject(receive, error);
    this.#messages.delete(message);
    this.#receives.delete(receive);
    if (message.isOnCredit) this.#renew(source, costOf(size));
    try {
      if (into && bytes) bytesOf(into).set(bytes);
      const filled =
        into && (size === into.byteLength ? into : into.subarray(0, size / into.BYTES_PER_ELEMENT));
      receive.resolve({ value: filled ?? decode({ format, bytes: bytes! }), source, tag });
    } catch (error) {
      receive.reject(error);
    }
  }

  #reject(receive: Receive, error: unknown): void {
    if (!this.#receives.delete(receive)) return;
    receive.reject(error);
    const { message } = receive;
    if (!message) return;
    message.receive = undefined;
    if (message.state === 'arrivingInPlace') this.#messages.delete(message);
    else this.#findReceive(message);
  }

  #renew(source: number, cost: number): void {
    const size = (this.#owed.get(source) ?? 0) + cost;
    this.#owed.set(source, size < creditStep ? size : 0);
    if (size >= creditStep) void this.channel.send(source, frames.credit, { size });
  }
}
