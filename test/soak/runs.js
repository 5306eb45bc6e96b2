// Usage, in a test environment: node test/soak/runs.js RUNS
// Runs the coupled example with every process starting up to 200 ms late, in turns on each launcher.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { launchers, startHarness } from '../support/launch.js';
import { checkout, stack } from '../support/stack.js';

const runs = Number(process.argv[2]);
const delay = 'await new Promise((resolve) => setTimeout(resolve, Math.random() * 200))';
const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(delay)}` };

const app = (name, count, ...args) => ({
  command: process.execPath,
  args: [join(checkout, 'build/examples/coupled', `${name}.js`), ...args],
  count,
});

/** Ocean reports what all seven gave, and cannot end its group without ice. */
async function runOnce(harness, spawns) {
  const apps = spawns ? [app('ocean', 4)] : [app('ocean', 4, '--no-spawn'), app('ice', 3)];
  const jobs = await Promise.all(apps.map((one) => harness.launch(one, { direct: true })));
  const outcomes = await Promise.all(jobs.map((job) => job.wait()));
  const printed = outcomes.map(({ stdout, stderr }) => stdout + stderr).join('');
  assert.ok(outcomes.every(({ status }) => status === 0) && !printed.includes('Error'), printed);
  assert.equal(printed.match(/^ocean \d: rank \d of 7/gm)?.length, 4, printed);
  const views = new Set(printed.match(/context id \d+, local CIDs .*/g));
  assert.equal(views.size, 1, printed);
  assert.equal([...views][0].split('CIDs ')[1].split(' ').sort().join(), '100,101,102,103,200,201,202');
}

const harnesses = await Promise.all(launchers.map((launcher) => startHarness(launcher, { env })));
let passed = 0;
for (let run = 0; run < runs; run++) {
  const turn = Math.floor(run / 2) % harnesses.length;
  const spawns = run % 2 === 0;
  try {
    await runOnce(harnesses[turn], spawns);
    if (++passed % 20 === 0) console.log(`     ${stack.name}: ${passed} of the first ${run + 1} runs passed`);
  } catch (error) {
    console.log(
      `Run ${run} (${launchers[turn]}, ice ${spawns ? 'spawned' : 'launched'}) failed: ${error.message}`,
    );
    await harnesses[turn].stop();
    harnesses[turn] = await startHarness(launchers[turn], { env });
  }
}
await Promise.all(harnesses.map((harness) => harness.stop()));
console.log(
  `${passed === runs ? 'ok  ' : 'FAIL'} ${stack.name} (${launchers.join(', ')}): ${passed} of ${runs} runs passed`,
);
process.exitCode = passed === runs ? 0 : 1;
