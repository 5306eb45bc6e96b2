import { onBothNodes, onEachLauncher } from '../support/launch.js';
import { defineMessagingTests } from '../support/messaging/suite.js';

onEachLauncher('communicators under srun, on two nodes', (suite) => defineMessagingTests(onBothNodes(suite)));
