// What the local host tells a group's members of each other's ends.
/* global declares, isFormed, method, victim */
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { onEachLauncher } from '../support/launch.js';
import { freeze } from '../support/waits.js';

/** Rank 0 declares itself the leader if `declares`. `victim` is killed, before its call or after the construct. */
async function hear(pmix, { rank, barrier }) {
  const heard = [];
  const codes = ['PMIX_GROUP_MEMBER_FAILED', 'PMIX_GROUP_LEADER_FAILED'];
  const note = ({ code, info }) =>
    heard.push(`${code} ${info.PMIX_GROUP_ID.slice(-4)} ${info.PMIX_EVENT_AFFECTED_PROC.rank}`);
  await pmix.on(codes, note);
  const own = {
    PMIX_GROUP_NOTIFY_TERMINATION: true,
    PMIX_GROUP_LEADER: (declares && rank === 0) || undefined,
  };
  // libpmix 4 keeps a group that was never destructed.
  const id = isFormed ? pmix.job.nspace + ' crew' : 'crew';
  const construct = () => {
    if (method === 'collective') return pmix.groupConstruct(id, [pmix.job], own);
    const lead = { ...own, PMIX_GROUP_BOOTSTRAP: 1, PMIX_GROUP_ADD_MEMBERS: pmix.peers };
    return rank === 0 ? pmix.groupConstruct(id, [pmix.self], lead) : pmix.groupConstruct(id, null, own);
  };
  await barrier();
  if (isFormed) await (await construct()).fence();
  if (rank === victim) await sleep(300).then(() => process.kill(process.pid, 'SIGKILL'));
  if (!isFormed) await assert.rejects(construct(), { name: 'PmixError' });
  // Rank 0 always hears, unless it is the victim. All events have been sent by then.
  while (heard.length === 0 && (rank === 0 || victim === 0)) await sleep(10);
  await barrier();
  await pmix.psets();
  // A rank that returns ends as a member too, and slower ones would hear of that.
  const beforeAnyReturns = [...heard];
  await barrier();
  return beforeAnyReturns;
}

const [member, leader] = [['PMIX_GROUP_MEMBER_FAILED crew 2'], ['PMIX_GROUP_LEADER_FAILED crew 0']];

const scenes = {
  'only the leader hears of a member that never called': [
    { declares: true, victim: 2, isFormed: false },
    [member, [], undefined],
  ],
  'all hear of it where there is no leader': [
    { declares: false, victim: 2, isFormed: false },
    [member, member, undefined],
  ],
  'only the leader hears of a member that ends later': [
    { declares: true, victim: 2, isFormed: true },
    [member, [], undefined],
  ],
  "all hear of the leader's end": [
    { declares: true, victim: 0, isFormed: true },
    [undefined, leader, leader],
  ],
};

function define({ launch, harness }) {
  for (const method of ['collective', 'bootstrap']) {
    for (const [title, [scene, expected]] of Object.entries(scenes)) {
      it(`${method}: ${title}`, async () => {
        const options = { scope: { ...scene, method }, recoverable: true, direct: true };
        const { ranks } = await (await launch({ count: 3, run: hear }, options)).wait();
        for (const { rank, error } of ranks) if (rank !== scene.victim) assert.ifError(error);
        assert.deepEqual(
          ranks.map(({ value }) => value),
          expected,
        );
      });
    }
  }

  it('outlives members of a fence that die in the same instant', async () => {
    const { pid } = await harness();
    for (const absent of [0, 1, 2]) {
      const work = async (pmix, { rank, send, receive }) => {
        if (rank !== absent) void pmix.fence().catch(() => {});
        await sleep(100);
        send();
        await receive();
      };
      const job = await launch(
        { count: 3, run: work },
        { scope: { absent }, recoverable: true, direct: true },
      );
      await job.receive();
      await freeze(pid);
      const order = [absent, ...[0, 1, 2].filter((rank) => rank !== absent)];
      for (const rank of order) await sleep(30, process.kill(job.ranks[rank].pid, 'SIGKILL'));
      process.kill(pid, 'SIGCONT');
      assert.equal((await job.wait()).status, 137);
    }
    assert.deepEqual(
      await (await launch({ count: 2, run: (pmix) => pmix.allgather('alive', 1) })).results(),
      [
        [1, 1],
        [1, 1],
      ],
    );
    assert.equal((await harness()).pid, pid);
  });
}

onEachLauncher('ends of members', define, { only: ['local'], env: { MALLOC_PERTURB_: '165' } });
