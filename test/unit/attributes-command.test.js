// The attributes' descriptions, and the command that searches them.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { attributeKey } from 'pmix';
import { checkout, pmixCommand } from '../support/stack.js';

const run = (...args) =>
  spawnSync(process.execPath, args, {
    cwd: checkout,
    encoding: 'utf8',
    env: { ...process.env, NODE_PMIX_LIBRARY: '/nowhere' },
  });
const search = (...words) => run(pmixCommand[1], 'attributes', ...words);

describe('pmix attributes', () => {
  it('has a line for each attribute, and needs no libpmix', () => {
    const all = JSON.parse(search('--json').stdout);
    assert.ok(all.length > 600);
    assert.deepEqual(
      all.filter(({ description }) => !/^\S[ -~]{10,120}\.$/.test(description)),
      [],
    );
    const { description, ...facts } = all.find(({ name }) => name === 'PMIX_GROUP_ADD_MEMBERS');
    const key = attributeKey('PMIX_GROUP_ADD_MEMBERS');
    assert.deepEqual(facts, {
      name: 'PMIX_GROUP_ADD_MEMBERS',
      key,
      type: 'Proc[]',
      cType: 'proc[]',
      since: 4,
    });
  });

  it('finds words in names, keys and descriptions, with the names first', () => {
    assert.match(
      search('Bootstrap').stdout,
      /^PMIX_GROUP_BOOTSTRAP: number {2}\(pmix.grp.btstrp, PMIx 6 and later\)\n {4}How many leaders/,
    );
    assert.match(search('pmix.job.size').stdout, /^PMIX_JOB_SIZE: number .*\n.*\n$/);
    assert.match(search('leaders', 'how many').stdout, /^PMIX_GROUP_BOOTSTRAP/);
  });

  it('fails when nothing matches', () => {
    const { status, stdout, stderr } = search('no\x1bsuch');
    assert.deepEqual([status, stdout], [1, '']);
    assert.match(stderr, /^pmix attributes: No attribute matches '[ -~]+'\.\n$/);
  });

  it('says what the types in an editor do', () => {
    const { status, stderr } = run('--import', 'tsx', 'scripts/describe-attributes.js', '--check');
    assert.equal(status, 0, stderr);
  });
});
