import { defineCommunicatorTests } from '../support/communicators.js';
import { onEachLauncher } from '../support/launch.js';

onEachLauncher('sessions without groups', defineCommunicatorTests);
