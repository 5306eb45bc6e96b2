// The example that holds a job, inspects it and releases it.
import assert from 'node:assert/strict';
import { Tool } from 'pmix';
import { onEachLauncher } from '../support/launch.js';
import { mpiProgram } from '../support/programs.js';
import { stack } from '../support/stack.js';
import { useSite } from '../support/tool.js';

const define = ({ harness }) => {
  const site = useSite();

  for (const flags of stack.openmpi ? [[], ['--on-exec']] : []) {
    it(`holds an MPI job ${flags.length > 0 ? 'on exec' : 'in init'}, starts a daemon beside it and releases it`, async () => {
      const program = mpiProgram('pids');
      const command = [process.execPath, 'build/examples/debugger/debugger.js', ...flags, program];
      const { status, stdout, stderr } = await site().start(command, { TMPDIR: (await harness()).tmpdir })
        .ended;
      assert.equal(status, 0, stdout + stderr);
      const lines = stdout.trimEnd().split('\n');
      const pids = lines.slice(0, 2).map((line) => /^held: rank \d, pid (\d+) on /.exec(line)[1]);
      assert.deepEqual(lines.slice(2, 5), [
        ...pids.map((pid, rank) => `daemon: rank ${rank}, pid ${pid} runs ${program}`),
        'releasing',
      ]);
      assert.deepEqual(
        lines.slice(5).sort(),
        pids.map((pid, rank) => `rank ${rank} is pid ${pid}`),
      );
    });
  }

  it('says so when a program never gets to init', async () => {
    const tool = await Tool.attach({ pid: (await harness()).pid });
    const job = await tool.spawn([{ command: 'true' }], { PMIX_DEBUG_STOP_IN_INIT: true });
    await assert.rejects(job.held(), /ended with status 0 before it was held/);
    await tool.detach();
  });
};

onEachLauncher('a debugger', define, { only: ['prrte'] });
