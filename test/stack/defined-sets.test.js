import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { defineDefinedSetTests } from '../support/defined-sets.js';
import { onEachLauncher } from '../support/launch.js';
import { checkout, stack } from '../support/stack.js';

// An environment with PRRTE has the same host as the others.
onEachLauncher('defined sets and spawns', (suite) => defineDefinedSetTests(suite, suite.harness), {
  only: [stack.prrte ? 'prrte' : 'local'],
});

onEachLauncher(
  'a server that keeps one event',
  ({ launch, run }) => {
    it('shows all defined sets to a later job', async () => {
      const names = ['first', 'second', 'third'];
      const define = async (pmix, { send, receive }) => {
        for (const name of names) await pmix.jobControl(null, { PMIX_JOB_CTRL_DEFINE_PSET: name });
        send();
        await receive();
      };
      const job = await launch({ run: define }, { scope: { names } });
      await job.ranks[0].receive();
      assert.deepEqual(await run(1, (pmix) => pmix.psets()), [names]);
      job.ranks[0].send();
      await job.results();
    });
  },
  { only: ['prrte'], env: { PMIX_MCA_pmix_max_events: '1' } },
);

describe('defined sets and recoverable spawns', () => {
  const refused = [process.execPath, join(checkout, 'test/programs/refused-sets.js')];
  const outputOf = ([command, ...args]) =>
    execFileSync(command, args, { encoding: 'utf8', timeout: 30_000, killSignal: 'SIGKILL' });

  it('are refused without a launcher', () => assert.equal(outputOf(refused), 'refused\n'));

  if (stack.openmpi === 'openmpi4') {
    it("are refused under Open MPI 4's mpirun", () => {
      const mpirun = [stack.mpis.openmpi4.mpiexec, '--allow-run-as-root', '-n', '1'];
      assert.equal(outputOf([...mpirun, ...refused]), 'refused\n');
    });
  }
});
