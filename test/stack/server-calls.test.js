import assert from 'node:assert/strict';
import { hostname } from 'node:os';
import { constants, Proc, Server, statusNumber, typedEntries } from 'pmix';
import { registerJob, runCaller, startClient, useServer } from '../support/server.js';
import { stack } from '../support/stack.js';

const here = hostname();

/** Has a client subscribe. The function that this returns resolves to the first event. */
async function expectEvent(client, code) {
  await client.run((scope, wanted) => (scope.stream = scope.role.events(wanted)).ready, code);
  return () =>
    client.run(async ({ stream }) => {
      const { source, info } = (await stream.next()).value;
      await stream.close();
      return { source: String(source), info };
    });
}

describe('Server: calls', () => {
  const host = useServer();
  let server, client;

  before(async () => {
    ({ server } = host);
    await server.registerResources({ 'site.rack': 'r1', 'site.gone': 'soon' });
    await server.deregisterResources({ 'site.gone': 'soon' });
    [client] = await host.launch('job', 1, { remote: 1, info: { 'site.job': 7n } });
  });

  it('has the name that it was started with', () => {
    assert.deepEqual(server.self, new Proc('pmix-test-server', 0));
  });

  it("gives a client its job's data and the node's resources", async () => {
    const get = (key) => client.call('get', new Proc('job'), key, { PMIX_OPTIONAL: true });
    assert.deepEqual(
      [await get('PMIX_JOB_SIZE'), await get('site.job'), await get('site.rack')],
      [2, 7n, 'r1'],
    );
    await assert.rejects(get('site.gone'), { code: 'PMIX_ERR_NOT_FOUND' });
    assert.equal(await server.get(new Proc('job'), 'site.job'), 7n);
  });

  it('makes maps that a client can read, also of 2,000 nodes', async () => {
    const others = Array.from({ length: 1999 }, (_, at) => [`n${(at * 7919) % 10007}x-${at}`, [at + 1]]);
    const [env] = await registerJob(server, 'wide', { [here]: [0], ...Object.fromEntries(others) }, here);
    const wide = await startClient(env);
    assert.equal(await wide.call('get', new Proc('wide', 1999), 'PMIX_HOSTNAME'), others.at(-1)[0]);
  });

  it('makes a map of a node with a long name', async () => {
    const name = `${'n'.repeat(60)}1`;
    const [env] = await registerJob(server, 'long', { [here]: [0], [name]: [1] }, here);
    assert.equal(await (await startClient(env)).call('get', new Proc('long', 1), 'PMIX_HOSTNAME'), name);
  });

  it('adds to an environment, and keeps what it had', async () => {
    const env = await server.setupFork(client.proc, {
      KEPT: 'a=b ü',
      EMPTY: '',
      PMIX_RANK: '9',
      NONE: undefined,
    });
    assert.deepEqual([env.KEPT, env.EMPTY, env.PMIX_RANK, env.PMIX_NAMESPACE], ['a=b ü', '', '0', 'job']);
    assert.ok(!('NONE' in env));
    assert.ok(!('PATH' in (await server.setupFork(client.proc))));
  });

  it('turns away a client or a job that has been deregistered', async () => {
    const [first, second] = await registerJob(server, 'brief', { [here]: [0, 1] }, here);
    await server.deregisterClient(new Proc('brief', 0));
    assert.match((await runCaller(['init'], first)).init, /^PMIX_ERR/);
    assert.deepEqual(await runCaller(['init'], second), { status: 'PMIX_SUCCESS' });
    await server.deregisterNspace('brief');
    assert.match((await runCaller(['init'], second)).init, /^PMIX_ERR/);
  });

  it('announces process sets', async () => {
    const defined = await expectEvent(client, 'PMIX_PROCESS_SET_DEFINE');
    await server.defineProcessSet([client.proc], 'ocean');
    const { info } = await defined();
    assert.deepEqual([info.PMIX_PSET_NAME, info.PMIX_PSET_MEMBERS], ['ocean', [{ ...client.proc }]]);
    const deleted = await expectEvent(client, 'PMIX_PROCESS_SET_DELETE');
    await server.deleteProcessSet('ocean');
    assert.equal((await deleted()).info.PMIX_PSET_NAME, 'ocean');
  });

  it('sends events to clients, and hears theirs', async () => {
    const heard = await expectEvent(client, -9001);
    await server.notifyEvent(-9001, 'PMIX_RANGE_LOCAL', { 'test.text': 'down' });
    assert.equal((await heard()).info['test.text'], 'down');

    const asked = host.next('notifyEvent');
    await client.call('notifyEvent', -9002, 'PMIX_RANGE_SESSION', { 'test.text': 'up' });
    const { status, source, range, directives } = await asked;
    assert.deepEqual(
      [status, source, range, directives['test.text']],
      [-9002, client.proc, constants.ranges.PMIX_RANGE_SESSION, 'up'],
    );
  });

  it('is told who listens for system events', async () => {
    const registered = host.next('registerEvents');
    const deregistered = host.next('deregisterEvents');
    const [listener] = await host.launch('listener', 1);
    const heard = await expectEvent(listener, 'PMIX_EVENT_NODE_DOWN');
    assert.deepEqual((await registered).codes, [statusNumber('PMIX_EVENT_NODE_DOWN')]);
    await server.notifyEvent('PMIX_EVENT_NODE_DOWN', 'PMIX_RANGE_LOCAL', { PMIX_HOSTNAME: 'n7' });
    assert.equal((await heard()).info.PMIX_HOSTNAME, 'n7');
    await listener.call('finalize');
    // Earlier versions never make this upcall.
    if (stack.pmix >= 7) assert.deepEqual((await deregistered).codes, [statusNumber('PMIX_EVENT_NODE_DOWN')]);
  });

  it('hears system events itself', async () => {
    const registered = host.next('registerEvents');
    const events = server.events('PMIX_EVENT_NODE_OFFLINE');
    await Promise.all([events.ready, registered]);
    await server.notifyEvent('PMIX_EVENT_NODE_OFFLINE', 'PMIX_RANGE_GLOBAL');
    assert.equal((await events.next()).value.code, 'PMIX_EVENT_NODE_OFFLINE');
    await events.close();
  });

  it('sets up an application and this node for it', async () => {
    process.env.OMPI_MCA_test_setting = 'on';
    const layout = {
      PMIX_NODE_MAP: await server.generateRegex(here),
      PMIX_PROC_MAP: await server.generatePpn('0'),
    };
    const setup = await server.setupApplication('prepared', {
      ...layout,
      PMIX_SETUP_APP_ENVARS: true,
      PMIX_PERSONALITY: 'ompi5',
      PMIX_PROGRAMMING_MODEL: 'ompi',
      PMIX_USERID: process.geteuid(),
    });
    delete process.env.OMPI_MCA_test_setting;
    const variables = typedEntries(setup).map(([, { value }]) => `${value.name}=${value.value}`);
    assert.ok(variables.includes('OMPI_MCA_test_setting=on'), String(variables));
    await server.registerNspace('prepared', 1, {
      PMIX_JOB_SIZE: 1,
      PMIX_UNIV_SIZE: 1,
      PMIX_JOB_NUM_APPS: 1,
      PMIX_LOCAL_SIZE: 1,
      ...layout,
    });
    await server.setupLocalSupport('prepared', setup);
  });

  it('takes back the inventory that it collects', async () => {
    const inventory = await server.collectInventory();
    assert.ok(Array.isArray(typedEntries(inventory)));
    await server.deliverInventory(inventory);
  });

  it('converts cpusets', async () => {
    const cpuset = { source: 'hwloc', cpus: '0,2-3' };
    assert.equal(await server.generateCpusetString(cpuset), 'hwloc:0,2-3');
    assert.deepEqual(await server.generateCpuset('hwloc:0,2-3'), cpuset);
    assert.match(await server.generateLocalityString({ source: null, cpus: '0' }), /CR0/);
    await assert.rejects(server.generateCpuset('nonsense'), { name: 'PmixError' });
  });

  it('tells clients which attributes a handler honours', async () => {
    await server.registerAttributes('jobControl', ['PMIX_JOB_CTRL_KILL', 'PMIX_JOB_CTRL_SIGNAL']);
    await assert.rejects(server.registerAttributes('jobControl', ['PMIX_TIMEOUT']), {
      code: 'PMIX_ERR_REPEAT_ATTR_REGISTRATION',
    });
    // Earlier clients cannot ask for them.
    if (stack.pmix < 7) return;
    const query = {
      keys: ['PMIX_QUERY_ATTRIBUTE_SUPPORT'],
      qualifiers: { PMIX_HOST_ATTRIBUTES: 'job_control' },
    };
    const answer = JSON.stringify(await client.call('queryInfo', [query]));
    assert.match(answer, /PMIX_JOB_CTRL_KILL.*PMIX_JOB_CTRL_SIGNAL/);
  });

  const newest = {
    registerSession: [5, { PMIX_UNIV_SIZE: 40 }],
    deregisterSession: [5],
    generateRegex2: ['n1,n2'],
    parseRegex2: [{ type: 'raw', data: Buffer.from('n1') }],
    iofFlowControl: [null, 'stdin', true],
    collectJobInfo: [[new Proc('job')]],
  };

  if (stack.pmix < 7) {
    it('names the version that has the newest calls', async () => {
      for (const [method, args] of Object.entries(newest)) {
        await assert.rejects(server[method](...args), {
          code: 'PMIX_ERR_NOT_SUPPORTED',
          message: /libpmix 7/,
        });
      }
    });

    it('refuses a job whose output it has no means to print', async () => {
      await assert.rejects(
        server.registerNspace('loud', 1, { PMIX_IOF_LOCAL_OUTPUT: true }),
        /PMIX_SERVER_GATEWAY/,
      );
    });
  } else {
    it("gives a job its session's data", async () => {
      await server.registerSession(5, { PMIX_ALLOC_ID: 'allocation-5' });
      const [member] = await host.launch('in-session', 1, { info: { PMIX_SESSION_ID: 5 } });
      const found = await member.call('get', new Proc('in-session'), 'PMIX_ALLOC_ID', {
        PMIX_SESSION_INFO: true,
      });
      assert.equal(found, 'allocation-5');
      await server.deregisterSession(5);
    });

    it('makes and reads the newer form of map', async () => {
      const nodes = Array.from({ length: 2000 }, (_, at) => `node${at}`).join(',');
      for (const list of ['n1,n2', '0,1;2', nodes]) {
        assert.equal(await server.parseRegex2(await server.generateRegex2(list)), list);
      }
    });

    it('controls the flow of input only', async () => {
      await server.iofFlowControl(null, 'stdin', true);
      await server.iofFlowControl(null, 'stdin', false);
      await assert.rejects(server.iofFlowControl(null, 'stdout', true), { code: 'PMIX_ERR_NOT_SUPPORTED' });
    });
  }

  it('refuses bad arguments by name', async () => {
    const proc = new Proc('job', 0);
    const refusals = [
      [() => Server.start(null), /object of handlers/],
      [() => Server.start({ fense() {} }), /no handler 'fense'/],
      [() => Server.start({ fence: true }), /fence takes a function/],
      [() => Server.start({}, { PMIX_SERVER_TMPDIR: 1 }), /PMIX_SERVER_TMPDIR takes a string/],
      [() => server.registerNspace('', 1), /cannot be empty/],
      [() => server.registerNspace('n'.repeat(256), 1), /at most 255 bytes/],
      [() => server.registerNspace('a', -1), /localCount cannot be negative/],
      [() => server.registerNspace('a', 1, { PMIX_JOB_SIZ: 1 }), /Did you mean PMIX_JOB_SIZE/],
      [() => server.registerNspace('a', 1, { PMIX_NODE_MAP: new Uint8Array() }), /generateRegex/],
      [
        () =>
          server.registerNspace('a', 1, { PMIX_PROC_MAP: Buffer.from('blob:\0component=zlib:\0size=99:\0') }),
        /generateRegex/,
      ],
      [
        () => server.registerNspace('a', 1, { PMIX_JOB_INFO_ARRAY: { PMIX_PROC_INFO_ARRAY: {} } }),
        /cannot be empty/,
      ],
      [() => server.registerResources({ PMIX_GROUP_ENDPT_DATA: { 'a.b': 1 } }), /start with PMIX_PROCID/],
      [() => server.registerClient('job'), /takes a process/],
      [() => server.registerClient(proc, { uid: -1 }), /uid takes a whole number/],
      [() => server.setupFork(proc, { 'A=B': 'c' }), /cannot have a variable named/],
      [() => server.setupFork(proc, { A: 'b\0' }), /NUL/],
      [() => server.generateRegex('a,,b'), /names with commas/],
      [() => server.generatePpn('0;x'), /each node's ranks/],
      [() => server.defineProcessSet([], 'set'), /members cannot be empty/],
      [() => server.deleteProcessSet(7), /takes a string/],
      [() => server.registerAttributes('nothing', ['PMIX_TIMEOUT']), /no handler 'nothing'/],
      [() => server.registerAttributes('fence', ['PMIX_TIMEOT']), /Did you mean PMIX_TIMEOUT/],
      [() => server.iofDeliver(proc, 'stdlog', new Uint8Array()), /The channel is/],
      [() => server.iofDeliver(proc, 'stdout', 'text'), /takes a Uint8Array/],
      [() => server.generateCpusetString({ source: 'hwloc', cpus: null }), /cpus takes a string/],
    ];
    for (const [call, message] of refusals)
      await assert.rejects(call, { name: /^(Type|Range)Error$/, message });
  });

  it('refuses a second server, and goes on with the first', async () => {
    await assert.rejects(Server.start({}), { code: 'PMIX_ERR_EXISTS', message: /has a server already/ });
    host.on.spawn = () => 'still-here';
    assert.equal((await client.call('spawn', [{ command: 'true' }])).nspace, 'still-here');
  });
});
