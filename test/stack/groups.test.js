import assert from 'node:assert/strict';
import { join } from 'node:path';
import { pendingCalls, Proc } from 'pmix';
import { onEachLauncher, spawnsUnder } from '../support/launch.js';
import { sortedLines } from '../support/output.js';
import { checkout, stack } from '../support/stack.js';

onEachLauncher('groups', ({ launcher, run }) => {
  const inOrder = launcher === 'prrte' && stack.prrte.major === 3;

  it("keeps each group's local CIDs and info apart, and exact above 2^53", () =>
    run(3, async (pmix, { rank }) => {
      const big = 2n ** 63n + 1n;
      const first = await pmix.groupConstruct('first', [pmix.job], { PMIX_GROUP_LOCAL_CID: 10 + rank });
      const second = await pmix.groupConstruct('second', [pmix.job], {
        PMIX_GROUP_LOCAL_CID: big + BigInt(rank),
        PMIX_GROUP_INFO: { 'test.name': `rank ${rank}` },
      });
      const third = await pmix.groupConstruct('third', [pmix.job], {
        PMIX_GROUP_ASSIGN_CONTEXT_ID: true,
        PMIX_GROUP_LOCAL_CID: rank === 1 ? 7 : undefined,
      });
      const cids = (group) => Promise.all(group.members.map((member) => group.localCid(member)));
      assert.deepEqual(await Promise.all([first, second, third].map(cids)), [
        [10n, 11n, 12n],
        [big, big + 1n, big + 2n],
        [undefined, 7n, undefined],
      ]);
      assert.equal(new Set([first.contextId, second.contextId, third.contextId]).size, 3);
      assert.equal(await second.info(second.members[2], 'test.name'), 'rank 2');
      assert.equal(await first.info(first.members[2], 'test.name'), undefined);
      await assert.rejects(first.localCid(new Proc('other', 0)), /is not a member/);
      for (const group of [first, second, third]) await group.destruct();
    }));

  it('gives each of many live groups its own info', () =>
    run(3, async (pmix, { rank }) => {
      const groups = [];
      for (let round = 0; round < 30; round++) {
        const mine = { PMIX_GROUP_LOCAL_CID: round * 10 + rank };
        const group = await pmix.groupConstruct(`group ${round}`, [pmix.job], mine);
        groups.push(group);
        assert.deepEqual(
          await Promise.all(group.members.map((member) => group.localCid(member))),
          [0, 1, 2].map((of) => BigInt(round * 10 + of)),
        );
      }
      for (const group of groups) await group.destruct();
    }));

  it('translates group ranks in the order that was asked for', () =>
    run(3, async (pmix, { rank }) => {
      const order = [2, 0, 1].map((number) => new Proc(pmix.job.nspace, number));
      pmix.put('rank', rank);
      const group = await pmix.groupConstruct('turned', [pmix.job], {
        PMIX_GROUP_FINAL_MEMBERSHIP_ORDER: order,
      });
      assert.deepEqual([group.members, group.rank, group.method], [order, (rank + 1) % 3, 'collective']);
      await pmix.fence([new Proc('turned')]);
      assert.equal(await pmix.get(new Proc('turned', 0), 'rank'), 2);
      assert.deepEqual(await group.allgather('rank', rank), [2, 0, 1]);
      await assert.rejects(pmix.get(new Proc('turned', 3), 'rank'), /has ranks 0 to 2/);
      await assert.rejects(pmix.groupConstruct('turned', [pmix.job]), { code: 'PMIX_ERR_EXISTS' });
      await group.destruct();
      await assert.rejects(group.fence(), /has been destructed/);
    }));

  if (spawnsUnder(launcher))
    it('joins parents and the children they spawned, who read each other', async () => {
      const child = join(checkout, 'test/programs/child-member.js');
      const results = await run(
        2,
        async (pmix, { rank }) => {
          const app = { command: process.execPath, args: [child, pmix.job.nspace], count: 3 };
          const [nspace] = await pmix.allgather('job', rank === 0 ? (await pmix.spawn([app])).nspace : '');
          pmix.put('word', `parent ${rank}`);
          const group = await pmix.groupConstruct('family', [pmix.job, new Proc(nspace)]);
          const own = [
            await pmix.get(new Proc(nspace), 'PMIX_JOB_SIZE'),
            await pmix.get(new Proc(nspace, 2), 'word'),
          ];
          const all = await group.allgather('read', own.join());
          await group.destruct();
          return all.toSorted();
        },
        { scope: { child } },
      );
      assert.deepEqual(
        results,
        Array(2).fill([...Array(3).fill('2,parent 1'), ...Array(2).fill('3,child 2')]),
      );
    });

  it('lets 16 constructs wait at once while a 10 ms timer keeps firing', () =>
    run(
      2,
      async (pmix, { rank, barrier }) => {
        const ids = Array.from({ length: 16 }, (_, index) => `many${index}`);
        const construct = (id) => pmix.groupConstruct(id, [pmix.job]);
        const early = rank === 0 && Promise.all(ids.map(construct));
        if (early) {
          await new Promise((resolve) => {
            let ticks = 0;
            const timer = setInterval(() => ++ticks === 30 && resolve(clearInterval(timer)), 10);
          });
          assert.deepEqual(pendingCalls().toSorted(), ids.map((id) => `groupConstruct ${id}`).toSorted());
        }
        await barrier();
        const late = [];
        // The last can form first only if all sixteen have reached the server.
        if (!early) for (const id of inOrder ? ids : ids.toReversed()) late.push(await construct(id));
        const formed = early ? await early : late;
        await Promise.all(ids.map((id) => formed.find((group) => group.id === id).destruct()));
        const again = await Promise.all(ids.map(construct));
        assert.deepEqual(
          again.map(({ id, members }) => [id, members.length]),
          ids.map((id) => [id, 2]),
        );
        await Promise.all(again.map((group) => group.destruct()));
      },
      { scope: { inOrder } },
    ));

  it('refuses an id whose construct was given up, until that has settled', () =>
    run(2, async (pmix, { rank, barrier }) => {
      if (rank === 0) {
        const signal = AbortSignal.timeout(200);
        await assert.rejects(pmix.groupConstruct('left', [pmix.job], {}, { signal }), {
          name: 'TimeoutError',
        });
        await assert.rejects(pmix.groupConstruct('left', [pmix.job]), { code: 'PMIX_ERR_RESOURCE_BUSY' });
      }
      await barrier();
      if (rank === 1) assert.equal((await pmix.groupConstruct('left', [pmix.job])).members.length, 2);
      await barrier();
    }));
});

