// Usage: node scripts/setup.js [STACK...]
// Installs the named stacks, or all that the checks need, where they are missing.
import { fail } from './commands.js';
import { install } from './stacks/install.js';
import { checkStacks, stacks } from './stacks/stacks.js';

const names = process.argv.length > 2 ? process.argv.slice(2) : checkStacks;
const unknown = names.find((name) => !Object.hasOwn(stacks, name));
if (unknown) fail(`There is no stack "${unknown}". Choose from: ${Object.keys(stacks).join(', ')}.`);

const missing = install(names);
if (missing.length > 0) fail(`Still missing: ${missing.join(', ')}.`);
console.log(`Installed: ${names.join(', ')}.`);
