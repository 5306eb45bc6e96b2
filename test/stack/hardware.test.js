import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { constants } from 'pmix';
import { onEachLauncher } from '../support/launch.js';

/** A machine with one processor and one network card in each of two packages. */
const xml = readFileSync(new URL('../programs/two-packages.xml', import.meta.url), 'utf8');

onEachLauncher('hardware', ({ run }) => {
  it("is this node's topology and this process's binding", async () => {
    const [[topology, cpuset, ofThread, allowed]] = await run(1, async (pmix) => {
      const status = (await import('node:fs')).readFileSync('/proc/self/status', 'utf8');
      await assert.rejects(pmix.getCpuset('thread'), /PMIX_CPUBIND_PROCESS or PMIX_CPUBIND_THREAD/);
      const cpusets = [await pmix.getCpuset(), await pmix.getCpuset('PMIX_CPUBIND_THREAD')];
      return [await pmix.loadTopology(), ...cpusets, /Cpus_allowed_list:\s*(\S+)/.exec(status)[1]];
    });
    assert.match(topology.xml, /<object type="PU"/);
    assert.deepEqual([cpuset, ofThread], Array(2).fill({ source: 'hwloc', cpus: allowed }));
  });

  it('parses cpusets and compares localities', async () => {
    const [shared] = await run(1, async (pmix) => {
      for (const text of ['hwloc:3,0-1', '0,1,3']) {
        assert.deepEqual(await pmix.parseCpusetString(text), { source: 'hwloc', cpus: '0-1,3' });
      }
      for (const text of ['x', '3-1', '0-4000000000', '1,,2', 'other:1']) {
        await assert.rejects(pmix.parseCpusetString(text), /takes a list of processors/);
      }
      for (const text of ['', 'hwloc:', 'S', 'SK0::CR1', 'XX0']) {
        await assert.rejects(pmix.getRelativeLocality('SK0', text), /The second locality takes/);
      }
      const others = ['hwloc:SK0:CR0:HT1', 'SK0:CR1:HT2', 'SK1:CR4:HT8'];
      return Promise.all(others.map((other) => pmix.getRelativeLocality('SK0:CR0:HT0', other)));
    });
    const {
      PMIX_LOCALITY_SHARE_NODE: node,
      PMIX_LOCALITY_SHARE_PACKAGE: chip,
      PMIX_LOCALITY_SHARE_CORE: core,
    } = constants.localities;
    assert.deepEqual(shared, [node | chip | core, node | chip, node]);
  });

  it('lists devices nearest first', async () => {
    await run(
      1,
      async (pmix) => {
        const from = (cpus, directives) =>
          pmix.computeDistances({ source: 'hwloc', xml }, { source: 'hwloc', cpus }, directives);
        const names = async (...args) => (await from(...args)).map(({ osName }) => osName);
        assert.deepEqual(await names('0'), ['net0', 'net1']);
        assert.deepEqual(await names('1', { PMIX_DEVICE_TYPE: 'PMIX_DEVTYPE_NETWORK' }), ['net1', 'net0']);
        assert.deepEqual(await names('0', { PMIX_DEVICE_ID: 'net1' }), ['net1']);
        assert.deepEqual(await names('0', { PMIX_DEVICE_TYPE: 'PMIX_DEVTYPE_GPU' }), []);
        const [near, far] = await from('0');
        assert.ok(
          near.minDistance < far.minDistance && near.type === constants.deviceTypes.PMIX_DEVTYPE_NETWORK,
        );
        await from('0-1').then(
          (both) => assert.equal(both.length, 2),
          (error) => assert.match(error.message, /within one package/),
        );
        await assert.rejects(
          pmix.computeDistances({ source: 'hwloc', xml: '<no' }),
          /XML that hwloc exported/,
        );
        await assert.rejects(pmix.computeDistances({ source: 'hwloc', xml: null }), /xml takes a string/);
        await pmix.fence();
      },
      { scope: { xml } },
    );
  });
});
