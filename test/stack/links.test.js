// The links under communicators: the choice of a transport, and what UCX must leave alone.
/* global Proc, sleep, file */
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openWorld } from '../support/communicators.js';
import { onEachLauncher } from '../support/launch.js';
import { checkout, pmixCommand } from '../support/stack.js';

const scope = { openWorld };
const noUcx = { NODE_PMIX_UCX: '/no/such/libucp.so.0' };

function defineChoice({ run, launch }) {
  it('takes UCX between the members that have it, and sockets for the others', async () => {
    const work = async () => {
      const { world } = await openWorld();
      const pair = await world.split(world.rank >> 1);
      const got = await world.alltoall(Array(3).fill(new Uint8Array(50_000).fill(world.rank)));
      return [world.transport, pair.transport, got.map((bytes) => bytes.at(-1))];
    };
    const job = await launch(
      [
        { count: 2, run: work },
        { env: noUcx, run: work },
      ],
      { scope },
    );
    const withUcx = ['mixed', 'ucx', [0, 1, 2]];
    assert.deepEqual(await job.results(), [withUcx, withUcx, ['tcp', 'tcp', [0, 1, 2]]]);
  });

  it('fails with the reason when only one end insists on UCX', async () => {
    const work = async (pmix, { rank }) => {
      process.env.NODE_PMIX_TRANSPORT = ['tcp', 'ucx'][rank];
      return (await openWorld().catch((error) => error)).message;
    };
    assert.match((await run(2, work, { scope }))[1], /ucx at only one end/);
  });

  it('refuses a setting that it cannot follow, and works once that is gone', async () => {
    const work = async () => {
      for (const [name, value, message] of [
        ['NODE_PMIX_TRANSPORT', 'ucx', /NODE_PMIX_TRANSPORT is ucx, but \/no\/such/],
        ['NODE_PMIX_TRANSPORT', 'pigeon', /takes ucx or tcp; got 'pigeon'/],
        ['NODE_PMIX_INTERFACE', 'pigeon', /is 'pigeon', but this node has lo/],
      ]) {
        process.env[name] = value;
        await assert.rejects(openWorld(), message);
        delete process.env[name];
      }
      process.env.NODE_PMIX_INTERFACE = 'lo';
      return (await openWorld()).world.allreduce(1, 'sum');
    };
    assert.deepEqual(await run(2, work, { scope, env: noUcx }), [2, 2]);
  });
}

