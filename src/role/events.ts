// Events as users see them: handlers, subscriptions and streams.
import { checkList } from '../base/checks.js';
import type { CallOptions, Deadline } from '../base/deadline.js';
import { ranks } from '../base/generated/constants.js';
import { decodeProc, Proc } from '../base/proc.js';
import { statusName, statusNumber, type Status, type StatusName } from '../base/statuses.js';
import { Stream } from '../base/stream.js';
import type { WireInfo } from '../binding/addon.js';
import { KeepAlive, throwLater } from '../binding/queue.js';
import type { Directives, Info } from '../codec/attributes.js';
import { decodeInfo } from '../codec/decode.js';
import { encodeDirectives } from '../codec/encode.js';
import type { Delivery, Events } from '../runtime/events.js';
import { waitFor } from '../runtime/waits.js';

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
  readonly #registration: ReturnType<Events['open']>;
  #closing: Promise<void> | undefined;

  constructor(
    events: Events,
    codes: number[],
    info: readonly WireInfo[],
    private readonly handler: EventHandler,
    private readonly onClose: () => void,
  ) {
    this.#keepAlive.set(true);
    this.#registration = events.open(codes, info, (delivery) => void this.#deliver(delivery));
  }

  /** Resolves once libpmix has the handler. */
  get registered(): Promise<unknown> {
    return this.#registration;
  }

  /** Waits for that, and closes the subscription if the deadline comes first. */
  async opened(deadline: Deadline): Promise<this> {
    try {
      await waitFor(this.#registration, deadline);
      return this;
    } catch (error) {
      void this.close();
      throw error;
    }
  }

  close(): Promise<void> {
    if (!this.#closing) {
      this.#closing = this.#registration.then(
        (close) => close(),
        () => {},
      );
      this.#keepAlive.set(false);
      // A handler that awaits this call would otherwise wait for itself.
      for (const event of this.#unfinished) event.complete();
      this.onClose();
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

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #deliver(delivery: Delivery): Promise<void> {
    if (this.#closing) return delivery.finish();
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
      if (!this.#closing) await this.handler(event);
    } catch (error) {
      throwLater(error);
    } finally {
      event.complete();
    }
  }
}

/** A stream that keeps Node alive while it is open. */
export class StandingStream<Item> extends Stream<Item> implements Subscription {
  readonly #keepAlive = new KeepAlive();

  constructor({ operation, signal }: Deadline, most: number, onEnd: () => unknown) {
    const end = () => (this.unref(), onEnd());
    super({ limit: { operation, most, unit: 'items' }, signal, onEnd: end });
    this.ref();
  }

  unref(): this {
    this.#keepAlive.set(false);
    return this;
  }

  ref(): this {
    this.#keepAlive.set(this.isOpen);
    return this;
  }
}
