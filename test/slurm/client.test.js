import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { library } from 'pmix';
import { checkColumn } from '../support/abilities.js';
import { onEachLauncher } from '../support/launch.js';
import { unexpected } from '../support/waits.js';

onEachLauncher('a client under srun', ({ run, launch }) => {
  it('puts, fences, gets and gathers', () =>
    run(3, async (pmix, { rank }) => {
      assert.equal(library().source, 'launcher');
      pmix.put('bytes', Uint8Array.of(rank));
      await pmix.commit();
      await pmix.fence(null, { PMIX_COLLECT_DATA: true });
      for (const peer of pmix.peers)
        assert.deepEqual(await pmix.get(peer, 'bytes'), Uint8Array.of(peer.rank));
      for (let round = 0; round < 20; round++) {
        assert.deepEqual(await pmix.allgather('round', round + rank), [round, round + 1, round + 2]);
      }
    }));

  it('is told at once that there is no bootstrap, sets, spawn or publish', async () => {
    const ask = async (pmix, { rank }) => {
      const { begin } = await import('../support/waits.js');
      const lead = { PMIX_GROUP_BOOTSTRAP: 1, PMIX_GROUP_ADD_MEMBERS: pmix.peers };
      const { settled } = await begin({
        bootstrap: () =>
          rank === 0 ? pmix.groupConstruct('led', [pmix.self], lead) : pmix.groupConstruct('led', null),
        psets: () => pmix.psets(),
        psetMembers: () => pmix.psetMembers('ocean'),
        spawn: () => pmix.spawn([{ command: 'true' }]),
        publish: () => pmix.publish({ key: 'value' }),
        lookup: () => pmix.lookup('key'),
      });
      const outcomes = await settled;
      await pmix.fence();
      return outcomes;
    };
    for (const outcomes of await run(2, ask))
      assert.deepEqual(unexpected(outcomes, /^PMIX_ERR_NOT_SUPPORTED$/), []);
  });

  it('can do what the table of what works where says', () => checkColumn('Slurm, 4', launch));

  it('ends with a failing status when a rank is killed during a fence', async () => {
    const wait = async (pmix, { rank, send, receive }) => {
      const waiting = rank === 0 ? pmix.fence() : receive();
      send();
      await waiting;
    };
    const job = await launch({ count: 2, run: wait });
    await job.receive();
    job.ranks[1].kill();
    assert.notEqual((await job.wait()).status, 0);
  });

  it('names the missing option when srun starts it without PMIx', () => {
    const program = [
      process.execPath,
      '--input-type=module',
      '-e',
      "await (await import('pmix')).Client.init()",
    ];
    const options = { encoding: 'utf8', timeout: 40_000, killSignal: 'SIGKILL' };
    const { status, stderr } = spawnSync('srun', ['--mpi=none', ...program], options);
    assert.equal(status, 1);
    assert.match(stderr, /Slurm started this process without PMIx. Use `srun --mpi=pmix`/);
  });
});
