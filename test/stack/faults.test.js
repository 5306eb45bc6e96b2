// Each fault meets every kind of waiting call: all of them settle, or the process ends with a failing status.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { onEachLauncher } from '../support/launch.js';
import { freeze, unexpected } from '../support/waits.js';

/** On a rank: starts every call that waits for the other rank or for nobody. */
async function beginAll(pmix, directives, options) {
  const { begin, callsOnPeer, openEndedCalls } = await import('../support/waits.js');
  return begin({
    ...callsOnPeer(pmix, pmix.peers[0], directives, options),
    ...openEndedCalls(pmix, directives, options),
  });
}

const idle = { run: (pmix, { barrier, receive }) => barrier().then(receive) };

onEachLauncher('a fault with calls pending', ({ launch, harness }) => {
  const launchPair = (run, options) =>
    launch([{ run }, idle], { ...options, scope: { beginAll, ...options?.scope } });

  /** What `run` returns on rank 0, while rank 1 takes part in nothing. */
  async function alone(run) {
    const job = await launchPair(run);
    const answer = await job.ranks[0].receive();
    job.send();
    await job.results();
    return answer;
  }

  it('PMIX_TIMEOUT ends each call, and the server lives on', async () => {
    const outcomes = await alone(async (pmix, { barrier, send }) => {
      await barrier();
      const { settled } = await beginAll(pmix, { PMIX_TIMEOUT: 1 });
      await settled;
      await pmix.psets();
      send(await settled);
    });
    assert.deepEqual(unexpected(outcomes, /^PMIX_ERR_TIMEOUT$/), [['invite', 'PMIX_GROUP_CONSTRUCT_ABORT']]);
  });

  it('an abort signal ends each call', async () => {
    const outcomes = await alone(async (pmix, { barrier, send }) => {
      await barrier();
      const controller = new AbortController();
      const { settled } = await beginAll(pmix, {}, { signal: controller.signal });
      controller.abort();
      send(await settled);
    });
    assert.deepEqual(unexpected(outcomes, /^AbortError$/), []);
  });

  it("a worker's termination leaves the main thread working, and finalize rejects each call", async () => {
    const outcomes = await alone(async (pmix, { barrier, send }) => {
      const { Worker } = await import('node:worker_threads');
      const { once } = await import('node:events');
      await barrier();
      const script = `Promise.all([import('pmix'), import('./test/support/waits.js')]).then(async ([{ Client }, waits]) => {
        const pmix = await Client.init();
        await pmix.on(-5000, () => new Promise(() => {}));
        await pmix.notifyEvent(-5000, 'PMIX_RANGE_PROC_LOCAL');
        const { outcomes } = await waits.begin(waits.callsOnPeer(pmix, pmix.peers[0]));
        require('node:worker_threads').parentPort.postMessage(outcomes);
        for (;;) await pmix.get(pmix.job, 'PMIX_JOB_SIZE');
      })`;
      const worker = new Worker(script, { eval: true });
      const [inWorker] = await once(worker, 'message');
      assert.deepEqual(new Set(Object.values(inWorker)), new Set(['pending']));
      await worker.terminate();
      await pmix.notifyEvent(-5000, 'PMIX_RANGE_PROC_LOCAL');
      await pmix.fence([pmix.self]);
      const { begin, openEndedCalls } = await import('../support/waits.js');
      const { settled } = await begin(openEndedCalls(pmix));
      await pmix.finalize();
      send(await settled);
    });
    assert.deepEqual(unexpected(outcomes, /^PMIX_ERR_INIT$/), []);
  });

  for (const [ending, status] of [
    ['process.exit(0)', 0],
    ['process.exit(3)', 3],
    ['an uncaught error', 1],
  ]) {
    it(`${ending} ends the process with status ${status}`, async () => {
      const run = async (pmix, { barrier }) => {
        await barrier();
        const { settled } = await beginAll(pmix);
        if (status !== 1) process.exit(status);
        setImmediate(() => assert.fail('on purpose'));
        await settled;
      };
      const job = await launchPair(run, { scope: { status } });
      await assert.rejects(job.ranks[0].receive(), { name: 'RankError', rank: 0 });
      job.send();
      const outcome = await job.wait();
      assert.deepEqual([outcome.ranks[0].status, outcome.ranks[0].signal], [status, null]);
    });
  }

  const awaitPeer = async (pmix, { barrier, send }) => {
    const { begin, callsOnPeer } = await import('../support/waits.js');
    await barrier();
    const { outcomes, settled } = await begin(callsOnPeer(pmix, pmix.peers[0]));
    send(outcomes);
    return settled;
  };

  it('a killed rank ends its job with a failing status', async () => {
    const job = await launchPair(awaitPeer);
    assert.deepEqual(unexpected(await job.ranks[0].receive(), /^pending$/), []);
    job.ranks[1].kill();
    assert.equal((await job.wait()).status, 137);
  });

  it('a killed rank of a recoverable job fails each call that needs it', async () => {
    const job = await launchPair(awaitPeer, { recoverable: true });
    await job.ranks[0].receive();
    job.ranks[1].kill();
    const [survivor] = (await job.wait()).ranks;
    assert.ifError(survivor.error);
    assert.deepEqual(unexpected(survivor.value, /^PMIX_/), []);
    assert.equal(survivor.status, 0);
  });

  it('a killed server fails each call as a lost connection, and later ones too', async () => {
    const run = async (pmix, { barrier, send, receive }) => {
      const { begin, callsOnServer } = await import('../support/waits.js');
      await barrier();
      const onPeer = await beginAll(pmix);
      send();
      await receive();
      const onServer = await begin(callsOnServer(pmix));
      send({ ...onPeer.outcomes, ...onServer.outcomes });
      const outcomes = { ...(await onPeer.settled), ...(await onServer.settled) };
      const later = await begin({ laterFence: () => pmix.fence(), laterQuery: () => pmix.psets() });
      Object.assign(outcomes, await later.settled);
      await pmix.finalize();
      send(outcomes);
    };
    const job = await launchPair(run);
    const { pid } = await harness();
    await job.ranks[0].receive();
    await freeze(pid);
    job.ranks[0].send();
    assert.deepEqual(unexpected(await job.ranks[0].receive(), /^pending$/), []);
    process.kill(pid, 'SIGKILL');
    assert.deepEqual(unexpected(await job.ranks[0].receive(), /^PMIX_ERR_LOST_CONNECTION$/), []);
    job.send();
    await job.wait();
  });

  it('a frozen server does not hold up exit', async () => {
    const run = async (pmix, { send, receive }) => {
      const { begin, callsOnServer } = await import('../support/waits.js');
      send();
      await receive();
      await begin({ ...callsOnServer(pmix), abort: async () => {} });
      process.exit(0);
    };
    const job = await launch({ run });
    const { pid } = await harness();
    await job.receive();
    await freeze(pid);
    job.send();
    await assert.rejects(job.receive(), /Rank 0 ended with status 0/);
    process.kill(pid, 'SIGKILL');
    await job.wait();
  });

  it('an event flood reaches a slow handler in order, and overflows a slow stream aloud', async () => {
    const count = 2000;
    const flood = async (pmix, { barrier }) => {
      await barrier();
      const info = (number) => ({
        'test.number': number,
        PMIX_EVENT_NON_DEFAULT: true,
        PMIX_EVENT_DO_NOT_CACHE: true,
      });
      const sending = Array.from({ length: count }, (_, number) =>
        pmix.notifyEvent(-5000, 'PMIX_RANGE_NAMESPACE', info(number)),
      );
      await Promise.all(sending);
      await pmix.fence();
    };
    const consume = async (pmix, { barrier }) => {
      const [handled, read] = [[], []];
      await pmix.on(-5000, async ({ info }) => {
        handled.push(info['test.number']);
        // Blocks the thread once, so that events pile up below JavaScript too.
        if (info['test.number'] === 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300);
        await sleep(20);
      });
      const stream = pmix.events(-5000, {}, { limit: 100 });
      await stream.ready;
      await barrier();
      while (handled.length < count) await sleep(20);
      await pmix.fence();
      const reading = async () => {
        for await (const { info } of stream) read.push(info['test.number']);
      };
      await assert.rejects(reading, { code: 'PMIX_ERR_OUT_OF_RESOURCE' });
      return { handled, read };
    };
    const [, { handled, read }] = await (
      await launch([{ run: flood }, { run: consume }], { scope: { count } })
    ).results();
    assert.deepEqual(handled, [...Array(count).keys()]);
    assert.deepEqual(read, handled.slice(0, 100));
  });
});
