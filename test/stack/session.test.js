import { defineCommunicatorTests } from '../support/communicators.js';
import { defineJoinTests, defineProcessSetTests } from '../support/dynamic-sessions.js';
import { onEachLauncher } from '../support/launch.js';

onEachLauncher('sessions', (suite) => {
  defineCommunicatorTests(suite);
  defineProcessSetTests(suite);
  defineJoinTests(suite);
});
