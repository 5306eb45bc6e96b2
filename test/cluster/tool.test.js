// A tool on the head node, and ranks on two others.
import assert from 'node:assert/strict';
import { Proc, Tool } from 'pmix';
import { onEachLauncher } from '../support/launch.js';
import { stack } from '../support/stack.js';
import { collect, gate, until, useSite } from '../support/tool.js';

onEachLauncher('a tool and remote ranks', ({ harness }) => {
  const site = useSite();

  it('shows true states and no false pid, and signals no more than was asked', async () => {
    const { pid } = await harness();
    const tool = await Tool.attach({ pid });
    const script = `TMPDIR='${site().folder}'; trap 'echo hup; exit 0' HUP; echo $$; [ $PMIX_RANK = 0 ] && exit; ${gate('end')}`;
    const job = await tool.spawn([{ command: 'sh', args: ['-c', script], count: 3 }]);
    const pids = [];
    for (let count = 0; count < 3; count++) {
      const { rank, data } = (await job.output.next()).value;
      pids[rank] = Number(Buffer.from(data));
    }
    const rows = await until(async () => {
      const table = await tool.processes();
      if (!globalThis.seen && (globalThis.n = (globalThis.n ?? 0) + 1) % 100 == 1) console.log(JSON.stringify([table, pids]));
      return table[0].state === 'terminated' && table;
    });
    assert.deepEqual(rows.map(({ host, state, exitCode }) => [host, state, exitCode]), [[stack.nodes[0], 'terminated', 0], [stack.nodes[0], 'running', null], [stack.nodes[1], 'running', null]]);
    for (const row of rows) assert.ok([null, pids[row.rank]].includes(row.pid), `${row.pid}`);

    await assert.rejects(tool.signal([new Proc(job.nspace, 2)], 'SIGHUP'), { code: 'PMIX_ERR_NOT_SUPPORTED', message: /Nothing was sent/ });
    await job.kill('SIGHUP');
    assert.deepEqual(await collect(job.output), { 1: 'hup\n', 2: 'hup\n' });
    assert.equal((await job.wait()).status, 0);
    await tool.detach();
  });
});
