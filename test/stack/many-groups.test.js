import { onEachLauncher } from '../support/launch.js';
import { defineManyGroupsTests } from '../support/many-groups.js';

onEachLauncher('many groups', defineManyGroupsTests);
