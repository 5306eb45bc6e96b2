// Process sets that are defined at run time or named by a spawn, and recoverable spawns, on one node and on two.
/* global sleep */
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Proc, Tool } from 'pmix';
import { spawnsUnder } from './launch.js';
import { program } from './programs.js';
import { checkout, pmixCommand, stack } from './stack.js';

const survivor = join(checkout, 'test/programs/survivor.js');

/** What the survivor of each of these failures has learnt. It runs in a rank and in a tool. */
async function survive(pmix, hows, directives) {
  const learnt = [];
  for (const how of hows) {
    const app = { command: process.execPath, args: [survivor, how], count: 2 };
    const { nspace } = await pmix.spawn([app], { ...directives, PMIX_JOB_RECOVERABLE: true });
    learnt.push((await pmix.lookup(`news of ${nspace}`, { PMIX_WAIT: 1 })).value);
  }
  return learnt;
}

/** It runs in a rank and in a tool. */
async function spawnNamed(pmix, directives) {
  const app = (name) => ({ command: 'sleep', args: ['60'], directives: { PMIX_PSET_NAME: name } });
  const spawn = (apps, name) => pmix.spawn(apps, { ...directives, PMIX_PSET_NAME: name });
  const check = async (name, { nspace }, ranks) =>
    assert.deepEqual(
      await pmix.psetMembers(name),
      ranks.map((rank) => new Proc(nspace, rank)),
    );
  const plain = await spawn([app(), app()], 'plain');
  await check('plain', plain, [0, 1]);
  const mixed = await spawn([app('part'), app()], 'whole');
  await check('part', mixed, [0]);
  await check('whole', mixed, [0, 1]);
  assert.deepEqual((await pmix.psets()).sort(), ['part', 'plain', 'whole']);
  for (const name of ['plain', 'whole'])
    await assert.rejects(spawn([app()], name), { code: 'PMIX_ERR_EXISTS' });
  await assert.rejects(spawn([app('a,b')]), /cannot hold a comma/);
  await assert.rejects(spawn([app()], 'mpi://WORLD'), /reserved/);
  await pmix.jobControl([plain, mixed], { PMIX_JOB_CTRL_KILL: true });
  while ((await pmix.psetMembers('whole').catch(() => [])).length > 0);
}

