// The forked copy in which libpmix before 7 unpacks first, and the option `peer`, whose look-up is tried there too.
import assert from 'node:assert/strict';
import { hostname } from 'node:os';
import { typed } from 'pmix';
import { faultyForks } from '../support/forks.js';
import { Puppet, registerJob, startClient, useServer } from '../support/server.js';
import { stack } from '../support/stack.js';

const data = ['a', 'b'];

describe('unpacking', () => {
  const host = useServer();
  let client, other, valid, harmful;
  before(async () => {
    const [env] = await registerJob(host.server, 'own', { [hostname()]: [0] }, hostname());
    client = await startClient({ ...env, ...faultyForks() });
    [other] = await host.launch('other', 1);
    valid = await host.server.dataPack([typed('array', data)]);
    // Until libpmix runs out of stack: an array of PMIX_VALUE, of size 1, whose value is a PMIX_DATA_ARRAY.
    harmful = Buffer.concat([valid.subarray(0, 1), Buffer.alloc(1_000_000, Buffer.of(21, 1, 39))]);
  });

  async function unpackWith(forks, bytes = valid, puppet = client) {
    await puppet.run((_, plan) => void (process.env.TEST_FORKS = plan), forks);
    return puppet.call('dataUnpack', bytes, ['array']);
  }

  it("keeps a server's client, however often it is the peer", async () => {
    const options = { peer: other.proc };
    const integer = await host.server.dataPack([typed('uint32', 7)]);
    for (let round = 0; round < 10; round++) {
      assert.deepEqual(await host.server.dataUnpack(valid, ['array'], options), [data]);
      assert.deepEqual(await host.server.dataUnpack(integer, ['uint32'], options), [7]);
      const packing = host.server.dataPack([typed('array', data)], options);
      if (stack.pmix === 6 && stack.since('6.1'))
        await assert.rejects(packing, { code: 'PMIX_ERR_NOT_FOUND' });
      else assert.deepEqual(await packing, valid);
    }
    await other.call('fence');
  });

  it('refuses to pack for a job that a client has no connection to', () =>
    assert.rejects(
      client.run(({ role }, peer) => role.dataPack([1], { peer }), other.proc),
      { code: 'PMIX_ERR_NOT_FOUND' },
    ));

  if (stack.pmix >= 7) return;

  it('finishes its trial with a peer of another job', async () => {
    const onServer = (...args) => host.server.dataUnpack(...args);
    const onClient = (...args) => client.call('dataUnpack', ...args);
    for (const unpack of [onServer, onClient]) {
      for (const nspace of ['other', 'pmix-test-server', 'unknown']) {
        const options = { peer: { nspace, rank: 0 } };
        assert.deepEqual(await unpack(valid, ['array'], options), [data]);
        if (!stack.sanitized)
          await assert.rejects(unpack(harmful, ['array'], options), /not packed as these/);
      }
    }
  });

  it('has few copies at a time, however many calls there are', async () => {
    const { results, most } = await client.run(async ({ role }, bytes) => {
      const { readdirSync } = process.getBuiltinModule('node:fs');
      const threads = () => readdirSync('/proc/self/task').length;
      const before = threads();
      const calls = Array.from({ length: 100 }, () => role.dataUnpack(bytes, ['array']));
      return { most: threads() - before, results: await Promise.all(calls) };
    }, valid);
    assert.deepEqual(results, Array(100).fill([data]));
    assert.ok(most <= 4, `${most} more threads`);
  });

  it('refuses when it cannot fork', () =>
    assert.rejects(unpackWith('f'), { code: 'PMIX_ERR_OUT_OF_RESOURCE', message: /Could not fork/ }));

  for (const [what, forks] of Object.entries({
    'is killed': 'k',
    'always computes for too long': 'bbb',
    'always meets a lock': 'lll',
  })) {
    it(`refuses when the copy ${what}`, () =>
      assert.rejects(unpackWith(forks), { code: 'PMIX_ERR_TIMEOUT', message: /did not finish/ }));
  }

  it('forks again when the copy meets a lock', async () => {
    assert.deepEqual(await unpackWith('l'), [data]);
  });

  it('forks again when the copy spins on a lock', async () => {
    assert.deepEqual(await unpackWith('b'), [data]);
  });

  it('waits for a copy that gets little of the processor', async () => {
    assert.deepEqual(await unpackWith('sf'), [data]);
  });

  it('gives large data the time that it needs', async () => {
    const names = Array(1_000_000).fill('a');
    const bytes = await host.server.dataPack([typed('string[]', names)]);
    assert.deepEqual(await host.server.dataUnpack(bytes, ['string[]']), [names]);
    // Three seconds of the processor are too many only for little data.
    assert.deepEqual(await unpackWith('bf', Buffer.concat([valid, bytes])), [data]);
  });

  if (!stack.sanitized) {
    it('knows how the copy ended when another has reaped it', async () => {
      const puppet = new Puppet({ ...process.env, ...faultyForks() });
      await puppet.run(async (scope) => void (scope.role = await scope.Client.init({}, { singleton: true })));
      assert.deepEqual(await unpackWith('r', valid, puppet), [data]);
      await assert.rejects(unpackWith('r', harmful, puppet), /not packed as these/);
      await puppet.call('finalize');
    });
  }
});
