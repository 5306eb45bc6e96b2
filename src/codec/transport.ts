// What happens to values inside libpmix, and how they are brought through unharmed.
import { inflateSync } from 'node:zlib';
import { dataTypes as c } from '../base/generated/constants.js';
import { show } from '../base/show.js';
import type { WireArray, WireValue } from '../binding/addon.js';
import { eitherHas } from '../quirks/index.js';
import { entriesOf, infoArray } from './types.js';

const wrappers = { exact: 'node.pmix.exact', interim: 'node.pmix.interim', item: 'node.pmix.item' };

const wrap = (key: string, value: WireValue) => infoArray([[key, 0, value]]);

/** libpmix sends a float or double as text with six decimals. */
function survives(code: number, number: unknown): boolean {
  if (Number.isInteger(number)) return true;
  const arrived = Number((number as number).toFixed(6));
  return code === c.PMIX_FLOAT
    ? Object.is(Math.fround(arrived), Math.fround(number as number))
    : Object.is(arrived, number);
}

const isFloating = (code: number) => code === c.PMIX_DOUBLE || code === c.PMIX_FLOAT;

function numbersOf([code, payload]: WireValue): WireArray {
  return code === c.PMIX_DATA_ARRAY ? ((payload as WireArray | null) ?? [code, null]) : [code, [payload]];
}

/** For a value of a named type, which has to travel as that. */
export function checkUnrounded(wire: WireValue, what: string): WireValue {
  if (wire[0] !== c.PMIX_DATA_ARRAY && !isFloating(wire[0])) return wire;
  const [code, numbers] = numbersOf(wire);
  const rounded = isFloating(code) ? numbers?.find((number) => !survives(code, number)) : undefined;
  if (rounded === undefined) return wire;
  throw new RangeError(
    `${what} has the number ${show(rounded)}, and libpmix sends only six decimals. A plain number, without ` +
      'typed(…) or an attribute, reaches this package exactly. For another language send a string, or round it ' +
      'with Number(x.toFixed(6)).',
  );
}

/** Numbers that libpmix would round travel as texts, in a wrapper that names their type. */
function unrounded(wire: WireValue): WireValue {
  const isArray = wire[0] === c.PMIX_DATA_ARRAY;
  const [code, numbers] = numbersOf(wire);
  if (!isFloating(code) || !numbers || numbers.every((number) => survives(code, number))) return wire;
  const type = `${code === c.PMIX_FLOAT ? 'float' : 'double'}${isArray ? '[]' : ''}`;
  return wrap(wrappers.exact, [c.PMIX_STRING, `${type} ${numbers.map(exactText).join(' ')}`]);
}

/** Directives take much more memory than values, which matters more than a warning once they are many. */
const mostItemsAsDirectives = 1024;

/**
 * A value whose type nobody named, in a form that libpmix carries well. A server prints a warning at each
 * commit for an array of values, which it cannot compare, so a mixed array travels as directives.
 */
export function forTransport(wire: WireValue): WireValue {
  const [type, items] = wire[0] === c.PMIX_DATA_ARRAY ? (wire[1] as WireArray) : [];
  if (type !== c.PMIX_VALUE || !items || items.length > mostItemsAsDirectives) return unrounded(wire);
  return infoArray(items.map((item) => [wrappers.item, 0, item as WireValue]));
}

const exactText = (number: unknown) => (Object.is(number, -0) ? '-0' : String(number));

/** Packed numbers are packed texts, so one with all its digits is unpacked as an exact number, also in C. */
export function unroundedToPack([code, numbers]: WireArray): WireArray {
  const exact = !isFloating(code) || !numbers || numbers.every((number) => survives(code, number));
  return exact ? [code, numbers] : [c.PMIX_STRING, numbers.map(exactText)];
}

function exactNumbers(text: string): WireValue {
  const [type = '', ...digits] = text.split(' ');
  const [code, numbers] = [type.startsWith('float') ? c.PMIX_FLOAT : c.PMIX_DOUBLE, digits.map(Number)];
  return type.endsWith('[]') ? [c.PMIX_DATA_ARRAY, [code, numbers]] : [code, numbers[0]];
}

/**
 * libpmix ignores a put that it takes for unchanged, and it compares arrays and structs wrongly. If `value` is
 * such a one, this is a value of another shape that is read as the same, to be put before it.
 */
export function interimFor(value: WireValue): WireValue | undefined {
  const [code, payload] = value;
  const items = code === c.PMIX_DATA_ARRAY ? (payload as WireArray)[1] : undefined;
  const isPlain = items ? typeof items[0] === 'number' && (payload as WireArray)[0] <= c.PMIX_DOUBLE : false;
  return Array.isArray(payload) && !isPlain ? wrap(wrappers.interim, value) : undefined;
}

/** What a struct has for a text that was left out. */
export const nullTextIn = (code: number): string | null =>
  code === c.PMIX_PROC_INFO && eitherHas('comparingNullTextCrashes') ? '' : null;

/**
 * PMIx_Put compresses a long string, and libpmix 5 and 6 do not undo that on a get. The form is the text's
 * length in four bytes, then a zlib stream. Bytes that are something else stay as they are.
 */
function uncompressed(wire: WireValue): WireValue {
  try {
    return [c.PMIX_STRING, inflateSync((wire[1] as Uint8Array).subarray(4)).toString()];
  } catch {
    return wire;
  }
}

export function withoutInterim(wire: WireValue): WireValue {
  const first = entriesOf(wire)?.[0];
  return first?.[0] === wrappers.interim ? first[2] : wire;
}

/** A value as its sender meant it. */
export function asSent(wire: WireValue): WireValue {
  if (wire[0] === c.PMIX_COMPRESSED_STRING) return uncompressed(wire);
  if (wire[0] !== c.PMIX_DATA_ARRAY) return wire;
  const entries = entriesOf(wire) ?? [];
  const [key, , inner] = entries[0] ?? [];
  if (key === wrappers.item) return [c.PMIX_DATA_ARRAY, [c.PMIX_VALUE, entries.map((entry) => entry[2])]];
  if (key === wrappers.interim) return asSent(inner!);
  return key === wrappers.exact && typeof inner![1] === 'string' ? exactNumbers(inner![1]) : wire;
}
