// Every upcall that has one caller, from a C client or tool.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { constants, PmixError, Proc, typed } from 'pmix';
import { program } from '../support/programs.js';
import { callAsClient, callAsTool, deferred, text, useServer, warningsOf } from '../support/server.js';
import { stack } from '../support/stack.js';

// Before 6 these plugins take every request to monitor, whatever it is for.
if (stack.pmix < 6) process.env.PMIX_MCA_psensor = '^heartbeat,file';

const target = new Proc('target', 3);
const answer = { 'test.answer': 'yes' };
const wholeJob = ({ procs }) => assert.match(String(procs), /^caller-\d+:\*$/);

/**
 * `result` is what the handler returns, `printed` what the caller then has, and `check` sees the request.
 * With `ignoresFailure`, this version's client reports success whatever the answer.
 */
const upcalls = {
  abort: {
    ignoresFailure: stack.pmix < 7,
    noDirectives: true,
    check: ({ status, message, targets }) =>
      assert.deepEqual([status, message, targets], [7, 'stop now', [target]]),
  },
  fence: { check: wholeJob, wrong: 'text' },
  connect: { check: wholeJob },
  disconnect: { check: wholeJob },
  publish: {
    noDirectives: true,
    check({ data, directives }) {
      assert.deepEqual(
        data.map(([key, { type, value }]) => [key, type, value]),
        [['port', 'uint16', 4000]],
      );
      assert.equal(directives.PMIX_RANGE, constants.ranges.PMIX_RANGE_SESSION);
      assert.equal(directives.PMIX_USERID, process.geteuid());
    },
  },
  lookup: {
    result: ['port', 'other'].map((key) => ({ proc: target, key, value: typed('uint16', 4000) })),
    printed: { port: '4000 from target:3' },
    check: ({ keys }) => assert.deepEqual(keys, ['port', 'other']),
    wrong: [{ key: 'port' }],
  },
  unpublish: { check: ({ keys }) => assert.deepEqual(keys, ['port']) },
  spawn: {
    result: 'ice-1',
    printed: { nspace: 'ice-1' },
    check({ apps: [{ command, args, env, cwd, count, directives }, ...others] }) {
      assert.deepEqual([command, args, env.DEPTH, cwd, count], ['/bin/ice', ['a b', ''], 'a=b', '/', 3]);
      assert.deepEqual([directives.PMIX_PSET_NAME, others], ['ice', []]);
    },
    wrong: 'n'.repeat(256),
  },
  query: {
    noDirectives: true,
    result: { PMIX_QUERY_NAMESPACES: 'a,b' },
    printed: { 'pmix.qry.ns': 'a,b' },
    check({ queries: [{ keys, qualifiers }] }) {
      assert.deepEqual([keys, qualifiers['test.directive']], [['PMIX_QUERY_NAMESPACES'], 'given']);
    },
    wrong: { PMIX_QUERY_NAMESPACES: 7 },
  },
  log: { check: ({ data }) => assert.equal(data.PMIX_LOG_GLOBAL_DATASTORE, 'a line') },
  allocate: {
    result: answer,
    printed: answer,
    check: ({ action }) => assert.equal(action, constants.allocDirectives.PMIX_ALLOC_EXTEND),
    wrong: 7,
  },
  jobControl: {
    result: answer,
    printed: answer,
    check: ({ targets }) => assert.deepEqual(targets, [target]),
  },
  monitor: {
    result: answer,
    printed: answer,
    check: ({ monitor, status }) => assert.deepEqual([monitor['test.entry'], status], ['text', -9000]),
  },
  getCredential: {
    result: { credential: Buffer.from('ticket'), info: answer },
    printed: { credential: 'ticket', ...answer },
    check: ({ proc }) => assert.match(String(proc), /^caller-\d+:0$/),
    wrong: { credential: 'text' },
  },
  validateCredential: {
    result: answer,
    printed: answer,
    check: ({ credential }) => assert.equal(text(credential), 'secret'),
  },
  fabric: {
    noDirectives: true,
    ignoresFailure: stack.pmix < 7,
    result: answer,
    printed: answer,
    check: ({ operation }) => assert.equal(operation, 'request'),
  },
  ...(stack.pmix >= 6 && {
    sessionControl: {
      result: answer,
      printed: answer,
      check: ({ sessionId }) => assert.equal(sessionId, 77),
    },
    resourceBlock: {
      check({ action, name, units }) {
        const gpus = { type: constants.deviceTypes.PMIX_DEVTYPE_GPU, count: 4 };
        assert.deepEqual([action, name, units], [1, 'block', [gpus]]);
      },
    },
  }),
};

