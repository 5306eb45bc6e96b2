import { constants } from 'node:os';
import { attempt } from './procfs.js';
import { show } from './show.js';

export function signalNumber(signal: unknown): number {
  const named = typeof signal === 'string' && Object.hasOwn(constants.signals, signal);
  const number = named ? constants.signals[signal as NodeJS.Signals] : signal;
  if (typeof number === 'number' && Number.isInteger(number) && number >= 1 && number <= 64) return number;
  throw new TypeError(`A signal is a name such as 'SIGTERM' or a number from 1 to 64; got ${show(signal)}`);
}

/** The status that a shell gives a process that `signal` has ended. */
export const statusOfSignal = (signal: NodeJS.Signals | number): number => 128 + signalNumber(signal);

/** Node has no names for the real-time signals. */
export const nameOfSignal = (signal: number): NodeJS.Signals | undefined =>
  (Object.keys(constants.signals) as NodeJS.Signals[]).find((name) => constants.signals[name] === signal);

export const describeSignal = (signal: number): string => nameOfSignal(signal) ?? `signal ${signal}`;

/** For a child of Node's that has ended unasked. Node reports a real-time signal as status 0. */
export const describeUnaskedEnd = (status: number | null, signal: NodeJS.Signals | null): string =>
  signal ?? (status ? `status ${status}` : 'a real-time signal, or status 0');

/** An exit status has eight bits, and a failure must not come out as 0. */
export const exitStatusOf = (code: number): number => code & 0xff || Number(code !== 0);

/** Signals a process that may have ended, or for a negative `pid` a group. Returns whether any got the signal. */
export const trySignal = (pid: number, signal: NodeJS.Signals | number): boolean =>
  attempt(() => process.kill(pid, signal)) ?? false;
