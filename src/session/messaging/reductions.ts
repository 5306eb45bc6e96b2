import { show } from '../../base/show.js';
import type { Fold } from './collectives.js';
import { bytesOf, decode, encode, formatOf, kindOf, type TypedArray } from './values.js';

/** On typed arrays these work element by element, in the array's own type. */
export type Operator = 'sum' | 'product' | 'min' | 'max';

/** Bigints go through the same code. */
type Numbers = Float64Array;

/** One loop for each, so that V8 compiles it with the operator in place. */
const loops: Record<Operator, (a: Numbers, b: Numbers, to: Numbers) => void> = {
  sum(a, b, to) {
    for (let at = 0; at < to.length; at++) to[at] = a[at]! + b[at]!;
  },
  product(a, b, to) {
    // The product of two 32-bit integers can be too long for a number.
    if (/^(Int|Uint)32/.test(to[Symbol.toStringTag]))
      for (let at = 0; at < to.length; at++) to[at] = Math.imul(a[at]!, b[at]!);
    else for (let at = 0; at < to.length; at++) to[at] = a[at]! * b[at]!;
  },
  min(a, b, to) {
    for (let at = 0; at < to.length; at++) to[at] = least(a[at]!, b[at]!);
  },
  max(a, b, to) {
    for (let at = 0; at < to.length; at++) to[at] = greatest(a[at]!, b[at]!);
  },
};

const least = (a: number, b: number) => (typeof a === 'number' ? Math.min(a, b) : a < b ? a : b);
const greatest = (a: number, b: number) => (typeof a === 'number' ? Math.max(a, b) : a > b ? a : b);

/** Checks an operator. The result says what is reduced, in a way that all members have to share, and how. */
export function reductionOf(
  operator: unknown,
  operation: string,
): (value: unknown) => { what: string; fold: Fold } {
  if (typeof operator === 'string' && Object.hasOwn(loops, operator))
    return (value) => describe(value, operator as Operator, operation);
  throw new TypeError(
    `${operation} takes 'sum', 'product', 'min', 'max' or a function; got ${show(operator)}`,
  );
}

function describe(value: unknown, operator: Operator, operation: string): { what: string; fold: Fold } {
  const loop = loops[operator];
  const format = formatOf(value);
  if (format !== undefined) {
    const fold: Fold = (lower, higher, spare) => {
      const [a, b] = [decode(lower), decode(higher)] as [Numbers, Numbers];
      const to = spare === lower ? a : b;
      loop(a, b, to);
      return { format: spare.format, bytes: bytesOf(to) };
    };
    return { what: `${operator} of ${kindOf(format)!.name}(${(value as TypedArray).length})`, fold };
  }
  if (typeof value !== 'number' && typeof value !== 'bigint') {
    throw new TypeError(
      `${operation} with ${show(operator)} takes a number, a bigint or a typed array; got ${show(value)}`,
    );
  }
  const fold: Fold = (lower, higher) => {
    const [a, b] = [[decode(lower)], [decode(higher)]] as unknown as [Numbers, Numbers];
    loop(a, b, a);
    return encode(a[0], operation);
  };
  return { what: `${operator} of ${typeof value}s`, fold };
}