if (stack.openmpi === 'openmpi4') {
  describe("groups under Open MPI 4's mpirun", () => {
    it('are collective, by fences', () => {
      const program = `
        import { Client, Proc } from 'pmix';
        const pmix = await Client.init();
        const { rank, nspace } = pmix.self;
        const half = [rank % 2, (rank % 2) + 2].map((number) => new Proc(nspace, number));
        const facts = [];
        for (const [id, procs] of [['all', [pmix.job]], ['half', half], ['all', [pmix.job]]]) {
          const group = await pmix.groupConstruct(id, procs, { PMIX_GROUP_LOCAL_CID: facts.length * 10 + rank });
          facts.push(String(await Promise.all(group.members.map((member) => group.localCid(member)))));
          await group.destruct();
        }
        console.log(...facts, await pmix.groupConstruct('led', null).catch(({ code }) => code));
        await pmix.finalize();`;
      const mpirun = [stack.mpis.openmpi4.mpiexec, '--oversubscribe', '-n', '4'];
      assert.deepEqual(
        sortedLines([...mpirun, process.execPath, '--input-type=module', '--eval', program]),
        ['10,12', '10,12', '11,13', '11,13'].map(
          (half) => `0,1,2,3 ${half} 20,21,22,23 PMIX_ERR_NOT_SUPPORTED`,
        ),
      );
    });
  });
}
