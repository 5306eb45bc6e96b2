// Commits and collectives that come while another collective, which collects data, waits for its last member.
// Ranks import this too.
/* global sleep, slow, ranksOf, overtake */
import assert from 'node:assert/strict';
import { Proc } from 'pmix';
import { generator, seed } from './random-values.js';

const scope = {
  ranksOf: (pmix, ...ranks) => ranks.map((rank) => new Proc(pmix.job.nspace, rank)),

  /** Runs `work` after all but rank 3 have entered the slow call, and before that rank does. Resolves to its group. */
  async overtake(pmix, { rank, barrier }, work, onEntry) {
    const all = ranksOf(pmix, 0, 1, 2, 3);
    const call = {
      fence: () => pmix.fence(null, { PMIX_COLLECT_DATA: true }),
      allgather: () => pmix.allgather('nothing', 0),
      construct: () => pmix.groupConstruct(`slow ${pmix.job.nspace}`, all, { PMIX_GROUP_LOCAL_CID: rank }),
    }[slow];
    await barrier();
    const early = rank !== 3 && call();
    // Nothing tells when the first node has sent its part.
    await sleep(200);
    await work();
    await barrier();
    onEntry?.();
    return early || call();
  },
};

export async function meetInSets(pmix, start, rounds = 30) {
  const { rank } = pmix.self;
  const meetAgainAndAgain = async (ranks) => {
    const [name, members] = [`set ${ranks.join('')} of ${pmix.job.nspace}`, scope.ranksOf(pmix, ...ranks)];
    const random = generator(start * 10_000 + Number(ranks.join('')));
    const kept = await pmix.groupConstruct(`kept ${name}`, members);
    const meetings = Object.entries({
      fence: () => kept.fence(),
      'collecting fence': () => kept.fence({ PMIX_COLLECT_DATA: true }),
      async allgather(round) {
        assert.deepEqual(
          await kept.allgather('sum', rank + round),
          ranks.map((one) => one + round),
        );
      },
      async construct(round) {
        const group = await pmix.groupConstruct(name, members, { PMIX_GROUP_LOCAL_CID: round });
        for (const member of members) assert.equal(await group.localCid(member), BigInt(round));
        await group.destruct();
      },
    });
    for (let round = 0; round < rounds; round++) {
      pmix.put(`in ${name}`, round);
      await pmix.commit();
      const [meeting, meet] = meetings[Math.floor(random() * meetings.length)];
      await meet(round);
      for (const member of members)
        assert.equal(
          await pmix.get(member, `in ${name}`),
          round,
          `${member} in ${name} after ${meeting} ${round}`,
        );
      await kept.fence();
    }
    await kept.destruct();
  };
  const sets = [
    [1, 2],
    [0, 3],
    [1, 2, 3],
    [0, 1, 2, 3],
  ];
  await Promise.all(sets.filter((ranks) => ranks.includes(rank)).map(meetAgainAndAgain));
  await pmix.fence();
}

/** Ranks 0 and 2 are on the first node. */
export function defineOverlapTests({ run }) {
  for (const slow of ['fence', 'allgather', 'construct']) {
    const options = { scope: { ...scope, slow } };

    it(`a slow ${slow} undoes no later commit`, () =>
      run(
        4,
        async (pmix, context) => {
          for (const [round, PMIX_COLLECT_DATA] of [false, true].entries()) {
            const commit = (age) => {
              const bytes = Uint8Array.of(age);
              pmix.put('bytes', bytes);
              bytes.fill(0);
              pmix.put('list', [`${age}`, 'same']);
              return pmix.commit();
            };
            await commit(10 + round);
            const group = await overtake(pmix, context, () => commit(20 + round));
            await pmix.fence(null, { PMIX_COLLECT_DATA });
            for (const member of ranksOf(pmix, 0, 1, 2, 3)) {
              assert.equal((await pmix.get(member, 'bytes'))[0], 20 + round);
              assert.deepEqual(await pmix.get(member, 'list'), [`${20 + round}`, 'same']);
            }
            await (group?.destruct?.() ?? pmix.fence());
          }
        },
        options,
      ));

    it(`a slow ${slow} neither undoes nor commits a later put`, () =>
      run(
        4,
        async (pmix, context) => {
          const everyone = ranksOf(pmix, 0, 1, 2, 3).map((member) => [member, 'state']);
          pmix.put('state', 'old');
          await pmix.commit();
          const group = await overtake(pmix, context, () => context.rank === 0 && pmix.put('state', 'new'));
          assert.equal(await pmix.get(...everyone[0]), context.rank === 0 ? 'new' : 'old');
          await pmix.fence();
          await pmix.commit();
          await pmix.fence();
          assert.deepEqual(await pmix.getMany(everyone), ['new', 'old', 'old', 'old']);
          await (group?.destruct?.() ?? pmix.fence());
        },
        options,
      ));

    it(`what others have agreed on during a slow ${slow} stays, also while its owner is busy`, () =>
      run(
        4,
        async (pmix, context) => {
          const { rank } = context;
          const pair = ranksOf(pmix, 0, 1);
          pmix.put('state', 'old');
          await pmix.commit();
          let quick;
          const agree = async () => {
            if (rank > 1) return;
            pmix.put('state', 'new');
            await pmix.commit();
            quick = await pmix.groupConstruct(`quick ${pmix.job.nspace}`, pair, {
              PMIX_GROUP_LOCAL_CID: 7 + rank,
            });
          };
          const block = () => rank === 0 && Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 700);
          const group = await overtake(pmix, context, agree, block);
          if (quick) {
            const read = await Promise.all([
              pmix.get(pair[1 - rank], 'state'),
              quick.localCid(pair[1 - rank]),
            ]);
            assert.deepEqual(read, ['new', BigInt(8 - rank)]);
            await quick.destruct();
          }
          await (group?.destruct?.() ?? pmix.fence());
        },
        options,
      ));
  }

  it(`overlapping sets of members meet and read at once, each at its own pace (seed ${seed})`, async () => {
    await run(4, async (pmix) => (await import('./overlap.js')).meetInSets(pmix, seed), { scope: { seed } });
  });
}
