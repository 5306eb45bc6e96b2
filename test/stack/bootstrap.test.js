/* global bootstrapCode */
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { PmixError, Proc } from 'pmix';
import { onEachLauncher } from '../support/launch.js';
import { stack } from '../support/stack.js';

const portable = stack.pmix < 6;

/** `adds` has the ranks that each leader adds, by the leader's rank. Any other rank is an added member. */
function join(pmix, id, adds, directives = {}, options = undefined) {
  const added = adds[pmix.self.rank]?.map((rank) => ({ nspace: pmix.job.nspace, rank }));
  if (!added) return pmix.groupConstruct(id, null, directives, options);
  const lead = { PMIX_GROUP_BOOTSTRAP: Object.keys(adds).length, PMIX_GROUP_ASSIGN_CONTEXT_ID: true };
  return pmix.groupConstruct(
    id,
    [pmix.self],
    { ...lead, PMIX_GROUP_ADD_MEMBERS: added, ...directives },
    options,
  );
}

const ranksOf = (group) => group.members.map(({ rank }) => rank);

function orders(items) {
  if (items.length === 1) return [items];
  return items.flatMap((first) =>
    orders(items.filter((item) => item !== first)).map((rest) => [first, ...rest]),
  );
}

onEachLauncher('the bootstrap method', ({ launcher, run, launch }) => {
  const scope = { join, ranksOf, orders, bootstrapCode: -1_886_218_616 };
  const seesMistakes = portable || launcher === 'local';

  it('gives the same members and context id everywhere, in every order of arrival, with one id', async () => {
    const results = await run(
      4,
      async (pmix, { rank, barrier }) => {
        const seen = [];
        for (const [round, order] of orders([0, 1, 2, 3]).entries()) {
          let joining;
          for (const next of order) {
            if (next === rank)
              joining = join(pmix, 'again', { 0: [1], 2: [3] }, { PMIX_GROUP_LOCAL_CID: round * 4 + rank });
            await sleep(3);
            await barrier();
          }
          const group = await joining;
          assert.deepEqual(group.members[group.rank], pmix.self);
          for (const member of group.members)
            assert.equal(await group.localCid(member), BigInt(round * 4 + member.rank));
          seen.push({ ranks: ranksOf(group), contextId: group.contextId });
          await group.destruct();
          await barrier();
        }
        return seen;
      },
      { scope },
    );
    assert.equal(results[0].length, 24);
    for (const { ranks, contextId } of results[0]) {
      assert.deepEqual(ranks.toSorted(), [0, 1, 2, 3]);
      assert.equal(typeof contextId, 'bigint');
    }
    for (const result of results) assert.deepEqual(result, results[0]);
  });

  it('counts a process once that one leader adds by rank and another by wildcard', async () => {
    const member = async (pmix, { send }) => {
      send(pmix.job.nspace);
      const group = await pmix.groupConstruct('overlap', null);
      await group.destruct();
      return group.members;
    };
    const added = await launch([{ count: 2, run: member }]);
    const nspace = await added.ranks[0].receive();
    const led = await run(
      2,
      async (pmix, { rank }) => {
        const adds = rank === 0 ? [new Proc(nspace, 1), new Proc(nspace, 1), pmix.self] : [new Proc(nspace)];
        const group = await pmix.groupConstruct('overlap', [pmix.self], {
          PMIX_GROUP_BOOTSTRAP: 2,
          PMIX_GROUP_ADD_MEMBERS: adds,
        });
        await group.destruct();
        return group.members;
      },
      { scope: { nspace } },
    );
    assert.equal(new Set(led[0].map(String)).size, 4);
    assert.deepEqual([...led, ...(await added.results())], Array(4).fill(led[0].slice(0, 4)));
  });

  if (seesMistakes) {
    it('counts a leader once that another leader adds', async () => {
      const results = await run(
        4,
        async (pmix) => {
          const wildcard = pmix.job.rank;
          const cases = [
            { 0: [1, 2, 3], 2: [] },
            { 0: [1, 3], 2: [3, 3] },
            { 0: [1], 2: [wildcard] },
            { 3: [wildcard] },
          ];
          const seen = [];
          for (const [index, adds] of cases.entries()) {
            const group = await join(pmix, `overlap${index}`, adds);
            seen.push(ranksOf(group).toSorted());
            await group.destruct();
          }
          return seen;
        },
        { scope },
      );
      assert.deepEqual(results.flat(), Array(16).fill([0, 1, 2, 3]));
    });
  }

  it('adds members to a collective construct', async () => {
    const results = await run(
      3,
      async (pmix, { rank }) => {
        const of = (number) => new Proc(pmix.job.nspace, number);
        const group = await (rank === 2
          ? pmix.groupConstruct('more', null)
          : pmix.groupConstruct('more', [of(0), of(1)], { PMIX_GROUP_ADD_MEMBERS: [of(2)] }));
        const gathered = await group.allgather('rank', rank);
        await group.destruct();
        return { ranks: ranksOf(group), gathered };
      },
      { scope },
    );
    assert.deepEqual(results[0].ranks.toSorted(), [0, 1, 2]);
    assert.deepEqual(results, Array(3).fill({ ranks: results[0].ranks, gathered: results[0].ranks }));
  });

  it('says at once what is wrong with a call', () =>
    run(2, async (pmix) => {
      const refused = (procs, directives, message) =>
        assert.rejects(pmix.groupConstruct('wrong', procs, directives), {
          code: 'PMIX_ERR_BAD_PARAM',
          message,
        });
      const two = { PMIX_GROUP_BOOTSTRAP: 2 };
      await refused(pmix.peers, two, /leader names only itself/);
      await refused([pmix.job], two, /leader names only itself/);
      await refused([], two, /list of processes is empty/);
      await refused([], {}, /list of processes is empty/);
      await refused(null, two, /Only a leader/);
      await refused([pmix.self], { PMIX_GROUP_BOOTSTRAP: 0 }, /at least 1/);
      await refused(pmix.peers, {}, /has to include the caller/);
      await refused(
        [pmix.self],
        { ...two, PMIX_GROUP_ADD_MEMBERS: [new Proc(pmix.job.nspace, 2)] },
        /names rank 2/,
      );
      await assert.rejects(pmix.groupConstruct('wrong'), /procs takes an array/);
      await assert.rejects(pmix.groupConstruct('x'.repeat(256), [pmix.self]), /at most 255 bytes/);
    }));

  if (seesMistakes) {
    it('fails when the leaders disagree on their number, and can be tried again', () =>
      run(
        2,
        async (pmix, { rank, barrier }) => {
          await assert.rejects(join(pmix, 'dispute', { 0: [], 1: [] }, { PMIX_GROUP_BOOTSTRAP: 2 + rank }), {
            code: 'PMIX_ERR_BAD_PARAM',
            message: /PMIX_GROUP_BOOTSTRAP/,
          });
          await barrier();
          const group = await join(pmix, 'dispute', { 0: [], 1: [] });
          assert.equal(group.members.length, 2);
          await group.destruct();
        },
        { scope },
      ));

    it('turns away a caller whom nobody added, early or late', () =>
      run(
        3,
        async (pmix, { rank, barrier }) => {
          const stranger = () =>
            assert.rejects(pmix.groupConstruct('closed', null), { message: /no leader added/ });
          const early = rank === 2 && stranger();
          await barrier();
          const group = rank < 2 && (await join(pmix, 'closed', { 0: [1] }));
          await early;
          await barrier();
          if (rank === 2) await stranger();
          await barrier();
          if (group) assert.deepEqual(ranksOf(group).toSorted(), [0, 1]);
          if (group) await group.destruct();
        },
        { scope },
      ));
  }

  it('fails on every caller when a member never calls and PMIX_TIMEOUT is set', async () => {
    const codes = await run(
      4,
      async (pmix, { rank, barrier }) => {
        await barrier();
        const joining = rank < 3 && join(pmix, 'absent', { 0: [1], 2: [3] }, { PMIX_TIMEOUT: 1 });
        const code = joining && (await joining.catch((error) => error.code));
        await barrier();
        return code;
      },
      { scope },
    );
    assert.deepEqual(codes, ['PMIX_ERR_TIMEOUT', 'PMIX_ERR_TIMEOUT', 'PMIX_ERR_TIMEOUT', false]);
  });

  it('fails on every caller when a member dies', async () => {
    const dying = {
      count: 3,
      run: async (pmix, { rank, barrier }) => {
        await barrier();
        if (rank === 2) return sleep(200).then(() => process.kill(process.pid, 'SIGKILL'));
        const error = await join(pmix, 'bereft', { 0: [2], 1: [] }, { PMIX_TIMEOUT: 2 }).catch(
          (thrown) => thrown,
        );
        return error instanceof PmixError;
      },
    };
    const { ranks } = await (await launch([dying], { scope, recoverable: true })).wait();
    assert.deepEqual(
      ranks.map(({ value }) => value),
      [true, true, undefined],
    );
  });

  if (portable) {
    it('counts PMIX_TIMEOUT once, although the rendezvous and the construct each have to wait', async () => {
      const [leader] = await run(
        2,
        async (pmix, { rank, barrier }) => {
          // The member comes late, and then never learns that it may go on to the construct.
          const hold = (event) => /"go"/.test(event.info['node.pmix.bootstrap.2']) && new Promise(() => {});
          if (rank === 1) await pmix.on(bootstrapCode, hold, { PMIX_EVENT_HDLR_FIRST: true });
          await barrier();
          const [start, over] = [performance.now(), new AbortController()];
          if (rank === 1) {
            await sleep(2500);
            const joining = join(pmix, 'slow', { 0: [1] }, {}, { signal: over.signal });
            await barrier();
            over.abort();
            return assert.rejects(joining, { name: 'AbortError' });
          }
          const { code, message } = await join(pmix, 'slow', { 0: [1] }, { PMIX_TIMEOUT: 3 }).catch(
            (error) => error,
          );
          const seconds = (performance.now() - start) / 1000;
          await barrier();
          return { code, message, seconds };
        },
        { scope },
      );
      assert.equal(leader.code, 'PMIX_ERR_TIMEOUT');
      assert.doesNotMatch(leader.message, /Not yet called/);
      // A second count would begin when the member has come.
      assert.ok(leader.seconds >= 3 && leader.seconds < 2.5 + 3, `${leader.seconds} s`);
    });

    it('ignores events with its code that are none of its messages', () =>
      run(
        2,
        async (pmix, { rank, barrier }) => {
          const joining = rank === 0 && join(pmix, 'noisy', { 0: [1] });
          await pmix.fence();
          if (rank === 1) {
            const from = { id: 'noisy', from: [pmix.job.nspace, 1], nonce: 'n' };
            const messages = [
              { ...from, kind: 'offer' },
              { ...from, kind: 'go', members: 3, nonces: null },
              { ...from, kind: 'failure', status: 'x', detail: '', offers: [], members: [] },
              { ...from, kind: 'ask', from: [null] },
              { ...from, kind: 'toString' },
            ];
            for (const text of ['{', '', 'null', '7', 7, ...messages.map((one) => JSON.stringify([one]))]) {
              const info = { 'node.pmix.bootstrap.2': text, PMIX_EVENT_NON_DEFAULT: true };
              await pmix.notifyEvent(bootstrapCode, 'PMIX_RANGE_SESSION', info);
            }
          }
          await barrier();
          const group = await (joining || join(pmix, 'noisy', { 0: [1] }));
          assert.deepEqual(ranksOf(group), [0, 1]);
          await group.destruct();
        },
        { scope },
      ));

    it('forgets an attempt that timed out or was aborted, and tells members that set no time-out', () =>
      run(
        3,
        async (pmix, { rank, barrier }) => {
          await barrier();
          if (rank < 2) {
            await assert.rejects(
              join(pmix, 'retry', { 0: [1, 2] }, { PMIX_TIMEOUT: rank === 0 ? 2 : undefined }),
              {
                code: 'PMIX_ERR_TIMEOUT',
                message: /Not yet called: .*:2\./,
              },
            );
          }
          await barrier();
          if (rank === 0) {
            const signal = AbortSignal.timeout(100);
            await assert.rejects(join(pmix, 'retry', { 0: [1], 2: [] }, {}, { signal }), {
              name: 'TimeoutError',
            });
          }
          await barrier();
          const group = await join(pmix, 'retry', { 1: [0], 2: [] });
          assert.deepEqual(ranksOf(group), [1, 0, 2]);
          await group.destruct();
        },
        { scope },
      ));
  }

  if (seesMistakes) {
    it("puts the members in the leaders' order", () =>
      run(
        3,
        async (pmix, { rank }) => {
          const order = [2, 0, 1].map((number) => new Proc(pmix.job.nspace, number));
          const directives = rank === 0 ? { PMIX_GROUP_FINAL_MEMBERSHIP_ORDER: order } : {};
          const group = await join(pmix, 'ordered', { 0: [1, 2] }, directives);
          assert.deepEqual(group.members, order);
          await group.destruct();
        },
        { scope },
      ));
  }
});
