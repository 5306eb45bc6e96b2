import { setTimeout as sleep } from 'node:timers/promises';
import { delays } from './delays.js';

const longestTimer = 2 ** 31 - 1;

/** Milliseconds on a steady clock. The first use of `performance` would load a dozen of Node's modules. */
export const now = (): number => process.uptime() * 1000;

/** `setTimeout` for any delay: Node would fire one past its limit at once, and warn of a negative one. */
export const after = (milliseconds: number, action: () => void): NodeJS.Timeout =>
  setTimeout(
    milliseconds === Infinity ? () => {} : action,
    Math.min(Math.max(milliseconds, 0), longestTimer),
  );

/** Settles as `work` does, or resolves to undefined when the time is up. With `ref` the timer keeps Node alive. */
export function atMost<T>(milliseconds: number, work: Promise<T>, ref = false): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const timer = after(milliseconds, () => resolve(undefined));
    if (!ref) timer.unref();
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Looks ever less often at a fact that sends no news. Resolves to whether it came to hold within `limit` ms. */
export async function poll(
  holds: () => boolean | Promise<boolean>,
  limit = Infinity,
  ref = true,
): Promise<boolean> {
  const end = now() + limit;
  for (let pause = 1; !(await holds()); pause = Math.min(pause * 2, delays.longestPause)) {
    if (now() >= end) return false;
    await sleep(pause, undefined, { ref });
  }
  return true;
}

/** Resolves once Node has read the input that is ready now: two turns of its loop have a poll between them. */
export const afterReadyInput = (): Promise<void> =>
  new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
