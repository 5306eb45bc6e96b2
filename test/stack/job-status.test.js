// The status that the harness gives a job, which some releases of prun drop.
import assert from 'node:assert/strict';
import { onEachLauncher } from '../support/launch.js';
import { upstreamProgram } from '../support/programs.js';

onEachLauncher(
  'the status of a job',
  ({ launch }) => {
    const statusOf = async (...args) => (await (await launch(...args)).wait()).status;

    it("is that of a function's abort", async () => {
      const run = async (pmix, { rank, barrier, receive }) => {
        await barrier();
        if (rank === 1) await pmix.abort(7, 'on purpose');
        await receive();
      };
      const job = await launch({ count: 2, run });
      assert.equal((await job.wait()).status, 7);
      await assert.rejects(job.results(), /status 7/);
    });

    for (const direct of [false, true]) {
      it(`is that of a ${direct ? 'direct ' : ''}command's abort`, async () => {
        assert.equal(await statusOf({ count: 2, command: upstreamProgram('abort-status') }, { direct }), 7);
      });
    }

    it('tells how a direct command has ended', async () => {
      const shell = (script) => statusOf({ command: 'sh', args: ['-c', script] }, { direct: true });
      assert.equal(await shell('exit 5'), 5);
      assert.notEqual(await shell('kill -KILL $$'), 0);
      assert.equal(await shell('exit 0'), 0);
    });
  },
  { only: ['prrte', 'local'] },
);
