// What ranks do in the tests of send and recv. Each function runs on three ranks.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Proc } from 'pmix';

const KiB = 1024;

/** Around each size at which a message takes another path. */
const sizes = [0, 1, 4000, 4001, 8160, 8161, 64 * KiB, 256 * KiB, 256 * KiB + 1, 3 * KiB * KiB];

const pattern = (size, salt) => Buffer.alloc(size, `${salt} of ${size} `);

function samples() {
  const cycle = new Map([['owner', new Proc('job', 1)]]);
  cycle.set('self', cycle);
  // prettier-ignore
  return [
    undefined, null, true, -0, NaN, 2n ** 70n, '', 'é😀', '\ud800', new Date(7), [1, , 3], // eslint-disable-line no-sparse-arrays
    new Proc('job'), { nspace: 'plain', rank: 1 }, cycle, new Set([new Proc('job', 2)]), Buffer.from('abc'),
    Int8Array.of(-1), Uint8ClampedArray.of(9), Float32Array.of(0.5), BigInt64Array.of(-1n), new Uint16Array(),
    Float64Array.of(1, 2, 3, 4).subarray(1, 3), new DataView(Uint8Array.of(1, 2).buffer), Uint8Array.of(5).buffer,
    { inner: Int32Array.of(1, 2) },
  ];
}

async function values(world) {
  const [next, previous] = [(world.rank + 1) % 3, (world.rank + 2) % 3];
  for (const sample of samples()) {
    const { value, source, tag } = await world.sendrecv(sample, next, { source: previous, tag: 7 });
    assert.deepEqual([value, source, tag], [sample, previous, 7]);
    const array = value?.inner ?? value;
    if (ArrayBuffer.isView(array)) assert.equal(array.buffer.byteLength, array.byteLength);
  }
  for (const size of sizes) {
    const { value } = await world.sendrecv(pattern(size, world.rank), next, { source: previous });
    assert.ok(value.equals(pattern(size, previous)) && value.buffer.byteLength === size);
    const shared = pattern(size, world.rank);
    assert.equal((await world.sendrecv(shared, next, { source: previous, into: shared })).value, shared);
    assert.ok(shared.equals(pattern(size, previous)));
    assert.ok((await world.sendrecv(shared, world.rank, { source: world.rank })).value.equals(shared));
  }
}

async function order(world) {
  if (world.rank > 0) {
    await Promise.all(
      sizes.flatMap((size) => [1, 2].map((tag) => world.send(pattern(size, tag), 0, { tag }))),
    );
    return;
  }
  for (const source of [2, 1])
    for (const size of sizes)
      assert.ok((await world.recv({ source, tag: 2 })).value.equals(pattern(size, 2)));
  const rest = await Promise.all([...sizes, ...sizes].map(() => world.recv()));
  for (const sender of [1, 2]) {
    const own = rest.filter(({ source, tag }) => source === sender && tag === 1);
    assert.deepEqual(
      own.map(({ value }) => value.length),
      sizes,
    );
  }
}

async function into(world) {
  if (world.rank === 1)
    for (const length of [3, 50_000]) await world.send(new Float64Array(length).fill(2), 0);
  if (world.rank > 0) return;
  for (const length of [3, 50_000]) {
    await assert.rejects(world.recv({ into: new Float64Array(2) }), {
      name: 'RangeError',
      message: /Array of \d+\./,
    });
    await assert.rejects(world.recv({ into: new Int32Array(1e6) }), {
      name: 'TypeError',
      message: /Float64Array/,
    });
    const room = new Float64Array(length + 2);
    const { value } = await world.recv({ into: room.subarray(1) });
    assert.deepEqual([value.length, value.buffer === room.buffer], [length, true]);
    assert.deepEqual([room[0], room[1], room[length], room[length + 1]], [0, 2, 2, 0]);
  }
}

/** The receives are aborted at every stage of a message's way. */
async function aborts(world) {
  const sent = Array.from({ length: 60 }, (_, index) => pattern([8, 100 * KiB, 600 * KiB][index % 3], index));
  if (world.rank === 1) for (const message of sent) await world.send(message, 0);
  if (world.rank === 2) {
    const late = pattern(600 * KiB, 'late');
    await assert.rejects(world.send(late, 1, { signal: AbortSignal.timeout(10) }), { name: 'TimeoutError' });
    late.fill(0);
  }
  for (let [index, attempt] = [0, 0]; world.rank === 0 && index < sent.length; attempt++) {
    const controller = new AbortController();
    [queueMicrotask, process.nextTick, setImmediate, setTimeout][attempt % 4](() => controller.abort('stop'));
    const options = { signal: controller.signal, into: attempt % 3 ? Buffer.alloc(600 * KiB) : undefined };
    const received = await world.recv(options).catch((reason) => assert.equal(reason, 'stop'));
    if (received) assert.ok(received.value.equals(sent[index++]), `message ${index}`);
  }
  await world.barrier();
  if (world.rank === 1) assert.ok((await world.recv()).value.equals(pattern(600 * KiB, 'late')));
}

async function backPressure(world) {
  const other = 1 - world.rank;
  const piece = new Uint8Array(256 * KiB - 128);
  // Both send first, as much as the manual allows.
  for (let round = 0; round < 6 && other >= 0; round++) {
    for (let count = 0; count < 4; count++) await world.send(piece, other);
    for (let count = 0; count < 4; count++) await world.recv({ source: other });
  }
  let sent = 0;
  const flood = async () => {
    for (; sent < 500; sent++) await world.send(new Uint32Array(2560).fill(sent), 0);
  };
  const flooding = world.rank === 2 && flood();
  await sleep(100);
  assert.ok((await world.allreduce(sent, 'max')) * 10 * KiB <= 1280 * KiB);
  for (let count = 0; count < 500 && world.rank === 0; count++)
    assert.equal((await world.recv()).value[9], count);
  await flooding;
}