describe('Server: upcalls', () => {
  const host = useServer({ PMIX_SERVER_TOOL_SUPPORT: true });
  const call = (name) => callAsClient(host.server, name);

  for (const [name, { result, printed, check, noDirectives, ignoresFailure, wrong }] of Object.entries(
    upcalls,
  )) {
    it(`${name} passes the request on, and a late answer back`, async () => {
      const asked = host.next(name, () => sleep(10, result));
      assert.deepEqual(await call(name), { status: 'PMIX_SUCCESS', ...printed });
      const request = await asked;
      check(request);
      if (!noDirectives) assert.equal(request.directives['test.directive'], 'given');
    });

    if (ignoresFailure) continue;
    it(`${name} gives the caller the status that is thrown`, async () => {
      host.on[name] = () => Promise.reject(new PmixError('PMIX_ERR_NO_PERMISSIONS'));
      assert.deepEqual(await call(name), { status: 'PMIX_ERR_NO_PERMISSIONS' });
    });

    if (wrong === undefined) continue;
    it(`${name} fails with a warning when its result is of the wrong kind`, async () => {
      host.on[name] = () => wrong;
      const [warning] = await warningsOf(async () =>
        assert.deepEqual(await call(name), { status: 'PMIX_ERROR' }),
      );
      assert.match(warning.message, new RegExp(`^The handler ${name} failed`));
      assert.match(warning.detail, /^(Type|Range)Error/);
    });
  }

  it('turns anything else that is thrown into PMIX_ERROR and a warning', async () => {
    for (const thrown of [new Error('a bug'), undefined, new PmixError('PMIX_SUCCESS')]) {
      host.on.publish = () => {
        throw thrown;
      };
      const warnings = await warningsOf(async () =>
        assert.equal((await call('publish')).status, 'PMIX_ERROR'),
      );
      assert.deepEqual(
        warnings.map(({ name }) => name),
        ['PmixHandlerWarning'],
      );
    }
  });

  it('reports an empty lookup or query as not found', async () => {
    host.on.lookup = () => [];
    assert.deepEqual(await call('lookup'), { status: 'PMIX_ERR_NOT_FOUND' });
    assert.deepEqual(await call('query'), { status: 'PMIX_ERR_NOT_FOUND' });
  });

  it('delivers the part of a lookup that was found', async () => {
    host.on.lookup = () => upcalls.lookup.result.slice(0, 1);
    assert.equal((await call('lookup')).port, '4000 from target:3');
  });

  it('reports a client that connects and finalizes', async () => {
    const seen = [host.next('clientConnected'), host.next('clientFinalized')];
    assert.deepEqual(await call('init'), { status: 'PMIX_SUCCESS' });
    for (const { proc } of await Promise.all(seen)) assert.match(String(proc), /^caller-\d+:0$/);
  });

  // Earlier versions ignore this answer.
  if (stack.pmix >= 6) {
    it('keeps a client out when clientConnected throws', async () => {
      host.on.clientConnected = () => Promise.reject(new PmixError('PMIX_ERR_NO_PERMISSIONS'));
      assert.match((await call('init')).init, /^PMIX_ERR/);
    });
  }

  it('serves other clients while a request waits', async () => {
    const held = deferred();
    const asked = host.next('publish', () => held.promise);
    const waiting = call('publish');
    await asked;
    assert.equal((await call('unpublish')).status, 'PMIX_SUCCESS');
    held.resolve();
    assert.equal((await waiting).status, 'PMIX_SUCCESS');
  });

  describe('from a tool', () => {
    let tools = 0;
    beforeEach(() => void (host.on.toolConnected = () => new Proc(`tool-${++tools}`, 0)));

    it('toolConnected names the tool', async () => {
      const asked = host.next('toolConnected', () => new Proc('named', 0));
      assert.deepEqual(await callAsTool(host.server, 'init'), { self: 'named:0', status: 'PMIX_SUCCESS' });
      assert.equal((await asked).directives.PMIX_USERID, process.geteuid());
    });

    it('toolConnected refuses the tool by throwing', async () => {
      host.on.toolConnected = () => Promise.reject(new PmixError('PMIX_ERR_NO_PERMISSIONS'));
      const init = stack.pmix < 6 ? 'PMIX_ERR_UNREACH' : 'PMIX_ERR_NO_PERMISSIONS';
      assert.deepEqual(await callAsTool(host.server, 'init'), { init });

      host.on = { toolConnected: () => new Proc('next', 0) };
      assert.equal((await callAsTool(host.server, 'allocate')).status, 'PMIX_SUCCESS');
    });

    it('toolConnected may accept a tool that has died meanwhile', async () => {
      const held = deferred();
      const asked = host.next('toolConnected', () => held.promise);
      const tool = spawn(program('caller'), [
        'init',
        await host.server.get(host.server.self, 'PMIX_SERVER_URI'),
      ]);
      await asked;
      tool.kill('SIGKILL');
      await once(tool, 'close');
      held.resolve(new Proc('dead', 0));

      host.on.toolConnected = () => new Proc('alive', 0);
      assert.equal((await callAsTool(host.server, 'init')).self, 'alive:0');
    });

    it('iofPull lets the tool have what iofDeliver is given', async () => {
      const asked = host.next('iofPull');
      const pulling = callAsTool(host.server, 'iofPull');
      const { sources, channels } = await asked;
      assert.deepEqual([sources, channels], [[target], ['stderr']]);
      await sleep(100);
      await host.server.iofDeliver(target, 'stderr', Buffer.from('some output'));
      assert.equal((await pulling).output, 'target:3 4 some output');
    });

    it('pushStdin has the input and its targets', async () => {
      const asked = host.next('pushStdin');
      // libpmix 6 tells a tool that every push has failed.
      const expected = stack.pmix === 6 ? 'PMIX_ERR_COMM_FAILURE' : 'PMIX_SUCCESS';
      assert.equal((await callAsTool(host.server, 'pushStdin')).status, expected);
      const { proc, targets, data } = await asked;
      assert.deepEqual([proc.nspace, targets, text(data)], [`tool-${tools}`, [target], 'secret']);
    });
  });
});
