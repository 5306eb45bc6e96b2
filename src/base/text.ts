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

/** A key under which a program stores a value of its own. */
export function checkOwnKey(value: unknown): string {
  const key = checkKey(value);
  if (!key.startsWith('pmix') && !key.startsWith('PMIX_')) return key;
  throw new TypeError(
    `Keys that start with "pmix" or "PMIX_" are reserved for the launcher; got ${show(key)}`,
  );
}

/** hwloc allocates a bit for every processor up to the highest, and takes a malformed list for an empty one. */
export function checkCpuList(value: unknown, what: string): string {
  const text = checkText(value, what);
  const isRange = (part: string) => {
    const [, first, last] = /^(\d{1,6})(?:-(\d{0,6}))?$/.exec(part) ?? [];
    return first !== undefined && (!last || Number(first) <= Number(last));
  };
  if (text === '' || text.split(',').every(isRange)) return text;
  throw new TypeError(`${what} takes a list of processors below 1000000, such as '0-3,8'; got ${show(text)}`);
}

/** The distinct names in an answer. The Standard says an array, and launchers give one string with commas. */
export const namesIn = (answer: string | readonly string[] | null | undefined): string[] =>
  [...new Set([answer ?? []].flat().flatMap((text) => text.split(',')))].filter(Boolean);
