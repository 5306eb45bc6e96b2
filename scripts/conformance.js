// Usage: node scripts/conformance.js PMIX_PREFIX [PRRTE_PREFIX]
// Runs the tests that say whether the package works with a site's libpmix, under `pmix run` and under its PRRTE.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { attempt, checkout, fail, run } from './commands.js';
import { findHeaders } from './pmix-headers.js';

// npm runs a script in the checkout, and says where the user was.
const prefixes = process.argv.slice(2).map((path) => resolve(process.env.INIT_CWD ?? '.', path));
if (prefixes.length < 1 || prefixes.length > 2)
  fail('Usage: npm run conformance -- PMIX_PREFIX [PRRTE_PREFIX]');
const [pmixPrefix, prrtePrefix] = prefixes;

const library = ['lib', 'lib64'].map((folder) => join(pmixPrefix, folder, 'libpmix.so.2')).find(existsSync);
if (!library) fail(`${pmixPrefix} has no lib/libpmix.so.2 or lib64/libpmix.so.2.`);
const pmix = /OpenPMIx (\d+\.\d+\.\d+)/.exec(readFileSync(library, 'latin1'))?.[1];
if (!pmix) fail(`${library} does not say which release of OpenPMIx it is.`);

function prrteIn(bin) {
  const options = { encoding: 'utf8', timeout: 30_000, killSignal: 'SIGKILL' };
  const { stdout, stderr, error } = spawnSync(join(bin, 'prte'), ['--version'], options);
  const version = /\) (\d+\.\d+\.\d+)/.exec(stdout ?? '')?.[1];
  return version ?? fail(`${bin}/prte does not run: ${error?.message ?? stderr}`);
}

// Open MPI installs both under one prefix.
const bin = join(prrtePrefix ?? pmixPrefix, 'bin');
const prrte = prrtePrefix || existsSync(join(bin, 'prte')) ? prrteIn(bin) : undefined;
console.log(`libpmix ${pmix} (${library}), ${prrte ? `PRRTE ${prrte} (${bin})` : 'without PRRTE'}`);

if (!findHeaders().folder) process.env.PMIX_PREFIX = pmixPrefix;
run([process.execPath, 'scripts/ready.js']);
// The tests' C programs are linked with the library of the last run.
rmSync(join(checkout, 'build/test/site'), { recursive: true, force: true });
process.env.NODE_PMIX_TEST_SITE = JSON.stringify({ library, pmix, bin, prrte });
process.exitCode = attempt([process.execPath, 'scripts/test.js', '--stack', 'site']) ? 0 : 1;
