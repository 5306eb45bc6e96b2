// The client's calls that a launcher serves.
import assert from 'node:assert/strict';
import { library, PmixError, Proc, typed } from 'pmix';
import { onEachLauncher } from '../support/launch.js';

onEachLauncher('client calls', ({ run, launch }) => {
  it('publish, lookup and unpublish', async () => {
    await run(2, async (pmix, { rank }) => {
      const notFound = { code: 'PMIX_ERR_NOT_FOUND', message: /Nothing is published as/ };
      const publisher = new Proc(pmix.job.nspace, 0);
      if (rank === 0) {
        await pmix.fence();
        await pmix.publish({ port: typed('uint16', 4000), hosts: ['a', 'b'], spare: true });
      } else {
        await assert.rejects(pmix.lookup('port'), notFound);
        await assert.rejects(pmix.lookup('never', { PMIX_WAIT: true, PMIX_TIMEOUT: 1 }), {
          code: 'PMIX_ERR_TIMEOUT',
        });
        const waiting = pmix.lookup('port', { PMIX_WAIT: true });
        await pmix.fence();
        assert.deepEqual(await waiting, { proc: publisher, key: 'port', value: 4000, type: 'uint16' });
        const some = await pmix.lookup(['spare', 'missing', 'hosts', 'spare']);
        assert.deepEqual(
          some.map(({ value }) => value),
          [true, ['a', 'b']],
        );
      }
      await pmix.fence();
      if (rank !== 0) return;
      await pmix.unpublish('port');
      await assert.rejects(pmix.lookup('port'), notFound);
      assert.equal((await pmix.lookup('spare')).value, true);
      await pmix.unpublish(null);
      await assert.rejects(pmix.lookup(['hosts', 'spare']), notFound);
      await assert.rejects(pmix.publish({}), /at least one value/);
      await assert.rejects(pmix.lookup([]), /at least one key/);
    });
  });

  it('connect a job to the one that it spawned, and disconnect them', async () => {
    const child = `
      import { Client, Proc } from ${JSON.stringify(import.meta.resolve('pmix'))};
      const pmix = await Client.init();
      const parent = new Proc(process.argv[1]);
      pmix.put('greeting', 'from the child');
      await pmix.connect([pmix.job, parent]);
      await pmix.publish({ heard: await pmix.get(new Proc(parent.nspace, 0), 'greeting') });
      await pmix.disconnect([pmix.job, parent]);
      await pmix.fence([pmix.job, parent]);
      await pmix.finalize();`;
    const [heard] = await run(
      1,
      async (pmix) => {
        await assert.rejects(pmix.connect([new Proc('other')]), /has to include the caller/);
        const job = await pmix.spawn([
          { command: process.execPath, args: ['--input-type=module', '-e', child, pmix.job.nspace] },
        ]);
        pmix.put('greeting', 'from the parent');
        await pmix.connect([job, pmix.job]);
        assert.equal(await pmix.get(job, 'PMIX_JOB_SIZE'), 1);
        assert.deepEqual(await pmix.resolvePeers(null, job.nspace), [new Proc(job.nspace, 0)]);
        const greetings = [
          await pmix.get(new Proc(job.nspace, 0), 'greeting'),
          (await pmix.lookup('heard', { PMIX_WAIT: true })).value,
        ];
        await pmix.disconnect([job, pmix.job]);
        await pmix.fence([job, pmix.job]);
        return greetings;
      },
      { scope: { child } },
    );
    assert.deepEqual(heard, ['from the child', 'from the parent']);
  });

  it('resolve peers and nodes, read each level of job data, and store for this process alone', async () => {
    const program = async (pmix, { rank }) => {
      const { nspace } = pmix.job;
      const node = await pmix.get(pmix.self, 'PMIX_HOSTNAME');
      const all = [0, 1, 2].map((each) => new Proc(nspace, each));
      assert.deepEqual(await pmix.resolveNodes(nspace), [node]);
      assert.deepEqual(await pmix.resolveNodes(), [node]);
      assert.deepEqual(await pmix.resolvePeers(node, nspace), all);
      assert.deepEqual(
        (await pmix.resolvePeers()).filter((proc) => pmix.job.covers(proc)),
        all,
      );
      assert.deepEqual(await pmix.resolvePeers('elsewhere', nspace), []);
      await assert.rejects(pmix.resolveNodes('invented'), PmixError);
      await assert.rejects(pmix.resolvePeers(node, 'invented'), PmixError);

      const sizeOfApp = (number) =>
        pmix.get(pmix.job, 'PMIX_APP_SIZE', { PMIX_APP_INFO: true, PMIX_APPNUM: number });
      assert.deepEqual([await sizeOfApp(0), await sizeOfApp(1)], [1, 2]);
      assert.equal(
        await pmix.get(pmix.job, 'PMIX_LOCAL_SIZE', { PMIX_NODE_INFO: true, PMIX_HOSTNAME: node }),
        3,
      );
      assert.ok((await pmix.get(pmix.job, 'PMIX_UNIV_SIZE', { PMIX_SESSION_INFO: true })) > 0);

      await pmix.storeInternal(all[0], 'note', [rank, 1 / 3]);
      await pmix.commit();
      await pmix.fence(null, { PMIX_COLLECT_DATA: true });
      assert.deepEqual(await pmix.get(all[0], 'note'), [rank, 1 / 3]);
    };
    await (await launch([{ run: program }, { run: program, count: 2 }])).results();
  });

  it('log', async () => {
    const program = async (pmix) => {
      await assert.rejects(pmix.log({}), /at least one entry/);
      await pmix.log({ PMIX_LOG_STDERR: 'a line for the log\n' });
      await pmix.fence();
    };
    const { status, stderr } = await (await launch([{ run: program }])).wait();
    assert.equal(status, 0);
    assert.match(stderr, /a line for the log/);
  });

  it('end the wait of a connect that another joins too late, and the launcher goes on', async () => {
    await run(2, async (pmix, { rank, barrier }) => {
      if (rank === 0)
        await assert.rejects(pmix.connect([pmix.job], { PMIX_TIMEOUT: 1 }), { code: 'PMIX_ERR_TIMEOUT' });
      await barrier();
      if (rank === 1 && library().major < 7) await pmix.connect([pmix.job]);
      await pmix.fence();
    });
  });

  it('get a prompt refusal for what the launcher does not serve', async () => {
    await run(1, async (pmix) => {
      const refused = { code: 'PMIX_ERR_NOT_SUPPORTED' };
      await assert.rejects(pmix.getCredential(), refused);
      if (library().major < 5) {
        const support = { keys: ['PMIX_QUERY_ATTRIBUTE_SUPPORT'], qualifiers: { PMIX_HOST_FUNCTIONS: true } };
        await assert.rejects(pmix.queryInfo([support]), refused);
      }
      await assert.rejects(pmix.validateCredential(Uint8Array.of(1)), refused);
      await assert.rejects(pmix.fabricRegister(), refused);
      await assert.rejects(pmix.fabricRegister({ PMIX_FABRIC_PLANE: 'a' }), refused);
      await assert.rejects(pmix.allocationRequest('PMIX_ALLOC_EXTEND', { PMIX_ALLOC_NUM_NODES: 1 }), refused);
      await assert.rejects(pmix.resourceBlock('PMIX_RESOURCE_BLOCK_DELETE', 'gpus'), refused);
      await assert.rejects(pmix.sessionControl(77, { PMIX_SESSION_PAUSE: true }), PmixError);
      await pmix.fence();
    });
  });
});
