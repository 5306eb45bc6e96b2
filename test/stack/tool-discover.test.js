// Finding servers, and saying why there is none to attach to.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Tool } from 'pmix';
import { stack } from '../support/stack.js';
import { gate, oneShotLaunchers, Site, until } from '../support/tool.js';

const refused = (target, code, message) => assert.rejects(Tool.attach(target), { code, message });
const isStopped = (pid) => /\) T /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));

describe('finding servers', () => {
  const outer = process.env.TMPDIR;
  const launchers = Object.values(oneShotLaunchers);
  let site, live, killed, killedServer;

  before(async () => {
    site = new Site();
    [killed, ...live] = await Promise.all(
      [launchers.at(-1), launchers[0], launchers.at(-1)].map((launcher) =>
        site.launch(launcher, [gate('end')]),
      ),
    );
    live.sort((a, b) => a.pid - b.pid);
    killedServer = (await Tool.discover({ tmpdir: site.folder })).find(({ pid }) => pid === killed.pid);
    const content = readFileSync(killedServer.file);
    killed.child.kill('SIGKILL');
    await once(killed.child, 'exit');
    // `pmix run` has its files removed even when it is killed.
    writeFileSync(join(site.folder, `pmix.node.tool.${killed.pid}`), content);
    process.env.TMPDIR = site.folder;
  });
  after(() => {
    process.env.TMPDIR = outer;
    return site.close();
  });

  it("lists two live servers beside a killed one's files", async () => {
    const servers = await Tool.discover();
    assert.deepEqual(
      servers.map(({ pid }) => pid),
      live.map(({ pid }) => pid),
    );
    for (const { version, uri, nspace, file } of servers) {
      assert.match(version, new RegExp(`^${stack.pmix}\\.`));
      assert.ok(uri.startsWith(`${nspace}.0;tcp4://127.0.0.1:`) && file.startsWith(site.folder));
    }
  });

  it('names both when the choice is not clear', async () => {
    const [first, second] = live;
    await refused({}, 'PMIX_ERR_BAD_PARAM', new RegExp(`2 servers: pid ${first.pid} .*, pid ${second.pid} `));
  });

  it('is not fooled by a reused pid, or by files that are not what their names say', async () => {
    const [{ uri }] = await Tool.discover();
    writeFileSync(join(site.folder, 'pmix.node.tool.reused'), `${uri}\n5.0.8\n${process.pid}\n`);
    writeFileSync(join(site.folder, 'pmix.node.tool.empty'), '');
    writeFileSync(join(site.folder, 'pmix.node.tool.binary'), Buffer.alloc(100_000, 0xff));
    mkdirSync(join(site.folder, 'pmix.node.tool.folder'));
    assert.equal((await Tool.discover()).length, 2);
  });

  it('stays out of the other folders in TMPDIR', async () => {
    const [{ file }] = await Tool.discover();
    const tmpdir = join(site.folder, 'other');
    for (const folder of ['build', 'pmix-a/pmix-b/pmix-c']) {
      mkdirSync(join(tmpdir, folder), { recursive: true });
      writeFileSync(join(tmpdir, folder, 'pmix.node.tool.1'), readFileSync(file));
    }
    assert.deepEqual(await Tool.discover({ tmpdir }), []);
    assert.equal((await Tool.discover({ tmpdir: join(tmpdir, 'pmix-a') })).length, 1);
  });

  it('attaches by pid, URI, namespace, file or description', async () => {
    const server = (await Tool.discover()).find(({ pid }) => pid === live[0].pid);
    const { pid, uri, nspace } = server;
    const file = join(site.folder, 'uri');
    writeFileSync(file, `${uri}\n`);
    for (const target of [
      { pid },
      { uri },
      { nspace },
      { nspace: nspace.replace('@0', '@1') },
      { file },
      server,
    ]) {
      const tool = await Tool.attach(target);
      assert.equal(tool.server.pid, pid);
      assert.deepEqual(
        (await tool.processes()).map((row) => row.pid),
        live[0].pids,
      );
      await tool.detach();
    }
  });

  it('finds a server with another TMPDIR by its pid, and says that there is none otherwise', async () => {
    process.env.TMPDIR = join(site.folder, 'nowhere');
    try {
      await refused(
        {},
        'PMIX_ERR_NOT_FOUND',
        /No PMIx server .*nowhere.* srun and Open MPI 4's mpirun take none/,
      );
      const tool = await Tool.attach({ pid: live[1].pid });
      assert.equal(tool.server.pid, live[1].pid);
      await tool.detach();
    } finally {
      process.env.TMPDIR = site.folder;
    }
  });

  it('says what is wrong with a dead server, a rank or a stopped server', async () => {
    await refused({ pid: killed.pid }, 'PMIX_ERR_NOT_FOUND', /There is no process/);
    await refused({ uri: killedServer.uri }, 'PMIX_ERR_UNREACH', /that server has ended/);
    await refused({ nspace: killedServer.nspace }, 'PMIX_ERR_NOT_FOUND', /left by servers that have ended/);
    await refused({ file: join(site.folder, 'missing') }, 'PMIX_ERR_NOT_FOUND', /no such file/);
    await refused({ file: import.meta.filename }, 'PMIX_ERR_BAD_PARAM', /does not start with a server's URI/);
    await refused({ pid: live[0].pids[0] }, 'PMIX_ERR_NOT_FOUND', /It belongs to the job '.*@1'/);
    live[0].child.kill('SIGSTOP');
    try {
      await until(() => isStopped(live[0].pid));
      await refused({ pid: live[0].pid }, 'PMIX_ERR_UNREACH', /is stopped/);
    } finally {
      live[0].child.kill('SIGCONT');
    }
  });

  it('attaches to a server that stops only for a moment, as under strace', async () => {
    const [{ child, pid }] = live;
    child.kill('SIGSTOP');
    await until(() => isStopped(pid));
    setTimeout(() => child.kill('SIGCONT'), 200);
    const tool = await Tool.attach({ pid });
    assert.equal(tool.server.pid, pid);
    await tool.detach();
  });

  it('refuses a target that is not one', async () => {
    for (const target of [
      null,
      7,
      'x',
      [],
      { pid: '7' },
      { pid: -1 },
      { port: 1 },
      { pid: 1, nspace: 'a' },
      { uri: 'x' },
    ]) {
      await assert.rejects(Tool.attach(target), TypeError);
    }
  });

  if (process.getuid() === 0) {
    it("says that a server is another user's", async () => {
      const listen = `process.setuid(65534);
        require('net').createServer().listen(0, '127.0.0.1', function () { console.log(this.address().port); });`;
      const other = spawn(process.execPath, ['-e', listen]);
      const sleeper = spawn('sleep', ['60'], { uid: 65534, cwd: '/', env: { PATH: process.env.PATH } });
      try {
        const port = Number((await once(other.stdout, 'data'))[0]);
        await refused({ uri: `x.0;tcp4://127.0.0.1:${port}` }, 'PMIX_ERR_NO_PERMISSIONS', /another user/);
        await refused({ pid: sleeper.pid }, 'PMIX_ERR_NO_PERMISSIONS', /another user/);
      } finally {
        for (const child of [other, sleeper]) child.kill('SIGKILL');
        await Promise.all([once(other, 'exit'), once(sleeper, 'exit')]);
      }
    });
  }

  if (stack.name === 'system') {
    for (const [name, reason] of [
      ['openmpi4', /Open MPI 4's mpirun.*`pmix run`/],
      ['mpich4', /Hydra.*`pmix run`/],
    ]) {
      it(`says why ${name}'s launcher cannot be attached to`, async () => {
        const job = site.start([stack.mpis[name].mpiexec, '-n', '1', 'sh', '-c', `echo up; ${gate(name)}`]);
        await job.printed(/up/);
        await refused({ pid: job.pid }, 'PMIX_ERR_NOT_SUPPORTED', reason);
        site.open(name);
        assert.equal((await job.ended).status, 0);
      });
    }
  }
});
