import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from 'pmix';
import { onEachLauncher, spawnsUnder } from '../support/launch.js';

onEachLauncher('events', ({ launcher, run, launch }) => {
  it('reach a handler and a stream in another process, in order', () =>
    run(2, async (pmix, { rank, barrier }) => {
      const handled = [];
      await pmix.on([-4001], ({ info }) => handled.push(info['test.n']));
      const stream = pmix.events(-4001);
      await stream.ready;
      await barrier();
      if (rank === 1)
        for (const n of [0, 1, 2]) await pmix.notifyEvent(-4001, 'PMIX_RANGE_NAMESPACE', { 'test.n': n });
      if (rank === 0) {
        const read = [];
        for await (const { status, code, source, info } of stream) {
          assert.deepEqual([status, code, source], [-4001, undefined, pmix.peers[0]]);
          if (read.push(info['test.n']) === 3) break;
        }
        while (handled.length < 3) await sleep(5);
        assert.deepEqual(
          [read, handled],
          [
            [0, 1, 2],
            [0, 1, 2],
          ],
        );
      }
      await barrier();
    }));

  it('pass down a chain that a handler can add to or end', () =>
    run(1, async (pmix) => {
      const raise = (code, info) => pmix.notifyEvent(code, 'PMIX_RANGE_PROC_LOCAL', info);
      const last = pmix.events(-4002, { PMIX_EVENT_HDLR_LAST_IN_CATEGORY: true });
      await last.ready;
      const first = (event) =>
        event.complete(
          event.info['test.stop'] ? 'PMIX_EVENT_ACTION_COMPLETE' : 'PMIX_EVENT_PARTIAL_ACTION_TAKEN',
          { 'test.note': 'seen' },
        );
      await pmix.on(-4002, first, { PMIX_EVENT_HDLR_FIRST_IN_CATEGORY: true });
      await raise(-4002, { 'test.stop': true });
      await raise(-4002, { 'test.stop': false });
      const { info, results } = (await last.next()).value;
      assert.deepEqual([info['test.stop'], results['test.note']], [false, 'seen']);
    }));

  it('report a stream that is not read, and end streams on abort and finalize', () =>
    run(1, async (pmix) => {
      const stream = pmix.events(-4003, {}, { limit: 2 });
      let count = 0;
      await pmix.on(-4003, () => count++, { PMIX_EVENT_HDLR_LAST: true });
      await stream.ready;
      for (const n of [0, 1, 2]) await pmix.notifyEvent(-4003, 'PMIX_RANGE_PROC_LOCAL', { 'test.n': n });
      while (count < 3) await sleep(5);
      for (const n of [0, 1]) assert.equal((await stream.next()).value.info['test.n'], n);
      await assert.rejects(stream.next(), { code: 'PMIX_ERR_OUT_OF_RESOURCE', message: /More than 2/ });

      await assert.rejects(pmix.events(-4004, {}, { signal: AbortSignal.timeout(10) }).next(), {
        name: 'TimeoutError',
      });
      const second = await Client.init();
      const reading = second.events(-4004).next();
      await second.finalize();
      assert.equal((await reading).done, true);
    }));

  it('survive the removal of a running handler, from outside and from within', () =>
    run(1, async (pmix) => {
      let code = -4100;
      for (const directives of [{}, { PMIX_EVENT_HDLR_NAME: 'named' }]) {
        for (const fromWithin of [false, true, false, true]) {
          // libpmix 4 replays earlier events to each new registration, which only a named handler needs.
          if (directives.PMIX_EVENT_HDLR_NAME) code--;
          let [calls, started] = [0];
          const running = new Promise((resolve) => (started = resolve));
          const handler = async () => {
            calls++;
            if (fromWithin) await subscription.close();
            started();
            await sleep(10);
          };
          const subscription = await pmix.on(code, handler, directives);
          const raised = pmix.notifyEvent(code, 'PMIX_RANGE_PROC_LOCAL', { PMIX_EVENT_DO_NOT_CACHE: true });
          await running;
          await subscription.close();
          await raised;
          await pmix.notifyEvent(code, 'PMIX_RANGE_PROC_LOCAL', { PMIX_EVENT_DO_NOT_CACHE: true });
          await sleep(20);
          assert.equal(calls, 1);
        }
      }
    }));

  if (spawnsUnder(launcher))
    it('let handlers call PMIx during 50 concurrent spawns, while timers fire', () =>
      run(1, async (pmix) => {
        let [ticks, handled] = [0, 0];
        const timer = setInterval(() => ticks++, 1);
        await pmix.on(-4006, async () => {
          pmix.put('handled', handled);
          await pmix.commit();
          if ((await pmix.get(pmix.job, 'PMIX_JOB_SIZE')) === 1) handled++;
        });
        const jobs = await Promise.all(
          Array.from({ length: 50 }, async () => {
            const spawning = pmix.spawn([{ command: 'sleep', args: ['0.1'] }], {
              PMIX_MAPBY: ':oversubscribe',
              PMIX_BINDTO: 'none',
            });
            await pmix.notifyEvent(-4006, 'PMIX_RANGE_PROC_LOCAL');
            return spawning;
          }),
        );
        while (handled < 50) await sleep(5);
        clearInterval(timer);
        assert.equal(new Set(jobs.map(({ nspace }) => nspace)).size, 50);
        assert.ok(ticks > 0);
      }));

  it("make a handler's exception an uncaught one", async () => {
    const script = `import { Client } from 'pmix';
      const pmix = await Client.init();
      await pmix.on(-4007, () => Promise.reject(new Error('from the handler')));
      await pmix.notifyEvent(-4007, 'PMIX_RANGE_PROC_LOCAL');`;
    const job = await launch([{ command: process.execPath, args: ['--input-type=module', '-e', script] }]);
    const [{ status, stderr }] = (await job.wait()).ranks;
    assert.equal(status, 1);
    assert.match(stderr, /Error: from the handler/);
  });
});
