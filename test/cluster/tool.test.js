// A tool on the head node, and ranks on two others.
import assert from 'node:assert/strict';
import { Proc, Tool } from 'pmix';
import { onEachLauncher } from '../support/launch.js';
import { stack } from '../support/stack.js';
import { collect, gate, until, useSite } from '../support/tool.js';

// The harness has to set this itself.
delete process.env.PRTE_MCA_odls_base_max_threads;

onEachLauncher('a tool and remote ranks', ({ harness }) => {
  const site = useSite();

  it('finds daemons without the worker threads that lose a rank which ends at once', async () => {
    const tool = await Tool.attach({ pid: (await harness()).pid });
    const job = await tool.spawn([{ command: 'sh', args: ['-c', 'ls /proc/$PPID/task | wc -l'], count: 3 }]);
    assert.deepEqual(await collect(job.output), { 0: '2\n', 1: '2\n', 2: '2\n' });
    await tool.detach();
  });

  it('shows true states and no false pid, and signals no more than was asked', async () => {
    const { pid } = await harness();
    const tool = await Tool.attach({ pid });
    // The rank that exits is alone on its node: PRRTE 3 hears of a node's ranks only when all have ended.
    const script = `TMPDIR='${site().folder}'; trap 'echo hup; exit 0' HUP; echo $$; [ $PMIX_RANK = 2 ] && exit; ${gate('end')}`;
    const job = await tool.spawn([{ command: 'sh', args: ['-c', script], count: 3 }]);
    const pids = [];
    for (let count = 0; count < 3; count++) {
      const { rank, data } = (await job.output.next()).value;
      pids[rank] = Number(Buffer.from(data));
    }
    const rows = await until(async () => {
      const table = await tool.processes();
      return table[2].state === 'terminated' && table;
    });
    assert.deepEqual(
      rows.map(({ host, state, exitCode }) => [host, state, exitCode]),
      [
        [stack.nodes[0], 'running', null],
        [stack.nodes[0], 'running', null],
        [stack.nodes[1], 'terminated', 0],
      ],
    );
    for (const row of rows) assert.ok([null, pids[row.rank]].includes(row.pid), `${row.pid}`);

    await assert.rejects(tool.signal([new Proc(job.nspace, 1)], 'SIGHUP'), {
      code: 'PMIX_ERR_NOT_SUPPORTED',
      message: /Nothing was sent/,
    });
    await job.kill('SIGHUP');
    assert.deepEqual(await collect(job.output), { 0: 'hup\n', 1: 'hup\n' });
    assert.equal((await job.wait()).status, 0);
    await tool.detach();
  });
});
