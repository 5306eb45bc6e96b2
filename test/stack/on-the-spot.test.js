// Calls that the JavaScript thread serves itself, with libpmix's loop or shared memory.
import assert from 'node:assert/strict';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { typed } from 'pmix';
import { onEachLauncher } from '../support/launch.js';
import { addon } from '../support/programs.js';
import { stack } from '../support/stack.js';

/** After a few calls in a row, this thread has libpmix's loop. */
async function burst(pmix) {
  for (let call = 0; call < 20; call++) assert.equal(await pmix.get(pmix.job, 'PMIX_JOB_SIZE'), pmix.size);
}

function blockUntil(holds) {
  while (!holds()) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
}

const scope = { burst, blockUntil };

onEachLauncher('calls that end on the spot', ({ run }) => {
  it('let timers fire, however many follow each other', () =>
    run(1, async (pmix) => {
      pmix.put('key', 1);
      for (const call of [
        () => pmix.get(pmix.self, 'key'),
        () => pmix.fence(),
        () => pmix.allgather('a', 1),
      ]) {
        let [ticks, calls] = [0, 0];
        const timer = setInterval(() => ticks++, 1);
        while (ticks < 5 && calls++ < 1e6) await call();
        clearInterval(timer);
        assert.ok(ticks >= 5, `${call} has starved the timer`);
      }
    }));

  it('leave libpmix running while the thread is blocked', () =>
    run(
      2,
      async (pmix, { rank }) => {
        /* global folder */
        const { existsSync, writeFileSync } = await import('node:fs');
        await pmix.fence();
        for (let round = 0; round < 10; round++) {
          const sign = `${folder}/${round}`;
          await burst(pmix);
          // The directive keeps this fence from waiting on the spot, so that only libpmix's thread can send it.
          const fencing = pmix.fence(null, { PMIX_COLLECT_DATA: false });
          if (rank === 0) blockUntil(() => existsSync(sign));
          await fencing;
          if (rank === 1) writeFileSync(sign, '');
        }
      },
      { scope: { ...scope, folder: mkdtempSync(join(tmpdir(), 'signs-')) } },
    ));

  it('leave it running for another library, on this thread and on a worker that calls too', () =>
    run(
      1,
      async (pmix) => {
        /* global otherLibrary */
        const { once } = await import('node:events');
        const { Worker } = await import('node:worker_threads');
        const other = { exports: {} };
        process.dlopen(other, otherLibrary);
        const script = `import('pmix').then(async ({ Client }) => {
          const { parentPort, workerData } = require('node:worker_threads');
          const [pmix, other] = [await Client.init(), { exports: {} }];
          process.dlopen(other, workerData);
          let sum = 0;
          for (let round = 0; round < 50; round++) {
            for (let call = 0; call < 10; call++) sum += await pmix.get(pmix.job, 'PMIX_JOB_SIZE');
            sum += other.exports();
          }
          parentPort.postMessage(sum);
          for (;;) await pmix.get(pmix.job, 'PMIX_JOB_SIZE');
        })`;
        for (let round = 0; round < 10; round++) {
          await burst(pmix);
          assert.equal(other.exports(), 1);
        }
        const worker = new Worker(script, { eval: true, workerData: otherLibrary });
        let isDone = false;
        const sum = once(worker, 'message').finally(() => (isDone = true));
        while (!isDone) await burst(pmix).then(() => pmix.fence());
        assert.deepEqual(await sum, [550]);
        await worker.terminate();
        await pmix.fence();
      },
      { scope: { ...scope, otherLibrary: addon('other-library') } },
    ));

  it('read no old value, refuse what any get refuses, and end with the handle', () =>
    run(
      2,
      async (pmix, { rank }) => {
        const [peer] = pmix.peers;
        for (let round = 0; round < 20; round++) {
          await burst(pmix);
          pmix.put('key', Uint8Array.of(round, rank));
          assert.deepEqual(await pmix.get(pmix.self, 'key'), Uint8Array.of(round, rank));
          await pmix.commit();
          await burst(pmix);
          await pmix.fence();
          for (let call = 0; call < 5; call++) {
            const value = await pmix.get(peer, 'key');
            assert.deepEqual(value, Uint8Array.of(round, peer.rank));
            value.fill(255);
          }
          await pmix.fence();
        }
        await burst(pmix);
        await assert.rejects(pmix.get(pmix.self, 'key\0more'), /NUL/);
        await assert.rejects(pmix.get(pmix.self, 'key', {}, { signal: AbortSignal.abort('no') }), /no/);
        await burst(pmix);
        const finalizing = pmix.finalize();
        await assert.rejects(pmix.get(pmix.job, 'PMIX_JOB_SIZE'), { code: 'PMIX_ERR_INIT' });
        await assert.rejects(pmix.fence(), { code: 'PMIX_ERR_INIT' });
        await finalizing;
      },
      { scope },
    ));

  it('give many values in the order asked, among attributes, repeats and unusual keys', () =>
    run(2, async (pmix, { rank }) => {
      const [peer] = pmix.peers;
      const keys = [
        ...Array.from({ length: 150 }, (_, index) => `k${index}`),
        '😀',
        'long'.repeat(100),
        'k7',
      ];
      for (const key of keys) pmix.put(key, `${rank} ${key}`);
      await pmix.commit();
      await pmix.fence();
      const pairs = keys.flatMap((key) => [peer, pmix.self].map((owner) => [owner, key]));
      assert.deepEqual(
        await pmix.getMany([[peer, 'PMIX_LOCAL_RANK'], ...pairs, [pmix.job, 'PMIX_JOB_SIZE']]),
        [peer.rank, ...pairs.map(([owner, key]) => `${owner.rank} ${key}`), 2],
      );
      for (const key of ['', 'k1\0', '\ud800', 'PMIX_NO_SUCH', 7])
        await assert.rejects(pmix.getMany([...pairs, [peer, key]]), TypeError);
      await pmix.fence();
    }));

  it('gather each type as a get gives it', async () =>
    await run(2, async (pmix) => {
      const { carried, comparable } = await import('../support/samples.js');
      for (const [type, sample] of carried) pmix.put(type, typed(type, sample));
      await pmix.commit();
      for (const [type, sample] of carried) {
        const gathered = (await pmix.allgather(type, typed(type, sample)))[pmix.peers[0].rank];
        const read = await pmix.get(pmix.peers[0], type);
        assert.deepEqual([type, comparable(type, gathered)], [type, comparable(type, read)]);
      }
      await pmix.fence();
    }));

  it('gather values of which only some fit into shared memory, and notice a rank in another call', () =>
    run(3, async (pmix, { rank }) => {
      for (let size = 16_300; size < 16_400; size += 7) {
        const valueOf = (of) => new Uint8Array(of === size % 3 ? size : of).fill(size);
        assert.deepEqual(await pmix.allgather('edge', valueOf(rank)), [0, 1, 2].map(valueOf));
      }
      const bytes = Uint8Array.of(rank);
      const gathering = pmix.allgather('edge', bytes);
      bytes.fill(9);
      assert.deepEqual(
        await gathering,
        [0, 1, 2].map((of) => Uint8Array.of(of)),
      );
      if (rank === 1) await pmix.fence();
      else await assert.rejects(pmix.allgather('edge', 0), /but another call at .*:1\./);
      assert.deepEqual(await pmix.allgather('after', rank), [0, 1, 2]);
    }));

  it('gather only once a commit that nobody awaits has ended', () =>
    run(2, async (pmix, { rank }) => {
      for (let round = 0; round < 10; round++) {
        pmix.put('large', new Uint8Array(1 << 20).fill(round));
        void pmix.commit();
        await pmix.allgather('round', rank);
        assert.equal((await pmix.get(pmix.peers[0], 'large'))[0], round);
        await pmix.fence();
      }
    }));

  if (stack.since('7')) {
    it('gather after a call that only the addon could refuse', () =>
      run(2, async (pmix, { rank }) => {
        for (const xml of ['junk', 'junk'.repeat(10_000)]) {
          if (rank === 0)
            await assert.rejects(pmix.allgather('again', typed('topology', { xml })), /topology/);
          assert.deepEqual(await pmix.allgather('again', rank), [0, 1]);
        }
      }));
  }

  it('gather although one rank can have no shared memory', () =>
    run(3, async (pmix, { rank }) => {
      const { execFileSync } = await import('node:child_process');
      if (rank === 1) execFileSync('prlimit', ['--fsize=4096', `--pid=${process.pid}`]);
      for (const round of [0, 1, 2])
        assert.deepEqual(await pmix.allgather('round', rank + round), [round, round + 1, round + 2]);
      await pmix.fence();
    }));
});
