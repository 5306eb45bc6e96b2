// Holding a job, starting daemons beside it and releasing it.
import assert from 'node:assert/strict';
import { Tool } from 'pmix';
import { onEachLauncher } from '../support/launch.js';
import { mpiProgram } from '../support/programs.js';
import { jsonOf, pidsRunning } from '../support/observing.js';
import { oversubscribe, stack } from '../support/stack.js';
import { gate, oneShotLaunchers, until, useSite } from '../support/tool.js';

const define = ({ harness }) => {
  const site = useSite();

  for (const flags of stack.openmpi ? [[], ['--on-exec']] : []) {
    it(`holds an MPI job ${flags.length > 0 ? 'on exec' : 'in init'}, starts a daemon beside it and releases it`, async () => {
      const program = mpiProgram('pids');
      const command = [process.execPath, 'build/examples/debugger/debugger.js', ...flags, program];
      const { status, stdout, stderr } = await site().start(command, { TMPDIR: (await harness()).tmpdir })
        .ended;
      assert.equal(status, 0, stdout + stderr);
      const lines = stdout.trimEnd().split('\n');
      const pids = lines.slice(0, 2).map((line) => /^held: rank \d, pid (\d+) on /.exec(line)[1]);
      assert.deepEqual(lines.slice(2, 5), [
        ...pids.map((pid, rank) => `daemon: rank ${rank}, pid ${pid} runs ${program}`),
        'releasing',
      ]);
      assert.deepEqual(
        lines.slice(5).sort(),
        pids.map((pid, rank) => `rank ${rank} is pid ${pid}`),
      );
    });
  }

  it('says so when a program never gets to init', async () => {
    const tool = await Tool.attach({ pid: (await harness()).pid });
    const job = await tool.spawn([{ command: 'true' }], { PMIX_DEBUG_STOP_IN_INIT: true });
    await assert.rejects(job.held(), /ended with status 0 before it was held/);
    await tool.detach();
  });
};

onEachLauncher('a debugger', define, { only: ['prrte'] });

if (stack.prrte && stack.openmpi) {
  describe("the user's own mpirun line, held", () => {
    const site = useSite();
    const [mpirun, ...options] = [stack.mpis[stack.openmpi].mpiexec, ...oversubscribe, '-n', '2'];
    const line = () => [mpirun, ...options, mpiProgram('pids')];
    const sorted = (text) => text.trimEnd().split('\n').sort();
    const greetings = (pids) => pids.map((pid, rank) => `rank ${rank} is pid ${pid}`);

    for (const flags of [[], ['--on-exec']]) {
      it(`waits under pmix hold ${flags} until pmix release`, async () => {
        const hold = site().pmix('hold', ...flags, ...line());
        const [, pid] = await until(() => /is held. .*--pid (\d+)\n/.exec(hold.stderr));
        const pids = Array.from(hold.stderr.matchAll(/^\d +(\d+) /gm), ([, one]) => one);
        if (flags.length === 0) {
          const stacks = await jsonOf(site().pmix('stacks', '--json'));
          assert.deepEqual(
            stacks.map(({ ranks, frames }) => [ranks, frames]),
            [
              [
                [0, 1],
                ['MPI_Init', 'main'],
              ],
            ],
          );
        }
        assert.equal(hold.stdout, '');
        await jsonOf(site().pmix('release', '--json', '--pid', pid));
        assert.deepEqual([(await hold.ended).status, sorted(hold.stdout)], [0, greetings(pids)]);
      });
    }

    const ways = {
      launch: 'const { tool, job } = await Tool.launch(app);',
      'an indirect spawn': `
        const tool = await Tool.init({ PMIX_TOOL_DO_NOT_CONNECT: true, PMIX_LAUNCHER: true });
        const job = await tool.spawn([app], { PMIX_LAUNCH_DIRECTIVES: { PMIX_DEBUG_STOP_IN_INIT: true } });`,
    };
    for (const [name, start] of Object.entries(ways)) {
      it(`starts by ${name}, and gives the launcher's status`, async () => {
        const args = [...options, 'sh', '-c', `${mpiProgram('pids')}; sleep 0.3; exit $((PMIX_RANK * 5))`];
        const { stdout, stderr } = await site().node(`
          import { Tool } from 'pmix';
          const app = ${JSON.stringify({ command: mpirun, args })};
          ${start}
          await job.held();
          console.log('held', (await tool.processes(job)).length);
          await job.release();
          console.log('status', (await job.wait()).status);`).ended;
        assert.match(stdout, /^held 2\n(rank \d is pid \d+\n){2}status 5\n$/, stderr);
      });
    }

    it('is released by a tool that has not started it', async () => {
      const job = site().start(line().toSpliced(1, 0, '--runtime-options', 'stop-in-init'));
      const tool = site().node(`
        import { Tool } from 'pmix';
        const tool = await Tool.attach({ pid: ${job.pid} });
        const job = await tool.job();
        await job.held();
        const rows = await tool.processes(job);
        await job.release();
        console.log(JSON.stringify([rows.map(({ pid }) => pid), (await job.wait()).status]));`);
      const [pids, status] = await jsonOf(tool);
      assert.deepEqual([status, (await job.ended).status, sorted(job.stdout)], [0, 0, greetings(pids)]);
    });

    it('is released while a debugger has stopped the ranks', async () => {
      const hold = site().pmix('hold', ...line());
      await until(() => /is held/.test(hold.stderr));
      const pids = Array.from(hold.stderr.matchAll(/^\d +(\d+) /gm), ([, one]) => Number(one));
      for (const pid of pids) process.kill(pid, 'SIGSTOP');
      await jsonOf(site().pmix('release', '--json'));
      for (const pid of pids) process.kill(pid, 'SIGCONT');
      assert.equal((await hold.ended).status, 0);
    });

    it('says why a line cannot be held', async () => {
      const [missing, plain, other] = await Promise.all(
        [
          [mpirun, '-n', '1', '/no/such'],
          [mpirun, '-n', '1', 'true'],
          ['srun', 'true'],
        ].map((words) => site().pmix('hold', ...words).ended),
      );
      assert.match(missing.stderr, /ended with status \d+ before it/);
      assert.match(plain.stderr, /ended with status 0 before it.* held\. .*uses PMIx or MPI/i);
      assert.match(other.stderr, /Only prterun and the mpirun/);
    });
  });
}

