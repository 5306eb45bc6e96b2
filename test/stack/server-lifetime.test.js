// Servers in processes of their own, since only libpmix 7 can start one twice.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Proc } from 'pmix';
import { callAsClient, Puppet, registerJob, startClient, startServer } from '../support/server.js';
import { stack } from '../support/stack.js';

const here = hostname();

describe('Server: lifetime', () => {
  let folder;
  beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'pmix-server-'))));
  afterEach(async () => {
    await Puppet.killAll();
    rmSync(folder, { recursive: true, force: true });
  });

  const start = (handlers = () => ({})) => startServer(handlers, { PMIX_SERVER_TMPDIR: folder });
  const launch = async (server) =>
    startClient((await registerJob(server, 'job', { [here]: [0], elsewhere: [1] }, here))[0]);

  it('tells callers that a missing handler is not supported', async () => {
    const { server } = await start();
    const calls = ['fence', 'connect', 'disconnect', 'publish', 'lookup', 'unpublish', 'spawn', 'allocate'];
    calls.push('jobControl', 'getCredential', 'validateCredential', 'group');
    if (stack.pmix >= 6) calls.push('sessionControl', 'resourceBlock');
    for (const call of calls) {
      assert.deepEqual(
        [call, await callAsClient(server, call)],
        [call, { status: 'PMIX_ERR_NOT_SUPPORTED' }],
      );
    }
  });

  it("calls the methods of a class's instance", async () => {
    const { server } = await start(() => {
      class Host {
        name = 'from-instance';
        spawn() {
          return this.name;
        }
      }
      return new Host();
    });
    assert.equal((await callAsClient(server, 'spawn')).nspace, 'from-instance');
  });

  /** Handlers that answer only when `scope.answer()` is called. `scope.asked` resolves once all five wait. */
  function holding(scope) {
    const held = new Promise((resolve) => (scope.answer = resolve));
    let count = 0;
    let all;
    scope.asked = new Promise((resolve) => (all = resolve));
    const hold = (result) => () => (++count === 5 && all(), held.then(() => result));
    return {
      fence: hold(),
      spawn: hold('late'),
      query: hold({ PMIX_QUERY_NAMESPACES: 'late' }),
      jobControl: hold(),
      group: hold({ contextId: 1 }),
    };
  }

  const callFive = (client) =>
    Promise.allSettled([
      client.call('fence'),
      client.call('spawn', [{ command: 'true' }]),
      client.call('queryInfo', [{ keys: ['PMIX_QUERY_NAMESPACES'] }]),
      client.call('jobControl', null, { PMIX_JOB_CTRL_KILL: true }),
      client.call('groupConstruct', 'group', [new Proc('job', 0), new Proc('job', 1)]),
    ]);

  async function assertEnds(puppet) {
    await puppet.run(() => void setImmediate(() => process.removeAllListeners('disconnect').disconnect()));
    assert.deepEqual(await puppet.exited, [0, null]);
  }

  it('fails the open requests at finalize, ignores later answers, and leaves no file', async () => {
    const { puppet, server } = await start(holding);
    const outcomes = callFive(await launch(server));
    await puppet.run(({ asked }) => asked);
    await server.finalize();
    for (const { reason } of await outcomes)
      assert.match(reason.code, /^PMIX_ERR_(UNREACH|LOST_CONNECTION|COMM_FAILURE)$/);
    await puppet.run(({ answer }) => answer());
    await assert.rejects(server.deregisterNspace('job'), { code: 'PMIX_ERR_INIT' });
    await assertEnds(puppet);
    assert.deepEqual(readdirSync(folder), []);
  });

  it('finalizes while a client floods it with queries', async () => {
    const { puppet, server } = await start((scope) => {
      let count = 0;
      let flooded;
      scope.flooded = new Promise((resolve) => (flooded = resolve));
      return { query: () => (++count === 500 && flooded(), { PMIX_QUERY_NAMESPACES: 'job' }) };
    });
    const flood = (await launch(server)).run(async ({ role }) => {
      const ask = async () => {
        const qualifiers = { PMIX_QUERY_REFRESH_CACHE: true };
        for (;;) await role.queryInfo([{ keys: ['PMIX_QUERY_NAMESPACES'], qualifiers }]);
      };
      await Promise.allSettled(Array.from({ length: 200 }, ask));
    });
    await puppet.run(async ({ flooded, role }) => {
      await flooded;
      await role.finalize();
    });
    await flood;
    await assertEnds(puppet);
    assert.deepEqual(readdirSync(folder), []);
  });

  for (const deregistered of [false, true]) {
    it(`survives answers to a client that has died${deregistered ? ' and whose job is forgotten' : ''}`, async () => {
      const { puppet, server } = await start(holding);
      const client = await launch(server);
      const outcomes = callFive(client);
      await puppet.run(({ asked }) => asked);
      await client.kill();
      await outcomes;
      if (deregistered) await server.deregisterNspace('job');
      await puppet.run(({ answer }) => answer());
      assert.equal((await callAsClient(server, 'spawn')).nspace, 'late');
      await server.finalize();
      await assertEnds(puppet);
    });
  }

  for (const what of ['job', 'client']) {
    it(`hangs up on a ${what} that is forgotten in a fence, and serves later ones`, async () => {
      const { server } = await start();
      for (const nspace of ['one', 'two', 'three']) {
        const client = await startClient((await registerJob(server, nspace, { [here]: [0, 1] }, here))[0]);
        const fence = assert.rejects(client.call('fence'));
        await sleep(100);
        await (what === 'job'
          ? server.deregisterNspace(nspace)
          : server.deregisterClient(new Proc(nspace, 0)));
        await fence;
        await client.kill();
      }
    });
  }

  it('keeps a job that is registered while the last of its name is being removed', async () => {
    const { server } = await start();
    await launch(server);
    const [, again] = await Promise.all([server.deregisterNspace('job'), launch(server)]);
    assert.equal(await again.call('get', new Proc('job'), 'PMIX_JOB_SIZE'), 2);
  });

  it("survives an answer that comes after a connect's PMIX_TIMEOUT", async () => {
    const { puppet, server } = await start((scope) => ({
      connect: () => (scope.late = new Promise((resolve) => setTimeout(resolve, 1200))),
    }));
    assert.match((await callAsClient(server, 'connectBriefly')).status, /^PMIX_(ERR_TIMEOUT|SUCCESS)$/);
    await puppet.run(({ late }) => late);
    await server.finalize();
    await assertEnds(puppet);
  });

  it('prints output when it is asked to, and not otherwise', async () => {
    const printed = async (directives) => {
      const program = `
        const server = await (await import('pmix')).Server.start({}, ${JSON.stringify(directives)});
        await server.iofDeliver({ nspace: 'job', rank: 0 }, 'stdout', Buffer.from('a line\\n'));
        await server.finalize();`;
      const options = { env: { ...process.env, TMPDIR: folder }, timeout: 20_000, killSignal: 'SIGKILL' };
      return (await promisify(execFile)(process.execPath, ['--input-type=module', '-e', program], options))
        .stdout;
    };
    assert.equal(await printed({}), '');
    assert.equal(await printed({ PMIX_IOF_LOCAL_OUTPUT: true }), 'a line\n');
  });

  it('hangs up at finalize on a client that waits for its peers', async () => {
    const { server } = await start(() => ({ group() {}, spawn: () => 'after' }));
    const client = await startClient((await registerJob(server, 'job', { [here]: [0, 1] }, here))[0]);
    const waiting = Promise.allSettled([
      client.call('fence'),
      client.call('groupConstruct', 'group', [new Proc('job', 0), new Proc('job', 1)]),
      client.call('get', new Proc('job', 1), 'never'),
    ]);
    await client.call('spawn', [{ command: 'true' }]);
    await server.finalize();
    for (const { reason } of await waiting) assert.equal(reason.name, 'PmixError');
  });

  it('leaves alone what else is in a private folder', async () => {
    writeFileSync(join(folder, 'precious'), '');
    const folders = { PMIX_SERVER_TMPDIR: folder, PMIX_SYSTEM_TMPDIR: folder };
    const { server } = await startServer(() => ({}), { ...folders, PMIX_SERVER_TOOL_SUPPORT: true });
    await server.finalize();
    if (stack.pmix === 4) {
      const system = startServer(() => ({}), { ...folders, PMIX_SERVER_SYSTEM_SUPPORT: true });
      await assert.rejects(system, { code: 'PMIX_ERR_NOT_SUPPORTED', message: /would delete the folder/ });
    }
    assert.deepEqual(readdirSync(folder), ['precious']);
  });

  it('rejects its own pending calls at finalize', async () => {
    const { puppet, server } = await start();
    await launch(server);
    const waiting = assert.rejects(puppet.call('dmodexRequest', new Proc('job', 0)), {
      code: /^PMIX_ERR_(INIT|UNREACH)$/,
    });
    await server.finalize();
    await waiting;
  });

  it('keeps Node alive until unref(), and then cleans up at exit', async () => {
    const { puppet } = await start();
    await puppet.run(({ role }) => {
      process.removeAllListeners('disconnect');
      process.exitCode = 1;
      setImmediate(() => process.disconnect());
      setTimeout(() => (role.unref().ref().unref(), (process.exitCode = 0)), 200).unref();
    });
    assert.deepEqual(await puppet.exited, [0, null]);
    assert.deepEqual(readdirSync(folder), []);
  });

  it('lets handlers call PMIx during 50 concurrent spawns, while timers fire', async () => {
    const { puppet, server } = await start((scope) => {
      let jobs = 0;
      return {
        async spawn() {
          const proc = new scope.Proc(`child-${jobs++}`, 0);
          await scope.role.registerNspace(proc.nspace, 1, { PMIX_JOB_SIZE: 1 });
          await scope.role.registerClient(proc);
          await new Promise((resolve) => setTimeout(resolve, 10));
          return (await scope.role.setupFork(proc)).PMIX_NAMESPACE;
        },
      };
    });
    const client = await launch(server);
    const jobs = await Promise.all(
      Array.from({ length: 50 }, () => client.call('spawn', [{ command: 'true' }])),
    );
    assert.equal(new Set(jobs.map(({ nspace }) => nspace)).size, 50);
    await server.finalize();
    await assertEnds(puppet);
  });

  it(stack.pmix >= 7 ? 'starts again after finalize' : 'refuses to start again after finalize', async () => {
    const { puppet, server } = await start();
    await server.finalize();
    const again = puppet.run(
      async (scope, directives) => {
        scope.role = await scope.Server.start({ spawn: () => 'second' }, directives);
      },
      { PMIX_SERVER_TMPDIR: folder },
    );
    if (stack.pmix < 7)
      return assert.rejects(again, { code: 'PMIX_ERR_NOT_SUPPORTED', message: /new process/ });
    await again;
    assert.equal((await callAsClient(server, 'spawn')).nspace, 'second');
  });
});
