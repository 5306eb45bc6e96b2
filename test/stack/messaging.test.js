import { launchers, onEachLauncher } from '../support/launch.js';
import { defineMessagingTests } from '../support/messaging/suite.js';
import { stack } from '../support/stack.js';

// The stacks differ in their UCX. Sockets under PRRTE are among the cluster's tests.
const transports = stack.name === 'system' ? ['tcp', 'ucx'] : ['ucx'];

onEachLauncher('communicators', (suite) => defineMessagingTests(suite, transports), {
  only: launchers.slice(0, 1),
});
