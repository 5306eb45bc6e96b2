// Slurm works, checked without the binding: a failure here is not the binding's.
import assert from 'node:assert/strict';
import { sortedLines } from '../support/output.js';
import { program } from '../support/programs.js';

describe('the environment slurm', () => {
  it('runs a C client under srun', () => {
    const lines = sortedLines(['srun', '--mpi=pmix', '-n', '2', program('smoke')]);
    assert.deepEqual(lines, ['0 of 2 on head', '1 of 2 on head']);
  });
});
