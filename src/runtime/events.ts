// Event handlers as libpmix knows them. It can lose an event that is on its way while a handler is removed,
// so a handler without directives is never removed: it is parked, and serves the next subscription.
import { setTimeout as sleep } from 'node:timers/promises';
import { statusTable } from '../base/generated/statuses.js';
import type { WireInfo, WireProc } from '../binding/addon.js';
import { forget, listen } from '../binding/queue.js';
import { directive } from '../codec/directives.js';
import { start, unwrap, waitFor } from './calls.js';
import { noteDeath } from './deaths.js';
import { noteDeparture } from './groups.js';

/** An event on its way down libpmix's chain of handlers. The chain waits for `finish`. */
export interface Delivery {
  status: number;
  source: WireProc | null;
  info: WireInfo[];
  results: WireInfo[];
  finish(status: number, results: readonly WireInfo[]): void;
}

type Receiver = (delivery: Delivery) => void;
type Content = [source: WireProc | null, info: WireInfo[] | null, results: WireInfo[] | null];

/** A parked handler keeps this many events for its next user, as a server's cache would for a new one. */
const maxMissed = 64;

const registrations = new Set<Registration>();
let onLoss: ((server: WireProc | null) => void) | undefined;

export class Registration {
  #receiver: Receiver | undefined;
  #missed: Delivery[] = [];
  #id = -1;
  readonly #codes: readonly number[];
  readonly #reusable: boolean;
  readonly #target = listen((status, payload) => this.#receive(status, payload as [number, Content]));

  private constructor(codes: readonly number[], reusable: boolean, receiver: Receiver) {
    this.#codes = codes;
    this.#reusable = reusable;
    this.#receiver = receiver;
    registrations.add(this);
  }

  /** No codes means all events. */
  static async open(codes: number[], info: readonly WireInfo[], receiver: Receiver): Promise<Registration> {
    const sorted = [...new Set(codes)].sort((a, b) => a - b);
    for (const parked of info.length === 0 ? registrations : []) {
      if (parked.#receiver || !parked.#reusable || String(parked.#codes) !== String(sorted)) continue;
      parked.#receiver = receiver;
      parked.#missed.splice(0).forEach(receiver);
      return parked;
    }
    const registration = new Registration(sorted, info.length === 0, receiver);
    try {
      registration.#id = unwrap(
        await start<number>('registerEventHandler', [registration.#target, sorted, info]),
        'on',
      );
      return registration;
    } catch (error) {
      registration.#discard();
      throw error;
    }
  }

  /** Tells `listener` of a lost connection before any handler, which could hold the event up or end its chain. */
  static async watchLoss(listener: (server: WireProc | null) => void): Promise<void> {
    onLoss = listener;
    await Registration.listen([statusTable.PMIX_ERR_LOST_CONNECTION]);
  }

  /** For events that are only noted: a server sends just those that have a handler. */
  static async listen(codes: number[]): Promise<void> {
    await Registration.open(codes, [], (delivery) =>
      delivery.finish(statusTable.PMIX_EVENT_NO_ACTION_TAKEN, []),
    );
  }

  /** The codes of each handler that libpmix has. */
  static allCodes(): Array<readonly number[]> {
    return Array.from(registrations, (registration) => registration.#codes);
  }

  /** libpmix drops its handlers when it is finalized. */
  static discardAll(): void {
    onLoss = undefined;
    for (const registration of registrations) registration.#discard();
  }

  /** The receiver gets nothing after this call, and must have finished what it got. */
  async close(): Promise<void> {
    this.#receiver = undefined;
    if (this.#reusable || !registrations.has(this)) return;
    const deregister = () => waitFor(start('deregisterEventHandler', [this.#id]), { operation: 'off' });
    while ((await deregister()).status === statusTable.PMIX_ERR_WOULD_BLOCK) await sleep(1);
    this.#discard();
  }

  #discard(): void {
    forget(this.#target);
    registrations.delete(this);
  }

  #receive(status: number, [request, [source, info, results]]: [number, Content]): void {
    const delivery: Delivery = {
      status,
      source,
      info: info ?? [],
      results: results ?? [],
      finish: (verdict, own) => void start('reply', [request, verdict, own]),
    };
    if (status === statusTable.PMIX_GROUP_LEFT) noteDeparture(delivery.info);
    if (status === statusTable.PMIX_ERR_LOST_CONNECTION) onLoss?.(source);
    noteDeath(status, delivery.info);
    if (this.#receiver) return this.#receiver(delivery);
    delivery.finish(statusTable.PMIX_EVENT_NO_ACTION_TAKEN, []);
    const heard = [...registrations].some((other) => other.#receiver && other.#codes.includes(status));
    if (heard || directive(delivery.info, 'PMIX_EVENT_DO_NOT_CACHE')) return;
    if (this.#missed.push({ ...delivery, finish() {} }) > maxMissed) this.#missed.shift();
  }
}