export function defineDefinedSetTests({ launch, launcher }, harness) {
  const placed = { PMIX_BINDTO: 'none', ...(stack.nodes.length > 0 && { PMIX_MAPBY: 'node' }) };
  // PRRTE 5 gives a job the status of a child that has failed.
  const asParent = async (run, scope) => {
    const { ranks } = await (await launch({ run }, { scope })).wait();
    assert.ifError(ranks[0].error);
    assert.equal(ranks[0].status, 0);
    return ranks[0].value;
  };
  const withTool = async (work) => {
    const tool = await Tool.attach({ pid: (await harness()).pid });
    try {
      return await work(tool);
    } finally {
      await tool.detach();
    }
  };

  it('names sets by a spawn of a rank and of a tool', async () => {
    if (spawnsUnder(launcher)) await asParent((pmix) => spawnNamed(pmix, placed), { spawnNamed, placed });
    await withTool(async (tool) => {
      while ((await tool.psets()).length > 0);
      await spawnNamed(tool, placed);
    });
  });

  it('shows a defined set to its job, a later job, a tool and the command, until its job ends', async () => {
    const define = async (pmix, { rank, barrier, send, receive }) => {
      const { Session } = await import('pmix/session');
      const session = await Session.init();
      const world = await session.group('mpi://WORLD');
      const evens = world.include([2, 0]);
      const awaited = rank === 0 && session.waitForPset('evens');
      if (rank === 1) {
        const { name, kind, group } = await session.definePset('evens', evens);
        assert.deepEqual([name, kind, group.members], ['evens', 'launcher', world.exclude([1]).members]);
      }
      await barrier();
      assert.equal((await session.group('evens')).compare(evens), 'similar');
      if (awaited) assert.equal((await awaited).size, 2);

      // At once: the same set, a set of each, and one name for different members.
      const own = world.include([rank]);
      const [, , contested] = await Promise.all([
        session.definePset('all', rank === 0 ? world.include([2, 1, 0]) : world),
        session.definePset(`own ${rank}`, own),
        session.definePset('contested', own).then(
          () => 'won',
          ({ code }) => code,
        ),
      ]);
      await barrier();
      assert.equal((await session.group('contested')).has(pmix.self), contested === 'won');
      send(pmix.job.nspace);
      await receive();
      await session.definePset('gift', await session.group('later'));
      await session.finalize();
      return contested;
    };
    const job = await launch({ count: 3, run: define });
    const [nspace] = await Promise.all(job.ranks.map((rank) => rank.receive()));
    const names = ['all', 'contested', 'evens', 'later', 'own 0', 'own 1', 'own 2'];
    const evens = [new Proc(nspace, 0), new Proc(nspace, 2)];

    const look = async (pmix, { rank, send, receive }) => {
      const { Session } = await import('pmix/session');
      const seen = [(await pmix.psets()).sort(), await pmix.psetMembers('evens')];
      const session = await Session.init();
      const watch = session.watch({ interval: 50 });
      const change = async (wanted) => {
        for (;;) {
          const { type, set } = (await watch.next()).value;
          if (type === wanted && set.name === 'evens') return;
        }
      };
      await change('added');
      send(seen);
      await change('removed');
      send();
      await receive();
      // The name is free again, and a set outlasts the job that has defined it.
      const { group } = await session.definePset('evens', await session.group('mpi://WORLD'));
      assert.equal(group.rankOf(pmix.self), rank);
      assert.equal((await session.group('gift')).compare(group), 'identical');
      await session.finalize();
    };
    const later = await launch({ count: 2, run: look, pset: 'later' });
    for (const rank of later.ranks) assert.deepEqual(await rank.receive(), [names, evens]);
    await withTool(async (tool) => {
      assert.deepEqual([(await tool.psets()).sort(), await tool.psetMembers('evens')], [names, evens]);
    });
    const [node, ...args] = [...pmixCommand, 'psets', 'evens', '--pid', String((await harness()).pid)];
    assert.match((await promisify(execFile)(node, args)).stdout, /^evens +set +2 +\S+:0,2$/m);

    for (const rank of job.ranks) rank.send();
    assert.deepEqual((await job.results()).sort(), ['PMIX_ERR_EXISTS', 'PMIX_ERR_EXISTS', 'won']);
    for (const rank of later.ranks) await rank.receive();
    for (const rank of later.ranks) rank.send();
    await later.results();
  });

  it('shows a set for as long as its job runs, also on a node that the job is not on', async () => {
    const watching = await launch({
      count: 2,
      run: async (pmix, { send, receive }) => {
        const isListed = async () => (await pmix.psets()).includes('far');
        await receive();
        send(await isListed());
        while (await isListed()) await sleep(20);
        await assert.rejects(pmix.psetMembers('far'), { code: 'PMIX_ERR_NOT_FOUND' });
      },
    });
    const defining = await launch({
      run: async (pmix, { send, receive }) => {
        await pmix.jobControl([pmix.self], { PMIX_JOB_CTRL_DEFINE_PSET: 'far' });
        send();
        await receive();
      },
    });
    await defining.ranks[0].receive();
    for (const rank of watching.ranks) assert.equal(await (rank.send(), rank.receive()), true);
    defining.ranks[0].send();
    await Promise.all([defining.results(), watching.results()]);
  });

  it('sees a set that a program in C defines, and refuses bad definitions', async () => {
    const work = async (pmix) => {
      const { ProcessGroup, Session } = await import('pmix/session');
      const session = await Session.init();
      const { group } = await session.waitForPset('from C');
      assert.deepEqual(group.members, [pmix.self]);
      const world = await session.group('mpi://WORLD');
      const refused = (name, members, expected) =>
        assert.rejects(session.definePset(name, members), expected);
      await refused('', world, /cannot be empty/);
      await refused('a,b', world, /cannot hold a comma/);
      await refused('x'.repeat(256), world, /at most 255 bytes/);
      for (const name of ['mpi://WORLD', 'mpi://other', 'mpix://SHARED'])
        await refused(name, world, /reserved/);
      await refused('set', world.members, /takes a ProcessGroup/);
      await refused('set', new ProcessGroup(), /the group is empty/);
      const missing = (message) => ({ code: 'PMIX_ERR_NOT_FOUND', operation: 'definePset', message });
      await refused('set', new ProcessGroup([new Proc('invented', 0)]), missing(/no job 'invented'/));
      await refused('set', new ProcessGroup([new Proc(pmix.job.nspace, 2)]), missing(/no rank 2/));
      const taken = { code: 'PMIX_ERR_EXISTS', operation: 'definePset', message: /a set cannot change/ };
      for (const name of ['from C', 'launched']) await refused(name, world, taken);

      const control = () => pmix.jobControl(null, { PMIX_JOB_CTRL_DEFINE_PSET: 'controlled' });
      await control();
      await assert.rejects(control(), { code: 'PMIX_ERR_EXISTS' });
      assert.equal((await session.group('controlled')).compare(world), 'identical');
      assert.ok(!(await pmix.psets()).includes('set'));
      await session.finalize();
    };
    // On libpmix 4 the ranks of a job need the same store.
    const inC = { command: program('define-set'), env: { PMIX_MCA_gds: 'hash' } };
    const job = await launch([inC, { run: work, pset: 'launched' }]);
    await job.results();
  });

  it("shows a set of several applications to its job, and as far as it can to another's rank", async () => {
    const ranksOfSet = (pmix) =>
      pmix.psetMembers('ends').then(
        (members) => members.map(({ rank }) => rank),
        ({ code }) => code,
      );
    const run = async (pmix, { send, receive }) => (send(await ranksOfSet(pmix)), receive());
    const scope = { ranksOfSet };
    const job = await launch([{ run, pset: 'ends' }, { run }, { run, pset: 'ends' }], { scope });
    for (const rank of job.ranks) assert.deepEqual(await rank.receive(), [0, 2]);
    const look = async (pmix) => [(await pmix.psets()).includes('ends'), await ranksOfSet(pmix)];
    const isBefore = (release) =>
      launcher === 'prrte' && stack.prrte.version.localeCompare(release, 'en', { numeric: true }) < 0;
    const expected = isBefore('3.0.4') ? 'PMIX_ERR_NOT_SUPPORTED' : isBefore('3.0.12') ? [0] : [0, 2];
    assert.deepEqual(await (await launch({ run: look }, { scope })).results(), [[true, expected]]);
    for (const rank of job.ranks) rank.send();
    await job.results();
  });

  it('spawns a job that outlives a rank, whose peer hears of it, from a rank and from a tool', async () => {
    const [killed, exited] = ['PMIX_ERR_PROC_ABORTED_BY_SIG 0 137', 'PMIX_ERR_EXIT_NONZERO_TERM 0 3'].map(
      (event) => `${event}, fence failed`,
    );
    const scope = { survive, survivor, placed };
    const work = (pmix) => survive(pmix, ['killed', 'exit'], placed);
    if (spawnsUnder(launcher)) assert.deepEqual(await asParent(work, scope), [killed, exited]);
    assert.deepEqual(await withTool((tool) => survive(tool, ['finalized'], placed)), [exited]);
  });
}
