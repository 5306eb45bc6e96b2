// A job that takes on two more processes for one step, and then goes on without them:
//   pmix run -n 2 node elastic.js
import { Session, type Communicator } from 'pmix/session';

/** Adds up the numbers below a million, shared out over whoever is there. */
async function step(team: Communicator): Promise<void> {
  let part = 0;
  for (let number = team.rank; number < 1e6; number += team.size) part += number;
  const total = (await team.allgather(part)).reduce((sum, value) => sum + value);
  if (team.rank === 0) console.log(`${team.size} processes: ${total}`);
}

await using session = await Session.init();
const parents = await session.parent();

if (parents) {
  await step(parents);
  await parents.free();
} else {
  await using team = await session.communicator(await session.group('mpi://WORLD'), 'elastic');
  await step(team);
  const more = { command: process.execPath, args: [import.meta.filename], count: 2 };
  await using grown = await team.spawn([more], { PMIX_BINDTO: 'none' });
  await step(grown);
  await using shrunk = await grown.shrink();
  await step(shrunk);
}
