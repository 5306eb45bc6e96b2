import { constants } from 'node:os';
import { show } from './show.js';

export function signalNumber(signal: unknown): number {
  const named = typeof signal === 'string' && Object.hasOwn(constants.signals, signal);
  const number = named ? constants.signals[signal as NodeJS.Signals] : signal;
  if (typeof number === 'number' && Number.isInteger(number) && number >= 1 && number <= 64) return number;
  throw new TypeError(`A signal is a name such as 'SIGTERM' or a number from 1 to 64; got ${show(signal)}`);
}

/** The status that a shell gives a process that `signal` has ended. */
export const statusOfSignal = (signal: NodeJS.Signals | number): number => 128 + signalNumber(signal);

/** The status that a shell gives a child, from the arguments of its 'exit' event. */
export const shellStatus = (code: number | null, signal: NodeJS.Signals | null): number =>
  code ?? statusOfSignal(signal!);
