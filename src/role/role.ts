// What clients, tools and servers can all do: read values, send and receive events, and end.
import { Deadline, type CallOptions } from '../base/deadline.js';
import { deferred } from '../base/deferred.js';
import { PmixError } from '../base/errors.js';
import { ranges } from '../base/generated/constants.js';
import { statusTable } from '../base/generated/statuses.js';
import { encodeProc, type Proc, type ProcLike } from '../base/proc.js';
import { show } from '../base/show.js';
import { statusNumber, type Status } from '../base/statuses.js';
import type { WireInfo, WireValue } from '../binding/addon.js';
import { payloadOf, type Outcome } from '../binding/operations.js';
import { queue } from '../binding/queue.js';
import {
  type Attribute,
  type CheckedKey,
  type Directives,
  type ValueOfKey,
  type AttributeName,
  type AttributeValue,
} from '../codec/attributes.js';
import type { EventHandlerDirectives, GetDirectives } from '../codec/call-directives.js';
import { decodeTyped, decodeValue } from '../codec/decode.js';
import { deadlineOf, replacing } from '../codec/directives.js';
import { encodeDirectives, Encoder } from '../codec/encode.js';
import { encodeNamed } from '../codec/scalars.js';
import type { InputOfType, Typed, Value } from '../codec/values.js';
import { launcherHas } from '../quirks/index.js';
import { checkEventsReachHost } from '../quirks/launchers.js';
import { releaseRole } from '../runtime/runtime.js';
import { waitFor } from '../runtime/waits.js';
import {
  encodeCodes,
  EventSubscription,
  StandingStream,
  type EventCodes,
  type EventHandler,
  type EventStream,
  type EventStreamOptions,
  type PmixEvent,
  type Subscription,
} from './events.js';
import { encodeGetDirectives, encodeWanted, valueOrThrow, type Wanted } from './get.js';
import { Latest } from './latest.js';
import { Requests } from './requests.js';
import { Services } from './services.js';

