import {
  assertFails,
  assertPrints,
  bridge,
  layoutLines,
  mpichs,
  spawningMpichs,
  spawnLines,
  tour,
  tourLines,
} from '../support/pmi1.js';
import { mpiProgram } from '../support/programs.js';
import { stack } from '../support/stack.js';

const job = (hosts, policy, count, ...words) => [
  ...[stack.prrte.prterun, '--host', hosts, '--map-by', policy, '--bind-to', 'none', '-n', String(count)],
  ...bridge,
  ...words,
];

describe('pmix pmi1 on two nodes', () => {
  for (const name of mpichs) {
    const layout = () => mpiProgram('layout', name);

    it(`gives ${name} a block layout whose last node is not full`, () =>
      assertPrints(job('n1:2,n2:2', 'slot', 3, layout()), layoutLines([0, 0, 1])));

    it(`gives ${name} a cyclic layout`, () =>
      assertPrints(job('n1:2,n2:2', 'node', 3, layout()), layoutLines([0, 1, 0])));
  }

  it('serves an uneven layout', () =>
    assertPrints(job('n1:1,n2:3', 'slot', 3, ...tour), tourLines([0, 1, 1])));

  it('spawns on the host that is named', () => {
    const code = `
      import { Pmi1Client } from 'pmix/pmi1';
      const pmi = await Pmi1Client.init();
      await pmi.spawn([{ command: 'uname', args: ['-n'], info: { host: 'n2' } }]);
      await pmi.finalize();`;
    return assertPrints(job('n1:2,n2:2', 'slot', 1, process.execPath, '--input-type=module', '-e', code), [
      'n2',
    ]);
  });

  for (const name of spawningMpichs.slice(0, 1)) {
    it(`lets ${name} publish names and spawn`, () =>
      assertPrints(job('n1:2,n2:2', 'node', 2, mpiProgram('dynamic', name)), spawnLines));

    it(`ends with the code of ${name}'s MPI_Abort`, () =>
      assertFails(job('n1:1,n2:1', 'slot', 2, mpiProgram('layout', name), '1', '42'), 42, /MPI_Abort/));
  }
});
