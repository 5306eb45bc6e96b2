import assert from 'node:assert/strict';
import { onEachLauncher } from '../support/launch.js';
import { stack } from '../support/stack.js';
import { samplesOfUse } from '../support/usage-samples.js';

onEachLauncher('samples of resource use', (suite) => {
  samplesOfUse(suite);
  if (!stack.since('6.1')) return;

  it('are lists for nodes and networks too, and come as events at a rate', async () => {
    const major = stack.pmix;
    const work = async (pmix) => {
      const node = { PMIX_MONITOR_NODE_RESOURCE_USAGE: { PMIX_NODE_MEM_TOTAL: 0 } };
      const [sample, ...more] = (await pmix.processMonitor(node)).PMIX_NODE_RESOURCE_USAGE;
      assert.deepEqual([sample.PMIX_NODE_MEM_TOTAL > 0, more], [true, []]);

      const updates = pmix.events('PMIX_MONITOR_RESUSAGE_UPDATE');
      await updates.ready;
      const rate = { PMIX_MONITOR_RESOURCE_RATE: 1, PMIX_MONITOR_ID: 'use' };
      const calls = [
        () => pmix.processMonitor({ PMIX_MONITOR_NET_RESOURCE_USAGE: {} }),
        () =>
          pmix.processMonitor({ PMIX_MONITOR_PROC_RESOURCE_USAGE: {} }, 'PMIX_MONITOR_RESUSAGE_UPDATE', rate),
      ];
      if (major < 7) {
        for (const call of calls) await assert.rejects(call, /NOT_SUPPORTED.*PMIx 7 or later/);
        return;
      }
      assert.ok((await calls[0]()).PMIX_NETWORK_RESOURCE_USAGE.some((one) => one.PMIX_NETWORK_ID === 'lo'));
      await calls[1]();
      const { info } = (await updates.next()).value;
      assert.ok(info.PMIX_PROC_RESOURCE_USAGE.some((one) => one.PMIX_PROC_PID === process.pid));
      await pmix.processMonitor({ PMIX_MONITOR_CANCEL: 'use' });
    };
    await suite.run(1, work, { scope: { major } });
  });
});
