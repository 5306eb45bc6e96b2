import assert from 'node:assert/strict';
import { decodeProcessMapping as decode, encodeProcessMapping as encode } from 'pmix/pmi1';
import { startJob } from '../support/pmi1-server.js';
import { seeded } from '../support/pmi1.js';

const layout = (size, nodeOf) => Array.from({ length: size }, (_, rank) => nodeOf(rank));
const withCounts = (counts) => counts.flatMap((count, node) => new Array(count).fill(node));
const blocksIn = (mapping) => mapping.split('(').length - 2;

/** The fewest blocks that give `nodes`, found by trying every block at every rank. */
function fewestBlocks(nodes) {
  const repeatsFrom = (length) =>
    nodes[0] === 0 && nodes.every((node, rank) => node === nodes[rank % length]);
  for (let blocks = 1, starts = new Set([0]); ; blocks++) {
    const ends = new Set();
    for (const start of starts) {
      for (let width = 1; width <= nodes.length; width++) {
        for (let at = 0; nodes[start + at] === nodes[start] + Math.floor(at / width); at++) {
          if (start + at + 1 === nodes.length) return blocks;
          if ((at + 1) % width === 0) ends.add(start + at + 1);
        }
      }
    }
    if ([...ends].some(repeatsFrom)) return blocks;
    starts = ends;
  }
}

describe('PMI_process_mapping', () => {
  const known = [
    ['one node', layout(16, () => 0), '(vector,(0,1,16))'],
    ['a block layout', withCounts([4, 4]), '(vector,(0,2,4))'],
    ['a last node that is not full', withCounts([4, 4, 1]), '(vector,(0,3,4))'],
    ['an uneven layout', withCounts([2, 2, 4, 4]), '(vector,(0,2,2),(2,2,4))'],
    ['a node shared by two blocks', withCounts([2, 2, 3, 1, 1]), '(vector,(0,3,2),(2,3,1))'],
    ['a cyclic layout', layout(7, (rank) => rank % 2), '(vector,(0,2,1))'],
    ['a million ranks in blocks', layout(2 ** 20, (rank) => rank >> 8), '(vector,(0,4096,256))'],
    ['a million ranks in a cycle', layout(2 ** 20, (rank) => rank % 4096), '(vector,(0,4096,1))'],
  ];
  for (const [title, nodes, mapping] of known) {
    it(`describes ${title}`, () => {
      assert.equal(encode(nodes), mapping);
      assert.ok(decode(mapping, nodes.length).join() === nodes.join());
    });
  }

  it('gives back every layout, in the fewest blocks', () => {
    const random = seeded(13);
    for (let round = 0; round < 4000; round++) {
      const nodes = [];
      for (let blocks = 1 + random(5); blocks > 0; blocks--) {
        const [first, count, width] = [random(3), 1 + random(3), 1 + random(3)];
        nodes.push(...layout(count * width, (at) => first + Math.floor(at / width)));
      }
      const repeated = layout(1 + random(nodes.length * 2), (rank) => nodes[rank % nodes.length]);
      const mapping = encode(repeated);
      assert.deepEqual(decode(mapping, repeated.length), repeated, mapping);
      assert.equal(blocksIn(mapping), fewestBlocks(repeated), `${repeated} as ${mapping}`);
    }
  });

  it('is right for as long as it fits in a value, and empty from then on', () => {
    const ragged = (count) => withCounts(layout(count, (node) => (node % 2 ? 5 : 1) + (node % 3)));
    const mappings = layout(400, (count) => encode(ragged(count + 1)));
    const fitting = mappings.slice(0, mappings.indexOf(''));
    for (const [count, mapping] of fitting.entries()) {
      assert.deepEqual(decode(mapping, ragged(count + 1).length), ragged(count + 1));
    }
    assert.ok(fitting.at(-1).length > 1000 && fitting.at(-1).length < 1024, fitting.at(-1));
    assert.equal(mappings.at(-1), '');
    assert.equal(decode('', 8), undefined);

    const nodes = ragged(fitting.length);
    const [rank] = startJob({ size: nodes.length, nodes }).ranks;
    assert.deepEqual(
      rank.say('cmd=get key=PMI_process_mapping'),
      ['cmd=get_result rc=-1 msg=key_not_found'],
      'too long for MPICH',
    );
  });

  it('reads what other launchers write', () => {
    assert.deepEqual(decode('(vector,(0,2,1),(0,2,1))', 4), [0, 1, 0, 1]);
    assert.deepEqual(decode('(vector, (0, 1, 1))', 3), [0, 0, 0]);
    assert.deepEqual(decode('(vector,(1,1,1),(0,2,1))', 5), [1, 0, 1, 0, 1]);
    assert.deepEqual(decode('(vector,0,[(1,2,1),0]x2,3)', 8), [0, 1, 2, 0, 1, 2, 0, 3]);
    assert.deepEqual(decode('(vector,(0,4000000000,4000000000))', 2), [0, 0]);
  });

  it('refuses what is no mapping or layout', () => {
    const lists = [
      '',
      '(0,0,1)',
      '(0,1,0)',
      '(0,1)',
      '(0,1,1),',
      '(0,1,1)(0,1,1)',
      '(-1,1,1)',
      '[0]x0',
      '[[0]x2]x2',
    ];
    for (const mapping of ['vector', '(vector)', ...lists.map((list) => `(vector,${list})`)]) {
      assert.throws(() => decode(mapping, 4), SyntaxError, mapping);
    }
    for (const size of [0, 1.5, 2 ** 40]) assert.throws(() => decode('(vector,(0,1,1))', size), RangeError);
    for (const node of [-1, 0.5, NaN, '1']) assert.throws(() => encode([0, node]), /rank 1 is on/);
  });
});
