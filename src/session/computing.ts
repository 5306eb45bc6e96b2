// The calls of a communicator that move values.
import { checkFields, checkList, checkWhole } from '../base/checks.js';
import { SideDeadline, type CallOptions, type Deadline } from '../base/deadline.js';
import { show } from '../base/show.js';
import { copyOf, type Sent } from '../links/frame.js';
import { waitFor } from '../runtime/waits.js';
import type { Context } from './context.js';
import type { Collective } from './messaging/collectives.js';
import { refusalOf } from './messaging/errors.js';
import type { ReceivedMessage, Wish } from './messaging/inbox.js';
import { reductionOf, type Operator } from './messaging/reductions.js';
import { everyone } from './messaging/steps.js';
import { decode, encode, encodeCopy, formatOf, type Payload, type TypedArray } from './messaging/values.js';
import { checkRank } from './process-group.js';

/** What a collective with a root takes last. */
export interface RootOptions extends CallOptions {
  /** The rank whose arguments count, or that gets the result. The default is 0. */
  root?: number | undefined;
}

/** What `send` takes last. */
export interface SendOptions extends CallOptions {
  /** From 0 to 2^31 - 1. The default is 0. */
  tag?: number | undefined;
}

/** What `recv` and `sendrecv` take. */
export interface ReceiveOptions extends CallOptions {
  /** The sender's rank. The default is any. */
  source?: number | undefined;
  /** The default is any. `sendrecv` also sends with it, by default with 0. */
  tag?: number | undefined;
  /** An array of the message's kind, and at least its length, to read it into. */
  into?: TypedArray | undefined;
}

/** What an `Operator` combines. */
export type Reducible = number | bigint | TypedArray;

/** What that comes to. */
export type Reduced<V extends Reducible> = V extends number ? number : V extends bigint ? bigint : V;

const sendFields = ['tag', 'signal'];
const receiveFields = ['source', 'tag', 'into', 'signal'];

const overlap = (a: TypedArray, b: TypedArray) =>
  a.buffer === b.buffer &&
  a.byteOffset < b.byteOffset + b.byteLength &&
  b.byteOffset < a.byteOffset + a.byteLength;

/** The part of a `Communicator` that sends and combines values. */
export abstract class Computing {
  /** This process's rank. */
  readonly rank: number;
  /** How many members it has. */
  readonly size: number;
  /** @internal */
  protected readonly context: Context;
  /** @internal */
  protected freeing: Promise<void> | undefined;

  /** @internal */
  protected constructor(context: Context) {
    this.context = context;
    this.rank = context.channel.rank;
    this.size = context.members.length;
    Object.defineProperties(this, { context: { enumerable: false }, freeing: { enumerable: false } });
  }

  /** Sends `value` to the rank `dest`, and resolves once it may be changed again. */
  async send(value: unknown, dest: number, options?: SendOptions): Promise<void> {
    const deadline = this.begin('send', options);
    if (options) checkFields(options, sendFields, 'The last argument of send');
    const tag = checkWhole(options?.tag ?? 0, 'The option tag', 0);
    const sent = this.#send(value, dest, tag, deadline);
    if (sent) await waitFor(sent, deadline);
  }

  /** The oldest message that has this source and tag. A receive that is aborted leaves it for the next. */
  recv<A extends TypedArray>(options: ReceiveOptions & { into: A }): Promise<ReceivedMessage<A>>;
  recv<V = unknown>(options?: ReceiveOptions): Promise<ReceivedMessage<V>>;
  async recv(options?: ReceiveOptions): Promise<ReceivedMessage> {
    const deadline = this.begin('recv', options);
    return this.#receive(this.#wishOf(options, 'recv'), deadline);
  }

