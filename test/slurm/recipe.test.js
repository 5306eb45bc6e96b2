// The batch script of docs/launchers.md, as it is printed there.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { prefixOf } from '../../scripts/stacks/stacks.js';
import { checkReports } from '../support/coupled.js';
import { checkout } from '../support/stack.js';

const manual = readFileSync(join(checkout, 'docs/launchers.md'), 'utf8');
const recipe = /### Two jobs in one allocation\n[^]*?```bash\n([^]*?)```/.exec(manual)[1];
let prrte;
beforeEach(() => (prrte = 'pmix5'));

function run(cwd, program, ...args) {
  const env = { ...process.env, PATH: [join(prefixOf(prrte), 'bin'), process.env.PATH].join(delimiter) };
  return spawnSync(program, args, { cwd, env, encoding: 'utf8', timeout: 30_000, killSignal: 'SIGKILL' });
}

/** A folder with the script and both models. The one named `broken` fails before it joins the group. */
function project(script, broken) {
  const folder = mkdtempSync(join(tmpdir(), 'recipe-'));
  writeFileSync(join(folder, 'job.sh'), script, { mode: 0o755 });
  for (const file of ['ocean.js', 'ice.js']) {
    if (file === broken) writeFileSync(join(folder, file), 'setTimeout(() => process.exit(3), 1000);');
    else symlinkSync(join(checkout, 'build/examples/coupled', file), join(folder, file));
  }
  return folder;
}

function checkOutput(output) {
  const reports = output.split('\n').filter((line) => /^(ocean|ice) /.test(line));
  assert.equal(reports.length, 7, output);
  checkReports(reports, 'portable-bootstrap');
}

function checkSalloc(folder, ...options) {
  const { status, stdout, stderr } = run(folder, 'salloc', '-n', '7', ...options, './job.sh');
  assert.equal(status, 0, stdout + stderr);
  checkOutput(stdout + stderr);
}

describe('the recipe for two jobs in one allocation', () => {
  // Slurm puts six of the tasks on the first node, so that the second has a process of one job only.
  it('couples them under sbatch, on two nodes', () => {
    const folder = project(recipe);
    const { status, stderr } = run(
      folder,
      'sbatch',
      '--wait',
      '-p',
      'pair',
      '-N',
      '2',
      '-o',
      'out',
      'job.sh',
    );
    const output = readFileSync(join(folder, 'out'), 'utf8');
    assert.equal(status, 0, stderr + output);
    checkOutput(output);
  });

  it('couples them under salloc, and leaves another DVM on the node alone', () => {
    const folder = project(recipe);
    const other = ['--dvm-uri', `file:${join(folder, 'other.uri')}`];
    const start = 'prte --daemonize --report-uri "$PWD/other.uri" >/dev/null 2>&1';
    assert.equal(run(folder, 'sh', '-c', start).status, 0);
    try {
      checkSalloc(folder);
      assert.equal(
        run(folder, 'prun', ...other, '-n', '1', 'sh', '-c', 'sleep 0.2; echo alive').stdout,
        'alive\n',
      );
    } finally {
      run(folder, 'pterm', ...other);
    }
  });

  for (const name of ['pmix428', 'pmix502']) {
    it(`couples them with the PRRTE of ${name}`, () => {
      prrte = name;
      checkSalloc(project(recipe));
    });
  }

  for (const broken of ['ocean.js', 'ice.js']) {
    it(`fails when ${broken} does, without waiting for the other job`, () => {
      const { status, stdout, stderr } = run(project(recipe, broken), 'salloc', '-n', '7', './job.sh');
      assert.equal(status, 1, stdout + stderr);
    });
  }

  it('is in the error of a bootstrap under srun, in a short form that works too', () => {
    const refused = run(project(''), 'srun', '--mpi=pmix', '-n', '1', 'node', 'ice.js');
    assert.match(refused.stderr, /PMIX_ERR_NOT_SUPPORTED/);
    const lines = /in place of srun:\n((?: {2}.*\n)+)/.exec(refused.stderr)[1];
    const script = lines.replace('first.js', 'ocean.js --no-spawn').replace('second.js', 'ice.js');
    checkSalloc(project(`#!/bin/sh\n${script}`));
  });
});
