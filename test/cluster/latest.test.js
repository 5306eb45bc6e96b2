import assert from 'node:assert/strict';
import { Proc } from 'pmix';
import { defineLatestTests } from '../support/latest.js';
import { onBothNodes, onEachLauncher } from '../support/launch.js';
import { defineOverlapTests } from '../support/overlap.js';
import { seed } from '../support/random-values.js';

const layouts = {
  'share both nodes': [
    ['--map-by', 'node'],
    ['--map-by', 'node'],
  ],
  'have a node each': [
    ['--host', 'n1:2'],
    ['--host', 'n2:2'],
  ],
};

onEachLauncher('values that are put again, on two nodes', (suite) => {
  defineLatestTests(onBothNodes(suite));
  defineOverlapTests(onBothNodes(suite));

  for (const [layout, placements] of Object.entries(layouts)) {
    it(`two jobs that ${layout} read the latest values, and leave the servers whole (seed ${seed})`, async () => {
      const work = async (pmix, { receive }) => {
        const members = (await receive()).flatMap((nspace) => [0, 1].map((rank) => new Proc(nspace, rank)));
        await (await import('../support/latest.js')).putAndRead(pmix, members, seed, 80);
      };
      const jobs = [];
      for (const launcherArgs of placements)
        jobs.push(await suite.launch({ count: 2, run: work }, { launcherArgs, scope: { seed } }));
      for (const job of jobs) job.send(jobs.map(({ nspace }) => nspace).sort());
      await Promise.all(jobs.map((job) => job.results()));
      assert.deepEqual(await onBothNodes(suite).run(2, (pmix) => pmix.size), [2, 2]);
    });
  }
});
