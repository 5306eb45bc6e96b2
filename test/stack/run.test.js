// Real programs under `pmix run`.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { mpiProgram, program } from '../support/programs.js';
import { client, run, runLines, shell, startRun } from '../support/run.js';
import { checkout, stack } from '../support/stack.js';

/** libpmix has lines of its own for a rank that ends while it connects, or while it is being answered. */
const withoutLostRanks = (stderr) =>
  stderr.replaceAll(/^\[\S+\] (PMIX ERROR.*connection_hdlr|pmix_ptl_base: send_msg: write failed).*\n/gm, '');

describe('pmix run', () => {
  it('runs the coupled example', async () => {
    const lines = await runLines([
      '-n',
      4,
      process.execPath,
      join(checkout, 'build/examples/coupled/ocean.js'),
    ]);
    const contextId = /context id (\d+)/.exec(lines[0])[1];
    const method = stack.pmix >= 6 ? 'bootstrap' : 'portable-bootstrap';
    const members = ['ocean 0', 'ocean 1', 'ocean 2', 'ocean 3', 'ice 0', 'ice 1', 'ice 2'];
    const rest = `of 7 by ${method}, context id ${contextId}, local CIDs 100 101 102 103 200 201 202`;
    assert.deepEqual(lines, members.map((member, rank) => `${member}: rank ${rank} ${rest}`).sort());
  });

  it('gives namespaces that keys can be made from', async () => {
    const rank = client(async (pmix) => {
      const key = `${pmix.self.nspace}-${pmix.self.rank}`;
      await pmix.put(key, 7);
      await pmix.commit();
      console.log(await pmix.get(pmix.self, key));
      await pmix.finalize();
    });
    assert.deepEqual(await runLines(rank), ['7']);
  });

  const waiter = client(async (pmix) => {
    await pmix.fence().catch(() => {});
    setInterval(() => {}, 1000);
  });
  const failures = {
    aborts: [client((pmix) => pmix.abort(256, 'no\nice')), 1, 'aborted with status 256: "no\\nice"'],
    'exits without finalizing': [client(() => process.reallyExit(0)), 1, 'exited without finalizing'],
    'never initialises': [['true'], 1, 'exited without initialising, which leaves its peers waiting'],
  };
  for (const [name, [culprit, expected, words]] of Object.entries(failures)) {
    it(`ends the job when a rank ${name}`, async () => {
      const { status, stderr } = await run([...waiter, ':', ...culprit]);
      const report = withoutLostRanks(stderr).replace(/\(.*, pid \d+\) /, '');
      assert.equal(report, `pmix run: rank 1 ${words}\n`);
      assert.equal(status, expected);
    });
  }

  it('survives ending many ranks that wait in a fence', async () => {
    // The variable makes a use of freed memory fatal.
    const { status, stdout } = await run(['-n', 12, program('abort-in-fence')], {
      env: { MALLOC_PERTURB_: '165' },
    });
    assert.deepEqual([status, stdout], [3, '']);
  });

  it('ends a job whose spawned job fails, and tags the output of both', async () => {
    const parent = client(async (pmix) => {
      await pmix.spawn([{ command: 'sh', args: ['-c', 'echo $A; exit 5'] }]);
      setInterval(() => {}, 1000);
    });
    const { status, stdout, stderr } = await run(['--tag-output', '-x', 'A=inherited', ...parent]);
    assert.match(stderr, /^pmix run: rank 0 of job \S+@2 \(sh, pid \d+\) exited with status 5\n$/);
    assert.deepEqual([status, stdout], [5, '[2:0] inherited\n']);
  });

  it('ends the jobs that a failed job spawned, but for those set apart', async () => {
    const parent = client(async (pmix) => {
      const appOf = (script) => [{ command: 'sh', args: ['-c', script] }];
      await pmix.spawn(appOf('sleep 100; echo attached'), { PMIX_NOTIFY_COMPLETION: true });
      const outlive = `while kill -s 0 ${process.pid} 2>/dev/null; do sleep 0.1; done; sleep 0.3; echo apart`;
      await pmix.spawn(appOf(outlive), { PMIX_SPAWN_CHILD_SEP: true });
      process.exit(6);
    });
    const { status, stdout, stderr } = await run(parent);
    assert.match(stderr, /^pmix run: rank 0 \(node, pid \d+\) exited with status 6\n$/);
    assert.deepEqual([status, stdout], [6, 'apart\n']);
  });

  for (const apart of [false, true]) {
    it(`times out a spawned job that outlasts its parent${apart ? ', also one set apart' : ''}`, async () => {
      const parent = client(async (pmix) => {
        await pmix.spawn([{ command: 'sleep', args: ['100'] }], {
          PMIX_SPAWN_CHILD_SEP: !!process.env.APART,
        });
        await pmix.finalize();
      });
      const { status, stderr } = await run(['--timeout', '3', '-x', `APART=${apart ? 1 : ''}`, ...parent]);
      assert.deepEqual([status, stderr], [124, 'pmix run: the job did not end within 3 s\n']);
    });
  }

  it('ends a job whose spawned job has itself terminated', async () => {
    const child = client(
      (pmix) => (pmix.jobControl(null, { PMIX_JOB_CTRL_TERMINATE: true }), void setInterval(() => {}, 1000)),
    );
    const parent = client(async (pmix) => {
      const [command, ...args] = JSON.parse(process.env.CHILD);
      await pmix.spawn([{ command, args }]);
      setInterval(() => {}, 1000);
    });
    assert.equal((await run(['-x', `CHILD=${JSON.stringify(child)}`, ...parent])).status, 143);
  });

  it('keeps a rank until its last clone has gone', async () => {
    const clone = client(async (pmix) => {
      process.send('connected');
      await new Promise((resolve) => process.once('disconnect', resolve));
      await new Promise((resolve) => setTimeout(resolve, 1500));
      console.log(`clone of rank ${pmix.self.rank} of ${await pmix.get(pmix.job, 'PMIX_JOB_SIZE')}`);
    });
    const original = client(async () => {
      const { spawn } = await import('node:child_process');
      const [command, ...words] = JSON.parse(process.env.CLONE);
      spawn(command, words, { stdio: [0, 1, 2, 'ipc'] }).on('message', () => process.exit(0));
    });
    const env = { CLONE: JSON.stringify(clone) };
    assert.deepEqual(await runLines(original, { env }), ['clone of rank 0 of 1']);
  });

  if (stack.pmix >= 6) {
    it("counts the members of a C program's bootstrap", async () => {
      assert.deepEqual(
        await runLines(['-n', 4, program('bare-bootstrap')]),
        Array(4).fill('formed, 4 members'),
      );
    });
  } else {
    it("refuses a C program's bootstrap, which libpmix would get wrong", async () => {
      assert.deepEqual(await runLines([program('bare-bootstrap')]), ['unsupported, 0 members']);
    });
  }

  if (stack.openmpi) {
    it(`runs ${stack.openmpi} programs, and ends with the status of MPI_Abort`, async () => {
      const layout = mpiProgram('layout');
      assert.deepEqual(await runLines(['-n', 2, layout, ':', layout]), [
        '0 of 3: sum 3, local 3, app 0',
        '1 of 3: sum 3, local 3, app 0',
        '2 of 3: sum 3, local 3, app 1',
      ]);
      const { status, stderr } = await run(['-n', 2, layout, 1, 42]);
      assert.match(stderr, /pmix run: rank 1 \(layout, pid \d+\) aborted with status 42/);
      assert.equal(status, 42);
    });

    it(`tells bound ${stack.openmpi} ranks which of them share a core`, async () => {
      const shared = await runLines(['-n', 2, '--bind-to', 'core', '--cpu-set', 0, mpiProgram('cores')]);
      assert.deepEqual(shared, ['2 on this core', '2 on this core']);
    });

    it(`lets ${stack.openmpi} programs spawn and publish names`, async () => {
      // Open MPI's shared memory does not reach from one job to another.
      const env = { OMPI_MCA_btl: 'self,tcp', OMPI_MCA_btl_tcp_if_include: 'lo' };
      assert.deepEqual(await runLines(['-n', 2, mpiProgram('dynamic')], { env }), [
        'child a=1 counts 4',
        'child a=1 finds port#7$',
        'child b counts 4',
        'child b finds port#7$',
        'later finds nothing',
        'parent counts 4',
        'parent counts 4',
        'peer finds port#7$',
        'publish ok',
        'second publish refused',
        'unpublish ok',
      ]);
    });
  }

  if (stack.python) {
    it('runs a client of the official Python binding', async () => {
      const script = join(checkout, 'test/programs/exchange.py');
      const lines = await runLines(['-n', 2, stack.python, script]);
      // The binding prints lines of its own.
      assert.deepEqual(
        lines.filter((line) => /^\d/.test(line)),
        ['0 of 2 got from 1', '1 of 2 got from 0'],
      );
    });
  }

  if (stack.pps && stack.pquery) {
    it("lets PMIx's own pps and pquery attach", async () => {
      const launcher = startRun(shell('echo $PMIX_NAMESPACE; read -r line'));
      const [nspace] = await launcher.lines(1);
      const ask = (tool, pid, ...args) => {
        const { stdout, stderr } = spawnSync(tool, ['--pid', String(pid), ...args], {
          env: { ...process.env, TMPDIR: launcher.directory },
          encoding: 'utf8',
          timeout: 30_000,
          killSignal: 'SIGKILL',
        });
        return stdout + stderr;
      };
      try {
        const listing = ask(stack.pps, launcher.child.pid);
        assert.ok(listing.includes(nspace), listing);
        // libpmix 4's pps lists only namespaces, and its pquery crashes before it looks for a server.
        if (stack.pmix < 7) return;
        assert.match(listing, /^ +0 +\d+ .*EXECUTING +\S*sh$/m);
        // pquery frees its query before it sends it, whatever the server, so attaching is all that it can do.
        assert.doesNotMatch(
          ask(stack.pquery, launcher.child.pid, 'PMIX_QUERY_NAMESPACES'),
          /tool_init failed/,
        );
        assert.match(ask(stack.pquery, process.pid, 'PMIX_QUERY_NAMESPACES'), /tool_init failed/);
      } finally {
        launcher.child.stdin.end('\n');
        assert.equal((await launcher.ended()).status, 0);
      }
    });
  }
});
