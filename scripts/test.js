// Usage: node scripts/test.js [--stack ENVIRONMENT]... [--grep PATTERN] [--jobs N] [FILE or FOLDER]...
// Runs each test file in each environment that its folder belongs to. A file gets a mocha process of its own,
// because a process can load only one libpmix and take only one role.
import {
  closeSync,
  existsSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { attempt, checkout, fail, isRoot, tool } from './commands.js';
import { interruption, obstacleTo, runIn } from './stacks/enter.js';
import { environments } from './stacks/environments.js';
import { isInstalled, stacks } from './stacks/stacks.js';

const testTimeoutMs = 60_000;
const fileDeadlineMs = 600_000;
const inCi = process.env.CI === 'true';

const { values: flags, positionals } = parseArgs({
  options: {
    stack: { type: 'string', multiple: true },
    grep: { type: 'string' },
    // Many tests mostly wait, so this suits two cores.
    jobs: { type: 'string', default: '3' },
  },
  allowPositionals: true,
});
const totals = { passed: 0, failed: 0 };
const notices = [];
const interrupted = interruption();

function testFiles(path) {
  if (!existsSync(path)) fail(`There is no test file or folder ${path}.`);
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path, { recursive: true })
    .filter((file) => file.endsWith('.test.js'))
    .sort()
    .map((file) => join(path, file));
}

/** Every pair of an environment and a file to run. A file that is named runs in any environment that is named. */
function plan() {
  const names = flags.stack ?? Object.keys(environments);
  const unknown = names.find((name) => !Object.hasOwn(environments, name));
  if (unknown)
    fail(`There is no environment "${unknown}". Choose from: ${Object.keys(environments).join(', ')}.`);
  const files = (positionals.length > 0 ? positionals : [join(checkout, 'test')])
    .flatMap((path) => testFiles(resolve(path)))
    .map((file) => relative(checkout, file));
  const belongs = (file, name) =>
    environments[name].suites.some((suite) => `${file}/`.startsWith(`test/${suite}/`));
  const stray = !flags.stack && files.find((file) => !names.some((name) => belongs(file, name)));
  if (stray) fail(`${stray} is in no folder that an environment runs. Move it, or pass --stack.`);
  const gone = names
    .flatMap((name) => environments[name].suites)
    .find((suite) => !existsSync(join(checkout, 'test', suite)));
  if (gone) fail(`scripts/stacks/environments.js names test/${gone}, which does not exist.`);
  const forced = flags.stack && positionals.length > 0;
  return names.flatMap((name) =>
    files.filter((file) => forced || belongs(file, name)).map((file) => ({ name, file })),
  );
}

function recordFailure(what, count = 1) {
  totals.failed += count;
  notices.push(`FAILED  ${what}`);
}

function recordMissing(what) {
  if (inCi) recordFailure(what);
  else notices.push(`SKIPPED ${what}`);
}

/** Whether an environment's tests can run. Builds what only that environment uses. */
function prepare(name) {
  const obstacle = obstacleTo(name);
  if (obstacle) recordMissing(`every test in ${name}: ${obstacle}`);
  if (obstacle || !environments[name].sanitized) return !obstacle;
  const env = { ...process.env, PMIX_SANITIZE: '1' };
  const built = attempt([process.execPath, 'scripts/build-cmake.js'], { env });
  if (!built) recordFailure('the sanitizer build');
  return built;
}

/** With `live`, mocha prints as it goes. Otherwise its output is shown only after a failure. */
async function runFile({ name, file }, live) {
  const folder = mkdtempSync(join(tmpdir(), 'pmix-result-'));
  const [log, counts] = [join(folder, 'log'), join(folder, 'counts')];
  const output = openSync(log, 'a');
  const mocha = [
    ...['node', tool('mocha'), '--exit', '--forbid-only', '--forbid-pending', `--timeout=${testTimeoutMs}`],
    ...['--reporter=./scripts/reporter.cjs', `--reporter-option=counts=${counts}`],
    ...(flags.grep ? ['--grep', flags.grep] : []),
    file,
  ];
  const started = performance.now();
  const deadline = AbortSignal.timeout(fileDeadlineMs);
  const { status, problems } = await runIn(name, mocha, {
    cwd: checkout,
    stdio: live ? ['ignore', 'inherit', 'inherit'] : ['ignore', output, output],
    signal: AbortSignal.any([interrupted, deadline]),
  });
  closeSync(output);

  const { passes = 0, failures } = existsSync(counts) ? JSON.parse(readFileSync(counts, 'utf8')) : {};
  if (deadline.aborted) problems.unshift(`Not finished after ${fileDeadlineMs / 1000} s.`);
  else if (failures === undefined || (status !== 0 && failures === 0)) {
    problems.unshift(`mocha ended with status ${status} and reported no failing test.`);
  }
  const failed = (failures ?? 0) + (problems.length > 0 ? 1 : 0);
  totals.passed += passes;
  if (failed > 0) {
    recordFailure(`node scripts/test.js --stack ${name} ${file}`, failed);
    console.log([readFileSync(log, 'utf8'), ...problems].join('\n'));
  }
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  console.log(`${failed > 0 ? 'FAIL' : 'ok  '} ${name.padEnd(8)} ${file} (${passes} passed, ${seconds} s)`);
  rmSync(folder, { recursive: true });
}

const planned = plan();
const ready = [...new Set(planned.map(({ name }) => name))].filter(prepare);
// These stacks have no environment of their own: the tests that use them are left out where they are missing.
const shared = flags.stack?.includes('site') ? [] : ['system', 'ucx', 'mpich5', 'mvapich', 'toolchain'];
for (const name of shared.filter((name) => !isInstalled(name))) {
  recordMissing(`the tests that need ${stacks[name].gives}; run: node scripts/setup.js ${name}`);
}
if (!isRoot) notices.push("SKIPPED the tests with another user's processes, which only root can start");

const queue = planned.filter(({ name }) => ready.includes(name));
const jobs = Math.min(Number(flags.jobs), queue.length);
await Promise.all(
  Array.from({ length: jobs }, async () => {
    while (queue.length > 0 && !interrupted.aborted) await runFile(queue.shift(), jobs === 1);
  }),
);

if (interrupted.aborted) recordFailure('the run was interrupted');
else if (totals.passed + totals.failed === 0) recordFailure('no test ran');
console.log(['', ...notices, `${totals.passed} passed, ${totals.failed} failed`].join('\n'));
process.exitCode = totals.failed > 0 ? 1 : 0;
