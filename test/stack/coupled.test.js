import assert from 'node:assert/strict';
import { join } from 'node:path';
import { onEachLauncher } from '../support/launch.js';
import { sortedLines } from '../support/output.js';
import { program } from '../support/programs.js';
import { checkout, pmixCommand, stack } from '../support/stack.js';

const example = (name) => join(checkout, 'build/examples/coupled', `${name}.js`);
const ocean = { command: process.execPath, args: [example('ocean'), '--no-spawn'], count: 4 };
const ice = { command: process.execPath, args: [example('ice')], count: 3 };

/** All seven agree on the context id and the CIDs, and each finds its own CID at its group rank. */
function checkReports(lines) {
  assert.equal(lines.length, 7, lines.join('\n'));
  const shared = new Set(lines.map((line) => /context id \d+, local CIDs .*/.exec(line)?.[0]));
  assert.equal(shared.size, 1, lines.join('\n'));
  const cids = [...shared][0].split('CIDs ')[1].split(' ').map(Number);
  assert.deepEqual(cids.toSorted(), [100, 101, 102, 103, 200, 201, 202]);
  for (const line of lines.filter((text) => !text.startsWith('C '))) {
    const [, model, rank, groupRank, method] = /^(\w+) (\d): rank (\d) of 7 by ([\w-]+),/.exec(line);
    assert.equal(cids[groupRank], (model === 'ocean' ? 100 : 200) + Number(rank), line);
    assert.equal(method, stack.pmix >= 6 ? 'bootstrap' : 'portable-bootstrap');
  }
}

describe('the coupled example', () => {
  it('runs under pmix run, where ocean spawns ice', () => {
    assert.equal(process.env.NODE_PMIX_LIBRARY, undefined);
    checkReports(sortedLines([...pmixCommand, 'run', '-n', '4', process.execPath, example('ocean')]));
  });
});

onEachLauncher('the coupled example', ({ launch }) => {
  async function runTogether(...apps) {
    const jobs = await Promise.all(apps.map((app) => launch([app], { direct: true })));
    const outcomes = await Promise.all(jobs.map((job) => job.wait()));
    for (const { status, stderr } of outcomes) assert.equal(status, 0, stderr);
    checkReports(outcomes.flatMap(({ stdout }) => stdout.trim().split('\n')));
  }

  it('runs as two jobs that were started apart', () => runTogether(ocean, ice));

  if (stack.pmix >= 6) {
    it('runs with an ice job written in C', () =>
      runTogether(ocean, { command: program('bootstrap'), count: 3 }));
  }
});