async function badInput(world) {
  const { rank } = world;
  const refusals = [
    [() => world.send(1, 3), /a rank from 0 to 2; got 3/],
    [() => world.send(1, '0'), /send takes a rank/],
    [() => world.send(() => {}, 0), /what structuredClone can copy/],
    [() => world.send(1, 0, { tag: -1 }), /The option tag takes/],
    [() => world.recv({ src: 1 }), /has no field 'src'/],
    [() => world.recv({ source: 1.5 }), /The option source takes/],
    [() => world.recv({ into: [] }), /takes a typed array/],
    [() => world.sendrecv(Symbol(), 0), /what structuredClone can copy/],
    [() => world.gather(1, { root: 3 }), /The option root/],
    [() => world.allreduce(1, 'mean'), /takes 'sum', 'product', 'min', 'max' or a function/],
    [() => world.agree(1), /takes a boolean/],
    [() => world.join('name'), /leaders/],
    [() => world.accept({ path: 'x' }), /has no field 'path'/],
    // These are wrong at one rank alone, and fail on all.
    [() => world.allreduce(new Float64Array(rank === 2 ? 9000 : 3), 'sum'), /Float64Array\(9000\)/],
    [() => world.reduce(rank === 1 ? 1n : 1, 'max'), /max of bigints/],
    [() => world.allreduce(rank === 1 ? 'one' : 1, 'sum'), /a number, a bigint or a typed array; got 'one'/],
    [() => world.allgather(rank === 2 ? sleep : 1), /what structuredClone can copy/],
    [() => world.broadcast(sleep, { root: 1 }), /what structuredClone can copy/],
    [() => world.scatter([1, 2]), /each of the 3 members; got 2/],
    [() => world.alltoall(rank === 0 ? 5 : [1, 2, 3]), /takes an array/],
    [() => (rank === 0 ? world.agree(true) : world.dup()), /the same calls/],
    [() => world.allreduce(1, () => assert.fail('own error')), /own error/],
  ];
  for (const [call, message] of refusals) {
    await assert.rejects(call(), message);
    assert.equal(await world.allreduce(1, 'sum'), 3);
  }

  const own = new Uint8Array(100);
  void world.send(own, rank);
  structuredClone(own.buffer, { transfer: [own.buffer] });
  assert.equal((await world.recv({ source: rank })).value.length, 100);

  const doomed = new Uint8Array(600 * KiB);
  const sending = rank === 1 && assert.rejects(world.send(doomed, 0), /detached/);
  structuredClone(doomed.buffer, { transfer: [doomed.buffer] });
  await world.barrier();
  if (rank === 1) await sending.then(() => world.send('next', 0));
  if (rank === 0) assert.equal((await world.recv()).value, 'next');
}

/** Each rank calls the port that it has opened for its links. */
async function strangers(world, { client }) {
  const listed = execFileSync('ss', ['-Hltnp'], { encoding: 'utf8' }).split('\n');
  const { port } = JSON.parse(await client.get(client.self, 'node.pmix.address.1.0'));
  assert.ok(listed.some((line) => line.includes(`:${port} `) && line.includes(`pid=${process.pid},`)));
  const call = () => connect(port, '127.0.0.1').on('error', () => {});
  const silent = Array.from({ length: world.rank === 0 ? 300 : 1 }, call);
  for (const garbage of [randomBytes(48), randomBytes(100 * KiB), 'GET / HTTP/1.1\r\n'.repeat(9)]) {
    const socket = call().on('data', () => assert.fail('A stranger got an answer'));
    socket.write(garbage);
    await new Promise((resolve) => socket.on('close', resolve));
  }
  if (world.rank === 0)
    await Promise.any(silent.map((socket) => socket.closed || once(socket.resume(), 'close')));
  assert.deepEqual(
    await world.alltoall(Array(3).fill(pattern(20 * KiB, 0))),
    Array(3).fill(pattern(20 * KiB, 0)),
  );
  for (const socket of silent) socket.destroy();
}

/** The receive of a sendrecv has completed when its send fails. */
async function halfFailed(world) {
  const three = await world.dup();
  if (three.rank === 0) await three.send('kept', 1);
  if (three.rank === 2) await three.recv({ source: 1, tag: 1 });
  if (three.rank === 1) {
    const exchange = three.sendrecv(pattern(600 * KiB, 0), 2, { source: 0 });
    await Promise.all([
      assert.rejects(exchange, { code: 'PMIX_GROUP_LEFT' }),
      three.send('go', 2, { tag: 1 }),
    ]);
    assert.equal((await three.recv({ source: 0 })).value, 'kept');
  }
  await three.free();
}

/** A member that has freed the communicator fails only the calls that need it. */
async function leaving(world) {
  const three = await world.dup();
  const large = pattern(600 * KiB, 'last');
  if (three.rank === 0) return Promise.all([three.send(large, 1), three.free()]);
  await assert.rejects(three.recv({ source: 0, tag: 5 }), { code: 'PMIX_GROUP_LEFT' });
  await assert.rejects(three.send(1, 0), { code: 'PMIX_GROUP_LEFT' });
  assert.equal((await three.sendrecv('hi', 3 - three.rank, { source: 3 - three.rank })).value, 'hi');
  if (three.rank === 1) {
    assert.ok((await three.recv()).value.equals(large));
    await assert.rejects(three.recv(), { code: 'PMIX_GROUP_LEFT' });
  }
  await three.free();
  await assert.rejects(three.recv(), /has been freed/);
}

export const parts = { values, order, into, aborts, backPressure, badInput, strangers, halfFailed, leaving };
