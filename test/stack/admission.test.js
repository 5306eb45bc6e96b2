import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { hostname } from 'node:os';
import { supports, Tool } from 'pmix';
import { callAs, disguises, seenBy, startNotingServer, stranger } from '../support/callers.js';
import { onEachLauncher } from '../support/launch.js';
import { client, startRun } from '../support/run.js';
import { Puppet, registerJob, startClient, startServer } from '../support/server.js';
import { checkout } from '../support/stack.js';
import { freeze } from '../support/waits.js';

const isRoot = process.getuid() === 0;

async function serve(directives) {
  const { puppet, server, uri } = await startNotingServer(directives);
  const register = async (nspace, identity) =>
    (await registerJob(server, nspace, { [hostname()]: [0] }, hostname(), {}, identity))[0];
  return { server, uri, pid: puppet.child.pid, register, seen: () => seenBy(puppet) };
}

/** A stranger tries every way in: as a tool, as the client that `env` names, and as a tool of that name. */
async function checkKeptOut(uri, env) {
  for (const disguise of disguises) {
    for (const way of [{ uri }, { env }, { uri, env }]) {
      assert.equal(await callAs({ disguise, ...way }), 'refused', `${disguise} ${Object.keys(way)}`);
    }
  }
}

describe('who may connect to a server', () => {
  afterEach(() => Puppet.killAll());

  it('is not held up by a silent connection, and drops what is no greeting', async () => {
    const { uri, register } = await serve();
    const [, host, port] = /\/\/(.*):(\d+)$/.exec(uri);
    const silent = connect(Number(port), host);
    await once(silent, 'connect');
    const header = (size) => Buffer.from(Uint32Array.of(0, 0, size, 0).buffer);
    const framed = (text) => Buffer.concat([header(text.length), Buffer.from(text, 'latin1')]);
    const garbage = [header(2 ** 31), framed(''), framed('native'), framed('native\0\xff\xff\xff\xff')];
    for (const bytes of garbage) {
      const socket = connect(Number(port), host).on('error', () => {});
      socket.resume().write(bytes);
      await new Promise((resolve) => socket.on('close', resolve));
    }
    assert.equal((await startClient(await register('job'))).proc.nspace, 'job');
    silent.destroy();
  });

  it('does not listen in a user namespace in which all users look alike', () => {
    const script = "await (await import('pmix')).Server.start({})";
    const options = { cwd: checkout, encoding: 'utf8', timeout: 40_000, killSignal: 'SIGKILL' };
    const { stderr } = spawnSync(
      'unshare',
      ['-U', process.execPath, '--input-type=module', '-e', script],
      options,
    );
    assert.match(stderr, /cannot tell its own user from others/);
  });

  it('is nobody with a security mode that the server lacks, and the next client gets in', async () => {
    const { register } = await serve();
    const env = await register('job');
    await assert.rejects(startClient({ ...env, PMIX_MCA_psec: 'none', PMIX_SECURITY_MODE: 'none' }));
    assert.equal((await startClient(env)).proc.nspace, 'job');
  });

  it('stays the user that a client was first registered with', async () => {
    const { server, register } = await serve();
    const [env, proc] = [await register('job'), { nspace: 'job', rank: 0 }];
    for (const other of [{ uid: stranger }, { gid: stranger }])
      await assert.rejects(server.registerClient(proc, other), { code: 'PMIX_ERR_EXISTS' });
    assert.equal((await startClient(env)).proc.nspace, 'job');
  });

  it("is only its own user where libpmix would delete files at a caller's word", async () => {
    const refusal = { code: 'PMIX_ERR_NOT_SUPPORTED', message: /jobControl handler cannot admit/ };
    const handlers = () => ({ jobControl() {} });
    for (const others of ['PMIX_SERVER_ALLOW_FOREIGN_TOOLS', 'PMIX_SERVER_REMOTE_CONNECTIONS'])
      await assert.rejects(startServer(handlers, { [others]: true }), refusal);
    const { server } = await startServer(handlers);
    await assert.rejects(server.registerClient({ nspace: 'job', rank: 0 }, { uid: stranger }), refusal);
    if (!supports('setServerModule')) return;
    const launcher = new Puppet().run(async ({ Tool }) => {
      const open = { PMIX_LAUNCHER: true, PMIX_SERVER_ALLOW_FOREIGN_TOOLS: true };
      const tool = await Tool.init({ ...open, PMIX_TOOL_DO_NOT_CONNECT: true });
      await tool.setServerModule({ jobControl() {} });
    });
    await assert.rejects(launcher, refusal);
  });

  if (!isRoot) return;

  it('is no tool to which the host gives the name of another user', async () => {
    const self = { nspace: 'one-name', rank: 0 };
    const { server } = await startServer(({ Proc }) => ({ toolConnected: () => new Proc('tool', 0) }), {
      PMIX_SERVER_TOOL_SUPPORT: true,
      PMIX_SERVER_ALLOW_FOREIGN_TOOLS: true,
      PMIX_SERVER_NSPACE: self.nspace,
      PMIX_SERVER_RANK: 0,
    });
    const uri = await server.get(self, 'PMIX_SERVER_URI');
    assert.equal(await callAs({ uri, uid: 0 }), 'admitted');
    assert.match(await callAs({ uri }), /^refused|NO.PERMISSIONS/);
    const env = { ...process.env, PMIX_NAMESPACE: self.nspace, PMIX_RANK: '1' };
    assert.equal(await callAs({ uri, env }), 'refused');
  });

  it('is only its own user, and no handler hears of the others', async () => {
    const { uri, register, seen } = await serve();
    const env = await register('job');
    await checkKeptOut(uri, env);
    assert.deepEqual(await seen(), []);
    assert.deepEqual(
      [await callAs({ uid: 0, env }), await callAs({ uid: 0, uri })],
      ['admitted', 'admitted'],
    );
    assert.deepEqual(await seen(), ['client', 'publish 0', 'tool 0', 'publish 0']);
  });

  it('is, for a client, only the user and group that it was registered with', async () => {
    const { uri, register, seen } = await serve();
    const [own, theirs] = [await register('own'), await register('theirs', { uid: stranger, gid: stranger })];
    await checkKeptOut(uri, own);
    for (const wrong of [{ uid: 0 }, { uid: stranger + 1 }, { gid: 7 }, { disguise: 'namespace' }]) {
      assert.equal(await callAs({ env: theirs, ...wrong }), 'refused', JSON.stringify(wrong));
    }
    assert.equal(await callAs({ env: own, uid: 0, gid: 7 }), 'refused');
    assert.deepEqual(await seen(), []);
    assert.equal(await callAs({ env: theirs }), 'admitted');
    assert.deepEqual(await seen(), ['client', `publish ${stranger}`]);
  });

  it("includes other users' tools when the host asks, under their true ids", async () => {
    const { uri, register, seen } = await serve({ PMIX_SERVER_ALLOW_FOREIGN_TOOLS: true });
    const env = await register('job');
    assert.equal(await callAs({ uri }), 'admitted');
    assert.deepEqual(await seen(), [`tool ${stranger}`, `publish ${stranger}`]);
    // Whether this changes the greeting depends on the caller's libpmix.
    await callAs({ uri, disguise: 'directive' });
    assert.deepEqual(
      (await seen()).filter((entry) => !entry.endsWith(` ${stranger}`)),
      [],
    );
    const impostors = [
      { uri, disguise: 'namespace' },
      { env },
      { uri, env },
      { uri, env: { ...env, PMIX_RANK: 5 } },
    ];
    for (const impostor of impostors) assert.equal(await callAs(impostor), 'refused');
    assert.deepEqual(await seen(), []);
  });

  it('is only its own user for a tool that is a launcher', async () => {
    const uri = await new Puppet().run(async ({ Tool }) => {
      const name = { PMIX_TOOL_NSPACE: 'launcher', PMIX_TOOL_RANK: 0 };
      const tool = await Tool.init({ PMIX_LAUNCHER: true, PMIX_TOOL_DO_NOT_CONNECT: true, ...name });
      return tool.get(tool.self, 'PMIX_MYSERVER_URI');
    });
    const env = { ...process.env, PMIX_NAMESPACE: 'visitor', PMIX_RANK: '0' };
    for (const disguise of disguises) assert.equal(await callAs({ uri, env, disguise }), 'refused');
  });
});

