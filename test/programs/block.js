// A process of a compute block. It is coupled as often as its first argument says, and the first of each pair
// of blocks writes who took part to the file that the second names.
import { appendFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { acceptCoupling } from 'pmix/compute';
import { Session } from 'pmix/session';

const [couplings, file] = process.argv.slice(2);
const session = await Session.init();
const sets = (await session.psets()).filter(
  ({ kind, group }) => kind === 'launcher' && group.has(session.client.self),
);
const who = `${sets.map(({ name, size }) => `${name}(${size})`)} ${process.env.NODE_PMIX_APPLICATION} ${hostname()}`;

for (let done = 0; done < Number(couplings); done++) {
  const both = await acceptCoupling(session);
  const members = await both.allgather(who);
  if (both.rank === 0) appendFileSync(file, `${JSON.stringify({ members, remote: both.remote.size })}\n`);
  await both.free();
}
await session.finalize();
