// Seeded collectives, each with what a serial program makes of the same values.
import assert from 'node:assert/strict';
import { generator } from '../random-values.js';

const arrayKinds = [Int8Array, Uint16Array, Int32Array, Uint32Array, Float64Array, BigInt64Array];
const lengths = [0, 1, 5, 2048, 2049, 20_000];

const operators = {
  sum: (a, b) => a + b,
  product: (a, b) => a * b,
  min: (a, b) => (a < b ? a : b),
  max: (a, b) => (a > b ? a : b),
};

/** In exact arithmetic, cut to the array's type at the end. */
function reduceSerially(values, operator) {
  const [first] = values;
  if (!ArrayBuffer.isView(first)) return values.reduce(operators[operator]);
  if (first instanceof Float64Array)
    return first.map((_, at) =>
      reduceSerially(
        values.map((array) => array[at]),
        operator,
      ),
    );
  return first.map((_, at) => {
    const exact = values.map((array) => BigInt(array[at])).reduce(operators[operator]);
    return first instanceof BigInt64Array ? exact : Number(BigInt.asIntN(32, exact));
  });
}

/** Every rank draws all ranks' values from the same seed. Each gives the call, and what it has to return here. */
export function drawCalls(comm, seed) {
  const { rank, size } = comm;
  const random = generator(seed);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const each = (make) => Array.from({ length: size }, (_, one) => make(one));
  const root = Math.floor(random() * size);
  const atRoot = (value) => (rank === root ? value : undefined);

  function arrayOf(Kind, length) {
    const [start, stride] = [random(), random()].map((part) => Math.floor(part * 2 ** 31));
    // Doubles are small whole numbers here, whose sums and products are exact in any order.
    const element = (at) => (Kind === Float64Array ? 1 + ((start + at * stride) % 50) : start + at * stride);
    return new Kind(length).map((_, at) => (Kind === BigInt64Array ? BigInt(element(at)) : element(at)));
  }
  const anyValue = () =>
    pick([
      () => arrayOf(pick(arrayKinds), pick(lengths)),
      () => ({ text: 'x'.repeat(pick(lengths)), number: random() }),
      () => random(),
      () => undefined,
    ])();
  function reducible() {
    const [Kind, length, shape] = [pick(arrayKinds), pick(lengths.slice(0, -1)), random()];
    const scalar = () => Math.floor(random() * 99) - 49 || 1;
    return each(() =>
      shape < 0.2 ? scalar() : shape < 0.4 ? BigInt(scalar()) << 70n : arrayOf(Kind, length),
    );
  }
  const reduction = (call, expected) => {
    const [values, operator] = [reducible(), pick(Object.keys(operators))];
    return [() => call(values[rank], operator), expected(reduceSerially(values, operator))];
  };
  const nested = (a, b) => `(${a} ${b})`;
  const withValues = (make) => () => make(each(anyValue));

  return {
    barrier: () => [() => comm.barrier(), undefined],
    broadcast: withValues((values) => [() => comm.broadcast(values[rank], { root }), values[root]]),
    allgather: withValues((values) => [() => comm.allgather(values[rank]), values]),
    gather: withValues((values) => [() => comm.gather(values[rank], { root }), atRoot(values)]),
    scatter: withValues((values) => [() => comm.scatter(atRoot(values), { root }), values[rank]]),
    alltoall() {
      const lists = each(() => each(anyValue));
      return [() => comm.alltoall(lists[rank]), lists.map((list) => list[rank])];
    },
    allreduce: () =>
      reduction(
        (...args) => comm.allreduce(...args),
        (result) => result,
      ),
    reduce: () => reduction((...args) => comm.reduce(...args, { root }), atRoot),
    allreduceByFunction: () => [() => comm.allreduce(rank, nested), each((one) => one).reduce(nested)],
    reduceByFunction: () => [
      () => comm.reduce(rank, nested, { root }),
      atRoot(each((one) => one).reduce(nested)),
    ],
    agree() {
      const flags = each(() => random() < 0.85);
      return [() => comm.agree(flags[rank]), flags.every(Boolean)];
    },
    sendrecv: withValues((values) => {
      const source = (rank + size - 1) % size;
      return [
        async () => (await comm.sendrecv(values[rank], (rank + 1) % size, { source })).value,
        values[source],
      ];
    }),
  };
}

/** Makes every kind of call on communicators of every size up to the world's, some without waiting in between. */
export async function checkAgainstSerial(world, seed) {
  for (let cut = 0; cut <= world.size / 2; cut++) {
    const comm = await world.split(world.rank < cut ? 0 : 1, -world.rank);
    for (let round = 0; round < 4; round++) {
      const drawn = Object.entries(drawCalls(comm, seed + 10 * cut + round)).map(([name, draw]) => [
        name,
        ...draw(),
      ]);
      const results = [];
      for (const [, call] of drawn) results.push(round % 2 ? call() : await call());
      for (const [at, [name, , expected]] of drawn.entries())
        assert.deepEqual(
          await results[at],
          expected,
          `${name}, size ${comm.size}, round ${round}, seed ${seed}`,
        );
    }
    await comm.free();
  }
  const noise = generator(seed + world.rank);
  const sum = await world.allreduce(
    Float64Array.from({ length: 50 }, () => noise() * 10 ** (noise() * 9)),
    'sum',
  );
  return Buffer.from(sum.buffer).toString('hex');
}
