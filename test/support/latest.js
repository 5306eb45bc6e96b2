// Values that are put again and again. Ranks import this too.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Proc } from 'pmix';
import { generator, seed } from './random-values.js';

const keys = ['state', 'size', 'list'];

const valueOf = (key, round, place) =>
  ({
    state: `${place}:${'x'.repeat((round * 7) % 23)}:${round}`,
    size: round * 1000 + place,
    list: [`${round}`, `${place}`],
  })[key];

/** Puts, meets and reads in ways that the seed chooses. `members` may be of several jobs. */
export async function putAndRead(pmix, members, start, rounds = 40) {
  const place = members.findIndex((member) => member.equals(pmix.self));
  const [shared, own] = [generator(start), generator(start * 100 + place)];
  const pick = (random, ways) => Object.entries(ways)[Math.floor(random() * Object.keys(ways).length)];
  const group = await pmix.groupConstruct(`readers of ${members[0]}`, members);
  const meetings = {
    fence: () => pmix.fence(members),
    'collecting fence': () => pmix.fence(members, { PMIX_COLLECT_DATA: true }),
    allgather: () => group.allgather('nothing', 0),
    async construct(round) {
      const other = await pmix.groupConstruct(`round of ${members[0]}`, members, {
        PMIX_GROUP_LOCAL_CID: round * 10 + place,
      });
      for (const [at, member] of members.entries())
        assert.equal(await other.localCid(member), BigInt(round * 10 + at));
      return other;
    },
  };
  const readings = {
    get: (pairs) => Promise.all(pairs.map((pair) => pmix.get(...pair))),
    getMany: (pairs) => pmix.getMany(pairs),
    getTyped: (pairs) => Promise.all(pairs.map(async (pair) => (await pmix.getTyped(...pair)).value)),
    refresh: (pairs) => pmix.getMany(pairs, { PMIX_GET_REFRESH_CACHE: true }),
    timeout: (pairs) => Promise.all(pairs.map((pair) => pmix.get(...pair, { PMIX_TIMEOUT: 20 }))),
    async 'one by one'(pairs) {
      const values = [];
      for (const pair of pairs) values.push(await pmix.get(...pair));
      return values;
    },
  };
  const latest = members.map(() => ({}));
  for (let round = 0; round < rounds; round++) {
    for (const [at, values] of latest.entries()) {
      for (const key of keys) {
        if (round > 0 && shared() < 0.4) continue;
        values[key] = valueOf(key, round, at);
        if (at === place) pmix.put(key, values[key]);
      }
    }
    await pmix.commit();
    const [[meeting, meet], [reading, read]] = [pick(shared, meetings), pick(own, readings)];
    const formed = await meet(round);
    const chosen = members.flatMap((_, at) => keys.filter(() => own() < 0.6).map((key) => [at, key]));
    assert.deepEqual(
      await read(chosen.map(([at, key]) => [members[at], key])),
      chosen.map(([at, key]) => latest[at][key]),
      `round ${round}: ${reading} after ${meeting}, of ${chosen.join(' ')}`,
    );
    await (formed?.destruct?.() ?? pmix.fence(members));
  }
  await group.destruct();
}

