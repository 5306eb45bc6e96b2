// Usage: [PMIX_SANITIZE=1] [PMIX_WERROR=1] [PMIX_PREFIX=DIR] node scripts/build-cmake.js
// Builds the addon through cmake-js, beside the node-gyp build, and says how to load it.
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { checkout, run, tool } from './commands.js';

const isOn = (variable) => /^(1|on|true|yes)$/i.test(process.env[variable] ?? '');

const out = join(checkout, 'build', isOn('PMIX_SANITIZE') ? 'sanitize' : 'cmake');
const options = [
  `--out=${out}`,
  '--log-level=warn',
  '--prefer-make',
  `--parallel=${process.env.JOBS ?? availableParallelism()}`,
  `--CDPMIX_SANITIZE=${isOn('PMIX_SANITIZE') ? 'ON' : 'OFF'}`,
  `--CDPMIX_WERROR=${isOn('PMIX_WERROR') ? 'ON' : 'OFF'}`,
];
// PMIX_PREFIX reaches pmix-headers.js through the environment, so CMake's cache never holds an old one.
run([tool('cmake-js'), 'configure', ...options]);
run([tool('cmake-js'), 'build', ...options]);
console.log(`To use this build, set NODE_PMIX_ADDON=${join(out, 'Release/pmix.node')}`);
