// ps, top and stacks on one node.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  assertHarmless,
  assertShowsDeadlock,
  figureOf,
  isStopped,
  jsonOf,
  startStuck,
} from '../support/observing.js';
import { program } from '../support/programs.js';
import { oversubscribe, pmixCommand, stack } from '../support/stack.js';
import { gate, oneShotLaunchers, Site, until, useSite } from '../support/tool.js';

const pmixRun = oneShotLaunchers['pmix run'];
const { major, mpiexec } = stack.mpis[stack.openmpi] ?? {};
const mpirun = [mpiexec, ...(major >= 5 ? oversubscribe : ['--oversubscribe'])];

describe('ps and stacks', () => {
  const site = useSite();
  const pmix = (...args) => site().pmix(...args);

  const launchers = {
    ...(major && { [`Open MPI ${major}`]: [mpirun] }),
    ...(stack.name === 'system' && { Hydra: [[stack.mpis.mpich4.mpiexec], 'mpich4'] }),
  };
  for (const [name, [launcher, mpi]] of Object.entries(launchers)) {
    it(`show where a deadlocked job hangs under ${name}, and who has the memory`, async () => {
      await assertShowsDeadlock(pmix, await startStuck(site(), launcher, mpi));
    });
  }

  if (major >= 5)
    it('leave a healthy job as it is, even if they are killed', () => assertHarmless(site(), mpirun));

  for (const [name, launcher] of Object.entries({ ...oneShotLaunchers, ...(major && { mpirun }) })) {
    it(`wait for a ${name} that has only just been started`, async () => {
      const job = site().start([...launcher, '-n', '1', 'sh', '-c', gate('end')]);
      const rows = await jsonOf(pmix('ps', '--json', `--pid=${job.pid}`));
      assert.deepEqual(
        rows.map(({ rank, state }) => [rank, state]),
        [[0, 'running']],
      );
    });
  }

  it("count what a rank's children use, and its CPU", async () => {
    const hog = `'${process.execPath}' -e 'globalThis.kept = Buffer.alloc(200 << 20, 1); console.log("full"); for (;;);' & ${gate('end')}; kill $!`;
    const job = await site().launch(pmixRun, [hog, 'exec sleep 60']);
    await job.printed(/full/);
    const [busy, idle] = await jsonOf(pmix('ps', '--json'));
    assert.ok(busy.cpu > 0 && busy.rss > 200 << 20, JSON.stringify(busy));
    assert.ok(idle.cpu === 0 && idle.rss < 20 << 20, JSON.stringify(idle));
  });

  it('show the calls that a rank of this package waits for', async () => {
    const source = `
      import { Client } from 'pmix';
      const pmix = await Client.init();
      setInterval(() => {}, 1000);
      if (pmix.self.rank < 2) await pmix.fence();
      await pmix.lookup('port', { PMIX_WAIT: 1 });`;
    site().start([...pmixRun, '-n', '3', process.execPath, '--input-type=module', '-e', source]);
    const waits = await until(async () => {
      const { stdout } = await pmix('stacks', '--json').ended;
      const tops = JSON.parse(stdout || '[]').flatMap(({ ranks, frames }) =>
        ranks.map((rank) => [rank, frames[0]]),
      );
      return (
        tops.filter(([, top]) => /^\(waits in (fence|lookup)/.test(top)).length === 3 &&
        Object.fromEntries(tops)
      );
    });
    assert.deepEqual(waits, { 0: '(waits in fence)', 1: '(waits in fence)', 2: '(waits in lookup port)' });
  });
});

if (stack.name === 'system' || stack.name === 'pmix7') {
  describe('stacks and top for a deadlocked job under pmix run', () => {
    let site, job, nspace;
    const pmix = (...args) => site.pmix(...args);
    const printed = async (...args) => {
      const { status, stdout, stderr } = await pmix(...args).ended;
      assert.deepEqual([status, stderr], [0, '']);
      return Buffer.from(stdout, 'latin1').toString().replaceAll(nspace, 'JOB');
    };
    /** The command, with a folder of its own as PATH. */
    const withPath = (name, fill, ...args) => {
      const folder = join(site.folder, name);
      mkdirSync(folder);
      fill(folder);
      return site.start([...pmixCommand, ...args], { PATH: folder });
    };

    before(async () => {
      site = new Site();
      job = await startStuck(site, pmixRun);
      [{ nspace }] = await assertShowsDeadlock(pmix, job);
    });
    afterEach(() => until(() => !job.pids.some((pid) => isStopped(pid) || figureOf(pid, 'TracerPid'))));
    after(() => site.close());

    it('draws a tree, a graph and folded stacks', async () => {
      assert.equal(
        await printed('stacks', '--rank=0,1,3', '--lines'),
        [
          'JOB [0-1,3]',
          '├─ [0,3] main at stuck.c:29',
          '│        MPI_Barrier',
          '└─ [1] main at stuck.c:27',
          '       exchange_halo at stuck.c:10',
          '       MPI_Recv\n',
        ].join('\n'),
      );
      assert.equal(
        await printed('stacks', '--rank=0,1,3', '--folded'),
        'JOB;main;MPI_Barrier;[0,3] 2\nJOB;main;exchange_halo;MPI_Recv;[1] 1\n',
      );
      assert.match(
        await printed('stacks', '--dot'),
        /^digraph stacks \{\n[^]*n2 \[label="MPI_Barrier"\];\n {2}n1 -> n2 \[label=" 2:\[0,3\]"\];[^]*\}\n$/,
      );
      const [{ frames }] = await jsonOf(pmix('stacks', '--rank=1', '--full', '--json'));
      assert.ok(frames.indexOf('MPI_Recv') > 0 && frames.at(-1) === '_start', String(frames));
    });

    it('sorts ranks, and sums them by node', async () => {
      const [heading, columns, first] = (await printed('top', '--sort=rss', '--count=1')).split('\n');
      assert.match(heading, /^\d\d:\d\d:\d\d {2}ranks 4 {2}nodes 1 {2}CPU \d+ {2}RSS \d{3}M$/);
      assert.deepEqual(columns.split(/ +/).slice(0, 7), [
        'NSPACE',
        'RANK',
        'PID',
        'HOST',
        'STATE',
        'CPU',
        'RSS',
      ]);
      assert.match(first, new RegExp(`^JOB +2 +${job.pids[2]} .* 0 +3\\d\\dM .*stuck$`));
      const looks = (await printed('top', '--by-node', '--json', '-n2', '--interval=0.1')).trim().split('\n');
      assert.deepEqual(
        looks.map((line) => JSON.parse(line).map(({ ranks, rss }) => [ranks, rss > 300 << 20])),
        [[[4, true]], [[4, true]]],
      );
    });

    if (stack.name !== 'system') return;

    it('takes keys on a terminal', async () => {
      const command = [...pmixCommand, 'top', '--interval=0.1'].map((word) => `'${word}'`).join(' ');
      const top = site.start(['script', '--quiet', '--return', '--command', command, '/dev/null']);
      await top.printed(/q: quit/);
      top.child.stdin.write('m');
      await top.printed(new RegExp(`EXECUTABLE\\s+\\S+ +2 +${job.pids[2]} `));
      top.child.stdin.write('n');
      await top.printed(/HOST +RANKS/);
      top.child.stdin.write('q');
      assert.equal((await top.ended).status, 0);
    });

    it('gives the same with gdb', async () => {
      const onlyGdb = (folder) => symlinkSync('/usr/bin/gdb', join(folder, 'gdb'));
      const args = ['stacks', '--json', '--lines', '--rank=0,1'];
      assert.deepEqual(await jsonOf(withPath('gdb', onlyGdb, ...args)), await jsonOf(pmix(...args)));
    });

    it('says what to do without a tracer, and where ptrace is forbidden', async () => {
      const bare = await withPath('bare', () => {}, 'stacks').ended;
      const forbidden = await site.start([program('no-ptrace'), ...pmixCommand, 'stacks']).ended;
      assert.deepEqual([bare.status, forbidden.status], [1, 1]);
      assert.match(bare.stderr, /^pmix stacks: Neither eu-stack nor gdb .* elfutils/);
      assert.match(forbidden.stderr, /^pmix stacks: This system forbids ptrace\. .*(SYS_PTRACE|sysctl)/);
    });

    it('lets a rank run on whose tracer is killed', async () => {
      const mark = join(site.folder, 'attached');
      const gdbThatStays = (folder) =>
        writeFileSync(
          join(folder, 'gdb'),
          `#!/bin/sh\nexec /usr/bin/gdb "$@" -ex 'shell touch ${mark}; sleep 2'`,
          { mode: 0o755 },
        );
      const tool = withPath('slow', gdbThatStays, 'stacks', '--rank=2');
      await until(() => existsSync(mark));
      assert.ok(isStopped(job.pids[2]));
      for (const pid of [tool.pid, figureOf(job.pids[2], 'TracerPid')]) process.kill(pid, 'SIGKILL');
      await tool.ended;
    });

    it('leaves a rank stopped that was', async () => {
      process.kill(job.pids[1], 'SIGSTOP');
      await until(() => isStopped(job.pids[1]));
      assert.match(await printed('stacks', '--rank=1'), /exchange_halo/);
      await until(() => isStopped(job.pids[1]));
      process.kill(job.pids[1], 'SIGCONT');
    });
  });
}
