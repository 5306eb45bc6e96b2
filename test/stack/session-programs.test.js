// Sessions in whole programs, started as a user would start them.
import assert from 'node:assert/strict';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { Proc } from 'pmix';
import { LocalHost } from 'pmix/host';
import { sortedLines } from '../support/output.js';
import { mpiProgram } from '../support/programs.js';
import { checkout, oversubscribe, pmixCommand, stack } from '../support/stack.js';

const example = (path) => [process.execPath, join(checkout, 'build/examples', `${path}.js`)];
const inline = (source) => [process.execPath, '--input-type=module', '--eval', source];
const twoSets = (ocean, ice) => [
  '-n',
  '4',
  '--pset',
  'ocean',
  ...ocean,
  ':',
  '-n',
  '3',
  '--pset',
  'ice',
  ...ice,
];

const launchers = { 'pmix run': [...pmixCommand, 'run'] };
if (stack.prrte) launchers.prterun = [stack.prrte.prterun, '--host', 'localhost:8', ...oversubscribe];

for (const [name, launcher] of Object.entries(launchers)) {
  describe(`the examples of sessions under ${name}`, () => {
    it('couple ocean and ice', () => {
      const climate = example('sessions/climate');
      const expected = [
        ...[0, 1, 2].map((rank) => `ice ${rank} of 3 is ${4 + rank} of 7`),
        ...[0, 1, 2, 3].map((rank) => `ocean ${rank} of 4 is ${rank} of 7`),
      ];
      assert.deepEqual(
        sortedLines([...launcher, ...twoSets(climate, climate)]),
        expected.map((line) => `${line}: water 5.5, ice -19`),
      );
    });

    it('grow and shrink', () => {
      assert.deepEqual(
        sortedLines([...launcher, '-n', '2', ...example('sessions/elastic')]),
        [2, 2, 4].map((size) => `${size} processes: 499999500000`),
      );
    });

    it('farm out tasks, grow, and survive a killed worker', () => {
      const lines = sortedLines([...launcher, '-n', '2', ...example('farm/farm')]);
      assert.deepEqual(lines, ['2 workers', '3 workers', '78498 primes', 'lost 1']);
    });

    it('launch and couple two blocks', () => {
      const lines = sortedLines([...launcher, '-n', '1', ...example('compute/launch')]);
      const ends = ['ice', 'ocean'].map((block) => `${block} on ${hostname()} ended with status 0`);
      assert.deepEqual(lines, ['coupled: ocean ocean ice', ...ends]);
    });

    it('shrink past a member that has finalized and ended without a word', () => {
      const program = inline(`
        import { Session } from 'pmix/session';
        const session = await Session.init();
        const world = await session.communicator(await session.group('mpi://WORLD'), 'quiet');
        if (world.rank !== 1) console.log(await (await world.shrink()).allgather('rank ' + world.rank).then(String));
        await session.finalize();`);
      assert.deepEqual(sortedLines([...launcher, '-n', '3', ...program]), Array(2).fill('rank 0,rank 2'));
    });
  });
}

describe('sessions', () => {
  const bare = inline(`
    import { Session } from 'pmix/session';
    const session = await Session.init({}, { singleton: true });
    const world = await session.communicator(await session.group('mpix://SHARED'), 'bare');
    const sets = (await session.psets()).map(({ kind, size }) => kind + size);
    console.log(String(await world.allgather(world.rank)), String(sets), typeof world.contextId);
    await world.free();
    await session.finalize();`);

  it('give no parent to a job that a spawned job starts by other means', () => {
    const program = `
      import { Session } from 'pmix/session';
      const session = await Session.init();
      const parent = await session.parent();
      const generation = Number(process.env.GENERATION ?? 0);
      console.log(generation + ' ' + parent?.size);
      const apps = [{ command: process.execPath, args: process.execArgv, env: { GENERATION: String(generation + 1) } }];
      if (generation === 0) await (await session.communicator(await session.group('mpi://SELF'), 'self')).spawn(apps);
      if (generation === 1) await session.client.spawn(apps, { PMIX_SPAWN_CHILD_SEP: true });
      await session.finalize();`;
    const lines = sortedLines([...pmixCommand, 'run', ...inline(program)]);
    assert.deepEqual(lines, ['0 undefined', '1 2', '2 undefined']);
  });

  it('work in a process that no launcher started', () => {
    assert.deepEqual(sortedLines(bare), ['0 world1,self1,node1 undefined']);
  });

  if (stack.openmpi === 'openmpi4') {
    it("work under Open MPI 4's mpirun, which a query would hang", () => {
      const mpirun = [stack.mpis.openmpi4.mpiexec, '--oversubscribe', '-n', '2'];
      assert.deepEqual(
        sortedLines([...mpirun, ...bare]),
        Array(2).fill('0,1 world2,self1,node2,group2 bigint'),
      );
    });
  }

  it('list what is there as the host defines and deletes sets, and keep their indices', async () => {
    const host = await LocalHost.start();
    try {
      const lister = { command: process.execPath, args: [join(checkout, 'test/programs/session-lister.js')] };
      const job = await host.launch([lister], { stdin: 0 });
      const other = await host.launch([{ command: 'sleep', args: ['60'], count: 2 }]);
      const output = job.output[Symbol.asyncIterator]();
      const ask = async (line = '') => {
        job.stdin.write(`${line}\n`);
        return JSON.parse((await output.next()).value.data);
      };
      const both = [new Proc(other.nspace), new Proc(job.nspace, 0)];
      assert.deepEqual(await ask(), []);
      await host.defineProcessSet(both, 'both');
      assert.deepEqual(await ask(), ['3 both 3']);
      await host.defineProcessSet([new Proc(other.nspace, 1)], 'far');
      assert.deepEqual(await ask(), ['3 both 3', '4 far 1']);
      await host.deleteProcessSet('both');
      assert.deepEqual(await ask(), ['4 far 1']);
      assert.deepEqual(await ask('both'), ['PMIX_ERR_NOT_FOUND']);
      assert.deepEqual(await ask('invented'), ['PMIX_ERR_NOT_FOUND']);
      await host.defineProcessSet(both.slice(1), 'both');
      assert.deepEqual(await ask(), ['3 both 1', '4 far 1']);
    } finally {
      await host.stop();
    }
  });

  if (stack.openmpi === 'openmpi6') {
    it('of Open MPI build communicators from the sets of pmix run', () => {
      const program = mpiProgram('session');
      assert.deepEqual(
        sortedLines([...pmixCommand, 'run', ...twoSets([program, 'ocean'], [program, 'ice'])]),
        [
          ...[0, 1, 2].map((rank) => `ice ${rank} of 3, sum 3, listed 1`),
          ...[0, 1, 2, 3].map((rank) => `ocean ${rank} of 4, sum 6, listed 1`),
        ],
      );
    });
  }
});
