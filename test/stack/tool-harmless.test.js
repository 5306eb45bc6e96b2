// Whatever a tool does, the job ends as it would have without it.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { mpiProgram } from '../support/programs.js';
import { oversubscribe, pmixCommand, stack } from '../support/stack.js';
import { gate, oneShotLaunchers, until, useSite } from '../support/tool.js';

const attachAndStay = `
  import { Tool } from 'pmix';
  const tool = await Tool.attach();
  await tool.on('PMIX_EVENT_JOB_END', () => {});
  console.log('attached');
  setInterval(() => {}, 1000);
  await tool.wait().then(() => console.log('finished'), (error) => console.log(error.code, error.message));
  await tool.processes().catch((error) => console.log('then', error.code));`;

for (const [name, launcher] of Object.entries(oneShotLaunchers)) {
  describe(`a tool under ${name}`, () => {
    const site = useSite();

    it('attaches and detaches five times and is killed while attached, and the job ends with status 0', async () => {
      const job = await site().launch(launcher, [gate('end'), gate('end')]);
      const tool = site().node(`
        import { Tool } from 'pmix';
        for (let round = 0; round < 6; round++) {
          const tool = await Tool.attach();
          const rows = await tool.processes();
          await tool.iofPull(rows);
          console.log(rows.map(({ pid }) => pid).join());
          if (round < 5) await tool.detach();
        }
        process.kill(process.pid, 'SIGKILL');`);
      const { status, stdout, stderr } = await tool.ended;
      assert.deepEqual([status, stdout, stderr], ['SIGKILL', `${job.pids}\n`.repeat(6), '']);
      site().open('end');
      assert.equal((await job.ended).status, 0);
      assert.equal(job.stderr, '');
    });

    it("does not hold up the job's end or change its status, whether tools stay or leave together", async () => {
      const job = await site().launch(launcher, [`${gate('end')}; exit 3`]);
      const staying = [site().node(attachAndStay), site().node(attachAndStay)];
      const leaving = await Promise.all([site().pmix('ps').ended, site().pmix('psets').ended]);
      assert.deepEqual(
        leaving.map(({ status }) => status),
        [0, 0],
      );
      for (const tool of staying) await tool.printed(/attached/);
      site().open('end');
      assert.equal((await job.ended).status, 3);
      for (const tool of staying) {
        await tool.printed(/then/);
        assert.equal(tool.stdout, 'attached\nfinished\nthen PMIX_ERR_LOST_CONNECTION\n');
        tool.child.kill();
      }
    });

    it('lets the job end after several tools were killed together', async () => {
      const job = await site().launch(launcher, [gate('end')]);
      const tools = [1, 2, 3].map(() => site().node(attachAndStay));
      for (const tool of tools) await tool.printed(/attached/);
      for (const tool of tools) tool.child.kill('SIGKILL');
      site().open('end');
      assert.deepEqual([(await job.ended).status, job.stderr], [0, '']);
    });

    it('says that the server has died', async () => {
      const job = await site().launch(launcher, [gate('end')]);
      const [tool, tail] = [site().node(attachAndStay), site().pmix('ps', '--watch')];
      await Promise.all([tool.printed(/attached/), tail.printed(/running/)]);
      job.child.kill('SIGKILL');
      await tool.printed(/then PMIX_ERR_LOST_CONNECTION/);
      assert.match(tool.stdout, new RegExp(`PMIX_ERR_LOST_CONNECTION .*pid ${job.pid}\\) died`));
      tool.child.kill();
      site().open('end');
      await until(() => !existsSync(`/proc/${job.pids[0]}/cwd`));
      assert.equal((await tail.ended).status, 1);
      assert.match(tail.stderr, /^pmix ps: The server .* died while the tool was attached/m);
    });

    it('does not take the place of the rank that it is run in', async () => {
      const command = pmixCommand.map((word) => `'${word}'`).join(' ');
      const job = await site().launch(launcher, [
        `${command} ps --json --nspace "$PMIX_NAMESPACE" --pid $PPID`,
      ]);
      assert.equal((await job.ended).status, 0, job.stderr);
      assert.deepEqual(
        JSON.parse(job.stdout.split('\n')[1]).map(({ pid }) => pid),
        job.pids,
      );
    });
  });
}

if (stack.prrte && stack.pmix < 6) {
  describe('a tool under a prterun that a late query would hang', () => {
    const site = useSite();

    it('holds its queries back once the ranks have ended', async () => {
      const job = await site().launch(oneShotLaunchers.prterun, [gate('end')]);
      // The stopped launcher would find the query before it has noticed the rank's end, and answer it.
      const tool = site().node(`
        import { existsSync, writeFileSync } from 'node:fs';
        import { setTimeout as sleep } from 'node:timers/promises';
        import { Tool } from 'pmix';
        const tool = await Tool.attach();
        const [{ pid }] = await tool.processes();
        process.kill(${job.pid}, 'SIGSTOP');
        writeFileSync(process.env.TMPDIR + '/end', '');
        while (existsSync('/proc/' + pid + '/cwd')) await sleep(10);
        const asked = tool.psets().then(() => 'answered', ({ code }) => code);
        await sleep(50);
        process.kill(${job.pid}, 'SIGCONT');
        console.log(await asked);`);
      assert.match((await tool.ended).stdout, /^PMIX_ERR_(LOST_CONNECTION|UNREACH)\n$/, tool.stderr);
      assert.equal((await job.ended).status, 0);
    });
  });
}

if (stack.openmpi) {
  const { major, mpiexec } = stack.mpis[stack.openmpi];
  const launchers = {
    'pmix run': oneShotLaunchers['pmix run'],
    ...(major >= 5 && { mpirun: [mpiexec, ...oversubscribe] }),
  };

  describe(`a tool and an Open MPI ${major} program`, () => {
    const site = useSite();

    for (const [name, launcher] of Object.entries(launchers)) {
      it(`sees the pids that the ranks report under ${name}`, async () => {
        const started = site().start([...launcher, '-n', '3', mpiProgram('pids'), `${site().folder}/end`]);
        const job = await site().withPids(started, 3);
        // Without conda's libpmix on offer, only the server can have led to the right one.
        const tool = site().node(
          `import { library, Tool } from 'pmix';
           const tool = await Tool.attach();
           console.log(JSON.stringify([await tool.processes(), library()]));`,
          { CONDA_PREFIX: undefined, LD_LIBRARY_PATH: undefined, NODE_PMIX_LIBRARY: undefined },
        );
        const [rows, library] = JSON.parse((await tool.ended).stdout);
        assert.deepEqual(
          rows.map(({ rank, pid, executable }) => [rank, pid, executable]),
          job.pids.map((pid, rank) => [rank, pid, mpiProgram('pids')]),
        );
        assert.deepEqual([library.major, library.source], [stack.pmix, 'server']);
        site().open('end');
        assert.equal((await job.ended).status, 0);
      });
    }
  });
}
