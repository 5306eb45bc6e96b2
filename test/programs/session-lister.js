// Answers each line of input with the launcher's sets, or with what became of the set that the line names.
import { createInterface } from 'node:readline';
import { Session } from 'pmix/session';

const session = await Session.init();
for await (const line of createInterface({ input: process.stdin })) {
  const sets = line ? await session.pset(line).catch(({ code }) => code) : await session.psets();
  const words = [sets]
    .flat()
    .flatMap((set) =>
      !set.kind ? set : set.kind === 'launcher' ? `${set.index} ${set.name} ${set.size}` : [],
    );
  console.log(JSON.stringify(words));
}
await session.finalize();
