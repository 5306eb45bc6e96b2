// What sessions do with process sets and between jobs, on one node and on two.
/* global Proc, child, verb */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { openWorld } from './communicators.js';
import { checkout } from './stack.js';

const scope = { openWorld, child: join(checkout, 'test/programs/session-child.js') };

export function defineProcessSetTests({ launch }) {
  it('builds communicators of two sets and of their union', async () => {
    const run = async (pmix, { rank }) => {
      const { Session } = await import('pmix/session');
      const session = await Session.init();
      const listed = (await session.psets()).filter(({ kind }) => kind !== 'group');
      const [ocean, ice] = [await session.group('ocean'), await session.group('ice')];
      const own = await session.communicator(ocean.has(pmix.self) ? ocean : ice, 'model');
      const both = await session.communicator(ice.union(ocean), 'coupled');
      const asSet = await session.pset(both.id);
      assert.deepEqual([asSet.kind, asSet.group.compare(both.group)], ['group', 'identical']);

      const ids = await both.allgather(own.id);
      const hosts = await both.allgather(await pmix.get(pmix.self, 'PMIX_HOSTNAME'));
      // PRRTE 3 knows a group only on its members' nodes.
      if (hosts[0] === hosts[both.rank])
        assert.equal((await session.group(ids[0])).compare(ice), 'identical');
      const neighbours = both.group.members.filter((_, other) => hosts[other] === hosts[both.rank]);
      const node = await session.group('mpix://SHARED');
      assert.deepEqual(new Set(node.members.map(String)), new Set(neighbours.map(String)));

      const result = {
        listed: listed
          .filter(({ kind }) => kind !== 'node')
          .map(({ name, kind, size }) => [name, kind, size]),
        own: await own.allgather(rank),
        both: await both.allgather(rank),
      };
      const copies = await Promise.all([own, both].flatMap((comm) => [comm.dup(), comm.dup()]));
      const groupNames = { keys: ['PMIX_QUERY_GROUP_NAMES'], qualifiers: { PMIX_QUERY_REFRESH_CACHE: true } };
      const atLauncher = async () => String((await pmix.queryInfo([groupNames])).PMIX_QUERY_GROUP_NAMES);
      for (const { id } of copies) assert.ok((await atLauncher()).includes(id));
      assert.equal(await pmix.get(new Proc(both.id, 1), 'PMIX_GROUP_LOCAL_CID'), both.localCids[1]);
      await Promise.all([own, both, ...copies].map((comm) => comm.free()));
      return result;
    };
    const job = await launch([
      { count: 4, pset: 'ocean', run },
      { count: 3, pset: 'ice', run },
    ]);
    for (const [rank, result] of (await job.results()).entries()) {
      assert.deepEqual(result, {
        listed: [
          ['mpi://WORLD', 'world', 7],
          ['mpi://SELF', 'self', 1],
          ['ocean', 'launcher', 4],
          ['ice', 'launcher', 3],
        ],
        own: rank < 4 ? [0, 1, 2, 3] : [4, 5, 6],
        both: [4, 5, 6, 0, 1, 2, 3],
      });
    }
  });

  it('sees a set come with a later job, builds a communicator with it, and sees it go', async () => {
    const running = await launch({
      pset: 'land',
      run: async (pmix, { send }) => {
        const { Session } = await import('pmix/session');
        const session = await Session.init();
        const names = async () => (await session.psets()).map(({ name }) => name);
        const watch = session.watch({ interval: 100 });
        const changeOfRiver = async () => {
          for (;;) {
            const { value } = await watch.next();
            if (value.set.name === 'river') return value;
          }
        };
        const indices = [];
        for (let visit = 0; visit < 2; visit++) {
          assert.ok(!(await names()).includes('river'));
          await assert.rejects(session.pset('river'), { code: 'PMIX_ERR_NOT_FOUND' });
          send('ready');
          const { type, set } = await changeOfRiver();
          assert.deepEqual([type, set.size, set.group.has(pmix.self)], ['added', 2, false]);
          assert.ok((await names()).includes('river'));
          assert.equal((await session.pset(set.index)).name, 'river');
          const comm = await session.communicator((await session.group('land')).union(set.group), 'delta');
          assert.deepEqual(await comm.allgather('land'), ['land', 'river', 'river']);
          await comm.free();
          assert.equal((await changeOfRiver()).type, 'removed');
          await assert.rejects(session.pset(set.index), /no process set 'river'/);
          indices.push(set.index);
        }
        await assert.rejects(session.pset(1000), RangeError);
        await session.finalize();
        return indices;
      },
    });
    const run = async () => {
      const { Session } = await import('pmix/session');
      const session = await Session.init();
      const both = (await session.group('land')).union(await session.group('river'));
      const comm = await session.communicator(both, 'delta');
      const names = await comm.allgather('river');
      await comm.free();
      return names;
    };
    for (let visit = 0; visit < 2; visit++) {
      await running.ranks[0].receive();
      const later = await launch([
        { pset: 'river', run },
        { pset: 'river', run },
      ]);
      assert.deepEqual(await later.results(), Array(2).fill(['land', 'river', 'river']));
    }
    const [[first, second]] = await running.results();
    assert.equal(first, second);
  });

  it('reports each of three sets once to a watch that starts after them', async () => {
    const run = async (pmix) => {
      const { Session } = await import('pmix/session');
      const session = await Session.init();
      const mark = `mark-${pmix.self.rank}`;
      const seen = [];
      let group;
      for await (const { type, set } of session.watch({ interval: 20 })) {
        if (set.kind === 'launcher' || set.name === mark) seen.push(`${type} ${set.name}`);
        if (set.name === 'mpi://SELF')
          group = await pmix.groupConstruct(mark, [pmix.self], { PMIX_GROUP_ASSIGN_CONTEXT_ID: true });
        if (set.name === mark && type === 'removed') break;
        if (set.name === mark) await group.destruct();
      }
      assert.equal((await session.waitForPset('b')).size, 1);
      const signal = AbortSignal.timeout(50);
      await assert.rejects(session.waitForPset('invented', { signal }), { name: 'TimeoutError' });
      const waiting = assert.rejects(session.waitForPset('invented'), { code: 'PMIX_ERR_INIT' });
      await session.finalize();
      await waiting;
      return seen;
    };
    const job = await launch(['a', 'b', 'c'].map((pset) => ({ pset, run })));
    for (const [rank, seen] of (await job.results()).entries()) {
      assert.deepEqual(seen, ['added a', 'added b', 'added c', `added mark-${rank}`, `removed mark-${rank}`]);
    }
  });
}

