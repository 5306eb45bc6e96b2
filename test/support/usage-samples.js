// Requests for samples of resource use, which go the same way on one node and on several.
import assert from 'node:assert/strict';
import { Proc, Tool } from 'pmix';
import { stack } from './stack.js';

/** The ranks that the answer is about. Ranks get this function's source. */
async function sampled(pmix, targets) {
  const monitor = { PMIX_MONITOR_PROC_RESOURCE_USAGE: { PMIX_PROC_RSS: 0 } };
  const answer = await pmix.processMonitor(monitor, 0, { PMIX_MONITOR_TARGET_PROCS: targets });
  for (const sample of answer.PMIX_PROC_RESOURCE_USAGE) assert.ok(sample.PMIX_PROC_RSS > 0);
  return answer.PMIX_PROC_RESOURCE_USAGE.map((sample) => sample.PMIX_PROCID.rank).sort();
}

/** `isNew` is a stack that takes samples. */
async function checkJob(pmix, nspace, isNew) {
  const of = (rank) => sampled(pmix, [new Proc(nspace, rank)]);
  if (!isNew)
    return assert.rejects(of(1), {
      code: 'PMIX_ERR_NOT_SUPPORTED',
      message: /Tool\.usage\(\) and `pmix ps`/,
    });
  assert.deepEqual([await of(0), await of(2), await of(undefined)], [[0], [2], [0, 1, 2]]);
  await assert.rejects(of(9), { code: 'PMIX_ERR_NOT_FOUND' });
}

export function samplesOfUse({ harness, launch }) {
  const isNew = stack.since('6.1');
  it(
    isNew ? 'cover a rank or a whole job, for a client and a tool' : 'are refused, with another way',
    async () => {
      const run = async (pmix, { rank, send, receive }) => {
        await pmix.fence();
        if (rank === 0) await checkJob(pmix, pmix.job.nspace, isNew);
        send(pmix.job.nspace);
        await receive();
      };
      const job = await launch([{ count: 3, run }], { scope: { sampled, checkJob, isNew } });
      const [nspace] = await Promise.all(job.ranks.map((rank) => rank.receive()));
      const tool = await Tool.attach({ pid: (await harness()).pid });
      try {
        await checkJob(tool, nspace, isNew);
        // libpmix counts the tool among its clients, and has no pid for it.
        if (isNew && stack.nodes.length === 0) assert.deepEqual(await sampled(tool), [0, 1, 2]);
      } finally {
        await tool.detach();
      }
      for (const rank of job.ranks) rank.send('end');
      await job.results();
    },
  );
}
