// Finalize waits for the calls that compute in libpmix, and for no others.
import assert from 'node:assert/strict';
import { hostname } from 'node:os';
import { faultyForks } from '../support/forks.js';
import { registerJob, startClient, startServer, useServer } from '../support/server.js';
import { stack } from '../support/stack.js';
import { freeze } from '../support/waits.js';

describe('finalizing', () => {
  const host = useServer();
  let jobs = 0;
  async function newClient(variables) {
    const [env] = await registerJob(host.server, `job-${++jobs}`, { [hostname()]: [0] }, hostname());
    const client = await startClient({ ...env, ...variables });
    await client.run((scope) => {
      // Calls get their threads in order, so the earlier ones have begun when this one has ended.
      scope.begun = () => scope.role.dataPack([]).then(() => new Promise((done) => setTimeout(done, 20)));
    });
    return client;
  }

  // Each gives a call that takes some tenths of a second.
  const slowCalls = {
    dataPack: ({ role }) => {
      const bytes = new Uint8Array(400_000_000);
      return () => role.dataPack([bytes]);
    },
    dataUnpack: async ({ role, typed }) => {
      const bytes = await role.dataPack([typed('int32[]', Array(1_000_000).fill(1e9))]);
      return () => role.dataUnpack(Buffer.concat(Array(6).fill(bytes)), Array(6).fill('int32[]'));
    },
    dataDecompress: async ({ role }) => {
      const bytes = await role.dataCompress(new Uint8Array(200_000_000));
      return () => role.dataDecompress(bytes);
    },
    ...(stack.since('6.1') && {
      dataCompress: ({ role }) => {
        const bytes = new Uint8Array(20_000_000).map(() => Math.random() * 100);
        return () => role.dataCompress(bytes);
      },
    }),
    loadTopology: ({ role }) => {
      process.env.HWLOC_SYNTHETIC = 'pack:16 core:64 pu:8';
      return () => role.loadTopology();
    },
  };

  for (const [name, prepare] of Object.entries(slowCalls)) {
    it(`lets ${name} finish`, async () => {
      const finalizeDuring = async (scope, source) => {
        const call = await (0, eval)(source)(scope);
        const outcome = call().then(
          () => 'done',
          (error) => error.code,
        );
        await scope.begun();
        await scope.role.finalize();
        return outcome;
      };
      assert.equal(await (await newClient()).run(finalizeDuring, String(prepare)), 'done');
    });
  }

  it('does not wait for a pack whose peer only a silent server could tell of', async () => {
    const { puppet, server } = await startServer(() => ({}));
    const [env] = await registerJob(server, 'job', { [hostname()]: [0] }, hostname());
    const client = await startClient(env);
    await freeze(puppet.child.pid);
    const outcome = await client.run(async ({ role }) => {
      const packing = role.dataPack([1], { peer: { nspace: 'other', rank: 0 } }).catch((error) => error.code);
      await new Promise((done) => setTimeout(done, 200));
      await role.finalize().catch(() => {});
      return packing;
    });
    puppet.child.kill('SIGCONT');
    await puppet.call('finalize');
    assert.equal(outcome, 'PMIX_ERR_NOT_FOUND');
  });

  if (stack.pmix >= 7) return;

  it('ends the trial of an unpack', async () => {
    const client = await newClient(faultyForks());
    const outcome = await client.run(async ({ role, begun }) => {
      process.env.TEST_FORKS = 'lll';
      const unpacking = role.dataUnpack(await role.dataPack(['a']), ['string']).catch((error) => error.code);
      await begun();
      await role.finalize();
      return unpacking;
    });
    assert.equal(outcome, 'PMIX_ERR_INIT');
  });

  // The fork of each takes three seconds, which is longer than an exit waits for libpmix.
  const endings = {
    'an exit': async ({ role, begun }) => {
      void role.dataUnpack(await role.dataPack(['a']), ['string']);
      await begun();
      setTimeout(() => process.exit(0));
    },
    'the end of a worker': async ({ role }) => {
      const { Worker } = process.getBuiltinModule('node:worker_threads');
      const script = `import('pmix').then(async ({ Client }) => {
        const pmix = await Client.init();
        pmix.dataUnpack(await pmix.dataPack(['a']), ['string']);
        await pmix.dataPack([]);
        require('node:worker_threads').parentPort.postMessage('begun');
      })`;
      const worker = new Worker(script, { eval: true });
      await new Promise((done) => worker.once('message', done));
      await role.finalize();
      void worker.terminate().then(() => process.exit(0));
    },
  };

  for (const [name, end] of Object.entries(endings)) {
    it(`comes after a computing call at ${name}`, async () => {
      const client = await newClient({ ...faultyForks(), TEST_FORKS: 'd' });
      const started = performance.now();
      let finalizedAfter;
      host.on.clientFinalized = () => void (finalizedAfter = performance.now() - started);
      await client.run(end);
      assert.deepEqual(await client.exited, [0, null]);
      assert.ok(finalizedAfter >= 3000, `Finalized after ${finalizedAfter} ms`);
    });
  }
});
