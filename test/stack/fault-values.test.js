// No JavaScript value crashes a process or leaves its role unusable. NODE_PMIX_FUZZ=SEED,ROUNDS tries others.
import assert from 'node:assert/strict';
import { Proc, Server, Tool } from 'pmix';
import { onEachLauncher } from '../support/launch.js';

const [seed, rounds] = (process.env.NODE_PMIX_FUZZ ?? '1,40').split(',').map(Number);
const settings = { seed, rounds };

/** Valid arguments for what every role has. */
function callsOfRole({ self }) {
  const directives = { PMIX_TIMEOUT: 1, 'a.b': [{ 'c.d': [self] }] };
  const options = { signal: undefined };
  return {
    get: [self, 'key', { PMIX_OPTIONAL: true, 'a.b': 1 }, options],
    getTyped: [self, 'PMIX_RANK', { PMIX_OPTIONAL: true }, options],
    getMany: [[[self, 'key']], { PMIX_OPTIONAL: true }, options],
    on: [[-5000], () => {}, { PMIX_EVENT_HDLR_NAME: 'name', PMIX_EVENT_AFFECTED_PROC: self }, options],
    events: [[-5000], directives, { limit: 1 }],
    notifyEvent: [-5001, 'PMIX_RANGE_NAMESPACE', directives, { source: self }],
    storeInternal: [self, 'key', [new Uint8Array(2)], options],
    resolvePeers: ['node', self.nspace, options],
    resolveNodes: [self.nspace, options],
    log: [{ PMIX_LOG_STDOUT: '' }, directives, options],
    getCredential: [directives, options],
    validateCredential: [new Uint8Array(8), directives, options],
    parseCpusetString: ['hwloc:0', options],
    getRelativeLocality: ['hwloc:CR0', 'hwloc:CR1', options],
    dataPack: [['text', [1, 2], self, directives], options],
    dataUnpack: [new Uint8Array(16), ['string', 'value'], options],
    dataCompress: [new Uint8Array(8192), options],
    dataDecompress: [new Uint8Array(16), options],
  };
}

function check(reports) {
  assert.deepEqual(
    reports.flatMap(({ faults }) => faults),
    [],
  );
  for (const { refused } of reports) assert.ok(refused > rounds, `only ${refused} calls were refused`);
}

const define = ({ launch, harness }) => {
  const onOneRank = async (app, scope) =>
    check((await (await launch(app, { scope: { callsOfRole, settings, ...scope } })).results())[0]);

  it('in the calls of a client and a group', () =>
    onOneRank({
      run: async (pmix) => {
        const { fuzz } = await import('../support/hostile.js');
        const { self } = pmix;
        const directives = { PMIX_TIMEOUT: 1, 'a.b': ['text'] };
        const calls = {
          ...callsOfRole(pmix),
          put: ['key', [{ 'a.b': 1n }], 'PMIX_GLOBAL'],
          commit: [{ signal: undefined }],
          fence: [[self], directives],
          allgather: ['key', [1, 2], directives],
          connect: [[self], directives],
          disconnect: [[self], directives],
          groupConstruct: [
            'id',
            [self],
            { PMIX_TIMEOUT: 1, PMIX_GROUP_LOCAL_CID: 1, PMIX_GROUP_INFO: { 'a.b': 1 } },
          ],
          groupInvite: ['invited', [self], directives],
          groupDecline: ['id', new Proc(self.nspace, 1)],
          publish: [{ key: 'value' }, directives],
          lookup: [['key'], directives],
          unpublish: [['key'], directives],
          queryInfo: [[{ keys: ['PMIX_QUERY_NAMESPACES'], qualifiers: { PMIX_NSPACE: self.nspace } }]],
          psetMembers: ['ocean'],
          spawn: [
            [{ command: '/nonexistent', args: ['a'], count: 1, env: { A: 'b' }, cwd: '/', directives }],
            directives,
          ],
          jobControl: [[self], { PMIX_JOB_CTRL_ID: 'id' }],
          allocationRequest: ['PMIX_ALLOC_EXTEND', directives],
        };
        const group = await pmix.groupConstruct('kept', [self], { PMIX_GROUP_LOCAL_CID: 1 });
        const ofGroup = { localCid: [self], info: [self, 'a.b'], fence: [directives], allgather: ['key', 1] };
        const reports = [await fuzz(group, ofGroup, settings), await fuzz(pmix, calls, settings)];
        pmix.put('last', 'intact');
        await pmix.commit();
        assert.deepEqual([await pmix.get(self, 'last'), await pmix.psets()], ['intact', []]);
        return reports;
      },
    }));

  it('in the calls of a tool', async () => {
    const { pid } = await harness();
    const main = async () => {
      const { fuzz } = await import('../support/hostile.js');
      for (const name of Object.keys(process.env)) if (name.startsWith('PMIX_')) delete process.env[name];
      const tool = await Tool.attach({ pid });
      const nobody = new Proc('nobody', 0);
      const calls = {
        ...callsOfRole(tool),
        processes: [nobody],
        groupMembers: ['id'],
        signal: [[nobody], 'SIGCONT'],
        iofPull: [[nobody], ['stdout'], { 'a.b': 1 }, { limit: 1 }],
        iofPush: [[nobody], 'text', { 'a.b': 1 }],
        spawn: [[{ command: '/nonexistent', args: ['a'] }], { 'a.b': 1 }],
      };
      const report = await fuzz(tool, calls, settings);
      assert.deepEqual(await tool.psets(), []);
      await tool.detach();
      return [report];
    };
    await onOneRank({ main }, { pid });
  });

  it('in the calls of a server', () =>
    onOneRank({
      main: async () => {
        const { fuzz } = await import('../support/hostile.js');
        for (const name of Object.keys(process.env)) if (name.startsWith('PMIX_')) delete process.env[name];
        const server = await Server.start({});
        const proc = new Proc('job', 0);
        const info = { PMIX_JOB_SIZE: 1, PMIX_PROC_INFO_ARRAY: { PMIX_RANK: 0, 'a.b': 1 } };
        const calls = {
          ...callsOfRole(server),
          registerNspace: ['job', 1, info],
          registerClient: [proc, { uid: 1, gid: 1 }],
          setupFork: [proc, { A: 'b' }],
          generateRegex: ['n1,n2'],
          generatePpn: ['0,1;2'],
          registerResources: [{ 'a.b': 1 }],
          deregisterResources: [{ 'a.b': 1 }],
          setupApplication: ['job', { 'a.b': 1 }],
          iofDeliver: [proc, 'stdout', new Uint8Array(0), { 'a.b': 1 }],
          defineProcessSet: [[proc], 'ocean'],
          deleteProcessSet: ['ocean'],
          generateCpuset: ['hwloc:0'],
          deregisterClient: [proc],
          deregisterNspace: ['job'],
        };
        const report = await fuzz(server, calls, settings);
        await server.registerNspace('last', 0, { PMIX_JOB_SIZE: 3 });
        assert.equal(await server.get(new Proc('last'), 'PMIX_JOB_SIZE'), 3);
        await server.finalize();
        return [report];
      },
    }));
};

onEachLauncher('hostile values', define, { only: ['local'] });
