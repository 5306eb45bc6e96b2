// Checks on what users give. Each returns its value, or throws an error that starts with `what`.
import { withoutStrayBytes } from './bytes.js';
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

/** For what the system takes as bytes, such as a path. See bytes.ts. */
export function checkBytes(value: unknown, what: string): string {
  checkText(typeof value === 'string' ? withoutStrayBytes(value) : value, what);
  return value as string;
}

type TextCheck = (value: unknown, what: string) => string;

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

/** The longest list that a call takes. */
export const maxElements = 2 ** 20;

export function checkList(value: unknown, what: string, of: string): readonly unknown[] {
  if (!Array.isArray(value)) throw new TypeError(`${what} takes an array of ${of}; got ${show(value)}`);
  if (value.length > maxElements) {
    throw new RangeError(`${what} takes at most ${maxElements} elements; got ${value.length}`);
  }
  return value;
}

export function checkWhole(value: unknown, what: string, least: number, most = 2 ** 31 - 1): number {
  if (typeof value === 'number' && Number.isInteger(value) && value >= least && value <= most) return value;
  throw new RangeError(`${what} takes a whole number from ${least} to ${most}; got ${show(value)}`);
}

export const checkWords = (words: unknown, what: string, check: TextCheck = checkText): string[] =>
  Array.from(checkList(words, what, 'strings'), (word, index) => check(word, `${what}[${index}]`));

/** With `mayRemove`, a value can be undefined. */
export function checkEnvironment<Env>(
  env: Env,
  what: string,
  mayRemove = false,
  check: TextCheck = checkText,
): Env {
  if (typeof env !== 'object' || env === null || Symbol.iterator in env) {
    throw new TypeError(`${what} takes an object of strings; got ${show(env)}`);
  }
  const entries: Array<[string, unknown]> = Object.entries(env);
  for (const [name, value] of entries) {
    if (check(name, what) === '' || name.includes('=')) {
      throw new TypeError(`${what} cannot have a variable named ${show(name)}`);
    }
    if (value !== undefined || !mayRemove) check(value, `${what}.${name}`);
  }
  return Object.fromEntries(entries) as Env;
}

/** Refuses what is no object, or has a field that is not listed: usually a misspelt one. */
export function checkFields(value: unknown, fields: readonly string[], what: string): void {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw new TypeError(`${what} takes an object { ${fields.join(', ')} }; got ${show(value)}`);
  }
  const stray = Object.keys(value).find((name) => !fields.includes(name));
  if (stray !== undefined)
    throw new TypeError(`${what} has no field ${show(stray)}. It takes ${fields.join(', ')}`);
}

/** For a name that launchers list with commas between them. */
export function checkListedName(value: unknown, what = "A process set's name"): string {
  const name = checkNspace(value, what);
  if (!name.includes(',')) return name;
  throw new TypeError(`${what} cannot hold a comma, which PMIx puts between names; got ${show(name)}`);
}
