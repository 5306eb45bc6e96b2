import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, PmixError } from 'pmix';
import { onEachLauncher } from '../support/launch.js';
import { checkout, stack } from '../support/stack.js';

const node = (script) => ({
  command: process.execPath,
  args: ['--input-type=module', '-e', `import { Client, library } from 'pmix'; ${script}`],
  cwd: checkout,
});

function runAlone({ command, args, cwd }, env = {}, launcher = []) {
  const [program, ...rest] = [...launcher, command, ...args];
  return spawnSync(program, rest, {
    cwd,
    env: { ...process.env, ...env },
    encoding: 'utf8',
    timeout: 40_000,
    killSignal: 'SIGKILL',
  });
}

describe('starting a client', () => {
  it('fails without a launcher, and says how to start', () => {
    const { status, stderr } = runAlone(node('await Client.init()'));
    assert.equal(status, 1);
    assert.match(stderr, /No PMIx launcher started this process.*singleton: true/);
  });

  it('runs as a singleton on request, with the libpmix of its environment', () => {
    const script = `const pmix = await Client.init({}, { singleton: true });
      console.log(library().major, pmix.size, await pmix.allgather('key', 'value')); await pmix.finalize()`;
    const { stdout, stderr } = runAlone(node(script));
    assert.equal(stdout, `${stack.pmix} 1 [ 'value' ]\n`, stderr);
  });

  it('fails without libpmix, and says what it tried', () => {
    const { stderr } = runAlone(node('await Client.init({}, { singleton: true })'), {
      NODE_PMIX_LIBRARY: '/nowhere/libpmix.so',
    });
    assert.match(stderr, /Install libpmix 4.2 or newer.*NODE_PMIX_LIBRARY[^]*\/nowhere\/libpmix.so: /);
  });

  if (stack.mpis.mpich4) {
    it('names the mismatch under Hydra', () => {
      const { status, stderr } = runAlone(node('await Client.init()'), {}, [
        stack.mpis.mpich4.mpiexec,
        '-n',
        '1',
      ]);
      assert.notEqual(status, 0);
      assert.match(stderr, /Hydra.*no PMIx server/);
    });
  }
});

