import { launchers, onEachLauncher } from '../support/launch.js';
import { defineMessagingTests } from '../support/messaging/suite.js';

// PRRTE where there is one. Other environments have only the local host.
onEachLauncher('communicators', defineMessagingTests, { only: launchers.slice(0, 1) });
