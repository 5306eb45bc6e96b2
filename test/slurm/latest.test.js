import { defineLatestTests } from '../support/latest.js';
import { onBothNodes, onEachLauncher } from '../support/launch.js';
import { defineOverlapTests } from '../support/overlap.js';

onEachLauncher('values that are put again', (suite) => {
  defineLatestTests(suite);
  describe('on two nodes', () => {
    defineLatestTests(onBothNodes(suite));
    defineOverlapTests(onBothNodes(suite));
  });
});