export function defineLatestTests({ run }) {
  it(`every way of reading gives the latest value after every way of meeting (seed ${seed})`, async () => {
    const work = async (pmix) => {
      const members = [0, 1, 2, 3].map((rank) => new Proc(pmix.job.nspace, rank));
      await (await import('./latest.js')).putAndRead(pmix, members, seed);
    };
    await run(4, work, { scope: { seed } });
  });

  it('a key that grows and shrinks reads as its latest value, for its owner too', () =>
    run(2, async (pmix) => {
      for (const value of ['a', 'a longer value', 'b', 'c']) {
        pmix.put('state', value);
        await pmix.commit();
        await pmix.fence(null, { PMIX_COLLECT_DATA: true });
        assert.deepEqual(
          [await pmix.get(pmix.peers[0], 'state'), await pmix.get(pmix.self, 'state')],
          [value, value],
        );
        await pmix.fence();
      }
    }));

  it('the servers outlive values that grow from a byte to a megabyte', async () => {
    await run(2, async (pmix) => (await import('./latest.js')).gatherGrowing(pmix));
  });

  it("gets for a job's wildcard and for its ranks can be under way together", () =>
    run(2, async (pmix, { rank }) => {
      const absent = () =>
        assert.rejects(pmix.get(pmix.job, 'PMIX_ALLOC_QUEUE'), { code: 'PMIX_ERR_NOT_FOUND' });
      for (let round = 0; round < 20; round++) {
        pmix.put('round', round);
        await pmix.commit();
        await pmix.fence();
        const read = async () => assert.equal(await pmix.get(pmix.peers[0], 'round'), round);
        const never = () => assert.rejects(pmix.get(pmix.peers[0], 'never', { PMIX_IMMEDIATE: true }));
        await Promise.all((rank ? [absent, read, never] : [read, never, absent]).map((get) => get()));
        await Promise.all((rank ? [absent, never] : [never, absent]).map((get) => get()));
        await pmix.fence();
      }
    }));

  it('gets that share a request are all answered, also where freed memory is overwritten at once', () =>
    run(
      2,
      async (pmix) => {
        pmix.put('there', true);
        await pmix.commit();
        await pmix.fence();
        const pairs = ['a', 'b', 'c', 'd'].map((key) => [pmix.peers[0], key]);
        const [atOnce, absent] = [{ PMIX_IMMEDIATE: true }, { code: 'PMIX_ERR_NOT_FOUND' }];
        for (let round = 0; round < 20; round++) {
          await Promise.all(pairs.map((pair) => assert.rejects(pmix.get(...pair, atOnce), absent)));
          await assert.rejects(pmix.getMany(pairs, atOnce), absent);
        }
        await pmix.fence();
      },
      { env: { GLIBC_TUNABLES: 'glibc.malloc.tcache_count=0:glibc.malloc.perturb=165' } },
    ));

  it('finalize ends the gets that wait for a key, however they ask', async () => {
    await run(2, async (pmix, { rank, barrier }) => {
      const { qualifier } = await import('pmix');
      const { begin, unexpected } = await import('./waits.js');
      if (rank === 1) return barrier();
      const get = (directives) => () => pmix.get(pmix.peers[0], 'never', directives);
      const { settled } = await begin({
        plain: get(),
        refreshed: get({ PMIX_GET_REFRESH_CACHE: true }),
        qualified: get({ 'test.colour': qualifier('red') }),
      });
      await pmix.finalize();
      assert.deepEqual(unexpected(await settled, /^PMIX_ERR_(INIT|NOT_FOUND)$/), []);
      return barrier();
    });
  });

  it('a get with PMIX_TIMEOUT waits for a key, past the commit of another', () =>
    run(2, async (pmix, { rank }) => {
      pmix.put('early', rank);
      await pmix.commit();
      await pmix.fence();
      const [peer] = pmix.peers;
      if (rank === 0) {
        const [one, many] = [
          pmix.get(peer, 'late', { PMIX_TIMEOUT: 20 }),
          pmix.getMany(
            [
              [peer, 'early'],
              [peer, 'last'],
            ],
            { PMIX_TIMEOUT: 20 },
          ),
        ];
        assert.deepEqual([await one, await many], ['late', [1, 'last']]);
        await assert.rejects(pmix.get(peer, 'never', { PMIX_TIMEOUT: 1 }), { code: 'PMIX_ERR_TIMEOUT' });
      } else {
        for (const key of ['other', 'late', 'last']) {
          await sleep(150);
          pmix.put(key, key);
          await pmix.commit();
        }
      }
      await pmix.fence();
    }));
}

export async function gatherGrowing(pmix) {
  for (const size of [1, 1_000_000, 1, 3_000_000]) {
    const [first] = await pmix.allgather('field', randomBytes(pmix.self.rank === 0 ? size : 1));
    assert.equal(first.length, size);
    pmix.put('field', randomBytes(size));
    await pmix.commit();
    await pmix.fence(null, { PMIX_COLLECT_DATA: true });
    assert.equal((await pmix.get(pmix.peers[0], 'field')).length, size);
  }
  await pmix.fence();
}
