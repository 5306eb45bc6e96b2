import assert from 'node:assert/strict';
import { join } from 'node:path';
import { onEachLauncher } from '../support/launch.js';
import { checkout } from '../support/stack.js';

onEachLauncher('defined sets and recoverable spawns under srun', ({ launch }) => {
  it('are refused', async () => {
    const args = [join(checkout, 'test/programs/refused-sets.js')];
    const { ranks } = await (await launch({ command: process.execPath, args })).wait();
    assert.equal(ranks[0].stdout, 'refused\n', ranks[0].stderr);
  });
});
