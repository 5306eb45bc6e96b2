import { defineAbsenceTests } from '../support/absence.js';
import { collectives } from '../support/collectives.js';
import { onBothNodes, onEachLauncher } from '../support/launch.js';

onEachLauncher('a member that does not come', (suite) => {
  defineAbsenceTests(suite, { recovers: false, lacks: ['a bootstrap', 'connect and disconnect'] });

  // Each takes as long as a node has to be silent, and beside C a plain fence waits for no other node.
  const lacks = [...Object.keys(collectives).filter((name) => name !== 'an allgather'), 'a member in C'];
  describe('on two nodes', () => defineAbsenceTests(onBothNodes(suite), { recovers: false, lacks }));
});
