// Arbitrary JavaScript values for the fuzz test, from a seed. Ranks import this.
import { Proc, qualifier, required, typed } from 'pmix';

/** What hostile getters and traps throw. It is the one foreign error that a call may pass on. */
export const planted = new Error('planted');

const explode = () => {
  throw planted;
};

function detached() {
  const bytes = new Uint8Array(64);
  structuredClone(bytes.buffer, { transfer: [bytes.buffer] });
  return bytes;
}

function shrunk() {
  const buffer = new ArrayBuffer(64, { maxByteLength: 64 });
  const bytes = new Uint8Array(buffer, 32, 16);
  buffer.resize(1);
  return bytes;
}

function revoked() {
  const { proxy, revoke } = Proxy.revocable([], {});
  revoke();
  return proxy;
}

const cyclic = (container, key) => Object.assign(container, { [key]: container });
const nested = (depth, wrap) => Array.from({ length: depth }).reduce(wrap, 1);
const withGetter = (target, key, get) => Object.defineProperty(target, key, { get, enumerable: true });

/** A getter that passes the first check and then changes its answer. */
function fickle(target, key, ...answers) {
  let reads = 0;
  return withGetter(target, key, () => answers[Math.min(reads++, answers.length - 1)]);
}

/** An array that empties, or bytes that detach, while a later element is being read. */
function sabotaged(sabotage) {
  const list = [new Uint8Array(4096), undefined, new Uint8Array(1)];
  return withGetter(list, 1, () => (sabotage(list), new Uint8Array(1)));
}

const types = [
  'int8',
  'uint64',
  'float',
  'string',
  'proc',
  'byteObject',
  'info',
  'value',
  'envar',
  'procInfo',
];

// prettier-ignore
const constants = [
  undefined, null, true, false, 0, -0, -1, 1.5, NaN, Infinity, 2 ** 31, 2 ** 32 - 1, 2 ** 32, 2 ** 53, -(2 ** 63),
  0n, -1n, 2n ** 64n, '', ' ', '\0', 'a\0b', '\ud800', '%s%n', 'pmix.', '__proto__', 'é'.repeat(128),
  'x'.repeat(255), 'x'.repeat(256), 'x'.repeat(511), 'x'.repeat(512), 'x'.repeat(70_000), Symbol('hostile'),
];

// prettier-ignore
const makers = [
  () => [], () => ({}), () => [[]], () => [null], () => new Array(3), () => new Array(2 ** 32 - 1), () => [1, 'a', 2n],
  () => Object.create(null), () => JSON.parse('{"__proto__": {"a.b": 1}}'), () => explode, () => new Date(NaN),
  () => new Map([['a.b', 1]]), () => new Set([1]), () => Object('boxed'), () => /x/, () => Promise.resolve(),
  () => new Float64Array(3), () => new BigInt64Array(1), () => new Uint8Array(0), () => new ArrayBuffer(8),
  () => new DataView(new ArrayBuffer(8)), () => new Uint8Array(new SharedArrayBuffer(8)), detached, shrunk, revoked,
  () => Object.create(Uint8Array.prototype), () => Object.create(Proc.prototype), () => new Proxy(new Uint8Array(8), {}),
  () => Object.create(AbortSignal.prototype), () => withGetter(new Uint8Array(1), 'length', () => 2 ** 30),
  () => new Proxy({}, { get: explode, ownKeys: explode, has: explode, getPrototypeOf: explode }),
  () => new Proxy([], { get: (_, key) => (key === 'length' ? 3 : ([][key] ?? 7)) }),
  () => withGetter({}, 'a.b', explode), () => withGetter([], 0, explode), () => ({ toString: explode, valueOf: explode }),
  () => ({ [Symbol.iterator]: explode }), () => cyclic([], 0), () => cyclic({}, 'a.b'),
  () => nested(20_000, (inner) => [inner]), () => nested(20_000, (inner) => ({ 'a.b': inner })),
  () => fickle({ rank: 0 }, 'nspace', 'job', 7), () => fickle({ nspace: 'job' }, 'rank', 0, 'zero'),
  () => fickle([], 0, 'text', 7, {}), () => new Proc('', 0), () => new Proc('x'.repeat(300)), () => new Proc(null, -1),
  () => sabotaged((list) => (list.length = 0)),
  () => sabotaged(([bytes]) => structuredClone(bytes.buffer, { transfer: [bytes.buffer] })),
];

export class Hostile {
  #state;

  constructor(seed) {
    this.#state = seed;
  }

  below(limit) {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.#state / 2 ** 32) * limit);
  }

  pick(list) {
    return list[this.below(list.length)];
  }

  value() {
    const kind = this.below(10);
    if (kind < 4) return this.pick(constants);
    if (kind < 8) return this.pick(makers)();
    const inner = this.value();
    try {
      if (kind === 8) return typed(this.pick(types) + this.pick(['', '[]']), inner);
      return this.pick([required, qualifier, (value) => [value], (value) => ({ 'a.b': value })])(inner);
    } catch {
      return inner;
    }
  }

  /** A copy of a valid argument, or list of them, with one part at any depth replaced. */
  spoil(valid, isRoot = true) {
    const isContainer = Array.isArray(valid) || valid?.constructor === Object || valid instanceof Proc;
    const keys = isContainer ? Object.keys(valid) : [];
    if (keys.length === 0 || (!isRoot && this.below(3) === 0)) return isRoot ? [this.value()] : this.value();
    const key = this.pick(keys);
    return Object.assign(Array.isArray(valid) ? [...valid] : { ...valid }, {
      [key]: this.spoil(valid[key], false),
    });
  }
}

/**
 * Calls each method of `target` that `valid` gives arguments for, spoilt `rounds` times. Resolves to how many calls
 * were refused, and to the `faults`: errors that are not a refusal in plain words.
 */
export async function fuzz(target, valid, { seed, rounds }) {
  const hostile = new Hostile(seed);
  const report = { refused: 0, faults: [] };
  const accident =
    /Cannot read prop|Cannot convert|is not a function|is not iterable|Maximum call stack|Invalid array length/;
  for (const [method, args] of Object.entries(valid)) {
    for (let round = 0; round < rounds; round++) {
      // After a crash, the last of these says where it was.
      process.stderr.write(round === 0 ? `\n${method} ` : '.');
      const call = async () => {
        const result = await target[method](...hostile.spoil(args));
        await result?.[Symbol.asyncDispose]?.();
      };
      const outcome = call().catch((error) => {
        const isRefusal = /^(Type|Range|Pmix)Error$/.test(error?.name) && !accident.test(error.message);
        if (isRefusal || error === planted) report.refused++;
        else report.faults.push(`${method}, round ${round}: ${String(error?.stack).slice(0, 400)}`);
      });
      // A spoilt call can still be valid, and wait for something that never comes.
      let timer;
      await Promise.race([outcome, new Promise((resolve) => (timer = setTimeout(resolve, 50)))]);
      clearTimeout(timer);
    }
  }
  return report;
}
