// One suite for both transports, on every launcher.
/* global names, seed, verb, file, leaders */
import assert from 'node:assert/strict';
import { existsSync, mkdtempSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openWorld } from '../communicators.js';
import { heat, serialReport } from '../heat.js';
import { seed as ownSeed } from '../random-values.js';
import { until } from '../run.js';
import { defineEndingTests } from './endings.js';

const newFile = () => join(mkdtempSync(join(tmpdir(), 'meeting-')), 'file');

async function killsInOneJob(launch, scope) {
  const work = async () => (await import('./kills.js')).surviveKills((await openWorld()).world, names, seed);
  const job = await launch({ count: scope.names.length + 2, run: work }, { scope, recoverable: true });
  return (await job.wait()).ranks;
}

/** Slurm ends a step with a killed rank, so each victim is a step of its own, which joins through a file. */
async function killsInSteps(launch, scope) {
  const work = async (pmix) => {
    const { world } = await openWorld();
    let all = pmix.size === 2 ? world : await world.connect({ file });
    while (all.size < names.length + 2) all = await all.accept({ file });
    return (await import('./kills.js')).surviveKills(all, names, seed, 2);
  };
  const options = { scope: { ...scope, file: newFile() }, recoverable: true };
  const steps = await Promise.all(
    [2, ...scope.names.map(() => 1)].map((count) => launch({ count, run: work }, options)),
  );
  return (await Promise.all(steps.map((step) => step.wait()))).flatMap(({ ranks }) => ranks);
}

function defineCalls({ run, launch, launcher }, transport) {
  const options = { scope: { openWorld, seed: ownSeed } };

  it('sends and receives, and stays usable after bad input and strangers', async () => {
    const work = async () => {
      const { parts } = await import('./messages.js');
      const { session, world } = await openWorld();
      for (const part of Object.values(parts)) {
        await part(world, session);
        await world.barrier();
      }
      return world.transport;
    };
    assert.deepEqual(await run(3, work, options), Array(3).fill(transport));
  });

  it('computes what a serial program does, with the same bits on all', async () => {
    const work = async () =>
      (await import('./reference.js')).checkAgainstSerial((await openWorld()).world, seed);
    assert.equal(new Set(await run(6, work, options)).size, 1);
  });

  for (const calls of [
    ['barrier', 'broadcast', 'allgather', 'gather', 'scatter', 'dup', 'agree'],
    ['alltoall', 'allreduce', 'reduce', 'sendrecv', 'stream', 'split', 'shrink'],
  ]) {
    it(`fails on all members and shrinks alike when one is killed in ${calls.join(', ')}`, async () => {
      const kills = launcher === 'slurm' ? killsInSteps : killsInOneJob;
      const ranks = await kills(launch, { ...options.scope, names: calls });
      const survivors = ranks.filter(({ signal }) => signal !== 'SIGKILL');
      for (const { error } of survivors) assert.ifError(error);
      assert.equal(survivors.length, 2);
      assert.deepEqual(survivors[0].value, survivors[1].value);
    });
  }

  it('mixes its calls with plain fences and allgathers', async () => {
    const work = async (pmix, { rank }) => {
      const { world } = await openWorld();
      await pmix.allgather('host', 1);
      await pmix.fence();
      for (const step of [0, 1, 2]) assert.deepEqual(await world.allgather(step), [step, step]);
      const calls = [() => pmix.fence(world.group.members), async () => (await world.dup()).free()];
      if (rank === 0) await Promise.all(calls.map((call) => call()));
      else for (const call of calls.reverse()) await call();
    };
    await run(2, work, options);
  });

  it('couples jobs through a private file, past a stale one', async () => {
    const path = newFile();
    const meet = async (pmix, { rank }) => {
      const { world } = await openWorld();
      const joined = await world[verb]({ file });
      assert.deepEqual([joined.remote.size, joined.contextId], [3 - world.size, undefined]);
      const words = await (await joined.dup()).allgather(`${verb} ${rank}`);
      await joined.free();
      return words;
    };
    const start = (count, verb) => launch({ count, run: meet }, { scope: { openWorld, verb, file: path } });
    const killed = await start(1, 'accept');
    await until(() => existsSync(path), 'the file');
    assert.equal(statSync(path).mode & 0o777, 0o600);
    const stale = readFileSync(path);
    killed.ranks[0].kill();
    await killed.wait();
    writeFileSync(path, stale);
    const jobs = [await start(1, 'connect'), await start(2, 'accept')];
    const results = await Promise.all(jobs.map((job) => job.results()));
    assert.deepEqual(results.flat(), Array(3).fill(['accept 0', 'accept 1', 'connect 0']));
    assert.equal(existsSync(path), false);
  });
}

function defineJobs({ launch }) {
  it('joins three jobs by bootstrap', async () => {
    const work = async (pmix) => {
      const { world } = await openWorld();
      const joined = await world.join('coupled', { leaders });
      assert.equal(joined.group.difference(joined.remote).compare(world.group), 'identical');
      assert.deepEqual(await joined.allgather(pmix.self), joined.group.members);
      await joined.free();
      return [joined.size, joined.tag, typeof joined.contextId];
    };
    const jobs = [];
    for (const count of [2, 1, 2])
      jobs.push(await launch({ count, run: work }, { scope: { openWorld, leaders: 3 } }));
    const results = await Promise.all(jobs.map((job) => job.results()));
    assert.deepEqual(results.flat(), Array(5).fill([5, 'coupled', 'bigint']));
  });

  it('shrinks across two jobs after a child has left, and after a parent has been killed', async () => {
    const work = async () => {
      const { session, world } = await openWorld();
      const { growAndShrink, child } = await import('./two-jobs.js');
      return growAndShrink(session, await world.spawn([child], { PMIX_BINDTO: 'none' }));
    };
    const job = await launch({ count: 2, run: work }, { scope: { openWorld }, recoverable: true });
    const [{ error, value }] = (await job.wait()).ranks;
    assert.ifError(error);
    assert.deepEqual(value, [0, 2, 3, 4]);
  });
}

export function defineMessagingTests(suite, transports = ['tcp', 'ucx']) {
  for (const transport of transports) {
    describe(`on ${transport}`, () => {
      const env = { NODE_PMIX_TRANSPORT: transport };
      const own = {
        launcher: suite.launcher,
        run: (count, work, options) => suite.run(count, work, { ...options, env }),
        launch: (apps, options) => suite.launch(apps, { ...options, env }),
      };
      defineCalls(own, transport);
      defineEndingTests(own);
      if (suite.launcher !== 'slurm') defineJobs(own);

      it('runs the heat example as two jobs, with the bits of a serial solver', async () => {
        const place = suite.launcher === 'slurm' ? [newFile()] : [];
        const start = (name, count) => own.launch({ ...heat(name, ...place), count });
        const jobs = [await start('ice', 2), await start('ocean', 3)];
        const [ice, ocean] = await Promise.all(jobs.map((job) => job.wait()));
        assert.deepEqual([ice.status, ocean.status], [0, 0], ice.ranks[0].stderr + ocean.ranks[0].stderr);
        assert.equal(ocean.ranks[0].stdout, serialReport(5));
      });
    });
  }
}
