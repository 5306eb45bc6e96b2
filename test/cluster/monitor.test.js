import { onEachLauncher } from '../support/launch.js';
import { samplesOfUse } from '../support/usage-samples.js';

onEachLauncher('samples of resource use across nodes', samplesOfUse);
