// Hands what libpmix's threads have queued to whoever waits for it, and keeps Node alive meanwhile.
import { BriefWaits } from '../base/brief-waits.js';
import { delays } from '../base/delays.js';
import { native } from './addon.js';

/** Throws outside the current call, so that one faulty handler does not lose the results behind it. */
export function throwLater(error: unknown): void {
  process.nextTick(() => {
    throw error;
  });
}

class Queue {
  readonly #receivers = new Map<number, (status: number, payload: never) => void>();
  #lastTarget = 0;
  #holds = 0;
  /** What has been put off until the event loop has turned. */
  readonly #deferred: Array<() => void> = [];
  readonly #waits = new BriefWaits(
    () => this.#take(delays.quickResult * 1000),
    () => this.#turn(),
  );

  constructor() {
    native.open(() => this.#wake());
  }

  /** A number under which native code can reach a receiver. */
  newTarget(): number {
    do this.#lastTarget = (this.#lastTarget % 0x3fffffff) + 1;
    while (this.#receivers.has(this.#lastTarget));
    return this.#lastTarget;
  }

  /** Returns the target under which native code reaches `receiver`, until `forget`. */
  listen<Payload>(receiver: (status: number, payload: Payload) => void, target = this.newTarget()): number {
    this.#receivers.set(target, receiver);
    return target;
  }

  forget(target: number): boolean {
    return this.#receivers.delete(target);
  }

  /** Sleeps briefly for a result once the caller has returned. */
  expectSoon(): void {
    this.#waits.expectSoon();
  }

  /** Sleeps briefly right now. If that brings a success for `target`, it needs no receiver. */
  succeedsOnTheSpot(target: number): boolean {
    return this.#waits.mayWait() && this.#waits.note(native.takeSuccess(target, delays.quickResult * 1000));
  }

  /** Every result that was had on the spot has to pass through here, so that a run of them starves nothing. */
  resolved<T>(result: T): Promise<T> {
    if (this.#waits.sliceHasTime()) return Promise.resolve(result);
    return new Promise((resolve) => this.#deferred.push(() => resolve(result)));
  }

  /** Counts a reason for Node to stay alive in, or out. */
  hold(on: boolean): void {
    this.#holds += on ? 1 : -1;
    if (this.#holds === (on ? 1 : 0)) native.keepAlive(on);
  }

  #wake(): void {
    if (this.#waits.sliceHasTime()) this.#take(0);
    else this.#deferred.push(() => this.#take(0));
  }

  #turn(): void {
    if (this.#deferred.length === 0) return native.giveBackLoop();
    this.#waits.sliceHasTime();
    for (const resume of this.#deferred.splice(0)) resume();
  }

  /** Returns whether there was anything. */
  #take(patience: number): boolean {
    const results = native.take(patience) ?? [];
    for (let at = 0; at < results.length; at += 3) {
      try {
        this.#receivers.get(results[at] as number)?.(results[at + 1] as number, results[at + 2] as never);
      } catch (error) {
        throwLater(error);
      }
    }
    return results.length > 0;
  }
}

export const queue = new Queue();

/** One reason for Node to stay alive. */
export class KeepAlive {
  #on = false;

  set(on: boolean): void {
    if (on !== this.#on) queue.hold((this.#on = on));
  }
}
