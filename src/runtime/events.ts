// Event handlers as libpmix knows them. It can lose an event that is on its way while a handler is removed,
// so a handler without directives is never removed: it is parked, and serves the next subscription.
import { entryFor } from '../base/collections.js';
import { Deadline } from '../base/deadline.js';
import { hasCode } from '../base/errors.js';
import { statusTable } from '../base/generated/statuses.js';
import type { WireProc } from '../base/proc.js';
import { poll } from '../base/timers.js';
import type { WireInfo } from '../binding/addon.js';
import { payloadOf, start } from '../binding/operations.js';
import { queue } from '../binding/queue.js';
import { directive } from '../codec/directives.js';
import type { Answers } from './answers.js';
import type { Calls } from './calls.js';
import { waitFor } from './waits.js';

/** An event on its way down libpmix's chain of handlers. The chain waits for `finish`. */
export interface Delivery {
  status: number;
  source: WireProc | null;
  info: WireInfo[];
  results: WireInfo[];
  finish(status?: number, results?: readonly WireInfo[]): void;
}

type Receiver = (delivery: Delivery) => void;
type Content = [source: WireProc | null, info: WireInfo[] | null, results: WireInfo[] | null];

interface Handler {
  codes: number[];
  isReusable: boolean;
  /** Undefined while it is parked. */
  receiver: Receiver | undefined;
  missed: Delivery[];
  target: number;
}

/** A parked handler keeps this many events for its next user, as a server's cache would for a new one. */
const maxMissed = 64;

export class Events {
  readonly #handlers = new Set<Handler>();
  readonly #observers = new Set<Receiver>();
  readonly #listening = new Map<string, Promise<unknown>>();

  constructor(
    private readonly calls: Calls,
    private readonly answers: Answers,
  ) {}

  /** The codes of each handler that libpmix has. */
  get codes(): number[][] {
    return Array.from(this.#handlers, ({ codes }) => codes);
  }

  /**
   * No codes means all events. Resolves to the function that closes the handler: the receiver gets nothing after
   * that, and must have finished what it got.
   */
  async open(given: number[], info: readonly WireInfo[], receiver: Receiver): Promise<() => Promise<void>> {
    const [codes, isReusable] = [[...new Set(given)].sort((a, b) => a - b), info.length === 0];
    for (const parked of isReusable ? this.#handlers : []) {
      if (parked.receiver || !parked.isReusable || String(parked.codes) !== String(codes)) continue;
      parked.receiver = receiver;
      parked.missed.splice(0).forEach(receiver);
      return () => this.#close(parked);
    }
    const target = queue.listen((status, payload: [number, Content]) =>
      this.#receive(handler, status, payload),
    );
    const handler: Handler = { codes, isReusable, receiver, missed: [], target };
    this.#handlers.add(handler);
    try {
      const register = () => this.calls.start('registerEventHandler', [target, codes, info]);
      const id = payloadOf(await this.answers.register(register), 'on');
      return () => this.#close(handler, isReusable ? undefined : id);
    } catch (error) {
      // A client that stays connected after its finalize may get the handler all the same.
      if (hasCode(error, 'PMIX_ERR_INIT')) Object.assign(handler, { receiver: undefined, isReusable: false });
      else this.#discard(handler);
      throw error;
    }
  }

  /**
   * Shows `observer` each event before any handler gets it, which could hold it up or end its chain. An event
   * comes once for each handler, and not at all without one: see `listen`.
   */
  observe(observer: Receiver): () => void {
    this.#observers.add(observer);
    return () => void this.#observers.delete(observer);
  }

  /** Keeps one handler for these codes from now on. A new handler also gets the events that the server has kept. */
  listen(codes: number[], receiver?: Receiver): Promise<unknown> {
    const receive = (delivery: Delivery) => {
      delivery.finish();
      receiver?.(delivery);
    };
    return entryFor(this.#listening, String(codes), (name) => {
      const opening = this.open(codes, [], receive);
      opening.catch(() => this.#listening.delete(name));
      return opening;
    });
  }

  /** libpmix drops its handlers when it is finalized. */
  discardAll(): void {
    for (const handler of this.#handlers) this.#discard(handler);
  }

  async #close(handler: Handler, id?: number): Promise<void> {
    handler.receiver = undefined;
    if (id === undefined || !this.#handlers.has(handler)) return;
    // The addon refuses while an event for this handler is still in its queue.
    const isRemoved = async () =>
      (await this.calls.start('deregisterEventHandler', [id])).status !== statusTable.PMIX_ERR_WOULD_BLOCK;
    await waitFor(poll(isRemoved), new Deadline('off'));
    this.#discard(handler);
  }

  #discard(handler: Handler): void {
    queue.forget(handler.target);
    this.#handlers.delete(handler);
  }

  #receive(handler: Handler, status: number, [request, [source, info, results]]: [number, Content]): void {
    const delivery: Delivery = {
      status,
      source,
      info: info ?? [],
      results: results ?? [],
      finish: (verdict = statusTable.PMIX_EVENT_NO_ACTION_TAKEN, own = []) =>
        void start('reply', [request, verdict, own]),
    };
    for (const observer of this.#observers) observer(delivery);
    if (handler.receiver) return handler.receiver(delivery);
    delivery.finish();
    const heard = [...this.#handlers].some((other) => other.receiver && other.codes.includes(status));
    if (heard || directive(delivery.info, 'PMIX_EVENT_DO_NOT_CACHE')) return;
    if (handler.missed.push({ ...delivery, finish() {} }) > maxMissed) handler.missed.shift();
  }
}
