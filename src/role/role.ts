// What clients, tools and servers can all do: read values, send and receive events, and end.
import { checkOptions, type CallOptions } from '../base/deadline.js';
import { PmixError } from '../base/errors.js';
import { ranges } from '../base/generated/constants.js';
import { encodeProc, type Proc, type ProcLike } from '../base/proc.js';
import { show } from '../base/show.js';
import { statusNumber, type Status } from '../base/statuses.js';
import type { WireInfo, WireValue } from '../binding/addon.js';
import type { Attribute, CheckedKey, Directives, ValueOfKey } from '../codec/attributes.js';
import { decodeTyped, decodeValue } from '../codec/decode.js';
import { waitOf } from '../codec/directives.js';
import { encodeDirectives } from '../codec/encode.js';
import { encodeNamed } from '../codec/scalars.js';
import type { InputOfType, Typed, Value } from '../codec/values.js';
import { checkEventsReachHost, harmlessEvent } from '../compat/events.js';
import { fromOwnStore } from '../compat/get.js';
import { call, start, unwrap, waitFor, type Outcome, type Wait } from '../runtime/calls.js';
import {
  encodeCodes,
  EventSubscription,
  SubscribedStream,
  type EventCodes,
  type EventHandler,
  type EventStream,
  type EventStreamOptions,
  type Subscription,
} from './events.js';
import { readBulk } from './get-bulk.js';
import {
  encodeGetDirectives,
  encodeRequests,
  encodeWanted,
  readApart,
  readOne,
  valueOrThrow,
  type Wanted,
} from './get.js';
import { Services } from './services.js';

/** Who receives an event or can look up published data, such as `'PMIX_RANGE_NAMESPACE'`. */
export type Range = InputOfType<'range'>;

/** What `notifyEvent` takes last. */
export interface NotifyOptions extends CallOptions {
  /** Whom the event is from. The default is this process. */
  source?: ProcLike | undefined;
}

/** What `Client`, `Tool` and `Server` share. */
export abstract class Role extends Services implements AsyncDisposable {
  /** This process. */
  readonly self: Proc;
  readonly #resources = new Set<{ close(): unknown }>();
  #finalizing: Promise<Outcome> | undefined;

  protected constructor(self: Proc) {
    super();
    this.self = self;
  }

  /** Reads an attribute, typed from its name, or a value that a process has put. */
  get<Key extends string>(
    proc: ProcLike,
    key: CheckedKey<Key>,
    directives?: Directives,
    options?: CallOptions,
  ): Promise<ValueOfKey<Key>> {
    return this.#read('get', decodeValue, proc, key, directives, options) as Promise<ValueOfKey<Key>>;
  }

  /** Like `get`, with the value's C type. The result can be put or passed on as it is. */
  getTyped<Key extends string>(
    proc: ProcLike,
    key: CheckedKey<Key>,
    directives?: Directives,
    options?: CallOptions,
  ): Promise<Typed> {
    return this.#read('getTyped', decodeTyped, proc, key, directives, options);
  }

