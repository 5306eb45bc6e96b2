// Checking numbers against their C types, and saying what a type takes.
import { show } from '../base/show.js';
import { statusNumber, type Status } from '../base/statuses.js';
import { formOf, isNumeric, typeCodes, type Form, type Layout } from './types.js';

function rangeOf({ kind, size }: Layout): [bigint, bigint] {
  const bits = BigInt(size * 8);
  if (kind === 'signed' || kind === 'bigSigned') return [-(1n << (bits - 1n)), (1n << (bits - 1n)) - 1n];
  return [0n, (1n << bits) - 1n];
}

/** Whether a float keeps all digits that were given, as it does those of 0.1. */
const readsAs = (fitted: number, given: number) =>
  Object.is(fitted, given) || [6, 7, 8, 9].some((digits) => Number(fitted.toPrecision(digits)) === given);

export function encodeNumber(layout: Layout, given: unknown, what: string): number | bigint {
  if (layout.code === typeCodes.status && typeof given === 'string') return statusNumber(given as Status);
  const named = typeof given === 'string' && layout.names && Object.hasOwn(layout.names, given);
  const value = named ? layout.names![given] : given;
  if (typeof value !== 'number' && typeof value !== 'bigint') {
    throw wrongType(what, [{ layout, isArray: false }], given);
  }
  if (layout.kind === 'float') {
    const number = Number(value);
    const fitted = layout.size === 4 ? Math.fround(number) : number;
    const overflows = !Number.isFinite(fitted) && (typeof value === 'bigint' || Number.isFinite(value));
    if (overflows || (typeof value === 'bigint' ? BigInt(fitted) !== value : !readsAs(fitted, number))) {
      const hint = layout.size === 4 && !overflows ? ". Use 'double', or round it with Math.fround" : '';
      throw new RangeError(`${what} takes a ${layout.name}, which cannot hold ${show(value)}${hint}`);
    }
    return number;
  }
  const isBig = layout.kind === 'bigSigned' || layout.kind === 'bigUnsigned';
  if (
    typeof value === 'number' ? !Number.isSafeInteger(value) : !isBig && !Number.isSafeInteger(Number(value))
  ) {
    const hint = isBig && Number.isInteger(value) ? ', which is too large to be exact: pass a bigint' : '';
    throw outOfRange(layout, what, `${show(value)}${hint}`);
  }
  if (value < 0 || value > 127) {
    const [least, most] = rangeOf(layout);
    if (value < least || value > most) throw outOfRange(layout, what, show(value));
  }
  return isBig ? BigInt(value) : Number(value);
}

function outOfRange(layout: Layout, what: string, got: string): RangeError {
  const [least, most] = rangeOf(layout);
  return new RangeError(`${what} takes a whole number from ${least} to ${most} (${layout.name}); got ${got}`);
}

/** The number of a scope, a range or the like, given by number or by name. */
export const encodeNamed = (type: string, value: unknown, what: string): number =>
  encodeNumber(formOf(type)!.layout, value, what) as number;

function describe({ layout, isArray }: Form): string {
  if (isArray) return layout.code === typeCodes.info ? 'directives' : `an array (${layout.name}[])`;
  if (layout.code === typeCodes.status) return 'a status, by name or number';
  if (layout.names) return `a number or a name such as '${Object.keys(layout.names)[1]}' (${layout.name})`;
  if (isNumeric(layout)) return `a ${layout.kind === 'float' ? '' : 'whole '}number (${layout.name})`;
  switch (layout.kind) {
    case 'bool':
      return 'a boolean';
    case 'bytes':
      return 'a Uint8Array';
    case 'string':
    case 'fixedString':
      return 'a string';
    case 'struct':
      return `an object { ${layout.fields.map(([name]) => name).join(', ')} }`;
    case 'nothing':
      return layout.code === typeCodes.pointer ? 'a C pointer, which JavaScript cannot give' : 'undefined';
    default:
      return 'an array';
  }
}

export const wrongType = (what: string, forms: readonly Form[], got: unknown): TypeError =>
  new TypeError(`${what} takes ${forms.map(describe).join(' or ')}; got ${show(got)}`);
