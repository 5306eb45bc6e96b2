// The cluster works, checked without the binding: a failure here is not the binding's.
import assert from 'node:assert/strict';
import { cutLink, onNode } from '../support/cluster.js';
import { sortedLines } from '../support/output.js';
import { mpiProgram, program } from '../support/programs.js';
import { stack } from '../support/stack.js';

describe(`the environment ${stack.name}`, () => {
  const onBothNodes = [stack.prrte.prterun, '--host', 'n1:1,n2:1', '--bind-to', 'none', '-n', '2'];

  it('fences across two nodes', () => {
    assert.deepEqual(sortedLines([...onBothNodes, program('smoke')]), ['0 of 2 on n1', '1 of 2 on n2']);
  });

  it('runs Open MPI across two nodes', () => {
    assert.deepEqual(sortedLines([...onBothNodes, mpiProgram('smoke')]), ['2 ranks', '2 ranks']);
  });

  it('cuts and mends the link to a node', () => {
    // Nothing listens on the port, so a refusal shows that n2 answered.
    const probe = (patienceMs) => `
      const report = (answered) => process.stdout.write(String(answered), () => process.exit());
      net.connect(9, 'n2').on('error', ({ code }) => report(code === 'ECONNREFUSED'));
      setTimeout(report, ${patienceMs}, false);`;
    const answers = (patienceMs) => sortedLines(onNode('n1', [process.execPath, '-e', probe(patienceMs)]));
    const mend = cutLink('n2');
    assert.deepEqual(answers(1000), ['false']);
    mend();
    assert.deepEqual(answers(30_000), ['true']);
  });
});