for (const [name, launcher] of Object.entries(oneShotLaunchers)) {
  describe(`a debugger's daemons under ${name}`, () => {
    const site = useSite();
    const withDaemon = (script, then) =>
      site().node(`
        import { Tool } from 'pmix';
        const tool = await Tool.attach();
        const daemons = await tool.spawnDaemons(await tool.job(), { command: 'sh', args: ['-c', ${JSON.stringify(script)}] });
        ${then}`);
    const assertEndsAsEver = async (job) => {
      site().open('end');
      const { status, stdout, stderr } = await job.ended;
      assert.deepEqual([status, stdout, stderr], [0, `rank 0 is pid ${job.pids[0]}\n`, '']);
    };
    const report = `
      const said = [];
      for await (const { stream, data } of daemons.output) said.push(stream + ' ' + Buffer.from(data));
      console.log(JSON.stringify([said.sort(), (await daemons.wait()).status]));
      await tool.detach();`;

    it('give their output and status to the tool alone', async () => {
      const job = await site().launch(launcher, [gate('end')]);
      assert.deepEqual(await jsonOf(withDaemon('echo out; echo err >&2; exit 7', report)), [
        ['stderr err\n', 'stdout out\n'],
        7,
      ]);
      const crash = `import { Tool } from '${import.meta.resolve('pmix')}'; await Tool.init(); process.kill(process.pid, 9)`;
      const attached = `exec '${process.execPath}' --input-type=module -e "${crash}"`;
      assert.deepEqual(await jsonOf(withDaemon(attached, report)), [[], 137]);
      await assertEndsAsEver(job);
    });

    it('end with a tool that is killed', async () => {
      const job = await site().launch(launcher, [gate('end')]);
      const die = "await daemons.output.next(); process.kill(process.pid, 'SIGKILL');";
      const { status, stderr } = await withDaemon('sleep 987 & echo up; wait', die).ended;
      assert.equal(status, 'SIGKILL', stderr);
      await assertEndsAsEver(job);
      await until(() => pidsRunning('sleep 987', site()).length === 0);
    });
  });
}
