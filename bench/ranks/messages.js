// Usage: messages.js WORK COUNT. Rank 0 prints the figures, with times in microseconds. Nothing is warmed up.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Session } from 'pmix/session';
import { median } from '../statistics.js';

const session = await Session.init();
const world = await session.communicator(await session.group('mpi://WORLD'), 'bench');
const { rank } = world;

async function timeOfEach(count, work) {
  await world.barrier();
  const start = performance.now();
  for (let round = 0; round < count; round++) await work();
  return ((performance.now() - start) * 1000) / count;
}

async function pingPong(count, send, receive) {
  const halfTrip = async (size, trips) => {
    const bytes = Buffer.alloc(size, 1);
    const trip = async () => {
      if (rank === 1) await receive(bytes);
      await send(bytes);
      if (rank === 0) await receive(bytes);
    };
    return (await timeOfEach(trips, trip)) / 2;
  };
  return { small: await halfTrip(8, count), large: await halfTrip(4 << 20, count / 100) };
}

const works = {
  pingPong: (count) =>
    pingPong(
      count,
      (bytes) => world.send(bytes, 1 - rank),
      (into) => world.recv({ source: 1 - rank, into }),
    ),

  /** Counts the bytes that come, and neither frames nor copies them. */
  async bareSockets(count) {
    const server = createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    const accepted = once(server, 'connection');
    const port = await world.broadcast(server.address().port);
    const socket = (rank === 0 ? (await accepted)[0] : connect(port, '127.0.0.1')).setNoDelay(true);
    let [missing, wake] = [0, undefined];
    socket.on('data', ({ length }) => (missing -= length) <= 0 && wake?.());
    const receive = ({ length }) => (missing += length) > 0 && new Promise((resolve) => (wake = resolve));
    return pingPong(count, (bytes) => void socket.write(bytes), receive).finally(() =>
      [socket, server].forEach((one) => one.unref()),
    );
  },

  async allreduce(count) {
    const one = Float64Array.of(1);
    return { time: await timeOfEach(count, () => world.allreduce(one, 'sum')) };
  },

  async cycles(count) {
    const times = [];
    for (let cycle = 0; cycle < count; cycle++) {
      const start = performance.now();
      await (await world.dup()).free();
      times.push((performance.now() - start) * 1000);
    }
    return { time: median(times.slice(-50)) };
  },

  async wait(seconds) {
    await sleep(200);
    const before = process.cpuUsage();
    await (rank === 0 ? world.recv() : sleep(seconds * 1000).then(() => world.send(1, 0)));
    const { user, system } = process.cpuUsage(before);
    return { time: (user + system) / seconds };
  },
};

const figures = await works[process.argv[2]](Number(process.argv[3]));
if (rank === 0) console.log(JSON.stringify(figures));
await world.free();
await session.finalize();
