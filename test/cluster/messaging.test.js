import assert from 'node:assert/strict';
import { openWorld } from '../support/communicators.js';
import { onBothNodes, onEachLauncher } from '../support/launch.js';
import { defineMessagingTests } from '../support/messaging/suite.js';
import { until } from '../support/run.js';
import { stack } from '../support/stack.js';

function define(suite) {
  defineMessagingTests(onBothNodes(suite));

  // PRRTE 3 refuses this.
  if (stack.prrte.major >= 5) {
    it("joins a job on a node where the other job's part has ended", async () => {
      const shrunk = async (pmix, { rank }) => {
        const { world } = await openWorld();
        return rank === 0 ? (await (await world.shrink()).join('late', { leaders: 2 })).size : world.free();
      };
      const first = await onBothNodes(suite).launch({ count: 2, run: shrunk }, { scope: { openWorld } });
      await until(async () => /^ended/.test(await first.ranks[1].state()), 'the end of rank 1');
      const late = async () => (await (await openWorld()).world.join('late', { leaders: 2 })).size;
      assert.deepEqual(
        await suite.run(1, late, { scope: { openWorld }, launcherArgs: ['--host', 'n2'] }),
        [2],
      );
      assert.equal((await first.results())[0], 2);
    });
  }
}

onEachLauncher('communicators on two nodes', define, { hosts: ['n1:8', 'n2:8'] });