function defineManners({ run, launch }) {
  it("leaves V8's signal handlers, the C library's code and the environment as they were", async () => {
    const work = async () => {
      const { readFileSync } = await import('node:fs');
      const state = () => [
        /SigCgt.*/.exec(readFileSync('/proc/self/status', 'utf8'))[0],
        /r-xp .*\/libc\.so[^]*?(Private_Dirty.*)/.exec(readFileSync('/proc/self/smaps', 'utf8'))[1],
        Object.keys(process.env).filter((name) => name.startsWith('UCX')),
      ];
      const before = state();
      const { world } = await openWorld();
      await world.allgather(new Uint8Array(1 << 20));
      assert.deepEqual([world.transport, state()], ['ucx', before]);
      // A module with no memory pages, whose one function reads address 0.
      const hex = '0061736d010000000105016000017f0302010005030100000705010166' + '00000a0901070041002802000b';
      const { instance } = await WebAssembly.instantiate(Buffer.from(hex, 'hex'));
      assert.throws(instance.exports.f, /out of bounds/);
    };
    await run(2, work, { scope });
  });

  it('opens few links, and closes all with the last session', async () => {
    const work = async (pmix) => {
      const { readdirSync, readlinkSync, existsSync } = await import('node:fs');
      const { execFileSync } = await import('node:child_process');
      const connections = () =>
        execFileSync('ss', ['-Htnp'], { encoding: 'utf8' }).split(`pid=${process.pid},`).length;
      const open = () =>
        readdirSync('/proc/self/fd')
          .map((name) => `/proc/self/fd/${name}`)
          .filter(existsSync);
      const epolls = () => open().filter((path) => readlinkSync(path).includes('eventpoll')).length;
      const [before, epollsBefore, descriptors, links] = [connections(), epolls(), [], new Set()];
      for (let round = 0; round < 3; round++) {
        const { session, world } = await openWorld();
        await world.gather(await world.allreduce(1, 'sum'));
        await pmix.fence();
        links.add(connections() - before);
        await world.free();
        await session.finalize();
        // UCX is stopped up to two turns of the event loop after the last socket has closed.
        while (connections() > before || epolls() > epollsBefore) await sleep(10);
        await pmix.fence();
        descriptors.push(open().length);
      }
      return [...links, descriptors[2] - descriptors[1]];
    };
    assert.deepEqual(await run(8, work, { scope }), Array(8).fill([3, 0]));
  });

  it('serves two threads of a process at once, and outlives one that is terminated in a transfer', async () => {
    const work = async () => {
      const { Worker } = await import('node:worker_threads');
      const { on, once } = await import('node:events');
      const { world } = await openWorld();
      for (let round = 0; round < 5; round++) {
        const worker = new Worker(file);
        const [ended, messages] = [once(worker, 'exit'), on(worker, 'message')];
        await messages.next();
        await world.barrier();
        if (world.rank === 0) await worker.terminate();
        else assert.deepEqual((await messages.next()).value, ['PMIX_GROUP_MEMBER_FAILED']);
        await ended;
      }
      return world.allreduce(1, 'sum');
    };
    const program = join(checkout, 'test/programs/streaming-worker.js');
    assert.deepEqual(await run(2, work, { scope: { openWorld, file: program } }), [2, 2]);
  });

  it('survives the loss of an array that a message is flowing into', async () => {
    const work = async () => {
      const { blockFor } = await import('../support/messaging/endings.js');
      const { world } = await openWorld();
      if (world.rank === 1) {
        const stalls = setInterval(blockFor, 1, 20);
        await world.send(new Uint8Array(64 << 20).fill(1), 0).catch(() => {});
        return clearInterval(stalls);
      }
      const into = new Uint8Array(new ArrayBuffer(64 << 20, { maxByteLength: 64 << 20 }));
      const receiving = assert.rejects(world.recv({ into }), { code: 'PMIX_GROUP_MEMBER_FAILED' });
      while (into[0] === 0) await sleep(1);
      into.buffer.resize(0);
      await receiving;
    };
    await run(2, work, { scope });
  });

  it('fails all calls when a link between two live members breaks, and the others shrink alike', async () => {
    const work = async () => {
      const { world } = await openWorld();
      await world.barrier();
      const { owner, channel } = world.context;
      if (world.rank === 0)
        setTimeout(() => owner.endpoint.linkTo(channel.addresses[1]).socket.destroy(), 10);
      const repeat = async () => {
        for (;;) await world.allreduce(1, 'sum');
      };
      await assert.rejects(repeat(), { code: 'PMIX_GROUP_MEMBER_FAILED' });
      return world.shrink().then(
        ({ group }) => group.members.map(({ rank }) => rank).join(''),
        ({ code }) => code,
      );
    };
    const [, , third, fourth] = await run(4, work, { scope });
    assert.match(third, /^[01]?23$/);
    assert.equal(fourth, third);
  });

  it("takes the launcher's word for the failure of a member whose links stay open", async () => {
    const work = async (pmix, { rank, send, receive }) => {
      const { world } = await openWorld();
      await world.barrier();
      send('ready');
      await receive();
      const frozen = new Proc(pmix.job.nspace, 2);
      if (rank === 0)
        await pmix.notifyEvent('PMIX_ERR_PROC_ABORTED', 'PMIX_RANGE_NAMESPACE', {
          PMIX_EVENT_AFFECTED_PROC: frozen,
        });
      await assert.rejects(world.recv({ source: 2 }), { failed: [frozen] });
      send(await (await world.shrink()).allgather(rank));
      await receive();
    };
    const job = await launch({ count: 3, run: work }, { scope, recoverable: true });
    await job.receive();
    job.ranks[2].kill('SIGSTOP');
    for (const rank of [0, 1]) job.ranks[rank].send('go');
    for (const rank of [0, 1]) assert.deepEqual(await job.ranks[rank].receive(), [0, 1]);
    await job.kill();
  });

  it("leaves alone a file that is not a meeting's, and removes its own when the wait is aborted", async () => {
    const path = join(mkdtempSync(join(tmpdir(), 'meeting-')), 'notes');
    writeFileSync(path, 'mine');
    const work = async () => {
      const { world } = await openWorld();
      for (const verb of ['accept', 'connect']) {
        await assert.rejects(world[verb]({ file }), { code: 'PMIX_ERR_EXISTS' });
        await assert.rejects(world[verb]({ file: `${file}/below` }), /ENOTDIR/);
        const signal = AbortSignal.timeout(world.rank === 0 ? 50 : 30_000);
        await assert.rejects(world[verb]({ file: `${file}.free` }, { signal }), { name: 'TimeoutError' });
      }
      await world.barrier();
    };
    await run(2, work, { scope: { openWorld, file: path } });
    assert.deepEqual([readFileSync(path, 'utf8'), existsSync(`${path}.free`)], ['mine', false]);
  });
}

onEachLauncher('links', (suite) => [defineChoice, defineManners].forEach((define) => define(suite)), {
  only: ['local'],
});

describe('pmix doctor', () => {
  const [node, ...args] = [...pmixCommand, 'doctor'];
  const options = (env) => ({ encoding: 'utf8', env: { ...process.env, ...env } });

  it('says which transport is in use', () => {
    const transport = (env) =>
      JSON.parse(spawnSync(node, [...args, '--json'], options(env)).stdout).transport;
    const { withinNode, ucx } = transport();
    assert.deepEqual([withinNode, existsSync(ucx.path)], ['ucx', true]);
    assert.match(transport(noUcx).reason, /no\/such/);
    const forced = options({ ...noUcx, NODE_PMIX_TRANSPORT: 'ucx' });
    assert.throws(() => execFileSync(node, args, forced), {
      stdout: /Problem: .*NODE_PMIX_TRANSPORT is ucx, but/,
    });
  });
});
