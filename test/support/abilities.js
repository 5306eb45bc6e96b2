// The table "What works where" of docs/versions.md, and a probe for each of its rows. Ranks import this.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { checkout, pmixCommand } from './stack.js';

/** One column of the table, by the titles of its rows. */
export function documented(column) {
  const page = readFileSync(join(checkout, 'docs/versions.md'), 'utf8');
  const lines = /## What works where\n[^]*?((?:^\|.*\n)+)/m.exec(page)[1].trim().split('\n');
  const [head, , ...rows] = lines.map((line) => line.split('|').map((cell) => cell.trim()));
  assert.ok(head.includes(column), `The table has no column "${column}"`);
  return Object.fromEntries(rows.map((row) => [row[1], row[head.indexOf(column)]]));
}

async function invite(pmix, barrier) {
  const invitations = pmix.events('PMIX_GROUP_INVITED');
  await invitations.ready;
  await barrier();
  if (pmix.self.rank === 0) return pmix.groupInvite('invited', pmix.peers, { PMIX_TIMEOUT: 10 });
  await invitations.next();
  return pmix.groupJoin('invited', pmix.peers[0]);
}

/** Runs a command of `pmix` on this rank's launcher, as a child without the variables of PMIx. */
async function askLauncher(command) {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('PMIX_')));
  const server = /^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${process.ppid}/status`, 'utf8'))[1];
  const [node, ...args] = [...pmixCommand, command, '--json', '--pid', server];
  const { stdout, stderr } = await promisify(execFile)(node, args, { env }).catch((error) => error);
  if (stdout) return JSON.parse(stdout);
  throw Object.assign(new Error(stderr), { code: /PMIX_ERR_\w+/.exec(stderr)?.[0] });
}

/** Each runs on both ranks of a job. It may return a word to use in place of "yes". */
const probes = {
  async 'Put, fence, get and allgather'(pmix, [peer]) {
    pmix.put('key', pmix.self.rank);
    await pmix.commit();
    await pmix.fence();
    assert.equal(await pmix.get(peer, 'key'), peer.rank);
    assert.deepEqual(await pmix.allgather('rank', pmix.self.rank), [0, 1]);
  },
  async 'Events between ranks of a node'(pmix, [peer], barrier) {
    const events = pmix.events(-5000 - pmix.self.rank);
    await events.ready;
    await barrier();
    await pmix.notifyEvent(-5000 - peer.rank, 'PMIX_RANGE_NAMESPACE');
    assert.deepEqual((await events.next()).value.source, peer);
  },
  async 'Publish and lookup'(pmix, [peer]) {
    await pmix.publish({ [`port ${pmix.self.rank}`]: 80 });
    await pmix.fence();
    assert.equal((await pmix.lookup(`port ${peer.rank}`)).value, 80);
  },
  async 'Connect and disconnect on a node'(pmix) {
    await pmix.connect([pmix.job]);
    await pmix.disconnect([pmix.job]);
  },
  async 'Process sets'(pmix) {
    assert.deepEqual(await pmix.psets(), ['probed']);
    assert.equal((await pmix.psetMembers('probed')).length, 2);
  },
  async 'Groups with context ids and local CIDs'(pmix, [peer]) {
    const directives = { PMIX_GROUP_ASSIGN_CONTEXT_ID: true, PMIX_GROUP_LOCAL_CID: 7 + pmix.self.rank };
    const group = await pmix.groupConstruct('collective', [pmix.job], directives);
    assert.deepEqual([typeof group.contextId, await group.localCid(peer)], ['bigint', BigInt(7 + peer.rank)]);
    await group.destruct();
  },
  async 'Group bootstrap'(pmix) {
    const group = await pmix.groupConstruct('bootstrapped', [pmix.self], { PMIX_GROUP_BOOTSTRAP: 2 });
    assert.equal(group.members.length, 2);
    await group.destruct();
    return { bootstrap: 'native', 'portable-bootstrap': 'portable' }[group.method];
  },
  async 'Group invitations on a node'(pmix, peers, barrier) {
    const group = await invite(pmix, barrier);
    assert.equal(group.members.length, 2);
    await group.destruct();
  },
  async 'Leaving a group'(pmix) {
    await (await pmix.groupConstruct('left', [pmix.job], { PMIX_GROUP_ASSIGN_CONTEXT_ID: true })).leave();
  },
  async '`pmix ps`'(pmix) {
    const rows = await askLauncher('ps');
    assert.equal(rows.filter(({ nspace }) => nspace === pmix.job.nspace).length, 2);
  },
  async 'Tools that attach'() {
    assert.ok(Array.isArray(await askLauncher('psets')));
  },
  async Spawn(pmix) {
    if (pmix.self.rank === 1) await pmix.fence();
    const spawning = pmix.spawn([{ command: 'true' }]);
    if (pmix.self.rank === 0) await spawning.finally(() => pmix.fence());
    assert.notEqual((await spawning).nspace, pmix.job.nspace);
  },
};

/** The column for the launcher of this job of two. */
export async function probeAll(pmix, { barrier }) {
  const column = {};
  for (const [row, probe] of Object.entries(probes)) {
    column[row] = await probe(pmix, pmix.peers, barrier).then(
      (word) => word ?? 'yes',
      (error) => (error.code === 'PMIX_ERR_NOT_SUPPORTED' ? 'no' : error.message),
    );
    await barrier();
  }
  return column;
}

/** Checks a column against what two ranks find. */
export async function checkColumn(column, launch, pset) {
  const run = async (pmix, context) => (await import('./abilities.js')).probeAll(pmix, context);
  const found = await (await launch({ count: 2, run, pset })).results();
  assert.deepEqual(found, [documented(column), documented(column)]);
}
