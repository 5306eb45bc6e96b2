// Groups by the dozen, and bootstraps whose leaders misbehave.
/* global leaders */
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { PmixError, Proc, qualifier } from 'pmix';
import { program } from './programs.js';

export function defineManyGroupsTests({ run, launch, launcher }) {
  it('forms fifty bootstraps at once, three times under the same ids', () =>
    run(4, async (pmix, { rank }) => {
      const leading = {
        PMIX_GROUP_BOOTSTRAP: 2,
        PMIX_GROUP_ADD_MEMBERS: [new Proc(pmix.job.nspace, rank + 1)],
      };
      for (let round = 0; round < 3; round++) {
        const cidOf = (index, member) => BigInt(round * 100_000 + index * 100 + member.rank);
        const construct = (_, index) => {
          const mine = { PMIX_GROUP_LOCAL_CID: cidOf(index, pmix.self) };
          return rank % 2
            ? pmix.groupConstruct(`g${index}`, null, mine)
            : pmix.groupConstruct(`g${index}`, [pmix.self], { ...mine, ...leading });
        };
        const groups = await Promise.all(Array.from({ length: 50 }, construct));
        for (const [index, group] of groups.entries()) {
          for (const member of group.members)
            assert.equal(await group.localCid(member), cidOf(index, member));
        }
        await Promise.all(groups.map((group) => group.destruct()));
      }
    }));

  it('keeps group calls apart from fences of the same members', () =>
    run(4, async (pmix, { rank }) => {
      const first = await pmix.groupConstruct('first', [pmix.job]);
      const fence = () => first.fence({ PMIX_COLLECT_DATA: true });
      for (let round = 0; round < 20; round++) {
        if (rank % 2 === 1) await sleep(5);
        const forming = pmix.groupConstruct(`beside ${round}`, [pmix.job]);
        if (rank % 2 === 0) await sleep(round % 4);
        const [group] = await Promise.all([forming, fence()]);
        assert.equal(group.members.length, 4);
        await Promise.all([group.destruct(), fence()]);
      }
      await first.destruct();
    }));

  it("keeps the order of two jobs' group calls that overlap their first fence", async () => {
    const work = async (pmix, { receive }) => {
      const [members, isEarly] = await receive();
      const calls = [
        () => pmix.fence(members),
        ...['a', 'b'].map((id) => () => pmix.groupConstruct(id, members)),
      ];
      const results = [];
      if (!isEarly) await sleep(300);
      for (const [index, call] of calls.entries()) {
        results.push(isEarly ? call() : await call());
        if (index === 1) await sleep(50);
      }
      const [, ...groups] = await Promise.all(results);
      for (const group of groups) await group.destruct();
      return groups.map(({ id }) => id);
    };
    const jobs = [await launch({ run: work }), await launch({ run: work })];
    const members = jobs.map(({ nspace }) => new Proc(nspace, 0));
    jobs.forEach((job, index) => job.send([members, index === 0]));
    for (const job of jobs) assert.deepEqual(await job.results(), [['a', 'b']]);
  });

  // The race is in the client, and needs answers in quick succession.
  if (launcher === 'local') {
    it('goes on reading while fifty groups are destructed', () =>
      run(2, async (pmix) => {
        pmix.put('own', 2);
        await pmix.commit();
        const reads = Array(300).fill([pmix.self, 'own']);
        for (let round = 0; round < 8; round++) {
          const construct = (_, index) => pmix.groupConstruct(`read ${index}`, [pmix.job]);
          const groups = await Promise.all(Array.from({ length: 50 }, construct));
          let isOver = false;
          const destructs = Promise.all(groups.map((group) => group.destruct())).finally(
            () => (isOver = true),
          );
          while (!isOver) assert.deepEqual(await pmix.getMany(reads), Array(300).fill(2));
          await destructs;
        }
      }));
  }

  it('leaves libpmix no local CIDs to pile up, and reads them in every way', () =>
    run(2, async (pmix, { rank }) => {
      const [peer, key] = [pmix.peers[0], 'PMIX_GROUP_LOCAL_CID'];
      let last;
      for (let cycle = 0; cycle < 30; cycle++) {
        const gives = cycle % 5 !== 3;
        const mine = { PMIX_GROUP_ASSIGN_CONTEXT_ID: true, [key]: gives ? cycle * 2 + rank : undefined };
        const group = await pmix.groupConstruct('cycle', [pmix.job], mine);
        const expected = gives ? BigInt(cycle * 2 + peer.rank) : undefined;
        last = { PMIX_GROUP_CONTEXT_ID: qualifier(group.contextId) };
        assert.equal(await group.localCid(peer), expected);
        if (!gives) await assert.rejects(pmix.get(peer, key), { code: 'PMIX_ERR_NOT_FOUND' });
        else {
          const reads = [
            pmix.get(peer, key),
            pmix.get(peer, key, last),
            pmix.get(new Proc('cycle', peer.rank), key),
          ];
          assert.deepEqual(
            [...(await Promise.all(reads)), ...(await pmix.getMany([[peer, key]]))],
            Array(4).fill(expected),
          );
        }
        await group.destruct();
      }
      await assert.rejects(pmix.get(peer, key, { ...last, PMIX_IMMEDIATE: true }), PmixError);
      await pmix.fence();
    }));

  it('refuses a plain get of a local CID that could be of two groups', () =>
    run(2, async (pmix) => {
      const [peer, key] = [pmix.peers[0], 'PMIX_GROUP_LOCAL_CID'];
      const one = await pmix.groupConstruct('one', [pmix.job], { [key]: 1 });
      const two = await pmix.groupConstruct('two', [pmix.job], { [key]: 2 });
      await assert.rejects(pmix.get(peer, key), {
        code: 'PMIX_ERR_BAD_PARAM',
        message: /2 groups.*localCid/,
      });
      assert.equal(await pmix.get(new Proc('two', peer.rank), key), 2n);
      await two.destruct();
      assert.equal(await pmix.get(peer, key), 1n);
      await one.destruct();
    }));

  it('goes on giving its local CID to a member in C', async () => {
    const cycles = 12;
    const work = async (pmix) => {
      const theirs = [];
      for (let cycle = 0; cycle < cycles; cycle++) {
        const group = await pmix.groupConstruct('mixed', [pmix.job], { PMIX_GROUP_LOCAL_CID: cycle });
        theirs.push(Number(await group.localCid(pmix.peers[0])));
        await group.destruct();
      }
      return theirs;
    };
    const apps = [{ run: work }, { command: program('peer'), args: ['g'.repeat(cycles)] }];
    const { ranks } = await (await launch(apps, { scope: { cycles } })).wait();
    assert.ifError(ranks[0].error);
    const counted = (first) => Array.from({ length: cycles }, (_, cycle) => first + cycle);
    assert.deepEqual(ranks[0].value, counted(1000));
    assert.equal(ranks[1].stdout, `${counted(0).join('\n')}\n`);
  });

  it('forms a bootstrap in which leaders add each other', () =>
    run(3, async (pmix, { rank }) => {
      for (const adders of [[0], [0, 1]]) {
        const lead = {
          PMIX_GROUP_BOOTSTRAP: 2,
          PMIX_GROUP_ADD_MEMBERS: adders.includes(rank) ? pmix.peers : [],
        };
        const group = await (rank < 2
          ? pmix.groupConstruct('all', [pmix.self], lead)
          : pmix.groupConstruct('all', null));
        assert.deepEqual(
          await group.allgather('rank', rank),
          group.members.map((member) => member.rank),
        );
        assert.equal(group.members.length, 3);
        await group.destruct();
      }
    }));

  for (const when of ['before', 'after']) {
    it(`a bootstrap rejects for all who call ${when} its leader is killed`, async () => {
      const work = async (pmix, { rank }) => {
        const lead = (more) =>
          pmix.groupConstruct(pmix.job.nspace + when, [pmix.self], {
            PMIX_GROUP_BOOTSTRAP: leaders,
            ...more,
          });
        await pmix.fence();
        if (rank === 0) {
          void lead({ PMIX_GROUP_ADD_MEMBERS: [pmix.peers[0]] });
          await sleep(400);
          process.kill(process.pid, 'SIGKILL');
        }
        if (when === 'after') await sleep(900);
        await assert.rejects(
          rank === 1 ? pmix.groupConstruct(pmix.job.nspace + when, null) : lead(),
          PmixError,
        );
      };
      // Those that call before wait for a third leader.
      const options = { scope: { when, leaders: when === 'before' ? 3 : 2 }, recoverable: true };
      const { ranks } = await (await launch({ count: 3, run: work }, options)).wait();
      for (const { error } of ranks.slice(1)) assert.ifError(error);
      assert.deepEqual(
        ranks.map(({ signal }) => signal),
        ['SIGKILL', null, null],
      );
    });
  }
}