  /** Sends and receives at once, so that it cannot deadlock at any size. */
  sendrecv<A extends TypedArray>(
    value: unknown,
    dest: number,
    options: ReceiveOptions & { into: A },
  ): Promise<ReceivedMessage<A>>;
  sendrecv<V = unknown>(value: unknown, dest: number, options?: ReceiveOptions): Promise<ReceivedMessage<V>>;
  async sendrecv(value: unknown, dest: number, options?: ReceiveOptions): Promise<ReceivedMessage> {
    const deadline = this.begin('sendrecv', options);
    const wish = this.#wishOf(options, 'sendrecv');
    const sent = this.#send(value, dest, wish.tag ?? 0, deadline, wish.into);
    if (!sent) return this.#receive(wish, deadline);
    const [received, sending] = await Promise.allSettled([
      this.#receive(wish, deadline),
      waitFor(sent, deadline),
    ]);
    if (received.status === 'rejected') throw received.reason;
    // A send that has been aborted still counts.
    if (sending.status === 'fulfilled' || sending.reason === deadline.signal?.reason) return received.value;
    this.context.inbox.putBack(received.value);
    throw sending.reason;
  }

  /** Waits until all members have called. */
  async barrier(options?: CallOptions): Promise<void> {
    await this.#collect(this.begin('barrier', options), () => ({ kind: 'barrier' }));
  }

