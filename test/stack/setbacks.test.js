// What still works after a call was refused or given up, or a peer has ended.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, constants, Proc, typed } from 'pmix';
import { onEachLauncher } from '../support/launch.js';
import { stack } from '../support/stack.js';

const codeOf = (call) =>
  call.then(
    () => 'done',
    (error) => (error.name === 'PmixError' ? error.code : error.name),
  );

onEachLauncher('after a setback', ({ launcher, run, launch, harness, restart }) => {
  const scope = { codeOf };

  if (stack.pmix >= 6) {
    it('an allgather that was too large for one rank can be tried again', async () => {
      const retry = async (pmix, { rank }) => {
        if (rank === 0) await assert.rejects(pmix.allgather('value', new Uint8Array(40 << 20)), RangeError);
        return pmix.allgather('value', rank);
      };
      assert.deepEqual(await run(2, retry), Array(2).fill([0, 1]));
    });
  }

  it("a worker goes on with the main thread's allgathers", async () => {
    const gather = async (pmix, { rank }) => {
      const { Worker } = await import('node:worker_threads');
      const { once } = await import('node:events');
      const first = await pmix.allgather('value', rank);
      // Only one rank changes threads, so the two would disagree on the round if each thread counted.
      if (rank === 0) return [first, await pmix.allgather('value', 10)];
      const code = `import('pmix').then(async ({ Client }) => {
        const pmix = await Client.init();
        const values = await pmix.allgather('value', 11);
        await pmix.finalize();
        require('node:worker_threads').parentPort.postMessage(values);
      })`;
      return [first, (await once(new Worker(code, { eval: true }), 'message'))[0]];
    };
    assert.deepEqual(
      await run(2, gather),
      Array(2).fill([
        [0, 1],
        [10, 11],
      ]),
    );
  });

  it('finalize can be awaited again, and a group is disposed of after it', async () => {
    const end = async () => {
      const pmix = await Client.init();
      const group = await pmix.groupConstruct('own', [pmix.self]);
      const controller = new AbortController();
      const first = codeOf(pmix.finalize({ signal: controller.signal }));
      controller.abort();
      return [await first, await codeOf(pmix.finalize()), await codeOf(group[Symbol.asyncDispose]())];
    };
    const job = await launch({ main: end }, { scope });
    assert.deepEqual(await job.results(), [['AbortError', 'done', 'done']]);
  });

  it('calls that name a process that died earlier fail', async () => {
    const survive = async (pmix, { rank }) => {
      const deaths = pmix.events([
        'PMIX_EVENT_PROC_TERMINATED',
        'PMIX_ERR_PROC_TERM_WO_SYNC',
        'PMIX_ERR_PROC_ABORTED_BY_SIG',
      ]);
      await deaths.ready;
      const group = await pmix.groupConstruct('pair', [pmix.job]);
      await pmix.fence();
      if (rank === 1) process.kill(process.pid, 'SIGKILL');
      await deaths.next();
      const [dead] = pmix.peers;
      const lead = { PMIX_GROUP_BOOTSTRAP: 1, PMIX_GROUP_ADD_MEMBERS: [dead] };
      await codeOf(group.destruct());
      return [
        await codeOf(pmix.groupJoin('joined', dead)),
        await codeOf(pmix.groupInvite('invited', [dead])),
        await codeOf(pmix.groupConstruct('led', [pmix.self], lead)),
      ];
    };
    const { ranks } = await (await launch({ count: 2, run: survive }, { scope, recoverable: true })).wait();
    assert.ifError(ranks[0].error);
    assert.match(ranks[0].value.join(' '), /^PMIX_GROUP_LEADER_FAILED PMIX_\w+ PMIX_\w+$/);
    await restart();
  });

  it('an invitation that was given up does not make the next one hang', async () => {
    const invite = async (pmix, { rank, barrier }) => {
      if (rank > 0) return barrier();
      const signal = AbortSignal.timeout(100);
      const first = await codeOf(pmix.groupInvite('first', pmix.peers, {}, { signal }));
      const second = await codeOf(pmix.groupInvite('second', pmix.peers, { PMIX_TIMEOUT: 1 }));
      await barrier();
      return [first, second];
    };
    const second = stack.pmix >= 7 ? 'PMIX_ERR_RESOURCE_BUSY' : 'PMIX_GROUP_CONSTRUCT_ABORT';
    assert.deepEqual((await run(2, invite, { scope }))[0], ['TimeoutError', second]);
  });

  if (launcher === 'local' && stack.pmix >= 7) {
    it('getMany waits for a late peer although an early one has ended', async () => {
      const exchange = async (pmix, { rank }) => {
        if (rank === 0)
          return pmix.getMany(
            pmix.peers.map((peer) => [peer, 'value']),
            { PMIX_TIMEOUT: 20 },
          );
        if (rank === 2) await sleep(3000);
        pmix.put('value', rank);
        await pmix.commit();
        if (rank === 2) await sleep(500);
      };
      assert.deepEqual((await run(3, exchange))[0], [1, 2]);
    });
  }

  it("a handler that ends the chain does not hide the server's loss from pending calls", async () => {
    const wait = async (pmix, { send }) => {
      await pmix.on('PMIX_ERR_LOST_CONNECTION', (event) => event.complete('PMIX_EVENT_ACTION_COMPLETE'));
      const waiting = codeOf(pmix.lookup('never', { PMIX_WAIT: 1 }));
      await pmix.psets();
      send();
      send(await waiting);
    };
    const job = await launch({ run: wait }, { scope });
    await job.receive();
    process.kill((await harness()).pid, 'SIGKILL');
    assert.deepEqual(await job.receive(), ['PMIX_ERR_LOST_CONNECTION']);
    await job.wait();
    await restart();
  });
});

