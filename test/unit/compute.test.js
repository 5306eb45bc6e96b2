import assert from 'node:assert/strict';
import { acceptCoupling, ComputeSet, ProcessDescription, ResourceSet } from 'pmix/compute';

const app = { name: 'a', command: 'true' };
const { allocation } = ResourceSet;

describe('compute sets', () => {
  it('keep a copy of their applications', () => {
    const given = { ...app, args: ['x'], env: { A: '1' }, perNode: 2 };
    const description = new ProcessDescription([given]);
    given.args.push('y');
    given.env.A = '2';
    given.perNode = 3;
    assert.deepEqual(description.applications, [{ ...app, args: ['x'], env: { A: '1' }, perNode: 2 }]);
    assert.equal(new ComputeSet('set', description).resources, allocation);
  });

  it('name what is wrong with a description', () => {
    for (const [applications, message] of [
      [[], /at least one application/],
      [app, /takes an array of applications/],
      [[null], /apps\[0\] takes an object/],
      [[app, app], /Two applications are named 'a'/],
      [[{ command: 'true' }], /apps\[0\].name takes a string/],
      [[{ ...app, command: '' }], /command cannot be empty/],
      [[{ ...app, args: [1] }], /args/],
      [[{ ...app, perSocket: 1 }], /has no field 'perSocket'/],
      [[{ ...app, count: 1, perCore: 1 }], /has count and perCore/],
      [[{ ...app, count: 0 }], /count takes a whole number from 1/],
      [[{ ...app, perNode: '2' }], /perNode takes a number/],
    ]) {
      assert.throws(() => new ProcessDescription(applications), message);
    }
  });

  it('name what is wrong with resources', () => {
    for (const [resources, message] of [
      [undefined, /part takes an object/],
      [{}, /either hosts or nodes/],
      [{ hosts: ['a'], nodes: 1 }, /either hosts or nodes/],
      [{ hosts: [] }, /at least one host/],
      [{ hosts: 'a,b' }, /takes an array of host names/],
      [{ nodes: 1.5 }, /nodes takes a whole number/],
      [{ nodes: 1, dedicated: 'yes' }, /dedicated takes a boolean/],
      [{ nodes: 1, exclusive: true }, /has no field 'exclusive'/],
    ]) {
      assert.throws(() => allocation.part('part', resources), message);
    }
    assert.throws(() => allocation.divide([1, 1]), /an object of numbers by name/);
    assert.throws(() => allocation.divide({ a: 0 }), /The part 'a' takes a whole number/);
  });

  it('name what is wrong with a set or its launch', async () => {
    const description = new ProcessDescription([app]);
    assert.throws(() => new ComputeSet('a,b', description), /cannot hold a comma/);
    assert.throws(() => new ComputeSet('mpi://WORLD', description), /MPI's own/);
    assert.throws(() => new ComputeSet('a', [app]), /takes a ProcessDescription/);
    assert.throws(() => new ComputeSet('a', description, { nodes: 1 }), /takes a ResourceSet/);
    await assert.rejects(new ComputeSet('a', description).launch({}), /takes a Client or a Tool/);
    await assert.rejects(acceptCoupling({}), /takes a Session/);
  });
});
