import assert from 'node:assert/strict';
import { Proc } from 'pmix';
import { ProcessGroup } from 'pmix/session';

let state = 20_240_607;
const below = (limit) => (state = (state * 48_271) % 2_147_483_647) % limit;

const universe = ['a', 'a:1', 'b'].flatMap((nspace) => [0, 1, 2, 10].map((rank) => new Proc(nspace, rank)));

function some(items) {
  const rest = [...items];
  return Array.from({ length: below(items.length + 1) }, () => rest.splice(below(rest.length), 1)[0]);
}

const anyGroup = () => new ProcessGroup(some(universe));
const ranksOf = (group) => [...group.members.keys()];
const names = (procs) => Array.from(procs, String);
const alike = (a, b) => assert.notEqual(a.compare(b), 'unequal');
const same = (a, b) => assert.deepEqual(names(a), names(b));

function property(title, check) {
  it(title, () => {
    for (let round = 0; round < 500; round++) check(anyGroup(), anyGroup(), anyGroup());
  });
}

describe('ProcessGroup', () => {
  property('orders the set operations as MPI does', (a, b) => {
    const [left, right] = [names(a), names(b)];
    const inRight = (name) => right.includes(name);
    assert.deepEqual(names(a.union(b)), [...new Set([...left, ...right])]);
    assert.deepEqual(names(a.intersection(b)), left.filter(inRight));
    assert.deepEqual(
      names(a.difference(b)),
      left.filter((name) => !inRight(name)),
    );
  });

  property('is associative exactly, and commutative but for the order', (a, b, c) => {
    same(a.union(b).union(c), a.union(b.union(c)));
    same(a.intersection(b).intersection(c), a.intersection(b.intersection(c)));
    alike(a.union(b), b.union(a));
    alike(a.intersection(b), b.intersection(a));
  });

  property('obeys the laws of sets', (a, b, c) => {
    same(a.union(a), a);
    same(a.union(new ProcessGroup()), a);
    same(a.intersection(a.union(b)), a);
    same(a.difference(b.union(c)), a.difference(b).intersection(a.difference(c)));
    alike(a.intersection(b.union(c)), a.intersection(b).union(a.intersection(c)));
    assert.equal(a.union(b).size + a.intersection(b).size, a.size + b.size);
  });

  property('includes in the order given, and excludes in its own', (a) => {
    const ranks = some(ranksOf(a));
    const included = a.include(ranks);
    assert.deepEqual(included.translateRanks(ranksOf(included), a), ranks);
    same(a.exclude(ranks), a.difference(included));
    same(a.exclude(ranks), a.include(ranksOf(a).filter((rank) => !ranks.includes(rank))));
  });

  property('translates ranks to the same process, or to nothing', (a, b) => {
    const expected = names(a).map((name) => (names(b).includes(name) ? names(b).indexOf(name) : undefined));
    assert.deepEqual(a.translateRanks(ranksOf(a), b), expected);
  });

  property('compares by members and order', (a, b) => {
    assert.equal(a.compare(new ProcessGroup(a.members)), 'identical');
    assert.equal(a.compare(a.include(ranksOf(a).reverse())), a.size > 1 ? 'similar' : 'identical');
    assert.equal(a.compare(b), b.compare(a));
    assert.equal(a.compare(b) !== 'unequal', names(a).sort().join() === names(b).sort().join());
  });

  it('is a value that later changes do not reach', () => {
    const given = [{ nspace: 'a', rank: 1 }];
    const group = new ProcessGroup(given);
    given[0].rank = 2;
    assert.deepEqual(group.members, [new Proc('a', 1)]);
    assert.throws(() => group.members.pop(), TypeError);
  });

  it('names what is wrong with an argument', () => {
    const group = new ProcessGroup(universe.slice(0, 3));
    assert.throws(() => new ProcessGroup([new Proc('a')]), /single processes, and 'a:\*' is none/);
    assert.throws(() => new ProcessGroup([universe[0], universe[0]]), /cannot hold 'a:0' twice/);
    assert.throws(() => new ProcessGroup('a'), /takes an array of processes/);
    assert.throws(() => group.union(universe), /union takes a ProcessGroup/);
    assert.throws(() => group.include([1, 1]), /got 1 twice/);
    assert.throws(() => group.include(['1']), /include takes a rank; got '1'/);
    assert.throws(() => new ProcessGroup().include([0]), /the group is empty/);
    for (const rank of [3, -1, 0.5, NaN]) {
      assert.throws(() => group.exclude([rank]), /exclude takes a rank from 0 to 2/);
      assert.throws(() => group.translateRanks([rank], group), RangeError);
    }
  });
});
