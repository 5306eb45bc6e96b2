import assert from 'node:assert/strict';
import { PmixError } from 'pmix';
import { defineAbsenceTests } from '../support/absence.js';
import { onBothNodes, onEachLauncher } from '../support/launch.js';

onEachLauncher('a member that does not come, on two nodes', (suite) => {
  defineAbsenceTests(onBothNodes(suite));

  for (const how of ['SIGKILL', 'exit']) {
    it(`a fence rejects when the only rank of another node ends by ${how}`, async () => {
      const work = async (pmix, { rank }) => {
        await pmix.fence();
        if (rank === 1) return how === 'exit' ? process.exit(0) : process.kill(process.pid, how);
        return assert.rejects(pmix.fence(), PmixError).then(() => 'rejected');
      };
      const job = await onBothNodes(suite).launch(
        { count: 2, run: work },
        { scope: { how }, recoverable: how !== 'exit' },
      );
      assert.equal((await job.wait()).ranks[0].value, 'rejected');
    });
  }

  it('a fence rejects when the rank of another node exits after its worker has been a client', async () => {
    const work = async (pmix, { rank }) => {
      await pmix.fence();
      if (rank === 0) return assert.rejects(pmix.fence(), PmixError).then(() => 'rejected');
      const { Worker } = await import('node:worker_threads');
      const script = "import('pmix').then(({ Client }) => Client.init()).then((pmix) => pmix.finalize())";
      await new Promise((resolve) => new Worker(script, { eval: true }).on('exit', resolve));
      return process.exit(0);
    };
    const job = await onBothNodes(suite).launch({ count: 2, run: work });
    assert.equal((await job.wait()).ranks[0].value, 'rejected');
  });
});
