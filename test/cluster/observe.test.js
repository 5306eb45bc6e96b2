// ps, top and stacks for a job on two nodes, from the head and from one of those nodes.
import assert from 'node:assert/strict';
import { onNode } from '../support/cluster.js';
import { assertHarmless, assertShowsDeadlock, startStuck } from '../support/observing.js';
import { pmixCommand, stack } from '../support/stack.js';
import { useSite } from '../support/tool.js';

const mpirun = [stack.mpis[stack.openmpi].mpiexec, '--host', 'n1:2,n2:2', '--bind-to', 'none'];
const places = { 'the head': (command) => command, 'a compute node': (command) => onNode('n2', command) };

for (const [place, where] of Object.entries(places)) {
  describe(`tools on ${place}`, () => {
    const site = useSite();
    const pmix = (...args) => site().start(where(['env', `TMPDIR=${site().folder}`, ...pmixCommand, ...args]));

    it('show where a deadlocked job hangs, and who has the memory', async () => {
      const rows = await assertShowsDeadlock(pmix, await startStuck(site(), mpirun));
      assert.deepEqual(rows.map(({ host }) => host), ['n1', 'n1', 'n2', 'n2']);
    });

    it('leave a healthy job as it is, even if they are killed', () => assertHarmless(site(), mpirun, where));
  });
}
