import { assertFails, assertPrints, bridge, layoutLines, mpichs } from '../support/pmi1.js';
import { mpiProgram } from '../support/programs.js';

const job = (count, ...words) => ['srun', '--mpi=pmix', '-n', String(count), ...bridge, ...words];

describe('pmix pmi1 under Slurm', () => {
  for (const name of mpichs) {
    it(`gives ${name} its size, reduction and node`, () =>
      assertPrints(job(3, mpiProgram('layout', name)), layoutLines([0, 0, 0])));
  }

  it('refuses names and spawn, which Slurm lacks, and goes on', () =>
    assertPrints(job(2, mpiProgram('dynamic', mpichs.at(-1))), [
      ...['publish', 'second publish', 'unpublish', 'spawn', 'spawn'].map((call) => `${call} refused`),
      ...['peer finds nothing', 'later finds nothing'],
    ]));

  it('ends with the code of MPI_Abort', () =>
    assertFails(job(2, mpiProgram('layout', mpichs[0]), '1', '42'), 42, /rank 1 aborted with code 42/));
});
