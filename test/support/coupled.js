// What the processes of examples/coupled print.
import assert from 'node:assert/strict';

/** All seven agree on the context id and the CIDs, and each finds its own CID at its group rank. */
export function checkReports(lines, expectedMethod) {
  assert.equal(lines.length, 7, lines.join('\n'));
  const shared = new Set(lines.map((line) => /context id \d+, local CIDs .*/.exec(line)?.[0]));
  assert.equal(shared.size, 1, lines.join('\n'));
  const cids = [...shared][0].split('CIDs ')[1].split(' ').map(Number);
  assert.deepEqual(cids.toSorted(), [100, 101, 102, 103, 200, 201, 202]);
  for (const line of lines.filter((text) => !text.startsWith('C '))) {
    const [, model, rank, groupRank, method] = /^(\w+) (\d): rank (\d) of 7 by ([\w-]+),/.exec(line);
    assert.equal(cids[groupRank], (model === 'ocean' ? 100 : 200) + Number(rank), line);
    assert.equal(method, expectedMethod);
  }
}
