// Groups by invitation, and leaving a group.
import assert from 'node:assert/strict';
import { PmixError, Proc, supports } from 'pmix';
import { onEachLauncher } from '../support/launch.js';
import { program } from '../support/programs.js';
import { stack } from '../support/stack.js';

const ranksOf = (group) => group.members.map(({ rank }) => rank);

/** Rank 0 invites all. `answers[rank]` is 'join', 'decline' or 'ignore'. Resolves to a group, or to what happened. */
async function invitation(pmix, id, answers, directives) {
  const invitations = pmix.events('PMIX_GROUP_INVITED');
  await invitations.ready;
  await pmix.fence();
  try {
    if (pmix.self.rank === 0) return await pmix.groupInvite(id, pmix.peers, directives);
    const { source, info } = (await invitations.next()).value;
    assert.deepEqual([source.rank, info.PMIX_GROUP_ID], [0, id]);
    const answer = answers[pmix.self.rank] ?? 'join';
    if (answer === 'decline') await pmix.groupDecline(id, source);
    return answer === 'join' ? await pmix.groupJoin(id, source) : answer;
  } catch (error) {
    if (!(error instanceof PmixError)) throw error;
    return error.code;
  } finally {
    await invitations.close();
  }
}

onEachLauncher('invitations', ({ run, launch }) => {
  const scope = { invitation, ranksOf };
  const aborted = 'PMIX_GROUP_CONSTRUCT_ABORT';

  it('form a group that can exchange data, and whose id can be used again', async () => {
    await run(
      3,
      async (pmix, { rank }) => {
        pmix.put('early', rank * 10);
        for (const round of [1, 2]) {
          const group = await invitation(pmix, 'crew', {});
          assert.deepEqual([group.method, ranksOf(group), group.rank], ['invite', [0, 1, 2], rank]);
          assert.equal(await pmix.get(new Proc('crew', 2), 'early'), 20);
          assert.deepEqual(await group.allgather('n', rank + round), [round, round + 1, round + 2]);
          await assert.rejects(pmix.groupInvite('crew', pmix.peers), { code: 'PMIX_ERR_EXISTS' });
          await group.destruct();
        }
        assert.deepEqual((await pmix.groupInvite(`alone ${rank}`, [])).members, [pmix.self]);
        await assert.rejects(pmix.groupJoin('crew', pmix.self), /the one other process/);
        await assert.rejects(pmix.groupInvite('crew', [new Proc(pmix.job.nspace, 9)]), /ranks 0 to 2/);
      },
      { scope },
    );
  });

  it('fail for all when one declines or stays silent, unless members are optional', async () => {
    const outcomes = await run(
      3,
      async (pmix, { rank }) => {
        const outcome = async (...args) => {
          const group = await invitation(pmix, ...args);
          return typeof group === 'string' ? group : ranksOf(group);
        };
        const failures = pmix.events('PMIX_GROUP_INVITE_FAILED');
        await failures.ready;
        const seen = [
          await outcome('declined', { 2: 'decline' }),
          await outcome('optional', { 1: 'decline' }, { PMIX_GROUP_OPTIONAL: true }),
          await outcome('silent', { 2: 'ignore' }, { PMIX_TIMEOUT: 2 }),
        ];
        if (rank === 0) assert.equal((await failures.next()).value.info.PMIX_EVENT_AFFECTED_PROC.rank, 1);
        await pmix.fence();
        // One who accepts too late is told so.
        if (rank === 2)
          await assert.rejects(pmix.groupJoin('silent', pmix.peers[0]), {
            code: 'PMIX_GROUP_CONSTRUCT_ABORT',
          });
        await pmix.fence();
        return seen;
      },
      { scope },
    );
    assert.deepEqual(outcomes, [
      [aborted, [0, 2], aborted],
      [aborted, 'decline', aborted],
      ['decline', [0, 2], 'ignore'],
    ]);
  });

  it('tell those who wait that the leader has died', async () => {
    const joiner = async (pmix) => {
      await pmix.fence();
      return pmix.groupJoin('orphans', pmix.peers[0]).catch((error) => error.code);
    };
    const leader = async (pmix) => {
      const answers = pmix.events('PMIX_GROUP_INVITE_ACCEPTED');
      await answers.ready;
      await pmix.fence();
      await answers.next();
      process.kill(process.pid, 'SIGKILL');
    };
    const { ranks } = await (await launch([{ run: leader }, { run: joiner }], { recoverable: true })).wait();
    assert.equal(ranks[1].value, 'PMIX_GROUP_LEADER_FAILED');
  });

  it('work with a C program on either side', async () => {
    const lead = async (pmix) => {
      await pmix.fence();
      const group = await pmix.groupInvite('mixed', pmix.peers);
      await pmix.fence();
      return ranksOf(group);
    };
    const join = async (pmix) => {
      const invitations = pmix.events('PMIX_GROUP_INVITED');
      await invitations.ready;
      await pmix.fence();
      const group = await pmix.groupJoin('mixed', (await invitations.next()).value.source);
      await pmix.fence();
      return ranksOf(group);
    };
    const beside = async (node, role) =>
      (
        await (
          await launch([{ run: node }, { command: program('invite'), args: [role] }], { scope })
        ).results()
      )[0];
    assert.deepEqual(await beside(lead, 'join'), [0, 1]);
    assert.deepEqual(await beside(join, 'lead'), [1, 0]);
  });

  if (stack.pmix >= 7) {
    it('give a context id, and a member can leave while the others go on', async () => {
      const ids = await run(
        3,
        async (pmix, { rank }) => {
          assert.equal(supports('groupLeave'), true);
          const departures = pmix.events('PMIX_GROUP_LEFT');
          await departures.ready;
          const group = await invitation(pmix, 'crew', {}, { PMIX_GROUP_ASSIGN_CONTEXT_ID: true });
          await group.fence();
          if (rank === 1) {
            await group.leave();
            await assert.rejects(group.fence(), /has left/);
          } else {
            assert.equal((await departures.next()).value.info.PMIX_EVENT_AFFECTED_PROC.rank, 1);
            assert.deepEqual([ranksOf(group), group.rank], [[0, 2], rank / 2]);
            assert.deepEqual(await group.allgather('n', rank), [0, 2]);
            await group.destruct();
          }
          await pmix.fence();
          return group.contextId;
        },
        { scope },
      );
      assert.equal(typeof ids[0], 'bigint');
      assert.deepEqual(ids, [ids[0], ids[0], ids[0]]);
    });

    it('let a member leave one group and destruct another of the same members', () =>
      run(3, async (pmix, { rank }) => {
        const departures = pmix.events('PMIX_GROUP_LEFT');
        await departures.ready;
        const one = await pmix.groupConstruct('one', [pmix.job]);
        const two = await pmix.groupConstruct('two', [pmix.job]);
        await (rank === 2 ? one.leave() : departures.next().then(() => one.destruct()));
        await assert.doesNotReject(two.destruct());
      }));
  } else {
    it('name the version that leaving and context ids need, and leave the group intact', async () => {
      await run(2, async (pmix) => {
        const needs7 = { code: 'PMIX_ERR_NOT_SUPPORTED', message: /needs libpmix 7 or later/ };
        assert.equal(supports('groupLeave'), false);
        await assert.rejects(
          pmix.groupInvite('crew', pmix.peers, { PMIX_GROUP_ASSIGN_CONTEXT_ID: true }),
          needs7,
        );
        const group = await pmix.groupConstruct('crew', [pmix.job]);
        await assert.rejects(group.leave(), needs7);
        await group.destruct();
      });
    });
  }
});
