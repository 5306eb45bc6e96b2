// Seeded random values of the kinds that a program stores, each with what it must be read back as.
import { Proc, typed } from 'pmix';

export const seed = Number(process.env.NODE_PMIX_TEST_SEED ?? 1);

/** Numbers from 0 up to 1, always the same for a seed. */
export function generator(start) {
  let state = start * 2654435761 + 1;
  return () => (state = (state * 48271 + 11) % 2147483647) / 2147483647;
}

const awkwardNumbers = [0, -0, NaN, Infinity, -Infinity, 5e-324, 1e-7, 0.1, 1 / 3, 1e21, Number.MAX_VALUE];
const characters = [...'aZ09 ,:=%\\"\'\n\t\x01\x7fé✓😀'];
const integerBits = {
  int8: 8,
  int16: 16,
  int32: 32,
  int64: 64,
  uint8: 8,
  uint16: 16,
  uint32: 32,
  uint64: 64,
};

/** `next()` gives [input, expected]. */
export function randomValues(start) {
  const random = generator(start);
  const below = (limit) => Math.floor(random() * limit);
  const pick = (choices) => choices[below(choices.length)];
  const some = (least, most, make) => Array.from({ length: least + below(most - least + 1) }, make);
  const same = (value) => [value, value];

  const bits = () =>
    pick([0n, -1n, 1n << BigInt(below(64)), BigInt(below(2 ** 31)) ** 3n]) - BigInt(below(2));
  const number = () =>
    pick([pick(awkwardNumbers), below(2000) - 1000, (random() - 0.5) * 10 ** (below(40) - 20)]);
  const text = () => some(0, pick([3, 40, 40, 6000]), () => pick(characters)).join('');
  const bytes = () => Uint8Array.from(some(0, pick([2, 300]), () => below(256)));
  const proc = () => new Proc(`job${below(9)}`, pick([0, below(2 ** 31), 4294967294]));
  const plain = [() => random() < 0.5, number, () => BigInt.asIntN(64, bits()), text, bytes, proc];

  function integers() {
    const type = pick(Object.keys(integerBits));
    const cut = type.startsWith('u') ? BigInt.asUintN : BigInt.asIntN;
    const one = () => (integerBits[type] === 64 ? BigInt : Number)(cut(integerBits[type], bits()));
    const value = random() < 0.5 ? one() : some(0, 5, one);
    return [typed(Array.isArray(value) ? `${type}[]` : type, value), value];
  }

  function typedArray() {
    const array = pick([Float64Array, Float32Array, Int32Array]).from(some(0, 6, number));
    return [array, [...array]];
  }

  const leaves = [() => same(pick(plain)()), () => same(some(1, 4, pick(plain))), integers, typedArray];

  function next(depth = 0) {
    if (depth >= 4 || random() < 0.55) return pick(leaves)();
    const parts = some(1, 4, () => next(depth + 1));
    if (random() < 0.5) return [parts.map(([input]) => input), parts.map(([, expected]) => expected)];
    const entries = (side) => parts.map((part, at) => [`key ${at}`, part[side]]);
    return [typed('info[]', entries(0)), Object.fromEntries(entries(1))];
  }
  return next;
}
