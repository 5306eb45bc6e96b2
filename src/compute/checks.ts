import { show } from '../base/show.js';
import { checkNspace } from '../base/text.js';

export function checkCount(value: unknown, what: string): number {
  if (typeof value !== 'number') throw new TypeError(`${what} takes a number; got ${show(value)}`);
  if (Number.isInteger(value) && value >= 1 && value < 2 ** 31) return value;
  throw new RangeError(`${what} takes a whole number from 1 to 2147483647; got ${show(value)}`);
}

/** Launchers list sets with commas between them. */
export function checkName(value: unknown, what: string): string {
  const name = checkNspace(value, what);
  if (!/[,\p{Cc}]/u.test(name)) return name;
  throw new TypeError(`${what} cannot hold a comma or a control character; got ${show(name)}`);
}
