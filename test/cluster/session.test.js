import { defineCommunicatorTests } from '../support/communicators.js';
import { defineJoinTests, defineProcessSetTests } from '../support/dynamic-sessions.js';
import { onBothNodes, onEachLauncher } from '../support/launch.js';

function define(given) {
  const suite = onBothNodes(given);
  defineCommunicatorTests(suite);
  defineProcessSetTests(suite);
  defineJoinTests(suite);
}

onEachLauncher('sessions on two nodes', define, { hosts: ['n1:4', 'n2:4'] });
