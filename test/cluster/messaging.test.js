import { onBothNodes, onEachLauncher } from '../support/launch.js';
import { defineMessagingTests } from '../support/messaging/suite.js';

const define = (suite) => defineMessagingTests(onBothNodes(suite));

onEachLauncher('communicators on two nodes', define, { hosts: ['n1:8', 'n2:8'] });
