// Usage, in a test environment: node test/soak/memory.js SCALE
// Compares the growth of a rank's memory with that of test/programs/soak.c. Each warms up with a fifth of the work,
// and at least 2,000 steps, by when V8 has compiled it.
import { Proc } from 'pmix';
import { startHarness } from '../support/launch.js';
import { addon, program } from '../support/programs.js';
import { stack } from '../support/stack.js';

const scale = Number(process.argv[2]);
const counts = { gets: 1_000_000, events: 100_000, groups: 1000 };
/** What V8 keeps for itself, such as compiled code, varies by this much from run to run. */
const allowance = 2 ** 19;

async function measure(pmix, { rank, receive }) {
  const { name, count, heap } = await receive();
  const loaded = { exports: {} };
  process.dlopen(loaded, heap);
  const both = [0, 1].map((of) => new Proc(pmix.job.nspace, of));
  const stream = rank === 1 ? pmix.events(-5000) : undefined;
  await stream?.ready;
  pmix.put('text', "an endpoint's address");
  await pmix.commit();
  await pmix.fence(both);
  const step = {
    // A hundred at a time, which a busy machine gets through much sooner.
    gets: (number) =>
      rank === 0 &&
      number % 100 === 0 &&
      Promise.all(Array.from({ length: 100 }, () => pmix.get(both[1], 'text'))),
    events: async (number) => {
      await (stream?.next() ??
        pmix.notifyEvent(-5000, 'PMIX_RANGE_NAMESPACE', { PMIX_EVENT_DO_NOT_CACHE: true }));
      if (number % 500 === 0) await pmix.fence(both);
    },
    groups: async () =>
      (await pmix.groupConstruct('cycle', both, { PMIX_GROUP_ASSIGN_CONTEXT_ID: true })).destruct(),
  }[name];
  const sizeAfterWork = async (steps) => {
    for (let number = 1; number <= steps; number++) await step(number);
    globalThis.gc();
    return loaded.exports() + process.memoryUsage().heapUsed;
  };
  const before = await sizeAfterWork(Math.max(Math.floor(count / 5), 2000));
  const growth = (await sizeAfterWork(count)) - before;
  await pmix.fence(both);
  return growth;
}

const harness = await startHarness(undefined, { timeout: 1_800_000 });
for (const [name, full] of Object.entries(counts)) {
  const count = Math.ceil(full * scale);
  const inC = await harness.launch({ command: program('soak'), args: [name, String(count)], count: 2 });
  await inC.results();
  const ofC = Math.max(...inC.ranks.map(({ stdout }) => Number(stdout)));
  const inNode = await harness.launch({ run: measure, count: 2 }, { execArgv: ['--expose-gc'] });
  inNode.send({ name, count, heap: addon('heap') });
  const ofNode = Math.max(...(await inNode.results()));
  const passed = ofNode <= Math.max(ofC, 0) + allowance;
  if (!passed) process.exitCode = 1;
  const kibibytes = (bytes) => `${Math.round(bytes / 1024)} KiB`;
  const where = `${stack.name} (${harness.launcher})`;
  console.log(
    `${passed ? 'ok  ' : 'FAIL'} ${where}: ${count} ${name} grew C by ${kibibytes(ofC)}, Node by ${kibibytes(ofNode)}`,
  );
}
await harness.stop();
