import assert from 'node:assert/strict';
import { PmixError, Proc } from 'pmix';
import { deferred, plain, useServer } from '../support/server.js';
import { stack } from '../support/stack.js';

/** Constructs a group, and reports what the member then knows. */
async function construct(scope, id, procs, directives) {
  const group = (scope.group = await scope.role.groupConstruct(id, procs, directives));
  const cids = await Promise.all(group.members.map((member) => group.localCid(member)));
  return { members: group.members.map(String), contextId: group.contextId, cids };
}

describe('Server: groups', () => {
  const host = useServer();
  let clients, procs;

  before(async () => {
    clients = (await Promise.all([host.launch('ocean', 2), host.launch('ice', 1)])).flat();
    procs = clients.map(({ proc }) => proc);
  });

  it('gives members the context id, the local CIDs, the puts and the job data of the others', async () => {
    const requests = [];
    host.on.group = (request) => (requests.push(request), { contextId: 2n ** 53n + 1n });
    await clients[2].call('put', 'endpoint', 'tcp://ice');
    const seen = await Promise.all(
      clients.map((client, at) => client.run(construct, 'sea', procs, { PMIX_GROUP_LOCAL_CID: 10 + at })),
    );
    for (const { members, contextId, cids } of seen) {
      assert.equal(contextId, 2n ** 53n + 1n);
      assert.deepEqual(
        procs.map((proc) => cids[members.indexOf(String(proc))]),
        [10n, 11n, 12n],
      );
    }
    assert.equal(await clients[0].call('get', procs[2], 'endpoint'), 'tcp://ice');
    assert.equal(await clients[2].call('get', new Proc('ocean'), 'PMIX_JOB_SIZE'), 2);

    await Promise.all(clients.map((client) => client.run(({ group }) => group.destruct())));
    const [built, ...rest] = requests;
    assert.deepEqual([built.operation, built.id], ['construct', 'sea']);
    assert.deepEqual(built.procs.map(String).sort(), procs.map(String).sort());
    assert.equal(built.directives.PMIX_GROUP_ASSIGN_CONTEXT_ID, true);
    // libpmix 5 raises this upcall twice.
    assert.deepEqual(
      rest.map(({ operation, id }) => [operation, id]),
      [['destruct', 'sea']],
    );
  });

  it('fails every member with the status that the handler throws', async () => {
    host.on.group = () => Promise.reject(new PmixError('PMIX_ERR_NO_PERMISSIONS'));
    const directives = { PMIX_GROUP_ASSIGN_CONTEXT_ID: true };
    await Promise.all(
      clients.map((client) =>
        assert.rejects(client.run(construct, 'refused', procs, directives), {
          code: 'PMIX_ERR_NO_PERMISSIONS',
        }),
      ),
    );
  });

  if (stack.pmix < 6) return;

  const bootstrap = (id) => [
    clients[0].run(construct, id, [procs[0]], {
      PMIX_GROUP_BOOTSTRAP: 2,
      PMIX_GROUP_ADD_MEMBERS: [procs[1]],
      PMIX_GROUP_LOCAL_CID: 20,
    }),
    clients[1].run(construct, id, null, { PMIX_GROUP_LOCAL_CID: 21 }),
    clients[2].run(construct, id, [procs[2]], { PMIX_GROUP_BOOTSTRAP: 2, PMIX_GROUP_LOCAL_CID: 22 }),
  ];

  /** Answers once all three have called: each of them, or with `onlyLast` only the last. */
  function gather(result, { onlyLast = false } = {}) {
    const requests = [];
    const complete = deferred();
    host.on.group = (request) => {
      if (requests.push(request) === 3) complete.resolve();
      return onlyLast && requests.length < 3 ? deferred().promise : complete.promise.then(result);
    };
    return requests;
  }

  for (const onlyLast of [false, true]) {
    it(`releases a bootstrap when ${onlyLast ? 'only its last request is' : 'all requests are'} answered`, async () => {
      const members = procs.toReversed();
      const requests = gather(() => ({ members, contextId: onlyLast ? 8 : 9 }), { onlyLast });
      for (const seen of await Promise.all(bootstrap(`boot-${onlyLast}`))) {
        assert.deepEqual(seen, {
          members: members.map(String),
          contextId: onlyLast ? 8n : 9n,
          cids: [22n, 21n, 20n],
        });
      }
      assert.deepEqual(requests.map((request) => request.procs.length).sort(), [0, 1, 1]);
      const adder = requests.find(({ directives }) => directives.PMIX_GROUP_ADD_MEMBERS);
      assert.deepEqual(plain(adder.directives.PMIX_GROUP_ADD_MEMBERS), plain([procs[1]]));
    });
  }

  it('fails a whole bootstrap, and lets its id be used again', async () => {
    gather(() => Promise.reject(new PmixError('PMIX_ERR_BAD_PARAM')));
    await Promise.all(bootstrap('again').map((call) => assert.rejects(call, { code: 'PMIX_ERR_BAD_PARAM' })));
    gather(() => ({ members: procs, contextId: 10 }));
    for (const { cids } of await Promise.all(bootstrap('again'))) assert.deepEqual(cids, [20n, 21n, 22n]);
  });
});
