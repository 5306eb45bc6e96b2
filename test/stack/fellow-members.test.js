// What one job can ask about another, and do to it.
/* global hasNodes */
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { Proc } from 'pmix';
import { onEachLauncher } from '../support/launch.js';
import { stack } from '../support/stack.js';

onEachLauncher('two jobs', ({ launch }) => {
  it("read several of each other's attributes at once, at first contact", async () => {
    const first = await launch({ run: (pmix, { receive }) => receive() });
    const other = new Proc(first.nspace);
    const ask = (pmix) => Promise.all([pmix.get(other, 'PMIX_NODE_LIST'), pmix.get(other, 'PMIX_JOB_SIZE')]);
    for (let round = 0; round < 3; round++) {
      const answers = await (await launch({ count: 2, run: ask }, { scope: { other } })).results();
      for (const [, size] of answers) assert.equal(size, 1);
    }
    first.send();
    await first.results();
  });

  it('answer for a fellow member of a group, and for the group as a namespace', async () => {
    const ask = async (pmix) => {
      const group = await pmix.groupConstruct('fellows', [pmix.self], { PMIX_GROUP_BOOTSTRAP: 2 });
      const other = group.members.find((member) => !member.equals(pmix.self));
      const codeOf = (call) =>
        call.then(
          () => 'found',
          (error) => error.code,
        );
      assert.match(
        await codeOf(pmix.get(other, 'PMIX_LOCAL_RANK', { PMIX_OPTIONAL: true })),
        /^(found|PMIX_ERR_NOT_FOUND)$/,
      );
      assert.equal(await codeOf(pmix.get(other, 'absent', { PMIX_OPTIONAL: true })), 'PMIX_ERR_NOT_FOUND');
      assert.equal(await pmix.get(new Proc(other.nspace), 'PMIX_JOB_SIZE', { PMIX_OPTIONAL: true }), 1);
      const host = await pmix.get(pmix.self, 'PMIX_HOSTNAME');
      if (hasNodes)
        assert.deepEqual(
          await pmix.getMany([
            [other, 'PMIX_LOCAL_SIZE'],
            [other, 'PMIX_HOSTNAME'],
          ]),
          [1, host],
        );
      assert.deepEqual(await pmix.resolveNodes('fellows'), [host]);
      assert.deepEqual(await pmix.resolvePeers(null, 'fellows'), group.members);
      assert.equal(await pmix.get(new Proc('fellows'), 'PMIX_JOB_SIZE'), 2);
      assert.deepEqual(await pmix.dataPack(['a'], { peer: other }), await pmix.dataPack(['a']));
      await group.destruct();
    };
    const options = { scope: { hasNodes: stack.pmix >= 5 } };
    const jobs = [await launch({ run: ask }, options), await launch({ run: ask }, options)];
    await Promise.all(jobs.map((job) => job.results()));
  });

  /** Each rank gives the signals that it has had when it is told to end. Rank 0 first does what it is sent. */
  async function listen(pmix, { rank, send, receive }) {
    const signals = [];
    for (const name of ['SIGUSR2', 'SIGTERM']) process.on(name, () => signals.push(name));
    send();
    const [targets, directives, isNamed] = await receive();
    if (rank === 0 && directives)
      await pmix.jobControl(targets && targets.map((one) => new Proc(pmix.job.nspace, one)), directives);
    while (isNamed?.[rank] && signals.length === 0) await sleep(10);
    send();
    await receive();
    await sleep(200);
    return signals;
  }

  const requests = {
    'one rank': [[1], { PMIX_JOB_CTRL_SIGNAL: 12 }, [[], ['SIGUSR2']]],
    'its own job': [null, { PMIX_JOB_CTRL_SIGNAL: 12 }, [['SIGUSR2'], ['SIGUSR2']]],
    nobody: [[], { PMIX_JOB_CTRL_KILL: true }, [[], []]],
  };
  for (const [whom, [targets, directives, expected]] of Object.entries(requests)) {
    it(`get a signal only where jobControl names them: ${whom}`, async () => {
      const [bystander, job] = [
        await launch({ run: listen }, { direct: true }),
        await launch({ count: 2, run: listen }, { direct: true }),
      ];
      await Promise.all([bystander.receive(), job.receive()]);
      bystander.send([]);
      job.send([targets, directives, expected.map((signals) => signals.length > 0)]);
      await Promise.all([bystander.receive(), job.receive()]);
      for (const one of [bystander, job]) one.send();
      assert.deepEqual([await job.results(), await bystander.results()], [expected, [[]]]);
    });
  }

  it('do not die together when one kills itself, or names a rank that does not exist', async () => {
    const bystander = await launch({ run: (pmix, { send, receive }) => (send(), receive()) });
    await bystander.receive();
    const kill = async (pmix) => {
      const order = { PMIX_JOB_CTRL_KILL: true };
      await assert.rejects(pmix.jobControl([new Proc(pmix.job.nspace, 7)], order), {
        code: 'PMIX_ERR_NOT_FOUND',
      });
      await pmix.jobControl(null, order);
      await sleep(20_000);
      return 'lived';
    };
    const [killed] = (await (await launch({ run: kill }, { direct: true })).wait()).ranks;
    assert.deepEqual([killed.value, killed.error?.cause], [undefined, undefined]);
    bystander.send('lived');
    assert.deepEqual(await bystander.results(), ['lived']);
  });
});
