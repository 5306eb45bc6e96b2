// A task farm that takes on two more workers, and survives the death of one:
//   pmix run -n 2 node farm.js
import { PmixError } from 'pmix';
import { Session, type Communicator } from 'pmix/session';

const [tasks, numbersInTask] = [40, 25_000];
type Order = number | 'grow' | 'stop';

function primesIn(task: number): number {
  let count = 0;
  for (let number = Math.max(2, task * numbersInTask); number < (task + 1) * numbersInTask; number++) {
    let divisor = 2;
    while (divisor * divisor <= number && number % divisor !== 0) divisor++;
    if (divisor * divisor > number) count++;
  }
  return count;
}

await using session = await Session.init();
const parents = await session.parent();
let team = parents ?? (await session.communicator(await session.group('mpi://WORLD'), 'farm'));
const results = new Map<number, number>();
let hasGrown = parents !== undefined;

/** Hands out the tasks below `end` that have no result yet, also those that a lost team had in hand. */
async function manage(end: number, then: Order): Promise<Order> {
  const open = [...Array(end).keys()].filter((task) => !results.has(task));
  for (let worker = 1; worker < team.size && open.length > 0; worker++) await team.send(open.shift(), worker);
  while (results.size < end) {
    const { value, source } = await team.recv<[task: number, primes: number]>();
    results.set(...value);
    if (open.length > 0) await team.send(open.shift(), source);
  }
  for (let worker = 1; worker < team.size; worker++) await team.send(then, worker);
  return then;
}

async function work(): Promise<Order> {
  for (;;) {
    const { value: order } = await team.recv<Order>({ source: 0 });
    if (typeof order !== 'number') return order;
    // The accident: the first of the new workers dies with a task in hand.
    if (parents && session.client.self.rank === 0) process.kill(process.pid, 'SIGKILL');
    await team.send([order, primesIn(order)], 0);
  }
}

async function replaceTeam(next: Communicator): Promise<void> {
  await team.free();
  team = next;
  if (team.rank === 0) console.log(`${team.size - 1} workers`);
}

for (let order: Order | undefined; order !== 'stop';) {
  try {
    order = await (team.rank > 0 ? work() : hasGrown ? manage(tasks, 'stop') : manage(tasks / 4, 'grow'));
    if (order !== 'grow') continue;
    const more = { command: process.execPath, args: [import.meta.filename], count: 2 };
    await replaceTeam(await team.spawn([more], { PMIX_BINDTO: 'none' }, { recoverable: true }));
    hasGrown = true;
  } catch (error) {
    if (!(error instanceof PmixError) || !error.failed) throw error;
    if (team.rank === 0) console.log(`lost ${error.failed.length}`);
    await replaceTeam(await team.shrink());
  }
}
if (team.rank === 0) console.log(`${[...results.values()].reduce((a, b) => a + b)} primes`);
await team.free();
