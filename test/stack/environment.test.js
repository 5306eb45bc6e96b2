// The environment is what it claims to be, checked without the binding: a failure here is not the binding's.
import assert from 'node:assert/strict';
import { hostname } from 'node:os';
import { sortedLines } from '../support/output.js';
import { mpiProgram, program } from '../support/programs.js';
import { oversubscribe, stack } from '../support/stack.js';

describe(`the environment ${stack.name}`, () => {
  it(`has libpmix ${stack.pmix}`, () => {
    assert.match(sortedLines([program('smoke')])[0], new RegExp(`^OpenPMIx ${stack.pmix}\\.`));
  });

  if (stack.prrte) {
    it(`runs a C client under PRRTE ${stack.prrte.major}`, () => {
      const { prterun, major } = stack.prrte;
      assert.match(sortedLines([prterun, '--version']).join(), new RegExp(`\\) ${major}\\.`));
      assert.deepEqual(sortedLines([prterun, ...oversubscribe, '-n', '2', program('smoke')]), [
        `0 of 2 on ${hostname()}`,
        `1 of 2 on ${hostname()}`,
      ]);
    });
  }

  const mpichFamily = Object.keys(stack.mpis).filter((name) => stack.mpis[name].family === 'mpich');
  for (const name of [stack.openmpi, ...(stack.name === 'system' ? mpichFamily : [])].filter(Boolean)) {
    it(`runs ${name} under its own launcher`, () => {
      const { mpiexec, family } = stack.mpis[name];
      const options = family === 'openmpi' ? oversubscribe : [];
      assert.deepEqual(sortedLines([mpiexec, ...options, '-n', '2', mpiProgram('smoke', name)]), [
        '2 ranks',
        '2 ranks',
      ]);
    });
  }

  if (stack.python) {
    it('has the official Python binding', () => {
      const [version] = sortedLines([
        stack.python,
        '-c',
        'import pmix; print(pmix.PMIxClient().get_version())',
      ]);
      assert.match(version, new RegExp(`OpenPMIx ${stack.pmix}\\.`));
    });
  }

  if (stack.name === 'node26') {
    it('runs on Node 26', () => assert.match(process.version, /^v26\./));
  }
});