type Requested<Key> = ReadonlyArray<readonly [proc: ProcLike, key: Key]>;
/** The object in the intersection keeps an attribute's name from being widened to `string`. */
type AnyKey = AttributeName | (string & {});
/** Keeps a type from being inferred from where the result goes, as NoInfer does without showing in that type. */
type Named<Type> = [Type][Type extends unknown ? 0 : never];
type ValuesOf<List extends Requested<string>, Own> = {
  -readonly [At in keyof List]: string extends List[At][1] ? Own : ValueOfKey<List[At][1], Own>;
};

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

  /** Reads an attribute, which has its own type whatever type is named. */
  // eslint-disable-next-line @typescript-eslint/no-unused-vars
  get<_Own extends Value = Value, Name extends AttributeName = AttributeName, Given extends string = never>(
    proc: ProcLike,
    key: Name,
    directives?: GetDirectives<Given>,
    options?: CallOptions,
  ): Promise<AttributeValue<Name>>;
  /** Reads a value that a process has put. `get<number>` says what that was, and is not checked. */
  get<Own extends Value = Value, Key extends string = string, Given extends string = never>(
    proc: ProcLike,
    key: CheckedKey<Key>,
    directives?: GetDirectives<Given>,
    options?: CallOptions,
  ): Promise<ValueOfKey<Key, Named<Own>>>;
  get(proc: unknown, key: unknown, directives?: unknown, options?: CallOptions): Promise<Value> {
    return this.#read('get', decodeValue, proc, key, directives, options);
  }

  /** Like `get`, with the value's C type. The result can be put or passed on as it is. */
  getTyped<Key extends string, Given extends string = never>(
    proc: ProcLike,
    key: CheckedKey<Key>,
    directives?: GetDirectives<Given>,
    options?: CallOptions,
  ): Promise<Typed> {
    return this.#read('getTyped', decodeTyped, proc, key, directives, options);
  }

  /** Not async, since V8 would spend longer compiling that than a thousand cached gets take. */
  #read<T>(
    operation: string,
    decode: (value: WireValue, attribute: Attribute) => T,
    proc: unknown,
    key: unknown,
    directives: unknown,
    options: CallOptions | undefined,
  ): Promise<T> {
    try {
      const wanted = encodeWanted(this.runtime.groups, proc, key);
      const isPlain = directives === undefined && options === undefined && !this.#finalizing;
      const cached = isPlain && this.runtime.part(Latest).cached(wanted);
      return cached
        ? queue.resolved(decode(cached, wanted.attribute))
        : this.#ask(operation, decode, wanted, directives, options);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  async #ask<T>(
    operation: string,
    decode: (value: WireValue, attribute: Attribute) => T,
    wanted: Wanted,
    directives: unknown,
    options: CallOptions | undefined,
  ): Promise<T> {
    const info = encodeGetDirectives(directives);
    const deadline = this.begin(operation, info, options, wanted.attribute.name);
    const read = () => this.runtime.part(Latest).one(wanted, info, deadline);
    const found = await waitFor(this.runtime.puts.after(read), deadline);
    return decode(valueOrThrow(found, wanted, operation), wanted.attribute);
  }

  /** Reads many values at once, in the order asked and typed as by `get`. Rejects if any is missing. */
  async getMany<
    Own extends Value = Value,
    const List extends Requested<AnyKey> = Requested<AnyKey>,
    Given extends string = never,
  >(
    requests: List & NoInfer<Requested<CheckedKey<List[number][1]>>>,
    directives?: GetDirectives<Given>,
    options?: CallOptions,
  ): Promise<ValuesOf<List, Named<Own>>> {
    const wanted = new Requests(this.runtime.groups, requests);
    const info = encodeGetDirectives(directives);
    const deadline = this.begin('getMany', info, options);
    const read = () => wanted.read(this.runtime.part(Latest), info, deadline);
    return waitFor(this.runtime.puts.after(read), deadline) as Promise<ValuesOf<List, Named<Own>>>;
  }

  /** Calls `handler` for each of these events, until the subscription is closed. */
  async on<Given extends string = never>(
    codes: EventCodes,
    handler: EventHandler,
    directives?: EventHandlerDirectives<Given>,
    options?: CallOptions,
  ): Promise<Subscription> {
    if (typeof handler !== 'function')
      throw new TypeError(`on takes a function second; got ${show(handler)}`);
    const [numbers, info] = [encodeCodes(codes), encodeDirectives(directives)];
    const deadline = this.begin('on', [], options);
    return this.subscribe(numbers, info, handler).opened(deadline);
  }

  /** These events for `for await`. The stream ends when this handle is finalized. */
  events<Given extends string = never>(
    codes: EventCodes,
    directives?: EventHandlerDirectives<Given>,
    options?: EventStreamOptions,
  ): EventStream {
    const [numbers, info] = [encodeCodes(codes), encodeDirectives(directives)];
    const deadline = this.begin('events', [], options);
    const limit = options?.limit ?? 10_000;
    if (typeof limit !== 'number' || !(limit >= 1)) {
      throw new RangeError(`The option limit takes a number of at least 1; got ${show(limit)}`);
    }
    const stream = new StandingStream<PmixEvent>(deadline, limit, () => subscription.close());
    const subscription: EventSubscription = this.subscribe(
      numbers,
      info,
      (event) => stream.push(event),
      () => stream.end(),
    ).unref();
    const ready = waitFor(subscription.registered, deadline.lifted()).then(() => {});
    ready.catch((error: unknown) => stream.fail(error));
    return Object.assign(stream, { ready });
  }

  /** Sends an event. For named processes, use `'PMIX_RANGE_CUSTOM'` with `PMIX_EVENT_CUSTOM_RANGE`. */
  async notifyEvent(code: Status, range: Range, info?: Directives, options?: NotifyOptions): Promise<void> {
    const deadline = this.begin('notifyEvent', [], options);
    const source = encodeProc(options?.source ?? this.self, 'The source');
    const reach = encodeNamed('range', range, 'The range');
    if (reach !== ranges.PMIX_RANGE_PROC_LOCAL && reach !== ranges.PMIX_RANGE_LOCAL)
      checkEventsReachHost(deadline);
    const [status, given] = [
      statusNumber(code),
      new Encoder({ travels: reach !== ranges.PMIX_RANGE_PROC_LOCAL }).directives(
        info === undefined ? [] : info,
      ),
    ];
    // An event for named handlers passes by the launcher's own.
    const isHarmful = reach !== ranges.PMIX_RANGE_PROC_LOCAL && launcherHas('eventKillsStep');
    const entries = isHarmful ? replacing(given, { PMIX_EVENT_NON_DEFAULT: true }) : given;
    await this.runtime.calls.run('notifyEvent', [status, source, reach, entries], deadline);
  }

  /**
   * Closes this handle and its subscriptions. The process's last handle finalizes libpmix, which rejects the
   * calls still under way. Calling it again does nothing more.
   */
  async finalize(options?: CallOptions): Promise<void> {
    const deadline = new Deadline('finalize', options);
    if (!this.#finalizing) {
      const closing = Array.from(this.#resources, (resource) => resource.close());
      this.#finalizing = Promise.allSettled(closing).then(releaseRole);
    }
    payloadOf(await waitFor(this.#finalizing, deadline), 'finalize');
  }

  /** Ends this at the close of an `await using` block. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.finalize();
  }

  /** @internal */
  get isFinalized(): boolean {
    return this.#finalizing !== undefined;
  }

  /** @internal Refuses a call on a finalized handle. */
  checkOpen(operation: string): void {
    if (!this.#finalizing) return;
    const detail = 'This handle has been finalized. Make the call before finalize(), or open a new handle.';
    throw new PmixError('PMIX_ERR_INIT', { operation, detail });
  }

  /** @internal How every call starts: checks the handle and the options, and says how to wait. */
  begin(operation: string, info: readonly WireInfo[], options?: CallOptions, subject?: string): Deadline {
    this.checkOpen(operation);
    return deadlineOf(operation, info, options, subject);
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
    const subscription = new EventSubscription(this.runtime.events, codes, info, handler, () => {
      disown();
      onClose?.();
    });
    const disown = this.own(subscription);
    return subscription;
  }

  /** @internal Settles as `work` does, unless this client is finalized or loses its server first. */
  async whileConnected<T>(work: Promise<T>, operation: string): Promise<T> {
    const { promise, resolve, reject } = deferred<T>();
    const fail = (status: Status) => reject(new PmixError(status, { operation }));
    const stops = [
      this.own({ close: () => fail('PMIX_ERR_INIT') }),
      this.runtime.events.observe(
        ({ status }) => status === statusTable.PMIX_ERR_LOST_CONNECTION && fail(status),
      ),
    ];
    work.then(resolve, reject);
    if (this.#finalizing) fail('PMIX_ERR_INIT');
    return promise.finally(() => stops.forEach((stop) => stop()));
  }
}
