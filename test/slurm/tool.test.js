import assert from 'node:assert/strict';
import { gate, useSite } from '../support/tool.js';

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
      site().pmix('ps', '--pid', String(job.pid)).ended,
      site().pmix('ps').ended,
    ]);
    assert.deepEqual([named.status, unnamed.status], [1, 1]);
    assert.match(named.stderr, /Slurm, whose PMIx plugin takes no tools.*prterun/);
    assert.match(unnamed.stderr, /srun and Open MPI 4's mpirun take none/);
    site().open('end');
    assert.equal((await job.ended).status, 0);
  });
});