export function defineJoinTests({ launch, run }) {
  it('joins two jobs by accept and connect, and again on the same port', async () => {
    const side = (verb) => ({ scope: { openWorld, verb } });
    const meet = async (pmix, { rank }) => {
      const { session, world } = await openWorld();
      assert.equal(await session.parent(), undefined);
      const own = await world.split(0, -rank);
      const results = [];
      for (let round = 0; round < 2; round++) {
        const joined = await own[verb]('harbour');
        assert.equal(joined.group.difference(joined.remote).compare(own.group), 'identical');
        assert.equal(typeof joined.contextId, 'bigint');
        results.push(await joined.allgather(`${verb} ${rank}`));
        await joined.free();
      }
      await assert.rejects(own.accept('wharf'), /Both sides of the port 'wharf' called accept/);
      return results;
    };
    const both = await Promise.all([run(2, meet, side('connect')), run(3, meet, side('accept'))]);
    const order = ['accept 2', 'accept 1', 'accept 0', 'connect 1', 'connect 0'];
    assert.deepEqual(both.flat(), Array(5).fill([order, order]));
  });

  it('spawns a joined communicator, and fails on all members when the job does not join', async () => {
    const results = await run(
      2,
      async (pmix, { rank }) => {
        const { world } = await openWorld();
        const apps = [{ command: process.execPath, args: [child], count: 2 }];
        const unbound = { PMIX_BINDTO: 'none' };
        const grown = await world.spawn(rank === 1 ? apps : [], unbound, { root: 1 });
        const words = await grown.allgather(`parent ${rank}`);
        const shrunk = await grown.shrink();
        assert.equal(shrunk.group.compare(world.group), 'identical');

        await assert.rejects(world.spawn([{ command: 'node', cuont: 2 }]), /has no field 'cuont'/);
        const failure = {
          code: 'PMIX_GROUP_MEMBER_FAILED',
          message: /A process of the job \S+ has ended without joining\.$/,
        };
        // The news is of a whole job in one case and of a single rank in the other.
        const [ends, lingers] = [{ command: 'true' }, { command: 'sleep', args: ['2'] }];
        await assert.rejects(world.spawn([ends], unbound), failure);
        await assert.rejects(world.spawn([ends, lingers], unbound), failure);
        await world.barrier();
        return words;
      },
      { scope },
    );
    assert.deepEqual(results, Array(2).fill(['parent 0', 'parent 1', 'child 0 of 2', 'child 1 of 2']));
  });

  it('shrinks after each of two members is killed', async () => {
    const survive = async (pmix, { rank }) => {
      const { world } = await openWorld();
      await world.barrier();
      if (rank === 1) process.kill(process.pid, 'SIGKILL');
      const failure = { code: 'PMIX_GROUP_MEMBER_FAILED', operation: 'barrier' };
      await assert.rejects(world.barrier(), failure);
      const three = await world.shrink();
      await world.free();
      const before = await three.allgather(rank);
      if (rank === 3) process.kill(process.pid, 'SIGKILL');
      const two = await three.shrink();
      assert.deepEqual(two.group.members, [new Proc(pmix.job.nspace, 0), new Proc(pmix.job.nspace, 2)]);
      const after = await two.allgather(rank);
      await two.free();
      return [before, after];
    };
    const job = await launch({ count: 4, run: survive }, { scope, recoverable: true });
    const { ranks } = await job.wait();
    for (const rank of [0, 2]) {
      assert.ifError(ranks[rank].error);
      assert.deepEqual(ranks[rank].value, [
        [0, 2, 3],
        [0, 2],
      ]);
    }
  });
}