  /** Returns the root's `value` on every member. That of the others is ignored. */
  async broadcast<V>(value: V | undefined, options?: RootOptions): Promise<V> {
    const [deadline, root] = [this.begin('broadcast', options), this.rootOf(options)];
    const got = await this.#collect(deadline, () => ({
      kind: `broadcast from ${root}`,
      gives: root === this.rank ? [[everyone, encodeCopy(value, 'broadcast')]] : [],
    }));
    return decode(got[root]!) as V;
  }

  /** Gives `value` to every member, and returns theirs by rank. */
  async allgather<V>(value: V, options?: CallOptions): Promise<V[]> {
    return (await this.#gather(this.begin('allgather', options), 'allgather', value, everyone)) as V[];
  }

  /** Returns all members' values by rank at the root, and undefined elsewhere. */
  async gather<V>(value: V, options?: RootOptions): Promise<V[] | undefined> {
    const [deadline, root] = [this.begin('gather', options), this.rootOf(options)];
    return (await this.#gather(deadline, `gather to ${root}`, value, root)) as V[] | undefined;
  }

  /** Returns the root's `list[rank]`. The list of the others is ignored. */
  async scatter<V>(list: readonly V[] | undefined, options?: RootOptions): Promise<V> {
    const [deadline, root] = [this.begin('scatter', options), this.rootOf(options)];
    const got = await this.#collect(deadline, () => ({
      kind: `scatter from ${root}`,
      gives: root === this.rank ? this.#oneForEach(list, 'scatter') : [],
    }));
    return decode(got[root]!) as V;
  }

  /** Gives `list[i]` to the rank `i`, and returns what each member has for this one. */
  async alltoall<V>(list: readonly V[], options?: CallOptions): Promise<V[]> {
    const describe = () => ({ kind: 'alltoall', gives: this.#oneForEach(list, 'alltoall') });
    return (await this.#collect(this.begin('alltoall', options), describe)).map(decode) as V[];
  }

  /** Combines all members' values, to the same bits on each. A function is applied in rank order, from the left. */
  allreduce<V extends Reducible>(value: V, operator: Operator, options?: CallOptions): Promise<Reduced<V>>;
  allreduce<V>(value: V, combine: (a: V, b: V) => V, options?: CallOptions): Promise<V>;
  async allreduce(value: unknown, how: unknown, options?: CallOptions): Promise<unknown> {
    return this.#reduce(this.begin('allreduce', options), 'allreduce', value, how, everyone);
  }

  /** The same at the root, and undefined elsewhere. */
  reduce<V extends Reducible>(
    value: V,
    operator: Operator,
    options?: RootOptions,
  ): Promise<Reduced<V> | undefined>;
  reduce<V>(value: V, combine: (a: V, b: V) => V, options?: RootOptions): Promise<V | undefined>;
  async reduce(value: unknown, how: unknown, options?: RootOptions): Promise<unknown> {
    const [deadline, root] = [this.begin('reduce', options), this.rootOf(options)];
    return this.#reduce(deadline, `reduce to ${root}`, value, how, root);
  }

  /** @internal */
  protected begin(operation: string, options: CallOptions | undefined): Deadline {
    const { context } = this;
    const deadline = context.owner.client.begin(operation, [], options, context.id);
    if (this.freeing) throw context.freed(operation);
    return deadline;
  }

  /** @internal */
  protected rootOf(options: RootOptions | undefined): number {
    return checkRank(options?.root ?? 0, this.size, 'The option root');
  }

  /** @internal The others count on this member's part, so an abort ends only the wait. */
  protected outlast<T>(work: Promise<T>, deadline: Deadline): Promise<T> {
    if (deadline.signal) waitFor(work, new SideDeadline(deadline.operation)).catch(() => {});
    return waitFor(work, deadline);
  }

  /** A value that `describe` refuses can be this member's alone, so the call still counts, and fails on all. */
  #collect(deadline: Deadline, describe: () => Omit<Collective, 'operation'>): Promise<Payload[]> {
    const { context } = this;
    const run = (collective: Omit<Collective, 'operation'>) =>
      context.turns.run(() => context.collect({ ...collective, operation: deadline.operation }));
    try {
      return this.outlast(run(describe()), deadline);
    } catch (error) {
      waitFor(run({ kind: refusalOf(error) }), new SideDeadline(deadline.operation)).catch(() => {});
      throw error;
    }
  }

  async #gather(
    deadline: Deadline,
    kind: string,
    value: unknown,
    dest: number,
  ): Promise<unknown[] | undefined> {
    const got = await this.#collect(deadline, () => ({
      kind,
      gives: [[dest, encodeCopy(value, deadline.operation)]],
    }));
    return dest === everyone || dest === this.rank ? got.map(decode) : undefined;
  }

  async #reduce(
    deadline: Deadline,
    call: string,
    value: unknown,
    how: unknown,
    dest: number,
  ): Promise<unknown> {
    const { operation } = deadline;
    if (typeof how === 'function') {
      const values = await this.#gather(deadline, `${call} by a function`, value, dest);
      return values?.reduce((a, b) => (how as (a: unknown, b: unknown) => unknown)(a, b));
    }
    const reduction = reductionOf(how, operation);
    const got = await this.#collect(deadline, () => {
      const { what, fold } = reduction(value);
      return { kind: `${call}: ${what}`, fold, gives: [[everyone, encodeCopy(value, operation)]] };
    });
    return dest === everyone || dest === this.rank ? decode(got[this.rank]!) : undefined;
  }

  #oneForEach(list: unknown, operation: string): Collective['gives'] {
    const values = checkList(list, operation, 'one value for each member');
    if (values.length === this.size)
      return Array.from(values, (value, rank) => [rank, encodeCopy(value, operation)]);
    throw new RangeError(
      `${operation} takes one value for each of the ${this.size} members; got ${values.length}`,
    );
  }

  #wishOf(options: ReceiveOptions = {}, operation: string): Wish {
    checkFields(options, receiveFields, `The last argument of ${operation}`);
    const { source, tag, into } = options;
    if (source !== undefined) checkRank(source, this.size, 'The option source');
    if (tag !== undefined) checkWhole(tag, 'The option tag', 0);
    if (into !== undefined && formatOf(into) === undefined)
      throw new TypeError(`The option into takes a typed array; got ${show(into)}`);
    return { source, tag, into };
  }

  /** An array is copied if it could change before it has been read: after an abort, or by the receive `into` it. */
  #send(value: unknown, dest: number, tag: number, { operation, signal }: Deadline, into?: TypedArray): Sent {
    const payload = (signal ? encodeCopy : encode)(value, operation);
    if (into && overlap(into, payload.bytes)) payload.bytes = copyOf(payload.bytes);
    return this.context.outbox.send(payload, checkRank(dest, this.size, operation), tag, operation);
  }

  /** The inbox follows the signal itself, so that a message is never taken for a caller that has gone. */
  #receive(wish: Wish, deadline: Deadline): Promise<ReceivedMessage> {
    return waitFor(
      this.context.inbox.receive(wish, deadline),
      deadline.signal ? deadline.lifted() : deadline,
    );
  }
}
