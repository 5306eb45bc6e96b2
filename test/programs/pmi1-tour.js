// Makes every call of Pmi1Client, and prints what it learned as one line of JSON.
import { Pmi1Client } from 'pmix/pmi1';

const pmi = await Pmi1Client.init();
const { rank, size } = pmi;
if (process.env.PMI_SPAWNED) {
  console.log(JSON.stringify({ child: process.argv.slice(2), size, gift: await pmi.get('gift') }));
} else {
  await pmi.put(`from-${rank}`, `a=${rank}`);
  if (rank === 0) await pmi.publish('ocean', 'port#7');
  await pmi.barrier();
  const [next, missing, port, nodes, appnum] = await Promise.all([
    pmi.get(`from-${(rank + 1) % size}`),
    pmi.get('missing'),
    pmi.lookup('ocean'),
    pmi.nodes(),
    pmi.appnum(),
  ]);
  await pmi.barrier();
  if (rank === 0) {
    await pmi.unpublish('ocean');
    await pmi.spawn([{ command: process.execPath, args: [import.meta.filename, 'x'] }], { gift: 'ice' });
  }
  await pmi.barrier();
  console.log(
    JSON.stringify({ rank, size, next, missing, port, nodes, appnum, gone: await pmi.lookup('ocean') }),
  );
}
await pmi.finalize();
