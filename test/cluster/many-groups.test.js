import { onBothNodes, onEachLauncher } from '../support/launch.js';
import { defineManyGroupsTests } from '../support/many-groups.js';

onEachLauncher('many groups on two nodes', (suite) => defineManyGroupsTests(onBothNodes(suite)));
