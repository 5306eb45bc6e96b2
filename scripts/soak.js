// Usage: node scripts/soak.js [--stack ENVIRONMENT]... [--scale FACTOR] [--runs N]
// Too long for CI: looks for memory growth beyond C's, and runs the coupled example many times. 0 leaves a part out.
import { parseArgs } from 'node:util';
import { attempt, fail } from './commands.js';

const { values: flags } = parseArgs({
  options: {
    stack: { type: 'string', multiple: true, default: ['system', 'pmix5', 'pmix6', 'pmix7'] },
    scale: { type: 'string', default: '1' },
    runs: { type: 'string', default: '200' },
  },
});
if (!(Number(flags.scale) >= 0) || !/^\d+$/.test(flags.runs)) {
  fail('--scale takes a number and --runs a whole number, neither below 0.');
}

const parts = Object.entries({ memory: flags.scale, runs: flags.runs }).filter(
  ([, amount]) => Number(amount) > 0,
);
for (const name of flags.stack) {
  for (const [part, amount] of parts) {
    const command = [process.execPath, 'scripts/in-stack.js', name, 'node', `test/soak/${part}.js`, amount];
    if (!attempt(command)) process.exitCode = 1;
  }
}
