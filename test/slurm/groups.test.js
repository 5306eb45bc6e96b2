/* global sleep */
import assert from 'node:assert/strict';
import { Proc, typedEntries } from 'pmix';
import { onEachLauncher } from '../support/launch.js';

const places = {
  'one node': {},
  'two nodes': { launcherArgs: ['-p', 'pair', '-N', '2', '--ntasks-per-node=2'] },
  'two nodes, with the store hash': {
    launcherArgs: ['-p', 'pair', '-N', '2', '-m', 'cyclic'],
    env: { PMIX_MCA_gds: 'hash' },
  },
};

/** For a rank's scope. */
const cidsOf = (group) => Promise.all(group.members.map((member) => group.localCid(member)));
const ranksOf = (pmix, ...ranks) => ranks.map((rank) => new Proc(pmix.job.nspace, rank));

for (const [place, options] of Object.entries(places)) {
  onEachLauncher(`groups by fences on ${place}`, (suite) => {
    const run = (work) => suite.run(4, work, { ...options, timeout: 15_000, scope: { cidsOf, ranksOf } });

    it("keeps each group's local CIDs and info apart, also when an id is used again", () =>
      run(async (pmix, { rank }) => {
        const big = 2n ** 63n + 1n;
        const kept = await pmix.groupConstruct('kept', [pmix.job], {
          PMIX_GROUP_LOCAL_CID: big + BigInt(rank),
        });
        for (let round = 0; round < 12; round++) {
          const nameOf = (of) => ((of + round) % 3 ? 'x'.repeat((round * 7 + of) % 11) : undefined);
          const group = await pmix.groupConstruct('again', [pmix.job], {
            PMIX_GROUP_LOCAL_CID: rank === round % 4 ? round : undefined,
            PMIX_GROUP_INFO:
              nameOf(rank) === undefined ? undefined : { 'test.name': nameOf(rank), 'test.third': 1 / 3 },
          });
          for (const member of group.members) {
            const name = nameOf(member.rank);
            assert.equal(await group.info(member, 'test.name'), name);
            assert.equal(await group.info(member, 'test.third'), name === undefined ? undefined : 1 / 3);
            assert.equal(await group.localCid(member), member.rank === round % 4 ? BigInt(round) : undefined);
          }
          await (round % 2 ? group.destruct() : group[Symbol.asyncDispose]());
        }
        assert.deepEqual(await cidsOf(kept), [big, big + 1n, big + 2n, big + 3n]);
        assert.equal(await kept.info(pmix.self, 'test.name'), undefined);
        await kept.destruct();
      }));

    it('orders the members, spreads what they have put, and lets the id stand for a namespace', () =>
      run(async (pmix, { rank }) => {
        const order = ranksOf(pmix, 2, 0, 3, 1);
        pmix.put('rank', rank);
        const group = await pmix.groupConstruct('turned', rank ? [pmix.job, pmix.self] : order, {
          PMIX_GROUP_FINAL_MEMBERSHIP_ORDER: order,
        });
        assert.deepEqual(
          [group.members, group.rank, group.method],
          [order, [1, 3, 0, 2][rank], 'collective'],
        );
        assert.deepEqual(
          typedEntries(group.results).map(([, { value }]) => value),
          [order, group.contextId],
        );
        for (const [at, member] of order.entries())
          assert.equal(await pmix.get(new Proc('turned', at), 'rank'), member.rank);
        await pmix.fence([new Proc('turned')]);
        assert.deepEqual(await group.allgather('rank', rank), [2, 0, 3, 1]);
        await assert.rejects(pmix.groupConstruct('turned', [pmix.job]), { code: 'PMIX_ERR_EXISTS' });
        const inner = await pmix.groupConstruct('inner', [new Proc('turned')]);
        assert.equal(inner.rank, rank);
        await Promise.all([inner.destruct(), group.destruct()]);
        await assert.rejects(group.fence(), /has been destructed/);
      }));

    it('forms overlapping subsets at once, each with a context id of its own', async () => {
      const found = await run(async (pmix, { rank }) => {
        const sets = [[0, 1], [0, 1], [2, 3], [1, 2], [0, 3], [1, 2, 3], [0, 1, 2, 3], [0], [3]];
        const form = async (ranks, id) => {
          const group = await pmix.groupConstruct(id, ranksOf(pmix, ...ranks), {
            PMIX_GROUP_LOCAL_CID: rank,
          });
          assert.deepEqual(await cidsOf(group), ranks.map(BigInt));
          return group;
        };
        const groups = await Promise.all(
          sets.flatMap((ranks, at) => (ranks.includes(rank) ? form(ranks, `set${at}`) : [])),
        );
        for (const group of groups) {
          assert.deepEqual(
            await group.allgather('rank', rank),
            group.members.map((member) => member.rank),
          );
          await group.fence();
        }
        await Promise.all(groups.map((group) => group.destruct()));
        await pmix.fence();
        return groups.map(({ id, contextId }) => [id, contextId]);
      });
      const contextIds = new Map(found.flat());
      for (const [id, contextId] of found.flat()) assert.equal(contextId, contextIds.get(id));
      assert.equal(new Set([...contextIds.values()].filter((id) => typeof id === 'bigint')).size, 9);
    });

    it('serves part of a job, whose members wait for each other and may end at once', () =>
      run(async (pmix, { rank, barrier }) => {
        const members = ranksOf(pmix, 0, 2, 3);
        if (rank === 0)
          await assert.rejects(pmix.groupConstruct('lost', members, { PMIX_TIMEOUT: 1 }), {
            code: 'PMIX_ERR_TIMEOUT',
          });
        await barrier();
        if (rank === 1) return;
        pmix.put('early', `from ${rank}`);
        const group = await pmix.groupConstruct('part', members);
        for (const member of members) assert.equal(await pmix.get(member, 'early'), `from ${member.rank}`);
        for (let round = 0; round < 20; round++) {
          if (round % 4 === rank) await sleep(30);
          const entered = Date.now();
          await group.fence();
          const left = Date.now();
          const all = await group.allgather('times', [String(entered), 'x'.repeat((round + rank) % 5)]);
          assert.ok(all.every(([time]) => Number(time) <= left));
          assert.deepEqual(
            all.map(([, text]) => text.length),
            members.map((member) => (round + member.rank) % 5),
          );
        }
        await group.destruct();
      }));

    it('takes calls over the same members in the order in which they were made', () =>
      run(async (pmix, { rank }) => {
        const first = await pmix.groupConstruct('first', [pmix.job]);
        const [constructs, others] = [[], []];
        for (let index = 0; index < 8; index++) {
          constructs.push(pmix.groupConstruct(`many${index}`, [pmix.job], { PMIX_GROUP_LOCAL_CID: index }));
          if (rank % 2) await sleep(rank * 5);
          others.push(first.fence(), first.allgather('index', index), pmix.fence());
        }
        const groups = await Promise.all(constructs);
        await Promise.all(others);
        for (const [index, group] of groups.entries())
          assert.deepEqual(await cidsOf(group), Array(4).fill(BigInt(index)));
      }));

    it('tells all members when their calls or their orders differ, and goes on', () =>
      run(async (pmix, { rank }) => {
        const construct = (id, directives) => pmix.groupConstruct(id, [pmix.job], directives);
        const differ = { code: 'PMIX_ERR_BAD_PARAM', message: /in the same order/ };
        const ids = rank === 3 ? ['b', 'a'] : ['a', 'b'];
        await Promise.all(ids.map((id) => assert.rejects(construct(id), differ)));
        await assert.rejects(
          construct('a', { PMIX_GROUP_FINAL_MEMBERSHIP_ORDER: [pmix.self] }),
          /gave another PMIX_GROUP_FINAL/,
        );
        const [a, b] = [await construct('a'), await construct('b')];
        await assert.rejects(rank === 3 ? a.allgather('key', 1) : construct('c'), differ);
        await assert.rejects(rank === 3 ? b.destruct() : construct('c'), differ);
        await a.destruct();
      }));

    it('gives up at a time-out or a signal, and can try again under another id', () =>
      run(async (pmix, { rank, barrier }) => {
        const construct = (id, ...rest) => pmix.groupConstruct(id, [pmix.job], ...rest);
        if (rank === 0)
          await assert.rejects(construct('lost', { PMIX_TIMEOUT: 1 }), { code: 'PMIX_ERR_TIMEOUT' });
        if (rank === 2)
          await assert.rejects(construct('lost', {}, { signal: AbortSignal.timeout(200) }), {
            name: 'TimeoutError',
          });
        if (rank % 2 === 0) await assert.rejects(construct('lost'), { code: 'PMIX_ERR_RESOURCE_BUSY' });
        await barrier();
        for (const id of ['other', 'lost']) {
          const group = await construct(id, { PMIX_GROUP_LOCAL_CID: rank });
          assert.deepEqual(await cidsOf(group), [0n, 1n, 2n, 3n]);
          await group.destruct();
        }
      }));

    it('refuses another step, a bootstrap and leaving with the recipe, and the step goes on', () =>
      run(async (pmix) => {
        const otherStep = pmix.job.nspace.replace(/\d+$/, '99');
        const refusal = { code: 'PMIX_ERR_NOT_SUPPORTED', message: /prte --daemonize/ };
        for (const [procs, directives] of [
          [[pmix.job, new Proc(otherStep)]],
          [[pmix.self, new Proc(otherStep, 0)]],
          [[pmix.self], { PMIX_GROUP_BOOTSTRAP: 4 }],
          [[pmix.job], { PMIX_GROUP_ADD_MEMBERS: [] }],
          [null],
        ]) {
          await assert.rejects(pmix.groupConstruct('id', procs, directives), refusal);
        }
        const group = await pmix.groupConstruct('id', [pmix.job]);
        await assert.rejects(group.leave(), refusal);
        await group.destruct();
      }));
  });
}
