// Ranks 0 and 1 are on the first node, and 2 and 3 on the second.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { PmixError, Proc } from 'pmix';
import { readInBulk } from '../support/bulk.js';
import { onEachLauncher } from '../support/launch.js';
import { pmixCommand, stack } from '../support/stack.js';

const oneOnEachNode = { launcherArgs: ['--map-by', 'node'] };

onEachLauncher('two nodes', ({ run, launch, harness }) => {
  it('exchange values by a collecting fence, by direct modex and by scope', async () => {
    const hosts = await run(4, async (pmix, { rank, barrier }) => {
      const [near, far] = [rank ^ 1, rank ^ 2].map((of) => new Proc(pmix.job.nspace, of));
      const large = (of) => new Uint8Array(1 << 20).fill(of);
      // The second node commits late, so the first has to wait for it.
      if (rank >= 2) await sleep(200);
      pmix.put('direct', large(rank));
      pmix.put('local', rank, 'PMIX_LOCAL');
      pmix.put('remote', rank, 'PMIX_REMOTE');
      await pmix.commit();
      assert.deepEqual(await pmix.get(far, 'direct'), large(far.rank));
      await barrier();

      pmix.put('collected', `of ${rank}`);
      await pmix.commit();
      await pmix.fence(null, { PMIX_COLLECT_DATA: true });
      const read = await pmix.getMany([
        [far, 'collected'],
        [near, 'local'],
        [far, 'remote'],
      ]);
      assert.deepEqual(read, [`of ${far.rank}`, near.rank, far.rank]);
      await assert.rejects(pmix.get(far, 'local', { PMIX_TIMEOUT: 1 }), PmixError);
      assert.deepEqual(
        (await pmix.resolvePeers()).map((proc) => proc.rank),
        [rank & 2, (rank & 2) + 1],
      );
      await pmix.fence();
      return pmix.get(far, 'PMIX_HOSTNAME');
    });
    assert.deepEqual(hosts, ['n2', 'n2', 'n1', 'n1']);
  });

  it('read thousands of keys at once as they read them one by one', () => run(2, readInBulk, oneOnEachNode));

  it("gather each round's own values for 1,000 rounds with a slow rank, in traffic that does not grow", async () => {
    const gather = async (pmix, { rank }) => {
      const { readFileSync } = await import('node:fs');
      // Each node has a network namespace, so this counts what its daemon has received from the others.
      const received = () => Number(/eth0: *(\d+)/.exec(readFileSync('/proc/net/dev', 'utf8'))[1]);
      const marks = [];
      for (let round = 0; round < 1000; round++) {
        if (round % 200 === 100) marks.push(received());
        if (rank === 1 && round % 10 === 0) await sleep(2);
        assert.deepEqual(await pmix.allgather('round', round * 2 + rank), [round * 2, round * 2 + 1]);
      }
      return [marks[1] - marks[0], marks[4] - marks[3]];
    };
    for (const [early, late] of await run(2, gather, oneOnEachNode)) {
      assert.ok(early > 0 && late < early * 1.5, `200 rounds took ${early} bytes at first and ${late} later`);
    }
  });

  async function checkBootstrap(placements) {
    const couple = async (pmix, { rank, receive }) => {
      const firstCid = await receive();
      const mine = { PMIX_GROUP_LOCAL_CID: firstCid + rank };
      pmix.put('name', `process ${firstCid + rank}`);
      const lead = {
        PMIX_GROUP_BOOTSTRAP: 2,
        PMIX_GROUP_ADD_MEMBERS: pmix.peers,
        PMIX_GROUP_ASSIGN_CONTEXT_ID: true,
      };
      const group = await (rank === 0
        ? pmix.groupConstruct('coupled', [pmix.self], { ...mine, ...lead })
        : pmix.groupConstruct('coupled', null, mine));
      const { method, members, contextId } = group;
      const cids = await Promise.all(members.map((member) => group.localCid(member)));
      const names = await pmix.getMany(members.map((member) => [member, 'name']));
      assert.deepEqual(
        names,
        cids.map((cid) => `process ${cid}`),
      );
      const nodes = await group.allgather('node', await pmix.get(pmix.self, 'PMIX_HOSTNAME'));
      await group.destruct();
      return { method, members, contextId, cids, nodes };
    };
    const jobs = [];
    for (const [index, placement] of placements.entries()) {
      jobs.push(await launch({ count: 2, run: couple }, placement));
      jobs.at(-1).send(100 * (index + 1));
    }
    const views = (await Promise.all(jobs.map((job) => job.results()))).flat();
    for (const view of views) assert.deepEqual(view, views[0]);
    assert.deepEqual(views[0].cids.toSorted(), [100n, 101n, 200n, 201n]);
    assert.deepEqual(views[0].nodes.toSorted(), ['n1', 'n1', 'n2', 'n2']);
    assert.equal(views[0].method, stack.pmix >= 6 ? 'bootstrap' : 'portable-bootstrap');
  }

  it('bootstrap a group of two jobs that each span both nodes', () =>
    checkBootstrap([oneOnEachNode, oneOnEachNode]));

  it('bootstrap a group of two jobs that each have a node of their own', () =>
    checkBootstrap(['n1:2', 'n2:2'].map((host) => ({ launcherArgs: ['--host', host] }))));

  it('construct groups of two jobs that each have a node of their own, with the right values each time', async () => {
    const couple = async (pmix, { rank, receive }) => {
      const names = await receive();
      const own = names.indexOf(pmix.job.nspace) * 2 + rank;
      const jobs = names.map((name) => new Proc(name));
      const seen = [];
      for (const first of [100, 200, 300]) {
        pmix.put(`name ${first}`, first + own);
        const group = await pmix.groupConstruct('both', jobs, { PMIX_GROUP_LOCAL_CID: first + own });
        seen.push((await Promise.all(group.members.map((member) => group.localCid(member)))).map(Number));
        seen.push(await pmix.getMany(group.members.map((member) => [member, `name ${first}`])));
        await group.destruct();
      }
      return seen;
    };
    const jobs = [];
    for (const host of ['n1:2', 'n2:2'])
      jobs.push(await launch({ count: 2, run: couple }, { launcherArgs: ['--host', host] }));
    for (const job of jobs) job.send(jobs.map(({ nspace }) => nspace).sort());
    const expected = [100, 100, 200, 200, 300, 300].map((first) => [0, 1, 2, 3].map((own) => first + own));
    for (const job of jobs) assert.deepEqual(await job.results(), [expected, expected]);
  });

  it('can start another job after many allgathers of two jobs that share them', async () => {
    const gather = async (pmix, { rank, receive }) => {
      const first = await receive();
      const lead = { PMIX_GROUP_BOOTSTRAP: 2, PMIX_GROUP_ADD_MEMBERS: pmix.peers };
      const group = await (rank === 0
        ? pmix.groupConstruct('busy', [pmix.self], lead)
        : pmix.groupConstruct('busy', null));
      const sums = new Set();
      for (let round = 0; round < 20; round++) {
        const values = await group.allgather('round', first + rank + round);
        sums.add(values.reduce((sum, value) => sum + value - round, 0));
      }
      await group.destruct();
      return [...sums];
    };
    const jobs = [];
    for (const first of [10, 20]) {
      jobs.push(await launch({ count: 2, run: gather }, oneOnEachNode));
      jobs.at(-1).send(first);
    }
    for (const job of jobs) assert.deepEqual(await job.results(), [[62], [62]]);
    assert.deepEqual(await run(2, (pmix) => pmix.size, oneOnEachNode), [2, 2]);
  });

  it('answer a get and a lookup that wait while spawned jobs end', async () => {
    const wait = async (pmix, { rank, barrier }) => {
      const outliveChild = async (name, read, provide) => {
        const child = { command: 'sleep', args: ['0.3'], directives: { PMIX_HOST: 'n1' } };
        if (rank === 0) await pmix.spawn([child], { PMIX_BINDTO: 'none' });
        await barrier();
        if (rank === 0) return read(name);
        await sleep(1000);
        await provide(name);
      };
      const found = [
        await outliveChild(
          'port',
          async (key) => (await pmix.lookup(key, { PMIX_WAIT: 1 })).value,
          (key) => pmix.publish({ [key]: 'published' }),
        ),
        await outliveChild(
          'late',
          (key) => pmix.get(pmix.peers[0], key),
          (key) => (pmix.put(key, 'put'), pmix.commit()),
        ),
      ];
      await barrier();
      return found;
    };
    assert.deepEqual((await run(2, wait, oneOnEachNode))[0], ['published', 'put']);
  });

  it('are both seen by a tool on a third', async () => {
    const job = await launch(
      { count: 4, run: (pmix, { send, receive }) => (send(), receive()) },
      { direct: true },
    );
    await job.receive();
    const { pid, tmpdir } = await harness();
    const [node, ...args] = [...pmixCommand, 'ps', '--json', '--pid', String(pid)];
    const { stdout } = await promisify(execFile)(node, args, { env: { ...process.env, TMPDIR: tmpdir } });
    assert.deepEqual(
      JSON.parse(stdout).map(({ nspace, rank, host, pid }) => [nspace, rank, host, pid]),
      job.ranks.map(({ rank, pid }) => [job.nspace, rank, stack.nodes[rank >> 1], pid]),
    );
    job.send();
    await job.results();
  });

  it('share events, published values and process sets', async () => {
    const share = async (pmix, { rank }) => {
      const events = pmix.events(-5000);
      await events.ready;
      await pmix.publish({ [`port ${rank}`]: 4000 + rank });
      await pmix.fence();
      if (rank === 0) await pmix.notifyEvent(-5000, 'PMIX_RANGE_NAMESPACE', { 'test.text': 'hello' });
      const heard = rank === 0 ? undefined : (await events.next()).value.info['test.text'];
      const { value } = await pmix.lookup(`port ${rank ^ 2}`);
      await pmix.fence();
      return [heard, value, await pmix.psetMembers('ice')];
    };
    const job = await launch([
      { count: 2, run: share, pset: 'ocean' },
      { count: 2, run: share, pset: 'ice' },
    ]);
    const ice = [2, 3].map((rank) => new Proc(job.nspace, rank));
    assert.deepEqual(await job.results(), [
      [undefined, 4002, ice],
      ['hello', 4003, ice],
      ['hello', 4000, ice],
      ['hello', 4001, ice],
    ]);
  });
});
