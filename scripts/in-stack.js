// Usage: node scripts/in-stack.js ENVIRONMENT COMMAND...
// Runs a command where the tests run, and ends with its status.
import { fail } from './commands.js';
import { interruption, obstacleTo, runIn } from './stacks/enter.js';
import { environments } from './stacks/environments.js';

const [name, ...command] = process.argv.slice(2);
if (!Object.hasOwn(environments, name) || command.length === 0) {
  fail(`Usage: node scripts/in-stack.js ${Object.keys(environments).join('|')} COMMAND...`);
}
const obstacle = obstacleTo(name);
if (obstacle) fail(`${name}: ${obstacle}`);

const { status, problems } = await runIn(name, command, { stdio: 'inherit', signal: interruption() });
for (const problem of problems) console.error(problem);
process.exitCode = status || (problems.length > 0 ? 1 : 0);