onEachLauncher('many queries at once', ({ run, launcher }) => {
  if (launcher === 'prrte') {
    it('are answered while a new handler gets the events that the server has kept', () =>
      run(2, async (pmix, { rank }) => {
        const kept = -4999;
        for (let count = 0; count < 200 * rank; count++) await pmix.notifyEvent(kept, 'PMIX_RANGE_NAMESPACE');
        await pmix.fence();
        for (let round = 0; round < 600 * (1 - rank); round++) {
          const listen = pmix.on(kept, () => {}, { PMIX_EVENT_HDLR_NAME: `round ${round}` });
          if (round % 2 === 0) await listen;
          assert.deepEqual(await pmix.psets(), []);
          await (await listen).close();
        }
        await pmix.fence();
      }));
  }

  it('are all answered', async () => {
    const ask = async (pmix) => {
      let answered = 0;
      for (let round = 0; round < 40; round++)
        answered += (await Promise.all(Array.from({ length: 50 }, () => pmix.psets()))).length;
      return answered;
    };
    assert.deepEqual(await run(1, ask), [2000]);
  });
});

onEachLauncher('what stands for something else', ({ run }) => {
  it("a group's id names processes in PMIX_GROUP_ADD_MEMBERS and storeInternal", async () => {
    const form = async (pmix, { rank }) => {
      await pmix.groupConstruct('first', [pmix.job]);
      const second = new Proc('first', 1);
      await pmix.storeInternal(second, 'note', 'kept');
      const lead = { PMIX_GROUP_BOOTSTRAP: 1, PMIX_GROUP_ADD_MEMBERS: [second] };
      const { members } = await (rank === 0
        ? pmix.groupConstruct('next', [pmix.self], lead)
        : pmix.groupConstruct('next', null));
      return [members.map((member) => member.rank), await pmix.get(second, 'note')];
    };
    assert.deepEqual(await run(2, form), Array(2).fill([[0, 1], 'kept']));
  });

  it('a typed value that a harness has carried can be put', async () => {
    /* global port */
    const put = async (pmix) => (pmix.put('port', port), (await pmix.getTyped(pmix.self, 'port')).type);
    assert.deepEqual(await run(1, put, { scope: { port: typed('uint16', 4000) } }), ['uint16']);
    assert.ok(Object.isFrozen(constants.scopes));
  });
});
