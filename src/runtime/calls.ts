// Native operations as promises, and waiting for them under a signal or a deadline.
import type { CallOptions } from '../base/deadline.js';
import { PmixError } from '../base/errors.js';
import { statusTable } from '../base/generated/statuses.js';
import { native, type WireProc } from '../binding/addon.js';
import { expectSoon, forget, KeepAlive, listen } from '../binding/queue.js';
import { trueStatus } from '../compat/lost-server.js';
import { checkMessageSize } from './message-size.js';

export interface Outcome<Payload = unknown> {
  status: number;
  payload: Payload;
}

/** How long a call is waited for, and what it is called meanwhile. */
export interface Wait extends CallOptions {
  operation: string;
  /** What the call is about, for `pendingCalls` and errors. */
  subject?: string | undefined;
  /** Seconds, as PMIX_TIMEOUT counts them; 0 is no limit. */
  timeout?: number | undefined;
}

/** Lets the launcher's own time-out, which also clears its state, come first. */
const graceMilliseconds = 500;
export const longestTimer = 2 ** 31 - 1;

const quick = new Set(['get', 'getBlocking', 'getMany', 'put', 'commit', 'fence']);

/** The processes without which a call cannot finish. */
export type Needs = () => readonly WireProc[];

export interface Unfinished {
  name: string;
  needs: Needs | undefined;
  settle: (status: number, payload: unknown) => void;
}

const unfinished = new Map<number, Unfinished>();
let onNeed = () => {};

export const unfinishedCalls = (): Unfinished[] => [...unfinished.values()];
export const whenCallsNeedPeers = (listener: () => void): void => void (onNeed = listener);

const waits = new Set<Wait>();
const keepAlive = new KeepAlive();

/** Starts a native operation. The promise never rejects, and does not keep Node alive. */
export function start<Payload = unknown>(
  name: string,
  args: readonly unknown[],
  needs?: Needs,
): Promise<Outcome<Payload>> {
  checkMessageSize(name, args);
  let resolve!: (outcome: Outcome<Payload>) => void;
  const outcome = new Promise<Outcome<Payload>>((settle) => (resolve = settle));
  const settle = (status: number, payload: unknown) => {
    forget(target);
    unfinished.delete(target);
    resolve({ status: trueStatus(name, status), payload: payload as Payload });
  };
  const target = listen(settle);
  try {
    native.operations[name]!(target, ...args);
  } catch (error) {
    forget(target);
    throw error;
  }
  unfinished.set(target, { name, needs, settle });
  if (needs) onNeed();
  if (quick.has(name)) expectSoon();
  return outcome;
}

/** With the server gone, libpmix never completes some calls. Finalizing still works. */
export function failUnfinished(status: number): void {
  for (const { name, settle } of unfinishedCalls()) if (name !== 'release') settle(status, null);
}

const describe = ({ operation, subject }: Wait) => (subject ? `${operation} ${subject}` : operation);

/** The calls that this thread is waiting for, oldest first: the answer to "where does it hang?". */
export const pendingCalls = (): string[] => Array.from(waits, describe);

const timedOut = Symbol('timed out');

function limited<T>(work: Promise<T>, { signal, timeout }: Wait): Promise<T | typeof timedOut> {
  let timer: NodeJS.Timeout | undefined;
  let abort = () => {};
  return new Promise<T | typeof timedOut>((resolve, reject) => {
    work.then(resolve, reject);
    abort = () => reject(signal?.reason as Error);
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
    if (timeout && timeout > 0) {
      timer = setTimeout(resolve, Math.min(timeout * 1000 + graceMilliseconds, longestTimer), timedOut);
    }
  }).finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  });
}

/** Keeps Node alive until `work` settles, the signal aborts or the time is up. */
export async function waitFor<T>(work: Promise<T>, wait: Wait): Promise<T> {
  waits.add(wait);
  keepAlive.set(true);
  try {
    const result = await (wait.signal || wait.timeout ? limited(work, wait) : work);
    if (result === timedOut) throw new PmixError(statusTable.PMIX_ERR_TIMEOUT, { operation: wait.operation });
    return result;
  } finally {
    waits.delete(wait);
    keepAlive.set(waits.size > 0);
  }
}

/** The payload of a successful outcome. */
export function unwrap<Payload>({ status, payload }: Outcome<Payload>, operation: string): Payload {
  if (status !== 0) throw new PmixError(status, { operation });
  return payload;
}

/** Runs a native operation to its payload. */
export async function call<Payload = unknown>(
  name: string,
  args: readonly unknown[],
  wait: Wait = { operation: name },
): Promise<Payload> {
  return unwrap(await waitFor(start<Payload>(name, args), wait), wait.operation);
}
