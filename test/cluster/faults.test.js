// Rank 0 is on the first node, and the rank that it waits for on the second.
import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { cutLink } from '../support/cluster.js';
import { onEachLauncher } from '../support/launch.js';
import { blockUntilGone, unexpected } from '../support/waits.js';

const parentOf = (pid) => Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);

async function awaitPeer(pmix, { rank, barrier, send, receive }) {
  const { begin, callsOnPeer } = await import('../support/waits.js');
  await barrier();
  send();
  const directives = await receive();
  if (rank === 1) return undefined;
  const { outcomes, settled } = await begin(callsOnPeer(pmix, pmix.peers[0], directives));
  send(outcomes);
  send(await settled);
}

onEachLauncher('a fault between two nodes', ({ launch, harness, restart }) => {
  async function launchPair(options) {
    const job = await launch(
      { count: 2, run: awaitPeer },
      { launcherArgs: ['--map-by', 'node'], ...options },
    );
    await job.receive();
    return job;
  }

  async function startWaiting(job, directives = {}) {
    job.ranks[0].send(directives);
    assert.deepEqual(unexpected(await job.ranks[0].receive(), /^pending$/), []);
  }

  /** Either is right: the launcher ends the rank, or its calls fail first. */
  async function assertFails(job) {
    const outcomes = await job.ranks[0].receive().catch(() => ({}));
    assert.deepEqual(unexpected(outcomes, /^PMIX_/), []);
    job.ranks[1].send();
    const { status, ranks } = await job.wait();
    assert.ok(Object.keys(outcomes).length > 0 || status !== 0);
    for (const { signal } of ranks) assert.ok([null, 'SIGTERM', 'SIGKILL'].includes(signal), signal);
  }

  it('a rank that reports over TCP loses nothing when the test writes to it after its end', async () => {
    // As on a node that does not share the test's TMPDIR.
    rmSync(join((await harness()).tmpdir, 'harness'));
    const main = async ({ send, receive }) => (send(), await receive(), Buffer.alloc(2 ** 17, 1));
    const job = await launch({ main });
    await job.receive();
    job.send();
    blockUntilGone(job.ranks[0].pid, 5000);
    job.send('too late');
    assert.deepEqual(await job.results(), [Buffer.alloc(2 ** 17, 1)]);
    await restart();
  });

  it('a killed rank ends the job with a failing status', async () => {
    const job = await launchPair();
    await startWaiting(job);
    job.ranks[1].kill();
    await assertFails(job);
  });

  it('a killed rank of a recoverable job fails the calls that need it', async () => {
    const job = await launchPair({ recoverable: true });
    await startWaiting(job);
    job.ranks[1].kill();
    assert.deepEqual(unexpected(await job.ranks[0].receive(), /^PMIX_/), []);
    assert.equal((await job.wait()).ranks[0].status, 0);
  });

  for (const [whose, rank] of [
    ['own', 0],
    ["peer's", 1],
  ]) {
    it(`the death of a rank's ${whose} daemon fails its calls or ends it`, async () => {
      const job = await launchPair();
      await startWaiting(job);
      process.kill(parentOf(parentOf(job.ranks[rank].pid)), 'SIGKILL');
      await assertFails(job);
      await restart();
    });
  }

  it('the death of the DVM fails the calls or ends the ranks', async () => {
    const job = await launchPair();
    await startWaiting(job);
    process.kill((await harness()).pid, 'SIGKILL');
    await assertFails(job);
  });

  it('a cut link ends each call at PMIX_TIMEOUT', async () => {
    const job = await launchPair();
    const mend = cutLink('n2');
    try {
      job.ranks[0].send({ PMIX_TIMEOUT: 2 });
      await job.ranks[0].receive();
      const outcomes = await job.ranks[0].receive();
      assert.deepEqual(unexpected(outcomes, /^PMIX_ERR_TIMEOUT$/), [
        ['invite', 'PMIX_GROUP_CONSTRUCT_ABORT'],
      ]);
    } finally {
      mend();
    }
    job.ranks[1].send();
    assert.deepEqual(
      (await job.wait()).ranks.map(({ status }) => status),
      [0, 0],
    );
  });
});
