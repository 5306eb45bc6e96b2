// Hands what libpmix's threads have queued to whoever waits for it, and keeps Node alive meanwhile.
import { native } from '../native.js';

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

function drain(): void {
  const results = native.take(0) ?? [];
  for (let index = 0; index < results.length; index += 3) {
    try {
      receivers.get(results[index] as number)?.(results[index + 1] as number, results[index + 2]);
    } catch (error) {
      throwLater(error);
    }
  }
}

native.open(drain);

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
