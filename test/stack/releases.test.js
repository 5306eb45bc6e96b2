// What only some point releases get wrong. These tests say most where the conformance run is repeated.
import assert from 'node:assert/strict';
import { chmodSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Tool } from 'pmix';
import { Harness } from 'pmix/testing';
import { onEachLauncher, spawnsUnder } from '../support/launch.js';
import { program } from '../support/programs.js';
import { client } from '../support/run.js';
import { Puppet } from '../support/server.js';
import { stack } from '../support/stack.js';
import { gate, oneShotLaunchers, useSite } from '../support/tool.js';

// Cobalt's is the one variable that libpmix heeds and PRRTE does not.
const allocation = { COBALT_JOBID: '7', PRTE_MCA_ras: '^pbs' };

describe("a server's temporary folder", () => {
  const site = useSite();
  afterEach(() => Puppet.killAll());

  for (const role of ['server', 'launcher']) {
    it(`keeps what else is in it after a ${role} has finalized`, async () => {
      const { folder } = site();
      chmodSync(folder, 0o755);
      writeFileSync(join(folder, 'precious'), '');
      const puppet = new Puppet({ ...process.env, TMPDIR: folder });
      await puppet.run(async ({ Server, Tool }, role) => {
        const tools = { PMIX_SERVER_TOOL_SUPPORT: true };
        const launcher = { ...tools, PMIX_LAUNCHER: true, PMIX_TOOL_DO_NOT_CONNECT: true };
        await (await (role === 'server' ? Server.start({}, tools) : Tool.init(launcher))).finalize();
        setImmediate(() => process.disconnect());
      }, role);
      await puppet.exited;
      assert.ok(readdirSync(folder).includes('precious'));
    });
  }
});

for (const [name, launcher] of Object.entries(oneShotLaunchers)) {
  describe(`${name} and this release`, () => {
    const site = useSite();

    it('survives a bootstrap inside an allocation', async () => {
      const bootstrap = client(async (pmix) => {
        const outcome = pmix.groupConstruct('pair', [pmix.self], { PMIX_GROUP_BOOTSTRAP: 2 });
        console.log(
          await outcome.then(
            ({ members }) => members.length,
            ({ message }) => message,
          ),
        );
      });
      const start = (env) => site().start([...launcher, '-n', '2', ...bootstrap], { ...allocation, ...env });
      const refused = name === 'prterun' && stack.since('5.0.2') && !stack.since('5.0.5');
      const { status, stdout, stderr } = await start().ended;
      assert.equal(status, 0, stderr);
      assert.match(stdout, refused ? /^(.*PMIX_MCA_prm=default.*\n){2}$/ : /^(.*2.*\n){2}$/);
      if (refused) assert.match((await start({ PMIX_MCA_prm: 'default' }).ended).stdout, /^(\S*2\S*\n){2}$/);
    });

    it('runs a job of Node and C ranks, whose stores may differ', async () => {
      const node = client(async (pmix) => {
        await pmix.fence();
        console.log(`${pmix.self.rank} of ${pmix.size} on Node`);
      });
      const apps = ['-n', '2', ...node, ':', '-n', '2', program('smoke')];
      const { status, stdout, stderr } = await site().start([...launcher, ...apps]).ended;
      assert.deepEqual([status, stdout.match(/^\d of 4 on/gm)?.length], [0, 4], stderr);
    });

    it('is what a tool goes by, whatever job the tool itself runs in', async () => {
      const job = await site().launch(launcher, [gate('end')]);
      const tool = site().node(
        `import { Tool, typed } from 'pmix';
         const tool = await Tool.attach();
         const sent = tool.notifyEvent(-5000, 'PMIX_RANGE_PROC_LOCAL', { 'test.devices': typed('device[]', []) });
         console.log(await sent.then(() => 'carried', ({ code }) => code));`,
        { PMIX_VERSION: '4.2.0' },
      );
      const { stdout, stderr } = await tool.ended;
      assert.equal(stdout, stack.since('6') ? 'carried\n' : 'PMIX_ERR_NOT_SUPPORTED\n', stderr);
      site().open('end');
      assert.equal((await job.ended).status, 0);
    });
  });
}

onEachLauncher('a job that outlives one that it has spawned', ({ launcher, run }) => {
  it('leaves the launcher running', async () => {
    const spawn = async (pmix) => {
      const outcome = await pmix.spawn([{ command: 'true' }], { PMIX_SPAWN_CHILD_SEP: true }).then(
        () => 'spawned',
        ({ code }) => code,
      );
      await new Promise((resolve) => setTimeout(resolve, 500));
      return outcome;
    };
    assert.deepEqual(await run(1, spawn), [spawnsUnder(launcher) ? 'spawned' : 'PMIX_ERR_NOT_SUPPORTED']);
    assert.deepEqual(await run(1, (pmix) => pmix.size), [1]);
  });
});

