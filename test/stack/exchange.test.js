import assert from 'node:assert/strict';
import { library, pendingCalls, Proc, typed } from 'pmix';
import { readInBulk } from '../support/bulk.js';
import { onEachLauncher } from '../support/launch.js';
import { stack } from '../support/stack.js';

onEachLauncher('exchanging values', ({ run }) => {
  it('reads thousands of keys at once as it reads them one by one', () => run(2, readInBulk));

  it('puts, commits, fences and gets', () =>
    run(3, async (pmix, { rank }) => {
      assert.deepEqual([pmix.size, pmix.peers.length], [3, 2]);
      assert.equal(await pmix.get(pmix.job, 'PMIX_JOB_SIZE'), 3);
      const { major, version } = library();
      // The first releases of 4.2 and 5.0 do not have this attribute.
      const number = await pmix.get(pmix.self, 'PMIX_VERSION_NUMERIC').catch(({ code }) => code);
      if (number === 'PMIX_ERR_NOT_FOUND') assert.match(version, /\b(4\.2\.[0-7]|5\.0\.[01])(?!\d)/);
      else assert.equal(number >> 16, major);
      const long = (of) => `${of} é`.repeat(20_000);
      pmix.put('word', `rank ${rank}`);
      pmix.put('long', long(rank));
      pmix.put('small', typed('uint8', rank));
      assert.equal(await pmix.get(pmix.self, 'word'), `rank ${rank}`);
      await pmix.commit();
      await pmix.fence([pmix.job], { PMIX_COLLECT_DATA: true });
      const requests = pmix.peers.flatMap((peer) => [
        [peer, 'word'],
        [peer, 'long'],
      ]);
      assert.deepEqual(
        await pmix.getMany(requests),
        pmix.peers.flatMap((peer) => [`rank ${peer.rank}`, long(peer.rank)]),
      );
      assert.deepEqual(await pmix.getMany([]), []);
      const { type, value } = await pmix.getTyped(pmix.peers[0], 'small');
      assert.deepEqual([type, value], ['uint8', pmix.peers[0].rank]);
      const missing = { code: 'PMIX_ERR_NOT_FOUND', status: -46, message: /has no 'none'.*committed/ };
      await assert.rejects(pmix.get(pmix.peers[0], 'none', { PMIX_OPTIONAL: true }), {
        ...missing,
        operation: 'get',
      });
      await assert.rejects(
        pmix.getMany([requests[0], [pmix.peers[0], 'none']], { PMIX_OPTIONAL: true }),
        missing,
      );
      await pmix.fence();
    }));

  it('has several gets to one peer under way, some of which wait for it', () =>
    run(2, async (pmix, { rank, barrier }) => {
      const [peer] = pmix.peers;
      const keys = ['host', 'port', 'path'];
      const read = () => Promise.all(keys.map((key) => pmix.get(peer, key)));
      const reading =
        rank === 0 ? Promise.all([read(), pmix.getMany(keys.map((key) => [peer, key]))]) : undefined;
      await barrier();
      for (const key of keys) pmix.put(key, `${key} ${rank}`);
      await pmix.commit();
      await pmix.fence();
      const expected = keys.map((key) => `${key} ${peer.rank}`);
      assert.deepEqual(await read(), expected);
      if (reading) assert.deepEqual(await reading, [expected, expected]);
      await pmix.fence();
    }));

  it('finds those published values that exist, also one that can be read only once', () =>
    run(1, async (pmix) => {
      await pmix.publish({ coupler: 'n1:4000' });
      await pmix.publish({ ticket: 7 }, { PMIX_PERSISTENCE: 'PMIX_PERSIST_FIRST_READ' });
      const found = async (...args) => (await pmix.lookup(...args)).map(({ value }) => value);
      assert.deepEqual(await found(['coupler', 'archive', 'ticket']), ['n1:4000', 7]);
      await pmix.unpublish('coupler');
    }));

  it('reads the new value of a key that was put again, with PMIX_GET_REFRESH_CACHE', () =>
    run(2, async (pmix) => {
      for (const round of [0, 1, 2]) {
        pmix.put('round', round);
        await pmix.commit();
        await pmix.fence(null, { PMIX_COLLECT_DATA: true });
        assert.equal(await pmix.get(pmix.peers[0], 'round', { PMIX_GET_REFRESH_CACHE: true }), round);
        await pmix.fence();
      }
    }));

  it("gathers each round's own values with a slow rank, also when calls overlap", () =>
    run(3, async (pmix, { rank }) => {
      for (let round = 0; round < 40; round++) {
        const padding = round < 20 ? '' : ' '.repeat(20_000);
        const gathering = pmix.allgather('round', [`${round}`, `${rank}`, padding]);
        if (rank === round % 3) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3);
        assert.deepEqual(
          await gathering,
          [0, 1, 2].map((of) => [`${round}`, `${of}`, padding]),
        );
      }
      const overlapping = [
        pmix.allgather('a', rank),
        pmix.fence(),
        pmix.allgather('b', -rank - 1),
        pmix.allgather('a', true),
      ];
      assert.deepEqual(await Promise.all(overlapping), [
        [0, 1, 2],
        undefined,
        [-1, -2, -3],
        [true, true, true],
      ]);
      await assert.rejects(pmix.allgather(`key ${rank}`, 0), /same allgather calls in the same order/);
      assert.deepEqual(await pmix.allgather('after', rank), [0, 1, 2]);
      await pmix.fence();
    }));

  it('gathers among enough ranks for one to read for the others', () =>
    run(
      8,
      async (pmix, { rank }) => {
        const ranks = [0, 1, 2, 3, 4, 5, 6, 7];
        // Only values that are too large for shared memory go through the server.
        for (const size of [20_000, 20_000, 200_000, 20_000, 1, 200_000, 20_000]) {
          const valueOf = (of) => new Uint8Array(size).fill(of + size);
          assert.deepEqual(await pmix.allgather('bytes', valueOf(rank)), ranks.map(valueOf));
        }
        for (const round of [0, 1, 2, 3]) {
          assert.deepEqual(
            await pmix.allgather('third', rank / 3 + round),
            ranks.map((of) => of / 3 + round),
          );
        }
        for (const value of [0, new Uint8Array(20_000)])
          await assert.rejects(pmix.allgather(rank === 5 ? 'odd' : 'even', value), /same allgather calls/);
        assert.deepEqual(await pmix.allgather('after', rank), ranks);
      },
      { direct: true },
    ));

  it('lets fences over 15 sets of members wait at once', () =>
    run(5, async (pmix, { rank, barrier }) => {
      const sets = Array.from({ length: 15 }, (_, index) => [
        0,
        ...[1, 2, 3, 4].filter((of) => (index + 1) & (1 << (of - 1))),
      ]);
      const fence = (set) => pmix.fence(set.map((of) => new Proc(pmix.job.nspace, of)));
      const early = rank === 0 && Promise.all(sets.map(fence));
      if (early) assert.equal(pendingCalls().length, 15);
      await barrier();
      if (early) await early;
      else for (const set of sets.toReversed()) if (set.includes(rank)) await fence(set);
      assert.deepEqual(pendingCalls(), []);
    }));

  it('refuses a fence while one that was given up is open, and goes on after it', () =>
    run(2, async (pmix, { rank, barrier }) => {
      if (rank === 0) {
        const reason = new Error('enough');
        const stop = new AbortController();
        const waiting = pmix.fence(null, {}, { signal: stop.signal });
        stop.abort(reason);
        await assert.rejects(waiting, reason);
        await assert.rejects(pmix.fence(), { code: 'PMIX_ERR_RESOURCE_BUSY' });
      }
      await barrier();
      if (rank === 1) await pmix.fence();
      // The server answers in order, so after this rank 0 has had the end of the first fence too.
      await barrier();
      await pmix.fence([pmix.self]);
      await pmix.commit();
      assert.deepEqual(await pmix.allgather('rank', rank), [0, 1]);
      await pmix.fence();
    }));

  it('ends a fence at PMIX_TIMEOUT, with the stack of its caller', () =>
    run(2, async (pmix, { rank, barrier }) => {
      async function lonelyCaller() {
        await pmix.fence(null, { PMIX_TIMEOUT: 1 });
      }
      if (rank === 0)
        await assert.rejects(lonelyCaller(), { code: 'PMIX_ERR_TIMEOUT', stack: /lonelyCaller/ });
      await barrier();
    }));

  if (stack.since('6.1')) {
    it("refuses what would pass libpmix's limit on a message, and stays connected", () =>
      run(1, async (pmix) => {
        const tooLarge = { name: 'RangeError', message: /more than 32 MiB.*PMIX_MCA_ptl_base_max_msg_size/ };
        const bytes = new Uint8Array(10 << 20);
        pmix.put('first', bytes);
        pmix.put('first', bytes);
        assert.throws(() => pmix.put('second', bytes), tooLarge);
        await assert.rejects(
          pmix.notifyEvent(-4000, 'PMIX_RANGE_SESSION', { 'test.large': new Uint8Array(32 << 20) }),
          tooLarge,
        );
        await pmix.commit();
        await pmix.fence();
      }));
  }
});