describe("the application's own sockets", () => {
  afterEach(() => Puppet.killAll());

  it("are not taken for libpmix's, though they open during init", async () => {
    const { register, pid } = await serve();
    const puppet = new Puppet(await register('job'));
    await puppet.run(async (scope) => {
      const net = await import('node:net');
      const listener = net.createServer();
      await new Promise((resolve) => listener.listen(0, '127.0.0.1', resolve));
      const starting = scope.Client.init().then((role) => (scope.role = role));
      scope.sockets = [];
      while (!scope.role && scope.sockets.length < 200) {
        await new Promise((resolve) =>
          scope.sockets.push(net.connect(listener.address().port, '127.0.0.1', resolve)),
        );
      }
      await starting;
    });
    await freeze(pid);
    // Only if libpmix's one connection is known does a commit notice that the server has gone.
    const lost = puppet.run(async ({ role }, pid) => {
      role.put('key', 1);
      const committing = role.commit();
      setTimeout(() => process.kill(pid, 'SIGKILL'), 200);
      await committing;
    }, pid);
    await assert.rejects(lost, { code: 'PMIX_ERR_LOST_CONNECTION' });
  });
});

if (isRoot) {
  describe('a job under pmix run', () => {
    it('keeps other users out, and goes on', async () => {
      const work = client(async (pmix) => {
        console.log(JSON.stringify(process.env));
        if (pmix.self.rank === 0) await process.stdin.toArray();
        console.log(String(await pmix.allgather('rank', pmix.self.rank)));
      });
      const job = startRun(['-n', 2, ...work]);
      const env = JSON.parse((await job.lines(2))[0]);
      const [{ uri }] = await Tool.discover({ tmpdir: job.directory });
      await checkKeptOut(uri, env);
      assert.equal(await callAs({ uid: 0, uri }), 'admitted');
      job.child.stdin.end();
      const { status, stdout, stderr } = await job.ended();
      assert.deepEqual([status, stderr, stdout.match(/^0,1$/gm).length], [0, '', 2]);
    });
  });

  onEachLauncher(
    'a job of the harness',
    ({ harness, launch }) => {
      it('keeps other users out, and goes on', async () => {
        const work = async (pmix, { send, receive }) => {
          send({ ...process.env });
          await receive();
          return pmix.allgather('rank', pmix.self.rank);
        };
        const job = await launch({ count: 1, run: work });
        await checkKeptOut((await harness()).uri, await job.ranks[0].receive());
        job.send();
        assert.deepEqual(await job.results(), [[0]]);
      });
    },
    { only: ['local'] },
  );
}
