import assert from 'node:assert/strict';
import { defineCommunicatorTests, openWorld } from '../support/communicators.js';
import { onBothNodes, onEachLauncher } from '../support/launch.js';

onEachLauncher('sessions under srun', (suite) => {
  defineCommunicatorTests(suite);

  describe('on two nodes', () => defineCommunicatorTests(onBothNodes(suite)));

  it('lists the sets that need no launcher, and refuses what needs a bootstrap or spawn', async () => {
    const work = async (pmix) => {
      const { ComputeSet, ProcessDescription } = await import('pmix/compute');
      const { session, world } = await openWorld();
      const refusal = { code: 'PMIX_ERR_NOT_SUPPORTED' };
      await assert.rejects(session.pset('ocean'), { code: 'PMIX_ERR_NOT_FOUND' });
      await assert.rejects(world.accept('port'), refusal);
      await assert.rejects(world.spawn([{ command: 'true' }]), refusal);
      const description = new ProcessDescription([{ name: 'true', command: 'true' }]);
      await assert.rejects(new ComputeSet('block', description).launch(pmix), refusal);
      await world.barrier();
      return (await session.psets()).map(({ name, size }) => `${name === world.id ? 'own' : name} ${size}`);
    };
    const sets = ['mpi://WORLD 2', 'mpi://SELF 1', 'mpix://SHARED 2', 'own 2'];
    assert.deepEqual(await suite.run(2, work, { scope: { openWorld } }), [sets, sets]);
  });
});
