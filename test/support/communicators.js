// What communicators do on every launcher, on one node and on two, with the launcher's groups and with groups by fences.
/* global sleep */
import assert from 'node:assert/strict';

/** For a rank's `scope`: a new session, and a communicator of its job. */
export async function openWorld(tag = 'world') {
  const { Session } = await import('pmix/session');
  const session = await Session.init();
  return { session, world: await session.communicator(await session.group('mpi://WORLD'), tag) };
}

const scope = { openWorld };

export function defineCommunicatorTests({ run, launch }) {
  it('gives communicators with their collectives, split, dup and free', async () => {
    const results = await run(
      4,
      async (pmix, { rank }) => {
        const { session, world } = await openWorld('a tag, with a comma');
        assert.deepEqual([world.rank, world.size, world.remote.size], [rank, 4, 0]);
        await world.barrier();
        const rich = (of) => ({ of, big: 2n ** 60n, map: new Map([[of, undefined]]) });
        assert.deepEqual(await world.allgather(rich(rank)), [0, 1, 2, 3].map(rich));
        assert.equal(await world.broadcast(`from ${rank}`, { root: 2 }), 'from 2');
        const { createHash } = await import('node:crypto');
        const noise = createHash('shake128', { outputLength: 1_000_000 }).digest();
        assert.ok(noise.equals(await world.broadcast(rank === 0 ? noise : undefined)));

        const part = await world.split(rank === 1 ? undefined : rank % 3, -rank);
        const partners = await part?.allgather(rank);
        const copy = await world.dup();
        assert.equal(copy.group.compare(world.group), 'identical');
        const backwards = await session.communicator(world.group.include([3, 2, 1, 0]), world.tag);
        assert.deepEqual(await backwards.allgather(rank), [3, 2, 1, 0]);
        const tied = await backwards.split(0);
        assert.equal(tied.rank, 3 - rank);

        await copy.free();
        await copy.free();
        await assert.rejects(copy.barrier(), /has been freed/);
        const again = await session.communicator(world.group, world.tag);
        const contextIds = [world, backwards, tied, again].map((comm) => comm.contextId);
        const cids = [world, copy, again].map((comm) => comm.localCids);
        await Promise.all([world, part, backwards, tied, again].map((comm) => comm?.free()));
        await session.finalize();
        return { partners, contextIds, cids };
      },
      { scope },
    );
    assert.deepEqual(
      results.map(({ partners }) => partners),
      [[3, 0], undefined, [2], [3, 0]],
    );
    for (const { contextIds, cids } of results) {
      assert.deepEqual(contextIds, results[0].contextIds);
      assert.equal(new Set(contextIds.filter((id) => typeof id === 'bigint')).size, 4);
      assert.deepEqual(cids, [
        [0n, 0n, 0n, 0n],
        [2n, 1n, 2n, 2n],
        [2n, 1n, 2n, 2n],
      ]);
    }
  });

  it('keeps sessions apart, and survives mistakes, aborts and members that leave', async () => {
    const remaining = await run(
      3,
      async (pmix, { rank, barrier }) => {
        const late = (turn) => sleep(rank === turn ? 150 : 0);
        const [a, b] = await Promise.all([
          late(0).then(() => openWorld('a')),
          late(1).then(() => openWorld('b')),
        ]);
        const talk = async ({ world }, turn) => {
          for (let round = 0; round < 5; round++) {
            await sleep(((rank + turn + round) % 3) * 15);
            const words = await world.allgather(`${world.tag} ${round}`);
            assert.deepEqual(words, Array(3).fill(`${world.tag} ${round}`));
          }
        };
        await Promise.all([talk(a, 0), talk(b, 1)]);

        const { session, world } = b;
        await assert.rejects(rank === 0 ? world.barrier() : world.allgather(1), /the same calls/);
        await assert.rejects(world.broadcast(1, { root: rank }), /'broadcast from/);
        await assert.rejects(world.broadcast(1, { root: 3 }), /a rank from 0 to 2/);
        await assert.rejects(world.allgather(sleep), /what structuredClone can copy/);
        await assert.rejects(world.split('red'), /The color takes a whole number/);
        await assert.rejects(session.communicator(world.group.exclude([rank]), 'x'), /is not in the group/);
        await assert.rejects(session.communicator(world.group, ''), /The tag cannot be empty/);

        if (rank === 0) {
          const signal = AbortSignal.timeout(100);
          await assert.rejects(session.communicator(world.group, 'slow', { signal }), {
            name: 'TimeoutError',
          });
        }
        await barrier();
        await (await session.communicator(world.group, 'slow')).free();

        const unanswered = rank === 0 && assert.rejects(a.world.barrier(), { code: 'PMIX_ERR_INIT' });
        await world.barrier();
        await a.session.finalize();
        await unanswered;
        await assert.rejects(a.session.psets(), { code: 'PMIX_ERR_INIT' });

        if (rank === 1) return world.free().then(() => 'left');
        const calls = [world.barrier(), world.barrier()];
        await Promise.all(calls.map((call) => assert.rejects(call, { code: 'PMIX_GROUP_LEFT' })));
        const two = await world.shrink();
        await world.free();
        const ranks = await two.allgather(rank);
        if (rank === 0) return two.free().then(() => ranks);
        assert.equal((await two.shrink()).size, 1);
        return ranks;
      },
      { scope },
    );
    assert.deepEqual(remaining, [[0, 2], 'left', [0, 2]]);
  });

  it('opens a session after closing its last, while the others kept one open', async () => {
    const main = async ({ rank, barrier }) => {
      const first = await openWorld();
      await first.world.barrier();
      await barrier();
      if (rank === 0) await first.session.finalize();
      const { Session } = await import('pmix/session');
      const session = await Session.init();
      await barrier();
      const second = await session.communicator(await session.group('mpi://WORLD'), 'world');
      await first.session.finalize();
      const ranks = await second.allgather(rank);
      await second.free();
      await session.finalize();
      return ranks;
    };
    const job = await launch({ count: 3, main }, { scope });
    assert.deepEqual(await job.results(), Array(3).fill([0, 1, 2]));
  });
}
