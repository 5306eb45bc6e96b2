// Usage: node scripts/ready.js [--tests]
// Takes a fresh clone to a built one: installs what is missing, with --tests the test stacks too, and builds.
import { parseArgs } from 'node:util';
import { fail, run, succeeds } from './commands.js';
import { install } from './stacks/install.js';
import { testStacks } from './stacks/stacks.js';

const { tests } = parseArgs({ options: { tests: { type: 'boolean' } } }).values;

if (install(['compiler', 'libpmix']).length > 0) fail('The build cannot go on without that.');
// The test runner reports those that stay missing.
if (tests) install(testStacks);

if (!succeeds(['npm', 'ls', '--include=dev'])) {
  console.log('Installing the npm packages');
  run(['npm', 'ci', '--include=dev', '--ignore-scripts', '--loglevel=error']);
}
console.log('Building');
run([process.execPath, 'scripts/build.js']);
