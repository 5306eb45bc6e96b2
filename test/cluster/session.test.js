import { defineCommunicatorTests } from '../support/communicators.js';
import { defineJoinTests, defineProcessSetTests } from '../support/dynamic-sessions.js';
import { onEachLauncher } from '../support/launch.js';

onEachLauncher(
  'sessions on two nodes',
  (suite) => {
    defineCommunicatorTests(suite);
    defineProcessSetTests(suite);
    defineJoinTests(suite);
  },
  { hosts: ['n1:4', 'n2:4'] },
);
