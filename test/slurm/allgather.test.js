import assert from 'node:assert/strict';
import { sortedLines } from '../support/output.js';

const code = `
  import assert from 'node:assert/strict';
  import { Client } from 'pmix';
  const pmix = await Client.init();
  const valueAt = (round, rank) => 'x'.repeat(((round + rank) % 3) * round);
  for (let round = 0; round < 40; round++) {
    const all = await pmix.allgather('key', valueAt(round, pmix.self.rank));
    assert.deepEqual(all, [valueAt(round, 0), valueAt(round, 1)]);
  }
  await pmix.finalize();
  console.log('right');`;

describe('allgather under Slurm', () => {
  for (const [store, variables] of [
    ['ds21', []],
    ['hash', ['PMIX_MCA_gds=hash']],
  ]) {
    it(`gives each round's values when their sizes change, with the store ${store}`, () => {
      const rank = ['env', ...variables, process.execPath, '--input-type=module', '-e', code];
      assert.deepEqual(sortedLines(['srun', '--mpi=pmix', '-n', '2', ...rank]), ['right', 'right']);
    });
  }
});
