import { defineAbsenceTests } from '../support/absence.js';
import { onEachLauncher } from '../support/launch.js';

onEachLauncher('a member that does not come', (suite) => defineAbsenceTests(suite));