onEachLauncher('a query', ({ launch, run }) => {
  it('is answered for the job that it names, whatever was asked before', async () => {
    const other = await launch({
      count: 3,
      run: (pmix, { send, receive }) => (send(pmix.job.nspace), receive()),
    });
    const nspace = await other.ranks[0].receive();
    const work = async (pmix) => {
      const rowsOf = (qualifiers) =>
        pmix.queryInfo([{ keys: ['PMIX_QUERY_PROC_TABLE'], qualifiers }]).then(
          ({ PMIX_QUERY_PROC_TABLE: table }) => table.length,
          ({ code }) => code,
        );
      const [own, answers] = [pmix.job.nspace, []];
      for (const rank of [undefined, 1 - pmix.self.rank, pmix.self.rank]) {
        assert.equal(await rowsOf({ PMIX_NSPACE: nspace }), 3);
        answers.push(await rowsOf({ PMIX_NSPACE: own, PMIX_RANK: rank }));
      }
      // These name no job. Launchers differ on what that means, but none may crash the caller.
      for (const unnamed of [{}, { PMIX_NSPACE: '' }]) await rowsOf({ ...unnamed, PMIX_RANK: 0 });
      await rowsOf({ PMIX_PROCID: { nspace: '', rank: 0 } });
      return answers;
    };
    const ofSelf = stack.since('4.2.5') && !stack.since('5.0.7') ? 'PMIX_ERR_NOT_SUPPORTED' : 2;
    assert.deepEqual(await run(2, work, { scope: { nspace } }), Array(2).fill([2, 2, ofSelf]));
    for (const rank of other.ranks) rank.send();
    await other.results();
  });
});

if (stack.prrte && !stack.since('6.1')) {
  onEachLauncher(
    'an answer that is lost',
    ({ run }) => {
      it('is asked for again', async () => {
        const work = async (pmix, { rank }) => {
          await pmix.publish({ [`key${rank}`]: 'there' });
          // The real loss takes a collision, which can also end the daemon.
          const { calls } = pmix.runtime;
          calls.start = (...call) => {
            const answer = Object.getPrototypeOf(calls).start.apply(calls, call);
            if (call[0] !== ['queryInfo', 'lookup'][rank]) return answer;
            delete calls.start;
            return new Promise(() => {});
          };
          if (rank === 1) return (await pmix.lookup('key1')).value;
          const info = await pmix.queryInfo([{ keys: ['PMIX_QUERY_NAMESPACES'] }]);
          return info.PMIX_QUERY_NAMESPACES.includes(pmix.job.nspace);
        };
        assert.deepEqual(await run(2, work), [true, 'there']);
      });
    },
    { only: ['prrte'] },
  );
}

onEachLauncher(
  'a tool that comes back under its name',
  ({ harness }) => {
    it('is let in, and is not taken for gone when other connections were lost meanwhile', async () => {
      const { pid, tmpdir } = await harness();
      // Each loss puts off libpmix's report of the earlier ones by another second.
      const vanish = client(async () => process.kill(process.pid, 'SIGKILL'));
      const losses = `sleep 2.2; until [ -e ${tmpdir}/enough ]; do "$@"; sleep 0.3; done 2> /dev/null`;
      const first = await Tool.attach({ pid });
      await first.spawn([{ command: 'sh', args: ['-c', losses, 'sh', ...vanish] }]);
      await first.detach();
      // Longer than the connection lingers.
      await sleep(2200);
      const second = await Tool.attach({ pid });
      try {
        const waiting = second.lookup('never', { PMIX_WAIT: 1, PMIX_TIMEOUT: 2 });
        writeFileSync(join(tmpdir, 'enough'), '');
        await assert.rejects(waiting, { code: 'PMIX_ERR_TIMEOUT' });
      } finally {
        await second.detach();
      }
    });
  },
  // What libpmix reads past the end of a list is then never zero.
  { only: ['local'], env: { MALLOC_PERTURB_: '165' } },
);

if (stack.prrte) {
  describe("the harness's own DVM", () => {
    it('carries a bootstrap inside an allocation, with no setting', async () => {
      Object.assign(process.env, allocation);
      let harness;
      try {
        harness = await Harness.start({ launcher: 'prrte' });
        const bootstrap = async (pmix) =>
          (await pmix.groupConstruct('pair', [pmix.self], { PMIX_GROUP_BOOTSTRAP: 2 })).members.length;
        assert.deepEqual(await harness.run(2, bootstrap), [2, 2]);
      } finally {
        for (const name of Object.keys(allocation)) delete process.env[name];
        await harness?.stop();
      }
    });
  });
}
