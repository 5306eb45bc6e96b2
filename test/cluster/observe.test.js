// ps, top and stacks for a job on two nodes, from the head and from one of those nodes.
import assert from 'node:assert/strict';
import { Tool } from 'pmix';
import { onNode } from '../support/cluster.js';
import { onEachLauncher } from '../support/launch.js';
import {
  assertHarmless,
  assertShowsDeadlock,
  jsonOf,
  pidsRunning,
  startStuck,
} from '../support/observing.js';
import { mpiProgram } from '../support/programs.js';
import { pmixCommand, stack } from '../support/stack.js';
import { gate, until, useSite } from '../support/tool.js';

const mpirun = [stack.mpis[stack.openmpi].mpiexec, '--host', 'n1:2,n2:2', '--bind-to', 'none'];
const places = { 'the head': (command) => command, 'a compute node': (command) => onNode('n2', command) };

for (const [place, where] of Object.entries(places)) {
  describe(`tools on ${place}`, () => {
    const site = useSite();
    const pmix = (...args) =>
      site().start(where(['env', `TMPDIR=${site().folder}`, ...pmixCommand, ...args]));

    it('show where a deadlocked job hangs, and who has the memory', async () => {
      const rows = await assertShowsDeadlock(pmix, await startStuck(site(), mpirun));
      assert.deepEqual(
        rows.map(({ host }) => host),
        ['n1', 'n1', 'n2', 'n2'],
      );
    });

    it('reach the other nodes when the head has a rank too', async () => {
      const hosts = ['--host', 'head:1,n1:2,n2:1'];
      const job = await site().launch(mpirun.toSpliced(1, 2, ...hosts), Array(4).fill(gate('end')));
      const rows = await jsonOf(pmix('ps', '--json'));
      assert.deepEqual(
        rows.map(({ host, pid, rss }) => [host, pid, rss > 0]),
        ['head', 'n1', 'n1', 'n2'].map((host, rank) => [host, job.pids[rank], true]),
      );
    });

    it('leave a healthy job as it is, even if they are killed', () => assertHarmless(site(), mpirun, where));

    for (const stop of ['stop-in-init', 'stop-on-exec']) {
      it(`release a job that waits by ${stop}, with a rank that comes late`, async () => {
        const script = `[ $PMIX_RANK = 0 ] && sleep 1; exec ${mpiProgram('pids')}`;
        const job = site().start([...mpirun, '--runtime-options', stop, '-n', '4', 'sh', '-c', script]);
        await until(async () => (await pmix('ps').ended).stdout.split('\n').length > 5);
        assert.equal(job.stdout, '');
        await jsonOf(pmix('release', '--json'));
        assert.deepEqual([(await job.ended).status, job.stdout.match(/is pid/g).length], [0, 4]);
      });
    }
  });
}

onEachLauncher("a tool's daemons", ({ harness }) => {
  const site = useSite();

  it('are one for each node however many jobs come, and are replaced if they die', async () => {
    const { pid, tmpdir } = await harness();
    const tool = await Tool.attach({ pid });
    const daemons = () =>
      pidsRunning('probe/daemon.cjs', { folder: tmpdir }).filter(
        (one) => !pidsRunning('pmix-daemon').includes(one),
      );
    const waiting = { command: 'sh', args: ['-c', `TMPDIR='${site().folder}'; ${gate('end')}`] };
    const measured = async () => (await tool.usage()).filter(({ rss }) => rss > 0).length;
    const jobs = [];
    for (let count = 1; count <= 2; count++) {
      jobs.push(await tool.spawn([waiting]));
      assert.deepEqual([await measured(), daemons().length], [count, 1]);
    }
    process.kill(daemons()[0], 'SIGKILL');
    assert.deepEqual([await measured(), tool.unreached], [0, 'The daemon on n1 has stopped answering.']);
    assert.deepEqual([await measured(), tool.unreached], [2, undefined]);
    site().open('end');
    for (const job of jobs) assert.equal((await job.wait()).status, 0);
    await until(() => daemons().length === 0);
    await tool.detach();
  });
});