  async #read<T>(
    operation: string,
    decode: (value: WireValue, attribute: Attribute) => T,
    proc: unknown,
    key: unknown,
    directives: unknown,
    options: CallOptions | undefined,
  ): Promise<T> {
    const wanted = encodeWanted(proc, key);
    const info = encodeGetDirectives(directives);
    const wait = this.begin(operation, info, options, wanted.attribute.name);
    const found = await waitFor(
      this.afterPuts(() => readOne(wanted, this.hasPutAgain(wanted) ? fromOwnStore(info) : info)),
      wait,
    );
    return decode(valueOrThrow(found, wanted, operation), wanted.attribute);
  }

  /** Reads many values at once, in the order asked. Rejects if any is missing. */
  async getMany(
    requests: ReadonlyArray<readonly [proc: ProcLike, key: string]>,
    directives?: Directives,
    options?: CallOptions,
  ): Promise<Value[]> {
    const wanted = encodeRequests(requests);
    const info = encodeGetDirectives(directives);
    const wait = this.begin('getMany', info, options);
    const read = () =>
      readApart(
        wanted,
        (one) => this.hasPutAgain(one),
        (part, own) => readBulk(part, own ? fromOwnStore(info) : info),
      );
    const found = await waitFor(this.afterPuts(read), wait);
    return wanted.map((one, at) => decodeValue(valueOrThrow(found[at]!, one, 'getMany'), one.attribute));
  }

  /** Calls `handler` for each of these events, until the subscription is closed. */
  async on(
    codes: EventCodes,
    handler: EventHandler,
    directives?: Directives,
    options?: CallOptions,
  ): Promise<Subscription> {
    if (typeof handler !== 'function')
      throw new TypeError(`on takes a function second; got ${show(handler)}`);
    const [numbers, info] = [encodeCodes(codes), encodeDirectives(directives)];
    const { signal } = this.begin('on', [], options);
    return this.subscribe(numbers, info, handler).opened('on', signal);
  }

  /** These events for `for await`. The stream ends when this handle is finalized. */
  events(codes: EventCodes, directives?: Directives, options?: EventStreamOptions): EventStream {
    const [numbers, info] = [encodeCodes(codes), encodeDirectives(directives)];
    const { signal } = this.begin('events', [], options);
    const limit = options?.limit ?? 10_000;
    if (typeof limit !== 'number' || !(limit >= 1)) {
      throw new RangeError(`The option limit takes a number of at least 1; got ${show(limit)}`);
    }
    const subscribe = (handler: EventHandler, end: () => void) => this.subscribe(numbers, info, handler, end);
    return new SubscribedStream(subscribe, limit, signal);
  }

  /** Sends an event. For named processes, use `'PMIX_RANGE_CUSTOM'` with `PMIX_EVENT_CUSTOM_RANGE`. */
  async notifyEvent(code: Status, range: Range, info?: Directives, options?: NotifyOptions): Promise<void> {
    const wait = this.begin('notifyEvent', [], options);
    const source = encodeProc(options?.source ?? this.self, 'The source');
    const reach = encodeNamed('range', range, 'The range');
    if (reach !== ranges.PMIX_RANGE_PROC_LOCAL && reach !== ranges.PMIX_RANGE_LOCAL)
      checkEventsReachHost('notifyEvent');
    const args = [
      statusNumber(code),
      source,
      reach,
      range === 'PMIX_RANGE_PROC_LOCAL'
        ? encodeDirectives(info)
        : harmlessEvent(this.self, encodeDirectives(info)),
    ];
    await call('notifyEvent', args, wait);
  }

  /**
   * Closes this handle and its subscriptions. The process's last handle finalizes libpmix, which rejects the
   * calls still under way. Calling it again does nothing more.
   */
  async finalize(options?: CallOptions): Promise<void> {
    const signal = checkOptions(options);
    if (!this.#finalizing) {
      const closing = Array.from(this.#resources, (resource) => resource.close());
      this.#finalizing = Promise.allSettled(closing).then(() => start('release', []));
    }
    unwrap(await waitFor(this.#finalizing, { operation: 'finalize', signal }), 'finalize');
  }

  /** Ends this at the close of an `await using` block. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.finalize();
  }

  /** @internal Refuses a call on a finalized handle. */
  checkOpen(operation: string): void {
    if (!this.#finalizing) return;
    const detail = 'This handle has been finalized. Make the call before finalize(), or open a new handle.';
    throw new PmixError('PMIX_ERR_INIT', { operation, detail });
  }

  /** @internal How every call starts: checks the handle and the options, and says how to wait. */
  begin(operation: string, info: readonly WireInfo[], options?: CallOptions, subject?: string): Wait {
    this.checkOpen(operation);
    return waitOf(operation, info, options, subject);
  }

  /** @internal Has `resource` closed at finalize. Returns the function that takes that back. */
  own(resource: { close(): unknown }): () => void {
    this.#resources.add(resource);
    return () => void this.#resources.delete(resource);
  }

  /** @internal */
  subscribe(
    codes: number[],
    info: WireInfo[],
    handler: EventHandler,
    onClose?: () => void,
  ): EventSubscription {
    const subscription = new EventSubscription(codes, info, handler, () => {
      disown();
      onClose?.();
    });
    const disown = this.own(subscription);
    return subscription;
  }

  /** @internal Whether this is a value of this process that has replaced another. */
  hasPutAgain(_wanted: Wanted): boolean {
    return false;
  }

  /** @internal Runs `work` once libpmix has this thread's puts. */
  afterPuts<T>(work: () => Promise<T>): Promise<T> {
    return work();
  }
}