onEachLauncher("a client's lifetime", ({ launcher, run, launch }) => {
  it('can end just after any call has started', async () => {
    const restart = async () => {
      const { callsOnServer } = await import(waits);
      const ended = [];
      for (const name of ['commit', 'psets', 'unpublish', 'notifyEvent', 'on', 'resolveNodes']) {
        for (let round = 0; round < 8; round++) {
          const pmix = await Client.init();
          const calls = Array.from({ length: 20 }, callsOnServer(pmix)[name]);
          await Promise.allSettled([...calls, pmix.finalize()]);
        }
        ended.push(name);
      }
      return ended.length;
    };
    const waits = import.meta.resolve('../support/waits.js');
    const job = await launch({ main: restart }, { scope: { waits } });
    assert.deepEqual(await job.results(), [6]);
  });

  for (const [ending, status] of [
    ['', 0],
    ['process.exit(3)', 3],
    [`await (await (await import('pmix')).Server.start({})).finalize()`, 0],
  ]) {
    it(`counts as finalized when it goes on with ${ending || 'nothing'}`, async () => {
      const script = `const pmix = await Client.init(); await pmix.fence(); await pmix.finalize(); ${ending}`;
      const outcome = await (await launch({ ...node(script), count: 1 })).wait();
      assert.deepEqual([outcome.ranks[0].status, outcome.ranks[0].stderr], [status, '']);
      if (status === 0) assert.equal(outcome.status, 0);
    });
  }

  it('counts as finalized when only a worker has been a client', async () => {
    const script = `new (require('node:worker_threads').Worker)("import('pmix').then(({ Client }) => Client.init())", { eval: true })`;
    assert.equal(
      (await (await launch({ command: process.execPath, args: ['-e', script], cwd: checkout })).wait())
        .status,
      0,
    );
  });

  it('uses the arguments as they were at the call', () =>
    run(
      2,
      async (pmix, { rank, barrier }) => {
        const bytes = new Uint8Array(100_000).fill(rank + 1);
        const procs = [0, 1].map((of) => ({ nspace: pmix.job.nspace, rank: of }));
        const directives = {
          PMIX_GROUP_LOCAL_CID: rank,
          PMIX_GROUP_INFO: { 'test.bytes': bytes.subarray(0, 10) },
        };
        if (rank === 1) await barrier();
        pmix.put('bytes', bytes);
        const calls = [
          pmix.groupConstruct('kept', procs, directives),
          pmix.allgather('bytes', bytes),
          pmix.fence(procs),
        ];
        bytes.fill(0);
        for (const proc of procs.splice(0)) proc.nspace = 'gone';
        directives.PMIX_GROUP_LOCAL_CID = 99;
        structuredClone(bytes.buffer, { transfer: [bytes.buffer] });
        globalThis.gc();
        if (rank === 0) await sleep(100).then(globalThis.gc).then(barrier);
        const [group, gathered] = await Promise.all(calls);
        const [peer] = pmix.peers;
        const theirs = new Uint8Array(100_000).fill(peer.rank + 1);
        assert.deepEqual([gathered[peer.rank], await pmix.get(peer, 'bytes')], [theirs, theirs]);
        assert.equal(await group.localCid(peer), BigInt(peer.rank));
        assert.deepEqual(await group.info(peer, 'test.bytes'), theirs.subarray(0, 10));
        await group.destruct();
      },
      { execArgv: ['--expose-gc'] },
    ));

  it('counts handles, refuses calls after finalize, and starts again', async () => {
    const main = async ({ rank, barrier }) => {
      const gathered = [];
      for (const round of [0, 1]) {
        const [first, second] = await Promise.all([Client.init(), Client.init()]);
        await first.finalize();
        await first.finalize();
        await assert.rejects(first.fence(), { code: 'PMIX_ERR_INIT', message: /has been finalized/ });
        assert.throws(() => first.put('key', 1), { code: 'PMIX_ERR_INIT' });
        await barrier();
        gathered.push(await second.allgather('round', round * 10 + rank));
        await barrier();
        await second.finalize();
        await barrier();
      }
      return gathered;
    };
    const results = await (await launch([{ count: 2, main }])).results();
    assert.deepEqual(
      results,
      Array(2).fill([
        [0, 1],
        [10, 11],
      ]),
    );
  });

  it('rejects the calls that are pending at finalize', async () => {
    const main = async ({ rank, barrier }) => {
      const pmix = await Client.init();
      await barrier();
      let outcomes = [];
      if (rank === 0) {
        const calls = [
          pmix.fence(),
          pmix.fence(),
          pmix.groupConstruct('never', [pmix.job]),
          pmix.groupConstruct('added', null),
          pmix.get(pmix.peers[0], 'never', { PMIX_TIMEOUT: 30 }),
        ];
        outcomes = Promise.all(calls.map((call) => call.catch((error) => error instanceof PmixError)));
        await sleep(100);
        await pmix.finalize();
      }
      await barrier();
      await pmix.finalize();
      return outcomes;
    };
    const [outcomes] = await (await launch([{ count: 2, main }])).results();
    assert.deepEqual(outcomes, Array(5).fill(true));
  });

  it('exits by itself when idle, with status 0 only if all went well', async () => {
    const statusOf = async (script) => {
      const job = await launch([node(`const pmix = await Client.init(); ${script}`)]);
      const { status, ranks } = await job.wait();
      return [ranks[0].status, status === 0];
    };
    assert.deepEqual(await statusOf('(await pmix.on([], () => {})).unref()'), [0, true]);
    assert.deepEqual(
      await statusOf("pmix.groupConstruct('never', null); setTimeout(() => process.exit(0), 50)"),
      [0, true],
    );
    assert.deepEqual(await statusOf("throw new Error('failed')"), [1, false]);
  });

  it('ends the job on abort', async () => {
    const aborting = {
      ...node(
        "const pmix = await Client.init(); if (pmix.self.rank) await pmix.abort(7, 'on purpose'); await pmix.groupConstruct('never', null)",
      ),
      count: 2,
    };
    const { status, stderr } = await (await launch([aborting], { direct: true })).wait();
    // prun 3 loses the status: see test/upstream/abort-status.c.
    if (launcher === 'prrte' && stack.prrte.major === 3) assert.match(stderr, /rank 1 .* calling\s+"abort"/);
    else assert.equal(status, 7);
  });

  it('works beside workers and large WebAssembly memories, and from a worker', () =>
    run(2, async (pmix) => {
      const { Worker } = await import('node:worker_threads');
      const { once } = await import('node:events');
      const memories = Array.from(
        { length: 8 },
        () => new WebAssembly.Memory({ initial: 1, maximum: 65_536 }),
      );
      const script = `import('pmix').then(async ({ Client }) => {
        const pmix = await Client.init();
        require('node:worker_threads').parentPort.postMessage(await pmix.get(pmix.job, 'PMIX_JOB_SIZE'));
        await pmix.on([], () => {});
      })`;
      const worker = new Worker(script, { eval: true });
      assert.deepEqual(await once(worker, 'message'), [2]);
      await worker.terminate();
      assert.deepEqual(await pmix.allgather('memories', memories.length), [8, 8]);
      await pmix.fence();
    }));

  it('diagnoses a server that wants munge, and does not connect without it', async () => {
    const main = async () => {
      process.env.PMIX_SECURITY_MODE = 'munge';
      return Client.init().then(
        () => 'connected',
        (error) => error.message,
      );
    };
    const { ranks } = await (await launch([{ main }])).wait();
    assert.match(ranks[0].value, /The server wants munge/);
  });
});
