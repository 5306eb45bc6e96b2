// Two servers as two nodes, with the test as the network between them.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Proc } from 'pmix';
import { Puppet, registerJob, startClient, startServer } from '../support/server.js';
import { stack } from '../support/stack.js';

/** Handlers that leave each request for the test to `take()` and `answer(result)`. */
function relaying(scope) {
  const requests = [];
  const takers = [];
  scope.take = () =>
    requests.length > 0 ? requests.shift() : new Promise((resolve) => takers.push(resolve));
  const relay = ({ data, contribution, target, directives }) =>
    new Promise((resolve) => {
      scope.answer = resolve;
      const request = { data, contribution, target, status: directives.PMIX_LOCAL_COLLECTIVE_STATUS };
      if (takers.length > 0) takers.shift()(request);
      else requests.push(request);
    });
  // With a store in shared memory a client also asks for what a collective has brought, in case that is old.
  const directModex = (request) => (scope.fetches ? relay(request) : undefined);
  return { fence: relay, directModex, group: relay };
}

describe('Server: two nodes', () => {
  let folder, nodes;
  let jobs = 0;
  const take = ({ puppet }) => puppet.run((scope) => scope.take());
  const answer = ({ puppet }, result) => puppet.run((scope, value) => scope.answer(value), result);

  before(async () => {
    folder = mkdtempSync(join(tmpdir(), 'pmix-server-'));
    const start = async (name, rank) => ({
      name,
      ...(await startServer(relaying, {
        PMIX_SERVER_TMPDIR: mkdtempSync(join(folder, name)),
        PMIX_HOSTNAME: name,
        PMIX_SERVER_NSPACE: 'daemons',
        PMIX_SERVER_RANK: rank,
      })),
    });
    nodes = await Promise.all(['left', 'right'].map(start));
  });

  after(async () => {
    await Puppet.killAll();
    rmSync(folder, { recursive: true, force: true });
  });

  /** Starts a job whose ranks have each put an address. Without `fetches` the hosts find no remote value. */
  async function launch({ layout = { left: [0], right: [1] }, fetches = false } = {}) {
    for (const { puppet } of nodes) await puppet.run((scope, value) => (scope.fetches = value), fetches);
    const nspace = `job-${++jobs}`;
    const environments = await Promise.all(
      nodes.map(({ server, name }) => registerJob(server, nspace, layout, name)),
    );
    const clients = await Promise.all(environments.flat().map(startClient));
    for (const client of clients) {
      await client.call('put', 'address', `at ${client.proc.rank}`);
      await client.call('commit');
    }
    return clients;
  }

  it("exchanges the nodes' data in a fence", async () => {
    const clients = await launch();
    const fences = clients.map((client) => client.call('fence', undefined, { PMIX_COLLECT_DATA: true }));
    const all = Buffer.concat((await Promise.all(nodes.map(take))).map(({ data }) => data));
    await Promise.all([...nodes.map((node) => answer(node, all)), ...fences]);
    assert.equal(await clients[0].call('get', clients[1].proc, 'address'), 'at 1');
    assert.equal(await clients[1].call('get', clients[0].proc, 'address'), 'at 0');
  });

  it('fetches a remote value on demand', async () => {
    const clients = await launch({ fetches: true });
    const value = clients[0].call('get', clients[1].proc, 'address');
    const { target } = await take(nodes[0]);
    assert.deepEqual(target, { ...clients[1].proc });
    await answer(nodes[0], await nodes[1].server.dmodexRequest(target));
    assert.equal(await value, 'at 1');
  });

  it('reports a remote value that the host cannot fetch as not found', async () => {
    const clients = await launch({ fetches: true });
    const missing = assert.rejects(clients[0].call('get', clients[1].proc, 'address'), {
      code: 'PMIX_ERR_NOT_FOUND',
    });
    await take(nodes[0]);
    await answer(nodes[0], undefined);
    await missing;
  });

  it("joins the nodes' contributions to a group", async () => {
    const clients = await launch();
    const procs = clients.map(({ proc }) => proc);
    const known = clients.map((client, rank) =>
      client.run(
        async ({ role }, members, other) => {
          const group = await role.groupConstruct('across', members, {
            PMIX_GROUP_LOCAL_CID: 100 + role.self.rank,
          });
          return [group.contextId, await group.localCid(other), await role.get(other, 'address')];
        },
        procs,
        procs[1 - rank],
      ),
    );
    const requests = await Promise.all(nodes.map(take));
    await Promise.all(
      nodes.map((node, at) => answer(node, { contextId: 3, contributions: [requests[1 - at].contribution] })),
    );
    assert.deepEqual(await Promise.all(known), [
      [3n, 101n, 'at 1'],
      [3n, 100n, 'at 0'],
    ]);
  });

  if (stack.pmix >= 7) {
    it("carries a job's data to a server that does not run it", async () => {
      const [{ server: left }, { server: right }] = nodes;
      await registerJob(left, 'far', { left: [0, 1, 2] }, 'left');
      await right.registerResources({ PMIX_GROUP_JOB_INFO: await left.collectJobInfo([new Proc('far')]) });
      assert.equal(await right.get(new Proc('far'), 'PMIX_JOB_SIZE'), 3);
    });
  }

  it('does not let a fence succeed that has lost a local member', async () => {
    const clients = await launch({ layout: { left: [0, 1], right: [2] } });
    const fence = assert.rejects(clients[0].call('fence'), { name: 'PmixError' });
    // The answer to this comes after the server has seen the fence.
    await clients[0].call('get', new Proc('unknown', 0), 'key', { PMIX_IMMEDIATE: true }).catch(() => {});
    await clients[1].kill();
    assert.notEqual((await take(nodes[0])).status, 0);
    await answer(nodes[0], undefined);
    await fence;
  });
});
