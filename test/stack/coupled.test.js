import assert from 'node:assert/strict';
import { join } from 'node:path';
import { checkReports } from '../support/coupled.js';
import { onEachLauncher } from '../support/launch.js';
import { sortedLines } from '../support/output.js';
import { program } from '../support/programs.js';
import { checkout, stack } from '../support/stack.js';
import { oneShotLaunchers } from '../support/tool.js';

const example = (name) => join(checkout, 'build/examples/coupled', `${name}.js`);
const ocean = { command: process.execPath, args: [example('ocean'), '--no-spawn'], count: 4 };
const ice = { command: process.execPath, args: [example('ice')], count: 3 };
const method = stack.pmix >= 6 ? 'bootstrap' : 'portable-bootstrap';

describe('the coupled example', () => {
  for (const [name, launcher] of Object.entries(oneShotLaunchers)) {
    it(`runs under ${name}, where ocean spawns ice`, () => {
      if (stack.name !== 'site') assert.equal(process.env.NODE_PMIX_LIBRARY, undefined);
      checkReports(sortedLines([...launcher, '-n', '4', process.execPath, example('ocean')]), method);
    });
  }
});

onEachLauncher('the coupled example', ({ launch }) => {
  async function runTogether(...apps) {
    const jobs = await Promise.all(apps.map((app) => launch([app], { direct: true })));
    const outcomes = await Promise.all(jobs.map((job) => job.wait()));
    for (const { status, stderr } of outcomes) assert.equal(status, 0, stderr);
    checkReports(
      outcomes.flatMap(({ stdout }) => stdout.trim().split('\n')),
      method,
    );
  }

  it('runs as two jobs that were started apart', () => runTogether(ocean, ice));

  if (stack.pmix >= 6) {
    it('runs with an ice job written in C', () =>
      runTogether(ocean, { command: program('bootstrap'), count: 3 }));
  }
});
