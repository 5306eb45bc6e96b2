// The manual's example of talking to a C MPI program.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { mpiProgram } from '../support/programs.js';
import { runLines } from '../support/run.js';
import { checkout, stack } from '../support/stack.js';
import { oneShotLaunchers } from '../support/tool.js';

describe('published names', () => {
  const steer = [process.execPath, join(checkout, 'build/examples/names/steer.js')];
  for (const [name, command] of Object.entries(oneShotLaunchers)) {
    for (const mpi of [stack.openmpi, name === 'pmix run' && stack.name === 'system' && 'mpich4'].filter(
      Boolean,
    )) {
      it(`carry text to and from ${mpi} under ${name}`, async () => {
        const solver = mpiProgram('solver', mpi, '../examples/names');
        const env = {
          PRTE_MCA_rmaps_default_mapping_policy: ':oversubscribe',
          PRTE_MCA_mapby: ':oversubscribe',
        };
        assert.deepEqual(await runLines(['-n', 1, ...steer, solver], { command, env }), ['total 200']);
      });
    }
  }
});
