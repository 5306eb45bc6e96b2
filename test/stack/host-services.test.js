// What the local host does for its clients.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { onEachLauncher } from '../support/launch.js';
import { until } from '../support/run.js';
import { stack } from '../support/stack.js';

const codeOf = (promise) =>
  promise.then(
    () => 'ok',
    (error) => error.code ?? error.message,
  );

async function ask(pmix, key, qualifiers) {
  const answers = await pmix.queryInfo([
    { keys: [key], qualifiers: { ...qualifiers, PMIX_QUERY_REFRESH_CACHE: true } },
  ]);
  return answers[key];
}

async function eventAbout(events, nspace) {
  for (;;) {
    const { info } = (await events.next()).value;
    if (info.PMIX_EVENT_AFFECTED_PROC.nspace === nspace) return info;
  }
}

/* global sleep, constants, required, typed, Proc -- given to the ranks by pmix/testing */
const scope = { codeOf, ask, eventAbout };

onEachLauncher(
  'the local host',
  ({ run, launch, harness }) => {
    it('gives all four levels of job data, and all five ranks', async () => {
      const earlier = await launch([{ count: 2, run: (_, { receive }) => receive() }]);
      const sessionId = (await harness()).pid;
      async function report(pmix) {
        const { existsSync } = await import('node:fs');
        const read = (proc, names, directives) =>
          Promise.all(names.split(' ').map((name) => pmix.get(proc, `PMIX_${name}`, directives)));
        const appNumber = await pmix.get(pmix.self, 'PMIX_APPNUM');
        const ofApp = { PMIX_APP_INFO: true, PMIX_APPNUM: appNumber };
        const ofNode = { PMIX_NODE_INFO: true, PMIX_NODEID: 0 };
        const ofSession = { PMIX_SESSION_INFO: true, PMIX_SESSION_ID: sessionId };
        assert.ok((await pmix.get(pmix.job, 'PMIX_UNIV_SIZE', ofSession)) >= 5);
        assert.ok(existsSync(await pmix.get(pmix.self, 'PMIX_PROCDIR')));
        assert.deepEqual(
          await pmix.resolvePeers(null, pmix.job.nspace),
          [0, 1, 2].map((rank) => new Proc(pmix.job.nspace, rank)),
        );
        return {
          ranks: await read(pmix.self, 'GLOBAL_RANK APP_RANK LOCAL_RANK NODE_RANK'),
          app: [appNumber, ...(await read(pmix.job, 'APP_SIZE APPLDR WDIR', ofApp))],
          job: await read(pmix.job, 'JOB_SIZE JOB_NUM_APPS NPROC_OFFSET LOCAL_PEERS'),
          node: [
            await pmix.get(pmix.self, 'PMIX_HOSTNAME'),
            ...(await read(pmix.job, 'NODE_SIZE LOCAL_SIZE', ofNode)),
          ],
          sets: await pmix.get(pmix.self, 'PMIX_PSET_NAMES'),
        };
      }
      const job = await launch(
        [
          { run: report, pset: 'ocean', cwd: '/usr' },
          { run: report, pset: 'ice', cwd: '/', count: 2 },
        ],
        { scope: { sessionId }, direct: true },
      );
      const shared = { job: [3, 2, 2, '0,1,2'], node: [hostname().split('.')[0], 5, 3] };
      assert.deepEqual(await job.results(), [
        { ranks: [2, 0, 0, 2], app: [0, 1, 0, '/usr'], sets: 'ocean', ...shared },
        { ranks: [3, 0, 1, 3], app: [1, 2, 1, '/'], sets: 'ice', ...shared },
        { ranks: [4, 1, 2, 4], app: [1, 2, 1, '/'], sets: 'ice', ...shared },
      ]);
      earlier.send();
      await earlier.results();
    });

    it('keeps published values by range and persistence', async () => {
      const first = await launch(
        [
          {
            count: 2,
            run: async (pmix, { rank, send, receive, barrier }) => {
              if (rank === 1) {
                const late = await pmix.lookup('late', { PMIX_WAIT: 0 });
                assert.deepEqual([late.value, late.type, late.proc.rank], [7, 'uint16', 0]);
                assert.equal(await codeOf(pmix.publish({ fresh: 1, late: 2 })), 'PMIX_ERR_DUPLICATE_KEY');
                await pmix.unpublish('late');
                assert.equal(await codeOf(pmix.lookup('late')), 'ok');
                assert.equal(await codeOf(pmix.lookup('fresh')), 'PMIX_ERR_NOT_FOUND');
                assert.equal(
                  await codeOf(pmix.lookup('never', { PMIX_WAIT: 0, PMIX_TIMEOUT: 1 })),
                  'PMIX_ERR_TIMEOUT',
                );
                assert.equal((await pmix.lookup('inside')).value, 'job');
                return barrier();
              }
              await pmix.publish({ inside: 'job' }, { PMIX_RANGE: 'PMIX_RANGE_NAMESPACE' });
              await pmix.publish({ once: 1 }, { PMIX_PERSISTENCE: 'PMIX_PERSIST_FIRST_READ' });
              await pmix.publish({ lasting: 1 }, { PMIX_PERSISTENCE: 'PMIX_PERSIST_SESSION' });
              await pmix.publish({ withdrawn: 1 });
              await pmix.unpublish('withdrawn');
              await pmix.publish({ late: typed('uint16', 7) });
              await barrier();
              send();
              await receive();
            },
          },
        ],
        { scope },
      );
      await first.ranks[0].receive();
      const second = await launch([
        {
          run: async (pmix, { send, receive }) => {
            const visible = async () =>
              (await pmix.lookup(['inside', 'once', 'lasting', 'withdrawn', 'late'])).map(({ key }) => key);
            send([await visible(), await visible()]);
            await receive();
            return visible();
          },
        },
      ]);
      assert.deepEqual(await second.ranks[0].receive(), [
        ['once', 'lasting', 'late'],
        ['lasting', 'late'],
      ]);
      first.ranks[0].send();
      await first.results();
      second.send();
      assert.deepEqual(await second.results(), [['lasting']]);
    });

    it('spawns, controls and reports on jobs', async () => {
      await run(
        1,
        async (pmix) => {
          const ends = pmix.events('PMIX_EVENT_JOB_END');
          await ends.ready;
          const watched = { PMIX_NOTIFY_COMPLETION: true };
          const refusal = (app, directives) => codeOf(pmix.spawn([{ command: 'true', ...app }], directives));
          assert.equal(await refusal({ command: 'no-such-program' }), 'PMIX_ERR_JOB_EXE_NOT_FOUND');
          assert.equal(await refusal({ cwd: '/nowhere' }), 'PMIX_ERR_JOB_WDIR_NOT_FOUND');
          assert.equal(await refusal({}, { PMIX_HOST: 'elsewhere:2' }), 'PMIX_ERR_JOB_FAILED_TO_MAP');
          assert.equal(await refusal({}, { PMIX_MAPBY: required('core') }), 'PMIX_ERR_NOT_SUPPORTED');

          const test = ['-c', '[ "$A,$B,${HOME-unset}" = "1:2,3,unset" ] && exit 7'];
          const failing = await pmix.spawn([{ command: 'sh', args: test, env: { A: '1' } }], {
            ...watched,
            PMIX_APPEND_ENVAR: { name: 'A', value: '2', separator: ':' },
            PMIX_SET_ENVAR: { name: 'B', value: '3' },
            PMIX_UNSET_ENVAR: 'HOME',
          });
          assert.equal((await eventAbout(ends, failing.nspace)).PMIX_EXIT_CODE, 7);

          const sleepers = {
            command: 'sleep',
            args: ['100'],
            count: 2,
            directives: { PMIX_PSET_NAME: 'asleep' },
          };
          const child = await pmix.spawn([sleepers], { PMIX_JOB_RECOVERABLE: true });
          const [first, second] = [0, 1].map((rank) => new Proc(child.nspace, rank));
          assert.equal(await ask(pmix, 'PMIX_QUERY_NAMESPACES'), `${pmix.job.nspace},${child.nspace}`);
          assert.deepEqual(await pmix.psetMembers('asleep'), [first, second]);

          await pmix.jobControl([first, pmix.self], { PMIX_JOB_CTRL_DEFINE_PSET: 'mixed' });
          assert.deepEqual(await pmix.psetMembers('mixed'), [first, pmix.self]);

          const exits = pmix.events('PMIX_EVENT_PROC_TERMINATED');
          await exits.ready;
          await pmix.jobControl([second], { PMIX_JOB_CTRL_SIGNAL: 15 });
          assert.equal((await eventAbout(exits, child.nspace)).PMIX_EXIT_CODE, 143);
          const table = await ask(pmix, 'PMIX_QUERY_PROC_TABLE', { PMIX_NSPACE: child.nspace });
          const { PMIX_PROC_STATE_RUNNING: running, PMIX_PROC_STATE_ABORTED_BY_SIG: killed } =
            constants.procStates;
          assert.deepEqual(
            table.map(({ proc, state }) => [proc, state]),
            [
              [first, running],
              [second, killed],
            ],
          );

          assert.equal(await ask(pmix, 'PMIX_EXIT_CODE', { PMIX_PROCID: second }), 143);

          const { readFileSync } = await import('node:fs');
          const isStopped = () => readFileSync(`/proc/${table[0].pid}/stat`, 'utf8').includes(') T');
          await pmix.jobControl([child], { PMIX_JOB_CTRL_PAUSE: true });
          while (!isStopped()) await sleep(10);
          await pmix.jobControl([child], { PMIX_JOB_CTRL_RESUME: true });
          while (isStopped()) await sleep(10);
          assert.equal(
            await codeOf(pmix.jobControl([new Proc('nobody')], { PMIX_JOB_CTRL_KILL: true })),
            'PMIX_ERR_NOT_FOUND',
          );
          await pmix.jobControl([child], { PMIX_JOB_CTRL_KILL: true });
          await eventAbout(ends, child.nspace);
          assert.deepEqual(await pmix.psets(), ['mixed']);
        },
        { scope },
      );
    });

    it('connects a parent and its children, who read each other with and without a fence', async () => {
      const child = `
        import { Client } from 'pmix';
        const pmix = await Client.init();
        const parent = await pmix.get(pmix.self, 'PMIX_PARENT_ID');
        const both = [{ nspace: parent.nspace, rank: pmix.job.rank }, pmix.job];
        await pmix.connect(both);
        pmix.put('answer', (await pmix.get(parent, 'question')) + pmix.self.rank);
        await pmix.commit();
        await pmix.fence(both, { PMIX_COLLECT_DATA: true });
        await pmix.disconnect(both);
        await pmix.finalize();`;
      const [seen] = await run(
        1,
        async (pmix) => {
          pmix.put('question', 40);
          await pmix.commit();
          const args = ['--input-type=module', '--eval', child];
          const job = await pmix.spawn([{ command: process.execPath, args, count: 2 }]);
          await pmix.connect([pmix.job, job]);
          await pmix.fence([pmix.job, job], { PMIX_COLLECT_DATA: true });
          const answers = await pmix.getMany([0, 1].map((rank) => [new Proc(job.nspace, rank), 'answer']));
          const size = await pmix.get(job, 'PMIX_JOB_SIZE');
          await pmix.disconnect([pmix.job, job]);
          return [size, ...answers];
        },
        { scope: { child } },
      );
      assert.deepEqual(seen, [2, 40, 41]);
    });

    it('lists groups while they exist, each with a context id of its own', async () => {
      await run(
        2,
        async (pmix, { barrier }) => {
          const form = (id) => pmix.groupConstruct(id, [pmix.job], { PMIX_GROUP_ASSIGN_CONTEXT_ID: true });
          const [one, two] = [await form('one'), await form('two')];
          assert.notEqual(one.contextId, two.contextId);
          assert.equal(await ask(pmix, 'PMIX_QUERY_GROUP_NAMES'), 'one,two');
          assert.deepEqual(
            await ask(pmix, 'PMIX_QUERY_GROUP_MEMBERSHIP', { PMIX_GROUP_ID: 'two' }),
            two.members,
          );
          await barrier();
          await one.destruct();
          assert.equal(await ask(pmix, 'PMIX_QUERY_GROUP_NAMES'), 'two');
        },
        { scope },
      );
    });

    if (stack.pmix >= 6) {
      it('tells a leader of a dead member, and forms the group without it if asked to', async () => {
        const lead = async (pmix, { rank }) => {
          if (rank === 2) return undefined;
          if (rank === 1)
            return (await pmix.groupConstruct('rest', null, { PMIX_GROUP_OPTIONAL: true })).members.length;
          const adding = { PMIX_GROUP_BOOTSTRAP: 1, PMIX_GROUP_ADD_MEMBERS: [new Proc('nobody', 0)] };
          assert.equal(await codeOf(pmix.groupConstruct('none', [pmix.self], adding)), 'PMIX_ERR_NOT_FOUND');
          const failures = pmix.events('PMIX_GROUP_MEMBER_FAILED');
          await failures.ready;
          const { members } = await pmix.groupConstruct('rest', [pmix.self], {
            PMIX_GROUP_BOOTSTRAP: 1,
            PMIX_GROUP_ADD_MEMBERS: pmix.peers,
            PMIX_GROUP_OPTIONAL: true,
            PMIX_GROUP_NOTIFY_TERMINATION: true,
          });
          assert.equal((await eventAbout(failures, pmix.job.nspace)).PMIX_EVENT_AFFECTED_PROC.rank, 2);
          return members.length;
        };
        assert.deepEqual(await run(3, lead, { scope, direct: true }), [2, 2, undefined]);
      });
    }

    it('fails a fence that a dead rank was part of', async () => {
      const job = await launch(
        [
          {
            count: 3,
            run: async (pmix, { rank, barrier }) => {
              const deaths = pmix.events('PMIX_EVENT_PROC_TERMINATED');
              await deaths.ready;
              await barrier();
              if (rank === 2) process.kill(process.pid, 'SIGKILL');
              await eventAbout(deaths, pmix.job.nspace);
              const code = await codeOf(pmix.fence(null, { PMIX_TIMEOUT: 20 }));
              await pmix.fence([0, 1].map((living) => new Proc(pmix.job.nspace, living)));
              return code;
            },
          },
        ],
        { scope, recoverable: true, direct: true },
      );
      const { status, ranks } = await job.wait();
      assert.equal(status, 137);
      const codes = ranks.slice(0, 2).map(({ value, error }) => value ?? String(error));
      assert.deepEqual(codes, Array(2).fill('PMIX_ERR_PARTIAL_SUCCESS'));
    });

    it("writes a rank's log entries to its output, and removes the files that it registers", async () => {
      const job = await launch([
        {
          run: async (pmix) => {
            const [{ writeFileSync }, { tmpdir }] = [await import('node:fs'), await import('node:os')];
            const file = `${tmpdir()}/registered-${process.pid}`;
            writeFileSync(file, '');
            await pmix.jobControl(null, { PMIX_REGISTER_CLEANUP: file });
            await pmix.log({ PMIX_LOG_STDERR: 'logged\n' });
            return file;
          },
        },
      ]);
      const { stderr, ranks } = await job.wait();
      assert.equal(ranks[0].error, undefined);
      assert.equal(stderr, 'logged\n');
      await until(() => !existsSync(ranks[0].value), 'the file had gone');
    });
  },
  { only: ['local'] },
);
