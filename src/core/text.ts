import { limits } from './generated/constants.js';
import { show } from './show.js';

/** Returns `value` if it would come out of a C string as it went in. `maxBytes` leaves out the final NUL. */
export function checkText(value: unknown, what: string, maxBytes = Infinity): string {
  if (typeof value !== 'string') throw new TypeError(`${what} takes a string; got ${show(value)}`);
  if (value.length * 3 > maxBytes && (value.length > maxBytes || Buffer.byteLength(value) > maxBytes)) {
    throw new RangeError(`${what} takes at most ${maxBytes} bytes; got ${Buffer.byteLength(value)}`);
  }
  if (value.includes('\0')) {
    throw new TypeError(`${what} cannot hold a NUL character, which ends a C string; got ${show(value)}`);
  }
  if (!value.isWellFormed()) {
    throw new TypeError(`${what} cannot hold a lone surrogate, which UTF-8 lacks; got ${show(value)}`);
  }
  return value;
}

function checkName(value: unknown, what: string, maxBytes: number): string {
  if (value === '') throw new TypeError(`${what} cannot be empty`);
  return checkText(value, what, maxBytes);
}

export const checkKey = (value: unknown, what = 'A key'): string =>
  checkName(value, what, limits.PMIX_MAX_KEYLEN);

export const checkNspace = (value: unknown, what = 'A namespace'): string =>
  checkName(value, what, limits.PMIX_MAX_NSLEN);
