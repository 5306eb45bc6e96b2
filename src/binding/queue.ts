// Hands what libpmix's threads have queued to whoever waits for it, and keeps Node alive meanwhile.
import { delays } from '../base/delays.js';
import { native } from './addon.js';

/** Throws outside the current call, so that one faulty handler does not lose the results behind it. */
export function throwLater(error: unknown): void {
  process.nextTick(() => {
    throw error;
  });
}

const now = Promise.resolve();

class Queue {
  readonly #receivers = new Map<number, (status: number, payload: never) => void>();
  #lastTarget = 0;
  #holds = 0;
  #sliceEnd: number | undefined;
  #wakeDeferred = false;
  #waitScheduled = false;
  #waitsToSkip = 0;
  #backOff = 0;

  constructor() {
    native.open(() => this.#wake());
  }

  /** Returns the target under which native code reaches `receiver`, until `forget`. */
  listen<Payload>(receiver: (status: number, payload: Payload) => void): number {
    do this.#lastTarget = (this.#lastTarget % 0x3fffffff) + 1;
    while (this.#receivers.has(this.#lastTarget));
    this.#receivers.set(this.#lastTarget, receiver);
    return this.#lastTarget;
  }

  forget(target: number): boolean {
    return this.#receivers.delete(target);
  }

  /** Sleeps briefly for a result once the caller has returned. Waits that were in vain make further ones rarer. */
  expectSoon(): void {
    if (this.#waitScheduled || (this.#waitsToSkip > 0 && this.#waitsToSkip-- > 0)) return;
    this.#waitScheduled = true;
    void now.then(this.#waitBriefly);
  }

  /** Counts a reason for Node to stay alive in, or out. */
  hold(on: boolean): void {
    this.#holds += on ? 1 : -1;
    if (this.#holds === (on ? 1 : 0)) native.keepAlive(on);
  }

  readonly #waitBriefly = (): void => {
    this.#waitScheduled = false;
    if (!this.#sliceHasTime()) return;
    const results = native.take(delays.quickResult * 1000);
    this.#waitsToSkip = this.#backOff = results ? 0 : Math.min(this.#backOff * 2 + 1, 63);
    if (results) this.#deliver(results);
  };

  #wake(): void {
    this.#wakeDeferred = !this.#sliceHasTime();
    if (!this.#wakeDeferred) this.#deliver(native.take(0) ?? []);
  }

  #sliceHasTime(): boolean {
    if (this.#sliceEnd !== undefined) return performance.now() < this.#sliceEnd;
    this.#sliceEnd = performance.now() + delays.resultSlice;
    setImmediate(() => {
      this.#sliceEnd = undefined;
      if (this.#wakeDeferred) this.#wake();
    });
    return true;
  }

  #deliver(results: readonly unknown[]): void {
    for (let at = 0; at < results.length; at += 3) {
      try {
        this.#receivers.get(results[at] as number)?.(results[at + 1] as number, results[at + 2] as never);
      } catch (error) {
        throwLater(error);
      }
    }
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
