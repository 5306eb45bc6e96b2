// A tool with no server, with several, and as a server itself.
import assert from 'node:assert/strict';
import { Worker } from 'node:worker_threads';
import { once } from 'node:events';
import { supports, Tool } from 'pmix';
import { stack } from '../support/stack.js';
import { collect, gate, oneShotLaunchers, useSite } from '../support/tool.js';

describe('a tool and its servers', () => {
  const site = useSite();
  const pidsOf = async (tool) => (await tool.processes()).map(({ pid }) => pid);
  const serversOf = async (tool) => (await tool.getServers()).map(({ pid }) => pid);

  it('starts with none, attaches to two, switches between them and leaves each', async () => {
    const launchers = Object.values(oneShotLaunchers);
    const [first, second] = await Promise.all(
      [launchers[0], launchers.at(-1)].map((launcher) =>
        site().launch(launcher, [`${gate('go')}; echo late`, gate('end')]),
      ),
    );
    const tool = await Tool.init({ PMIX_TOOL_DO_NOT_CONNECT: true });
    assert.deepEqual(
      [tool.server, await tool.isConnected(), await tool.getServers()],
      [undefined, false, []],
    );
    await assert.rejects(tool.jobs(), { code: 'PMIX_ERR_UNREACH', message: /no server/ });

    const one = await tool.attachToServer({ pid: first.pid });
    const two = await tool.attachToServer({ pid: second.pid });
    assert.deepEqual([await serversOf(tool), await pidsOf(tool)], [[first.pid, second.pid], first.pids]);
    await assert.rejects(Tool.attach(two), { code: 'PMIX_ERR_EXISTS', message: /attachToServer/ });
    const fromFirst = await tool.iofPull(await tool.processes());

    await tool.setServer(two);
    assert.deepEqual([await serversOf(tool), await pidsOf(tool)], [[second.pid, first.pid], second.pids]);
    const fromSecond = await tool.iofPull(await tool.processes());
    site().open('go');
    for (const output of [fromFirst, fromSecond]) {
      let text = '';
      while (!text.includes('late')) text += Buffer.from((await output.next()).value.data);
    }

    await tool.disconnect(one);
    assert.deepEqual([await serversOf(tool), await collect(fromFirst)], [[second.pid], {}]);
    await assert.rejects(tool.setServer(one), { code: 'PMIX_ERR_NOT_FOUND' });
    site().open('end');
    await collect(fromSecond);
    await tool.wait();
    await tool.finalize();
    assert.deepEqual([(await first.ended).status, (await second.ended).status], [0, 0]);
  });

  it('belongs to one thread', async () => {
    const tool = await Tool.init({ PMIX_TOOL_DO_NOT_CONNECT: true });
    const worker = new Worker(`import('${import.meta.resolve('pmix')}').then(({ Tool }) => Tool.init())`, {
      eval: true,
    });
    const [error] = await once(worker, 'error');
    assert.match(error.message, /only one thread can be/);
    await tool.finalize();
  });

  it('shows a pid that is reported as 0 as unknown', async () => {
    const server = site().node(`
      import { constants, Proc, Server } from 'pmix';
      const state = constants.procStates.PMIX_PROC_STATE_RUNNING;
      const row = { proc: new Proc('far', 0), hostname: 'n9', executable: 'a.out', pid: 0, exitCode: 0, state };
      const answers = { PMIX_QUERY_NAMESPACES: 'far', PMIX_QUERY_PROC_TABLE: [row] };
      const handlers = {
        toolConnected: ({ directives }) => new Proc(directives.PMIX_NSPACE, 0),
        query: ({ queries: [{ keys: [key] }] }) => ({ [key]: answers[key] }),
      };
      const server = await Server.start(handlers, { PMIX_SERVER_TOOL_SUPPORT: true });
      console.log('serving');
      process.stdin.on('end', () => server.finalize()).resume();`);
    await server.printed(/serving/);
    const [json, table] = await Promise.all([site().pmix('ps', '--json').ended, site().pmix('ps').ended]);
    const row = {
      nspace: 'far',
      rank: 0,
      pid: null,
      host: 'n9',
      state: 'running',
      executable: 'a.out',
      exitCode: null,
      cpu: null,
      rss: null,
    };
    assert.equal(json.stdout, `${JSON.stringify([row])}\n`, json.stderr);
    assert.match(table.stdout, /\nfar +0 +- +n9 +running +- +- +- +a\.out\n$/);
    server.child.stdin.end();
    await server.ended;
  });

  if (stack.pmix < 5) {
    it('names the version that can be a server', async () => {
      const tool = await Tool.init({ PMIX_TOOL_DO_NOT_CONNECT: true });
      assert.equal(supports('setServerModule'), false);
      await assert.rejects(tool.setServerModule({}), {
        code: 'PMIX_ERR_NOT_SUPPORTED',
        message: /libpmix 5/,
      });
      await tool.finalize();
    });
  } else {
    it("answers another tool's query as a launcher", async () => {
      const launcher = site().node(`
        import { Proc, Tool } from 'pmix';
        const tool = await Tool.init({ PMIX_LAUNCHER: true, PMIX_TOOL_DO_NOT_CONNECT: true, PMIX_SERVER_TOOL_SUPPORT: true });
        await tool.setServerModule({
          toolConnected: ({ directives }) => new Proc(directives.PMIX_NSPACE, 0),
          query: () => ({ PMIX_QUERY_NAMESPACES: 'from-the-tool' }),
        });
        console.log('serving');
        process.stdin.resume();`);
      await launcher.printed(/serving/);
      const { stdout, stderr } = await site().pmix('query', 'namespaces').ended;
      assert.equal(stdout, 'PMIX_QUERY_NAMESPACES: from-the-tool\n', stderr);
      launcher.child.stdin.end();
      assert.equal((await launcher.ended).status, 0, launcher.stderr);
    });
  }
});
