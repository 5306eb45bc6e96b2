import { waitFor, type Wait } from '../runtime/calls.js';

const latest = new Map<string, Promise<unknown>>();

/** Runs `call` once the earlier ones of this queue are no longer waited for. */
export function inQueue<T>(name: string, wait: Wait, call: () => Promise<T>): Promise<T> {
  const earlier = latest.get(name);
  const result = earlier ? waitFor(earlier, wait).then(call) : call();
  const over: Promise<unknown> = Promise.allSettled([earlier, result]).then(
    () => latest.get(name) === over && latest.delete(name),
  );
  latest.set(name, over);
  return result;
}
