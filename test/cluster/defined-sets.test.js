import { defineDefinedSetTests } from '../support/defined-sets.js';
import { onBothNodes, onEachLauncher } from '../support/launch.js';

onEachLauncher(
  'defined sets and spawns on two nodes',
  (suite) => defineDefinedSetTests(onBothNodes(suite), suite.harness),
  { hosts: ['n1:8', 'n2:8'] },
);
