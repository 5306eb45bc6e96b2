import assert from 'node:assert/strict';
import { defineLatestTests } from '../support/latest.js';
import { onEachLauncher } from '../support/launch.js';
import { defineOverlapTests } from '../support/overlap.js';
import { program } from '../support/programs.js';

onEachLauncher('values that are put again', (suite) => {
  defineLatestTests(suite);
  defineOverlapTests(suite);

  it('reads the latest value of a peer in C, whichever connects first', async () => {
    const work = async (pmix) => {
      const steps = [];
      for (let round = 0; round < 3; round++) {
        await pmix.fence();
        steps.push(await pmix.get(pmix.peers[0], 'step'));
        await pmix.fence();
      }
      return steps;
    };
    for (const delays of [{ 0: 300 }, { 1: 600 }]) {
      const job = await suite.launch([{ run: work }, { command: program('peer'), args: ['pffpffpff'] }], {
        delays,
      });
      assert.deepEqual((await job.results())[0], [0, 3, 6]);
    }
  });
});
