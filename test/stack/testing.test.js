import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PmixError, Proc, typed } from 'pmix';
import { Harness, JobTimeoutError, RankError } from 'pmix/testing';
import { onEachLauncher } from '../support/launch.js';
import { program } from '../support/programs.js';
import { until } from '../support/tool.js';
import { blockUntilGone } from '../support/waits.js';

onEachLauncher('pmix/testing', ({ launcher, run, launch, harness }) => {
  it('brings back what each rank returns, with its classes', async () => {
    const offset = 10n;
    const shift = (rank) => BigInt(rank) + offset;
    const results = await run(
      3,
      async (pmix, { rank, size, barrier }) => {
        await barrier();
        const { stack } = await import('../support/stack.js');
        const error = new PmixError('PMIX_ERR_TIMEOUT');
        const all = await pmix.allgather('n', shift(rank));
        return {
          self: pmix.self,
          size,
          all,
          error,
          stack: stack.name,
          map: new Map([[1, typed('uint8', 2)]]),
        };
      },
      { scope: { offset, shift } },
    );
    for (const [rank, { error, ...result }] of results.entries()) {
      assert.deepEqual(result, {
        self: new Proc(results[0].self.nspace, rank),
        size: 3,
        all: [10n, 11n, 12n],
        stack: process.env.NODE_PMIX_TEST_STACK,
        map: new Map([[1, typed('uint8', 2)]]),
      });
      assert.ok(error instanceof PmixError);
      assert.equal(error.code, 'PMIX_ERR_TIMEOUT');
    }
  });

  it("throws a rank's assertion with its rank and line, while the others wait for it", async () => {
    const line = Number(/:(\d+):\d+/.exec(new Error().stack)[1]);
    const failing = run(3, async (pmix) => {
      assert.equal(pmix.self.rank % 2, 0);
      await pmix.fence();
    });
    await assert.rejects(failing, (error) => {
      assert.ok(error instanceof RankError && error.cause instanceof assert.AssertionError, error);
      assert.deepEqual([error.rank, error.actual, error.expected], [1, 1, 0]);
      assert.ok(error.stack.includes(`testing.test.js:${line + 2}:`), error.stack);
      return true;
    });
  });

  if (launcher === 'prrte') {
    it('replaces the DVM after ranks were killed, and keeps it after a mere failure', async () => {
      const serverAfter = async (app) => {
        await assert.rejects((await launch(app)).results(), RankError);
        await run(1, () => {});
        return (await harness()).pid;
      };
      await run(1, () => {});
      const { pid } = await harness();
      assert.equal(await serverAfter({ command: 'false' }), pid);
      const leaveOneWaiting = (_, { rank, receive }) => (rank === 0 ? receive() : assert.fail());
      assert.notEqual(await serverAfter({ count: 2, run: leaveOneWaiting }), pid);
    });
  }

  it('gives output and status for each rank of several commands', async () => {
    const script = 'echo "$PMIX_RANK $1 $WORD $PWD"; printf oops >&2; exit $2';
    const app = (word, status) => ({ command: 'sh', args: ['-c', script, 'sh', word, status], cwd: '/usr' });
    const job = await launch(
      [
        { ...app(':', '0'), count: 2 },
        { ...app('"a b"', '3'), env: { WORD: 'own' } },
      ],
      {
        env: { WORD: 'all' },
        recoverable: true,
      },
    );
    const { ranks } = await job.wait();
    assert.deepEqual(
      ranks.map(({ status, stdout, stderr }) => [status, stdout, stderr]),
      [
        [0, '0 : all /usr\n', 'oops'],
        [0, '1 : all /usr\n', 'oops'],
        [3, '2 "a b" own /usr\n', 'oops'],
      ],
    );
    await assert.rejects(job.results(), { name: 'RankError', rank: 2, message: /status 3.*oops/s });
  });

  it('passes messages, and pauses, delays and kills a rank of a recoverable job', async () => {
    const launched = Date.now();
    const main = async ({ rank, send, receive }) => {
      send(Date.now());
      send((await receive()) + rank);
      return receive();
    };
    const job = await launch({ count: 2, main }, { recoverable: true, delays: { 1: 300 } });
    assert.ok((await job.receive())[1] - launched >= 300);
    const paused = job.ranks[0].pause(200);
    assert.equal(await job.ranks[0].state(), 'is stopped');
    await paused;
    job.send(5);
    assert.deepEqual(await job.receive(), [5, 6]);
    job.ranks[1].kill();
    await assert.rejects(job.ranks[1].receive(), /Rank 1 was killed by SIGKILL before its function returned/);
    await sleep(200);
    job.send('alive');
    const { ranks } = await job.wait();
    assert.deepEqual([ranks[0].value, ranks[0].status, ranks[1].signal], ['alive', 0, 'SIGKILL']);
  });

  it("keeps a rank's last words when the test writes to it after its end", async () => {
    const main = async ({ send, receive }) => (send(), await receive(), send('bye'), 'result');
    const job = await launch({ main });
    await job.receive();
    job.send();
    blockUntilGone(job.ranks[0].pid, 5000);
    job.send('too late');
    assert.deepEqual([await job.results(), await job.receive()], [['result'], ['bye']]);
  });

  for (const direct of [false, true]) {
    it(`blames the ${direct ? 'direct ' : ''}rank that failed, not those that the launcher then ended`, async () => {
      const main = async ({ send, receive }) => (send(), process.exit(await receive()));
      const job = await launch({ count: 3, main }, { direct });
      await job.receive();
      job.ranks[1].send(3);
      for (const { pid } of job.ranks) blockUntilGone(pid, 5000);
      await assert.rejects(job.results(), { name: 'RankError', rank: 1, message: /status 3/ });
    });
  }

  it('says on a time-out where each rank hangs, and leaves none of them', async () => {
    const hang = async (pmix, { rank, receive }) => (rank < 2 ? pmix.fence() : receive());
    const job = await launch({ count: 3, run: hang });
    for (const rank of job.ranks) {
      for (let state; !/fence|receive/.test((state = await rank.state())); await sleep(20))
        if (/killed|ended/.test(state)) await job.results();
    }
    job.setTimeout(1);
    await assert.rejects(job.wait(), (error) => {
      assert.ok(error instanceof JobTimeoutError);
      assert.match(error.message, /rank 0, 1: waits in fence\n {2}rank 2: waits in context.receive/);
      return true;
    });
    for (const { pid } of job.ranks) while (existsSync(`/proc/${pid}/cwd`)) await sleep(20);
  });

  for (const direct of [false, true]) {
    it(`shows the native stack of a ${direct ? 'direct ' : ''}command that runs out of time`, async () => {
      const flag = join((await harness()).tmpdir, `waiting-${direct}`);
      const job = await launch({ count: 2, command: program('waiting'), args: [flag] }, { direct });
      await until(() => existsSync(`${flag}.0`) && existsSync(`${flag}.1`));
      job.setTimeout(1);
      await assert.rejects(job.wait(), ({ message, stacks }) => {
        assert.match(
          message,
          /rank 0(, 1)?: is .*\n( {4}.*\n)* {4}wait_for_peer at waiting\.c:\d+\n {4}main /,
        );
        assert.deepEqual(
          stacks.map((frames) => frames.at(-1).split(' ')[0]),
          ['main', 'main'],
        );
        return true;
      });
    });
  }

  if (launcher === 'local') {
    it('goes on serving after jobs that were killed in a fence', async () => {
      const hang = (pmix, { rank, send, receive }) => (send(), rank < 2 ? pmix.fence() : receive());
      for (let round = 0; round < 8; round++) {
        const job = await launch({ count: 3, run: hang });
        await job.receive();
        await job.kill();
      }
      assert.deepEqual(await run(2, (pmix, { rank }) => pmix.allgather('rank', rank)), [
        [0, 1],
        [0, 1],
      ]);
    });
  }

  it('starts direct ranks, which the launcher knows by their own pid', async () => {
    const job = await launch({ count: 2, run: (pmix) => [pmix.self.nspace, process.pid] }, { direct: true });
    assert.deepEqual(
      await job.results(),
      job.ranks.map(({ pid }) => [job.nspace, pid]),
    );
    const echo = await launch(
      { command: 'printenv', args: ['WORD'], env: { WORD: 'a b' } },
      { direct: true },
    );
    assert.equal((await echo.wait()).stdout, 'a b\n');
  });

  it('says what is wrong with a launch, and takes the next', async () => {
    const mistakes = [
      [{ command: 'true', cuont: 2 }, {}, /apps\[0\] has no field 'cuont'/],
      [{ command: 'true', count: 0 }, {}, /count takes a whole number from 1 to 4096; got 0/],
      [[], {}, /size takes a whole number/],
      [{ command: 'true', run: () => {} }, {}, /either a command, or a function/],
      [{ run: Math.max }, {}, /has no source/],
      [{ command: 'true', env: { A: 1 } }, {}, /env\.A takes a string/],
      [{ command: 'true' }, { delays: { 1: 5 } }, /A rank in the option delays/],
      [{ run: () => {} }, { scope: { nested: [() => {}] } }, /could not be cloned/],
    ];
    for (const [apps, options, message] of mistakes) await assert.rejects(launch(apps, options), { message });
    await assert.rejects((await launch({ command: '/nonexistent' })).results(), /status 127.*ENOENT/s);
    const method = {
      async main({ rank }) {
        return rank;
      },
    };
    assert.deepEqual(await (await launch(method)).results(), [0]);
  });

  it('hangs up on a caller that has no key', async () => {
    const stranger = connect(join((await harness()).tmpdir, 'harness'));
    stranger
      .on('error', () => {})
      .resume()
      .write('0'.repeat(128));
    await once(stranger, 'close');
    assert.deepEqual(await run(1, (pmix) => pmix.size), [1]);
  });

  it('leaves no process or file when the test process is killed', async () => {
    const script = `
      import { startHarness } from './test/support/launch.js';
      const harness = await startHarness('${launcher}');
      const escape = ['-c', 'setsid sleep 600 & echo $!; exec sleep 600'];
      const job = await harness.launch([{ command: 'sh', args: escape }, { main: ({ receive }) => receive() }]);
      while (job.ranks[0].stdout.length === 0) await new Promise((resolve) => setTimeout(resolve, 20));
      job.ranks[1].kill('SIGSTOP');
      process.send([harness.tmpdir, harness.pid, Number(job.ranks[0].stdout), ...job.ranks.map(({ pid }) => pid)]);`;
    const test = spawn(process.execPath, ['--input-type=module', '-e', script], { stdio: [0, 1, 2, 'ipc'] });
    const [[folder, ...pids]] = await once(test, 'message');
    const left = () => [folder, ...pids.map((pid) => `/proc/${pid}/exe`)].filter(existsSync);
    assert.equal(left().length, 5);
    test.kill('SIGKILL');
    while (left().length > 0) await sleep(20);
  });

  if (launcher !== 'slurm') {
    it('runs jobs side by side, with process sets', async () => {
      const idle = (pmix, { receive }) => receive();
      const first = await launch([
        { run: idle, pset: 'ocean', count: 2 },
        { run: idle, pset: 'ice' },
      ]);
      const [members] = await run(1, (pmix) => pmix.psetMembers('ice'));
      assert.deepEqual(members, [new Proc(first.nspace, 2)]);
      first.send('done');
      assert.deepEqual(await first.results(), ['done', 'done', 'done']);
    });
  }
});

describe('Harness.start', () => {
  it('names what is missing or wrong', async () => {
    await assert.rejects(
      Harness.start({ env: { PATH: '/nowhere' } }),
      /no `prte` on PATH.*launcher: 'local'/,
    );
    await assert.rejects(
      Harness.start({ launcher: 'mpirun' }),
      /takes 'prrte', 'local' or 'slurm'; got 'mpirun'/,
    );
    await assert.rejects(Harness.start({ launcher: 'local', hosts: ['n1'] }), /are for 'prrte'/);
  });
});
