// Collectives with a member that does not come. NODE_PMIX_TEST_SEED chooses other victims and moments.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, PmixError } from 'pmix';
import { collectives } from './collectives.js';
import { program } from './programs.js';
import { generator, seed } from './random-values.js';

/** What the ranks other than `victim` returned. */
async function survivorsOf(job, victim) {
  const others = (await job.wait()).ranks.filter(({ rank }) => rank !== victim);
  for (const { error } of others) assert.ifError(error);
  return others.map(({ value }) => value);
}

/** `recovers` says whether a job can outlive a rank that is killed, and `lacks` names the collectives to leave out. */
export function defineAbsenceTests({ run, launch }, { recovers = true, lacks = [] } = {}) {
  const endings = recovers ? ['killed', 'exits'] : ['exits'];

  for (const how of endings) {
    for (const when of ['before', 'during']) {
      it(`a fence rejects for all when a member ${how === 'killed' ? 'is killed' : how} ${when} it`, async () => {
        const work = async (pmix, { rank }) => {
          await pmix.fence();
          if ((rank === 3) === (when === 'during')) await sleep(300);
          if (rank === 3) return how === 'killed' ? process.kill(process.pid, 'SIGKILL') : process.exit(0);
          await assert.rejects(pmix.fence(), PmixError);
          return assert.rejects(pmix.fence(), PmixError);
        };
        const options = { scope: { how, when }, recoverable: how === 'killed' };
        assert.equal((await survivorsOf(await launch({ count: 4, run: work }, options), 3)).length, 3);
      });
    }
  }

  it('a fence rejects for all when a member finalizes during it, and exits later', async () => {
    const work = async (pmix, { rank }) => {
      await pmix.fence();
      if (rank !== 3) return assert.rejects(pmix.fence(), PmixError);
      await sleep(300);
      await pmix.finalize();
      await sleep(1200);
      process.exit(0);
    };
    assert.equal((await survivorsOf(await launch({ count: 4, run: work }), 3)).length, 3);
  });

  const random = generator(seed);
  const below = (limit) => Math.floor(random() * limit);
  const faults = [...endings, ...endings, 'stopped'];
  const offset = below(faults.length);
  for (const [index, name] of Object.keys(collectives).entries()) {
    if (lacks.includes(name)) continue;
    const fault = faults[(index + offset) % faults.length];
    // Nobody can know that a process that never called would have led.
    const victim = name === 'a bootstrap' ? 1 + below(3) : below(4);
    const [round, lag, calls] = [below(6), random() ** 3 * 20, random() < 0.5];
    it(`${name}: rank ${victim} ${fault} ${calls ? 'in' : 'before'} round ${round} (seed ${seed})`, async () => {
      const plan = { fault, victim, round, lag, calls, rounds: 8, file: join(tmpdir(), `begun-${index}`) };
      const work = async (pmix) => (await import('./collectives.js')).repeat(pmix, name, plan);
      const options = { scope: { name, plan }, recoverable: fault === 'killed' };
      const outcomes = await survivorsOf(await launch({ count: 4, run: work }, options), victim);
      if (fault === 'stopped') return assert.deepEqual(outcomes, Array(3).fill({ successes: 8 }));
      for (const { successes, error } of outcomes) {
        assert.ok(successes <= Number(readFileSync(plan.file, 'utf8')), `${successes} successes`);
        assert.match(error, /^PMIX_/);
      }
    });
  }

  it('a second session works although a rank closes its first one late', async () => {
    const main = async () => {
      const { Session } = await import('pmix/session');
      const sums = [];
      for (const tag of ['first', 'second']) {
        const session = await Session.init();
        const comm = await session.communicator(await session.group('mpi://WORLD'), tag);
        sums.push((await comm.allgather(comm.rank)).length);
        await comm.free();
        if (comm.rank === 1) await sleep(300);
        await session.finalize();
      }
      return sums;
    };
    assert.deepEqual(await (await launch({ count: 3, main })).results(), Array(3).fill([3, 3]));
  });

  it('a fence after a second init waits for a rank that is slow to finalize and to init', async () => {
    const main = async ({ rank }) => {
      const first = await Client.init();
      await first.fence();
      if (rank === 1) await sleep(200);
      await first.finalize();
      if (rank === 1) await sleep(200);
      const second = await Client.init();
      second.put('came', rank);
      await second.commit();
      await second.fence();
      const all = await second.getMany(second.peers.map((peer) => [peer, 'came']));
      await second.fence();
      await second.finalize();
      return all;
    };
    const expected = [
      [1, 2],
      [0, 2],
      [0, 1],
    ];
    assert.deepEqual(await (await launch({ count: 3, main })).results(), expected);
  });

  it('a fence that times out fails for all', () =>
    run(4, async (pmix, { rank, barrier }) => {
      await pmix.fence();
      if (rank !== 3)
        await assert.rejects(pmix.fence(null, { PMIX_TIMEOUT: 1 }), { code: 'PMIX_ERR_TIMEOUT' });
      await barrier();
    }));

  if (lacks.includes('a member in C')) return;
  for (const steps of recovers ? ['f', 'fs', 'fk', 'fsk'] : ['f', 'fs']) {
    const [how, when] = [
      steps.endsWith('k') ? 'is killed' : 'exits',
      steps.includes('s') ? 'during' : 'before',
    ];
    it(`a fence rejects for all when a member in C ${how} ${when} it`, async () => {
      const work = async (pmix) => {
        await pmix.fence();
        if (when === 'before') await sleep(500);
        return assert.rejects(pmix.fence(), PmixError);
      };
      const apps = [
        { count: 3, run: work },
        { command: program('peer'), args: [steps] },
      ];
      const job = await launch(apps, { scope: { when }, recoverable: steps.endsWith('k') });
      assert.equal((await survivorsOf(job, 3)).length, 3);
    });
  }
}
