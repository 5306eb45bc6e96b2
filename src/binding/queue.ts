// Hands what libpmix's threads have queued to whoever waits for it, and keeps Node alive meanwhile.
import { native } from './addon.js';

export type Receiver = (status: number, payload: unknown) => void;

const receivers = new Map<number, Receiver>();
let lastTarget = 0;
let holds = 0;

/** Throws outside the current call, so that one faulty handler does not lose the results behind it. */
export function throwLater(error: unknown): void {
  process.nextTick(() => {
    throw error;
  });
}

function deliver(results: readonly unknown[]): void {
  for (let index = 0; index < results.length; index += 3) {
    try {
      receivers.get(results[index] as number)?.(results[index + 1] as number, results[index + 2]);
    } catch (error) {
      throwLater(error);
    }
  }
}

/** Results that follow each other closely would otherwise never let timers and I/O run. */
const sliceMilliseconds = 2;
let sliceEnd: number | undefined;
let wakeDeferred = false;

function endSlice(): void {
  sliceEnd = undefined;
  if (wakeDeferred) wake();
}

function sliceHasTime(): boolean {
  if (sliceEnd !== undefined) return performance.now() < sliceEnd;
  sliceEnd = performance.now() + sliceMilliseconds;
  setImmediate(endSlice);
  return true;
}

function wake(): void {
  wakeDeferred = !sliceHasTime();
  if (!wakeDeferred) deliver(native.take(0) ?? []);
}

native.open(wake);

const patienceMicroseconds = 300;
const now = Promise.resolve();
let waitScheduled = false;
let waitsToSkip = 0;
let backOff = 0;

function waitBriefly(): void {
  waitScheduled = false;
  if (!sliceHasTime()) return;
  const results = native.take(patienceMicroseconds);
  waitsToSkip = backOff = results ? 0 : Math.min(backOff * 2 + 1, 63);
  if (results) deliver(results);
}

/**
 * For a call that usually ends within microseconds: sleeping until it has is cheaper than a turn of the event
 * loop. Waits that were in vain make further ones rarer.
 */
export function expectSoon(): void {
  if (waitScheduled || (waitsToSkip > 0 && waitsToSkip-- > 0)) return;
  waitScheduled = true;
  void now.then(waitBriefly);
}

/** Returns the target under which native code reaches `receiver`, until `forget`. */
export function listen(receiver: Receiver): number {
  do lastTarget = (lastTarget % 0x3fffffff) + 1;
  while (receivers.has(lastTarget));
  receivers.set(lastTarget, receiver);
  return lastTarget;
}

export function forget(target: number): void {
  receivers.delete(target);
}

/** One reason for Node to stay alive. */
export class KeepAlive {
  #on = false;

  set(on: boolean): void {
    if (on === this.#on) return;
    this.#on = on;
    holds += on ? 1 : -1;
    if (holds === (on ? 1 : 0)) native.keepAlive(on);
  }
}
