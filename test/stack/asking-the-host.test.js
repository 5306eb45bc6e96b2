// The calls that neither PRRTE nor the local host serves, against a Server with the test's own handlers.
import assert from 'node:assert/strict';
import { hostname } from 'node:os';
import { allValues, constants, PmixError, Proc, supports } from 'pmix';
import { text, useServer } from '../support/server.js';
import { stack } from '../support/stack.js';

describe('what a client asks of its host', () => {
  const host = useServer({ PMIX_SERVER_ENABLE_MONITORING: true });
  let client, peer;
  before(async () => ([client, peer] = await host.launch('asking', 2)));

  it('an allocation', async () => {
    const asked = host.next('allocate', () => ({ PMIX_ALLOC_ID: 'grant-1' }));
    const answer = await client.call('allocationRequest', 'PMIX_ALLOC_EXTEND', { PMIX_ALLOC_NUM_NODES: 2 });
    assert.equal(answer.PMIX_ALLOC_ID, 'grant-1');
    const { action, directives } = await asked;
    assert.deepEqual(
      [action, directives.PMIX_ALLOC_NUM_NODES],
      [constants.allocDirectives.PMIX_ALLOC_EXTEND, 2n],
    );
    await assert.rejects(
      client.call('allocationRequest', 'PMIX_ALLOC_MORE'),
      /The action takes a number or a name/,
    );
  });

  it('a credential, which another process then has checked', async () => {
    host.on.getCredential = ({ proc }) => ({
      credential: Buffer.from(`rank ${proc.rank}`),
      info: { PMIX_CRED_TYPE: 'plain' },
    });
    host.on.validateCredential = ({ credential }) => {
      if (text(credential) !== 'rank 0') throw new PmixError('PMIX_ERR_INVALID_CRED');
      return { PMIX_USERID: 1000 };
    };
    const { credential, info } = await client.call('getCredential');
    assert.deepEqual([text(credential), info.PMIX_CRED_TYPE], ['rank 0', 'plain']);
    assert.equal((await peer.call('validateCredential', credential)).PMIX_USERID, 1000);
    await assert.rejects(peer.call('validateCredential', Buffer.from('rank 1')), {
      code: 'PMIX_ERR_INVALID_CRED',
    });
    await assert.rejects(peer.call('validateCredential', new Uint8Array()), {
      code: 'PMIX_ERR_INVALID_CRED',
    });
  });

  it('session control and resource blocks, from libpmix 6 on', async () => {
    const control = () => client.call('sessionControl', 7, { PMIX_SESSION_PAUSE: true });
    const define = () =>
      client.call('resourceBlock', 'PMIX_RESOURCE_BLOCK_DEFINE', 'gpus', [
        { type: 'PMIX_DEVTYPE_GPU', count: 4 },
      ]);
    assert.deepEqual(
      [supports('sessionControl'), supports('resourceBlock')],
      [stack.pmix >= 6, stack.pmix >= 6],
    );
    assert.throws(() => supports('teleport'), /supports takes one of /);
    if (stack.pmix < 6) {
      const needs6 = { code: 'PMIX_ERR_NOT_SUPPORTED', message: /needs libpmix 6 or later/ };
      return void (await Promise.all([assert.rejects(control(), needs6), assert.rejects(define(), needs6)]));
    }
    const [session, block] = [host.next('sessionControl'), host.next('resourceBlock')];
    await control();
    await define();
    assert.deepEqual([(await session).sessionId, (await session).directives.PMIX_SESSION_PAUSE], [7, true]);
    assert.deepEqual([(await block).name, (await block).units], ['gpus', [{ type: 2, count: 4 }]]);
  });

  it('a fabric, its update and its end', async () => {
    host.on.fabric = ({ operation }) => ({
      PMIX_FABRIC_INDEX: 3,
      PMIX_FABRIC_NUM_DEVICES: operation === 'update' ? 5 : 4,
    });
    const seen = await client.run(async ({ role }) => {
      const fabric = await role.fabricRegister();
      const counts = [fabric.info.PMIX_FABRIC_NUM_DEVICES, (await fabric.update()).PMIX_FABRIC_NUM_DEVICES];
      await fabric.deregister();
      await fabric.deregister();
      return [fabric.index, counts, await fabric.update().catch(({ code }) => code)];
    });
    assert.deepEqual(seen, [3, [4, 5], 'PMIX_ERR_NOT_FOUND']);
  });

  it('is answered in the server too, without a hang', async () => {
    const { server } = host;
    await server.storeInternal(server.self, 'note', 5);
    assert.equal(await server.get(server.self, 'note'), 5);
    assert.deepEqual(await server.computeDistances(null, null, { PMIX_DEVICE_ID: 'no such card' }), []);
    const logging = server.log({ PMIX_LOG_STDOUT: '' });
    await (stack.pmix < 6 ? assert.rejects(logging, /needs libpmix 6\.1 or later/) : logging);
  });

  // libpmix 6 has the sensor but never starts it.
  if (stack.pmix !== 6) {
    it('to watch its heartbeat, and its peer hears when that stops', async () => {
      const alarm = 'PMIX_MONITOR_HEARTBEAT_ALERT';
      await peer.run(
        async (scope, code) => void (await (scope.alarms = scope.role.events(code)).ready),
        alarm,
      );
      await assert.rejects(client.call('processMonitor', {}), /takes one monitor/);
      await client.call('processMonitor', { PMIX_MONITOR_HEARTBEAT: true }, alarm, {
        PMIX_MONITOR_HEARTBEAT_TIME: 1,
      });
      await client.call('heartbeat');
      assert.equal(await peer.run(async ({ alarms }) => (await alarms.next()).value.source.rank), 0);
    });
  }

  it('for an answer that repeats keys, of which it loses none', async () => {
    const pairs = [
      ['PMIX_ALLOC_ID', 'first'],
      ['PMIX_ALLOC_ID', 'second'],
      ['PMIX_HOSTNAME', 'same'],
      ['PMIX_HOSTNAME', 'same'],
      [
        'PMIX_NODE_RESOURCE_USAGE',
        { PMIX_DISK_RESOURCE_USAGE: [{ PMIX_DISK_ID: 'a' }, { PMIX_DISK_ID: 'b' }] },
      ],
    ];
    const asked = host.next('allocate', () => pairs);
    const answer = await client.call('allocationRequest', 'PMIX_ALLOC_EXTEND', pairs);
    const repeats = { 'node.pmix.repeats': { PMIX_ALLOC_ID: ['first', 'second'] } };
    const rest = { PMIX_ALLOC_ID: 'second', PMIX_HOSTNAME: 'same', PMIX_NODE_RESOURCE_USAGE: [pairs[4][1]] };
    assert.deepEqual(answer, { ...rest, ...repeats });

    const { directives } = await asked;
    assert.deepEqual(
      ['PMIX_ALLOC_ID', 'PMIX_HOSTNAME', 'PMIX_RANK'].map((key) => allValues(directives, key)),
      [['first', 'second'], ['same', 'same'], []],
    );
    host.on.allocate = () => ({ ...answer });
    assert.deepEqual(
      await client.call('allocationRequest', 'PMIX_ALLOC_EXTEND', { PMIX_ALLOC_ID: 'x' }),
      rest,
    );
  });

  if (stack.since('6.1')) {
    const monitor = { PMIX_MONITOR_PROC_RESOURCE_USAGE: { PMIX_PROC_NUM_THREADS: 0 } };
    const pidsIn = (answer) => answer.PMIX_PROC_RESOURCE_USAGE.map((sample) => sample.PMIX_PROC_PID);

    it('for a sample of what a process uses, to which the host adds those of other nodes', async () => {
      host.on.monitor = () => ({ PMIX_PROC_RESOURCE_USAGE: [{ PMIX_PROC_PID: 1 }, { PMIX_PROC_PID: 2 }] });
      const usage = await client.call('processMonitor', monitor, 0, {
        PMIX_MONITOR_TARGET_PROCS: [peer.proc],
      });
      assert.deepEqual(pidsIn(usage), [peer.child.pid, 1, 2]);
      assert.ok(usage.PMIX_PROC_RESOURCE_USAGE[0].PMIX_PROC_NUM_THREADS > 1);
    });

    it('for samples of a job in which a process has ended', async () => {
      const [first, ...others] = await host.launch('ending', 3);
      const { pid } = first.child;
      await first.kill();
      const sample = (targets) => host.server.processMonitor(monitor, 0, targets);
      assert.deepEqual(
        pidsIn(await sample({ PMIX_MONITOR_TARGET_PROCS: [new Proc('ending')] })),
        others.map(({ child }) => child.pid),
      );
      // By pid, libpmix gets as far as looking for it in /proc.
      const byPid = { PMIX_MONITOR_TARGET_PIDS: [{ hostname: hostname(), nodeId: 0, pid }] };
      await assert.rejects(sample(byPid), { code: 'PMIX_ERR_NOT_FOUND' });
    });
  }
});
