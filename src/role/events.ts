// Events as users see them: handlers, subscriptions and streams.
import type { CallOptions } from '../base/deadline.js';
import { ranks } from '../base/generated/constants.js';
import { statusTable } from '../base/generated/statuses.js';
import { checkList, decodeProc, Proc } from '../base/proc.js';
import { statusName, statusNumber, type Status, type StatusName } from '../base/statuses.js';
import { Stream } from '../base/stream.js';
import type { WireInfo } from '../binding/addon.js';
import { KeepAlive, throwLater } from '../binding/queue.js';
import type { Directives, Info } from '../codec/attributes.js';
import { decodeInfo } from '../codec/decode.js';
import { encodeDirectives } from '../codec/encode.js';
import { waitFor } from '../runtime/calls.js';
import { Registration, type Delivery } from '../runtime/events.js';

/** One code or several. An empty array means every event. */
export type EventCodes = Status | readonly Status[];

/** Something that happened to a process, a job or the system, or that a peer announced. */
export interface PmixEvent {
  /** The event by name; undefined for a code of the application's own. */
  readonly code: StatusName | undefined;
  /** The event by number. */
  readonly status: number;
  readonly source: Proc;
  readonly info: Info;
  /** What earlier handlers in this process reported. */
  readonly results: Info;
  /**
   * Passes the event on to the next handler, with `results` for it; `'PMIX_EVENT_ACTION_COMPLETE'` ends the
   * chain instead. Otherwise the event is passed on when the handler returns or its promise settles.
   */
  complete(status?: Status, results?: Directives): void;
}

/** Handles events. What it throws is an uncaught exception, as with Node's own listeners. */
export type EventHandler = (event: PmixEvent) => unknown;

/** A standing interest in something. It keeps Node alive until it is closed or `unref()` is called. */
export interface Subscription extends AsyncDisposable {
  /** Nothing is delivered after this call, which a handler may make itself. */
  close(): Promise<void>;
  /** Lets Node exit although this is open. */
  unref(): this;
  /** Undoes `unref`. */
  ref(): this;
}

/** Events for `for await`. Leaving the loop closes the stream. */
export interface EventStream extends Subscription, AsyncIterableIterator<PmixEvent> {
  /** Resolves once the subscription is in force. */
  readonly ready: Promise<void>;
}

/** What `events` takes last. */
export interface EventStreamOptions extends CallOptions {
  /** How many events may wait to be read before the stream fails. The default is 10,000. */
  limit?: number | undefined;
}

export const encodeCodes = (codes: EventCodes): number[] =>
  Array.from(Array.isArray(codes) ? checkList(codes, 'codes', 'statuses') : [codes], (code) =>
    statusNumber(code as Status),
  );

export class EventSubscription implements Subscription {
  readonly #keepAlive = new KeepAlive();
  readonly #unfinished = new Set<PmixEvent>();
  readonly #handler: EventHandler;
  readonly #onClose: () => void;
  readonly #registration: Promise<Registration>;
  #closing: Promise<void> | undefined;

  constructor(codes: number[], info: readonly WireInfo[], handler: EventHandler, onClose = () => {}) {
    this.#handler = handler;
    this.#onClose = onClose;
    this.#keepAlive.set(true);
    this.#registration = Registration.open(codes, info, (delivery) => void this.#deliver(delivery));
  }

  async registered(): Promise<void> {
    await this.#registration;
  }

  /** Waits until libpmix has the handler. A failure closes the subscription. */
  async opened(operation: string, signal?: AbortSignal): Promise<this> {
    try {
      await waitFor(this.#registration, { operation, signal });
      return this;
    } catch (error) {
      void this.close();
      throw error;
    }
  }

  close(): Promise<void> {
    if (!this.#closing) {
      this.#closing = this.#registration.then(
        (registration) => registration.close(),
        () => {},
      );
      this.#keepAlive.set(false);
      // A handler that awaits this call would otherwise wait for itself.
      for (const event of this.#unfinished) event.complete();
      this.#onClose();
    }
    return this.#closing;
  }

  unref(): this {
    this.#keepAlive.set(false);
    return this;
  }

  ref(): this {
    this.#keepAlive.set(!this.#closing);
    return this;
  }

  /** Ends this at the close of an `await using` block. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #deliver(delivery: Delivery): Promise<void> {
    if (this.#closing) return delivery.finish(statusTable.PMIX_EVENT_NO_ACTION_TAKEN, []);
    const event: PmixEvent = {
      code: statusName(delivery.status),
      status: delivery.status,
      source: delivery.source ? decodeProc(delivery.source) : new Proc('', ranks.PMIX_RANK_UNDEF),
      info: decodeInfo(delivery.info),
      results: decodeInfo(delivery.results),
      complete: (status = 'PMIX_EVENT_NO_ACTION_TAKEN', results) => {
        const [verdict, info] = [statusNumber(status), encodeDirectives(results)];
        if (this.#unfinished.delete(event)) delivery.finish(verdict, info);
      },
    };
    this.#unfinished.add(event);
    try {
      // A parked handler's missed events come while the constructor is still running.
      await Promise.resolve();
      if (!this.#closing) await this.#handler(event);
    } catch (error) {
      throwLater(error);
    } finally {
      event.complete();
    }
  }
}

export class SubscribedStream extends Stream<PmixEvent> implements EventStream {
  readonly ready: Promise<void>;
  readonly #subscription: EventSubscription;

  constructor(
    subscribe: (handler: EventHandler, onClose: () => void) => EventSubscription,
    limit: number,
    signal: AbortSignal | undefined,
  ) {
    super({
      limit: { operation: 'events', most: limit, unit: 'items' },
      signal,
      onEnd: () => this.#subscription.close(),
    });
    this.#subscription = subscribe(
      (event) => this.push(event),
      () => this.end(),
    );
    this.ready = waitFor(this.#subscription.registered(), { operation: 'events' });
    this.ready.catch((error: unknown) => this.fail(error));
  }

  unref(): this {
    this.#subscription.unref();
    return this;
  }

  ref(): this {
    this.#subscription.ref();
    return this;
  }
}
