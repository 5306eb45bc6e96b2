// Usage: observe.js COMMAND RANKS LAUNCHER...
// Times one `pmix COMMAND` against an idle job, for each of its ranks.
import assert from 'node:assert/strict';
import { mpiProgram } from '../../test/support/programs.js';
import { jsonOf } from '../../test/support/observing.js';
import { Site } from '../../test/support/tool.js';

const [command, ranks, ...launcher] = process.argv.slice(2);
const site = new Site();
// MPI ranks by the hundred would not fit into a small machine's memory.
const program =
  command === 'stacks'
    ? [mpiProgram('pids'), `${site.folder}/end`]
    : ['sh', '-c', 'echo "rank $PMIX_RANK is pid $$"; exec sleep 100'];
try {
  await site.withPids(site.start([...launcher, '-n', ranks, ...program]), Number(ranks));
  const start = performance.now();
  const rows = await jsonOf(site.pmix(command, '--json'));
  const time = ((performance.now() - start) * 1000) / ranks;
  assert.equal(
    rows.filter((row) => row.rss || row.frames?.includes('main')).flatMap((row) => row.ranks ?? row.rank)
      .length,
    Number(ranks),
  );
  console.log(JSON.stringify({ time }));
} finally {
  await site.close();
}
