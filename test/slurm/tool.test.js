import assert from 'node:assert/strict';
import { assertShowsDeadlock, jsonOf, pidsRunning, startStuck } from '../support/observing.js';
import { gate, until, useSite } from '../support/tool.js';

describe('a tool and srun', () => {
  const site = useSite();

  it('has doctor say that srun has groups, but no bootstrap', async () => {
    const { launchers } = JSON.parse((await site().pmix('doctor', '--json').ended).stdout);
    const supports = { groups: true, bootstrap: false, sets: false, tools: false };
    assert.deepEqual(launchers.find(({ name }) => name === 'srun').supports, supports);
  });

  it('says why it cannot attach, and what works', async () => {
    const job = await site().launch(['srun', '--mpi=pmix'], [gate('end')]);
    const [named, unnamed] = await Promise.all([
      site().pmix('tail', '--pid', String(job.pid)).ended,
      site().pmix('tail').ended,
    ]);
    assert.deepEqual([named.status, unnamed.status], [1, 1]);
    assert.match(named.stderr, /Slurm, whose PMIx plugin takes no tools.*prterun/);
    assert.match(unnamed.stderr, /srun and Open MPI 4's mpirun take none/);
    site().open('end');
    assert.equal((await job.ended).status, 0);
  });

  const pmix = (...args) => site().pmix(...args);

  it('shows where a deadlocked job hangs, and who has the memory', async () => {
    const job = await startStuck(site(), ['srun', '--mpi=pmix']);
    const [{ nspace }] = await assertShowsDeadlock(pmix, job);
    for (const choice of [`--pid=${job.pid}`, `--nspace=${nspace.replace(/\.pmix|\.\d+$/g, '')}`]) {
      const rows = await jsonOf(pmix('ps', '--json', choice));
      assert.deepEqual(
        rows.map(({ pid }) => pid),
        job.pids,
      );
    }
  });

  it('reaches the ranks on another node', async () => {
    const srun = ['srun', '--mpi=pmix', '-p', 'pair', '-N', '2', '--ntasks-per-node=2'];
    const job = await startStuck(site(), srun, undefined, { OMPI_MCA_btl: 'self,tcp' });
    const rows = await assertShowsDeadlock(pmix, job);
    assert.deepEqual(
      rows.map(({ host }) => host),
      ['head', 'head', 'second', 'second'],
    );
  });

  it('finds a step that has no rank on this node', async () => {
    const step = (node) => `srun --mpi=none -N1 -n1 -w ${node} sh -c 'echo "on ${node}"; ${gate('end')}' &`;
    const job = site().start([
      'salloc',
      '-p',
      'pair',
      '-N',
      '2',
      'sh',
      '-c',
      `${step('head')} ${step('second')} wait`,
    ]);
    for (const node of [/on head/, /on second/]) await job.printed(node);
    const rows = await jsonOf(pmix('ps', '--json'));
    assert.deepEqual(rows.map(({ host }) => host).sort(), ['head', 'second']);
  });

  it('leaves a job without PMIx as it is, whether the tool is killed or stays', async () => {
    const srun = ['srun', '--mpi=none', '-p', 'pair', '-N', '2', '-n', '2'];
    const script = `echo "rank $SLURM_PROCID is pid $$"; ${gate('end')}`;
    const job = await site().withPids(site().start([...srun, 'sh', '-c', script]), 2);
    const [killed, staying] = [pmix('top', '--json'), pmix('top', '--json', '--interval=0.1')];
    for (const top of [killed, staying]) await top.printed(/"host":"second"/);
    killed.child.kill('SIGKILL');
    site().open('end');
    assert.deepEqual([(await job.ended).status, job.stderr], [0, '']);
    assert.deepEqual([(await staying.ended).status, staying.stderr], [0, '']);
    await until(() => pidsRunning('probe/daemon.cjs', site()).length === 0);
  });
});
