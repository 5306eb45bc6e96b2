// Starts an ocean and an ice model as two blocks, on nodes of their own where there are two, and couples them:
//   pmix run node launch.js
import { join } from 'node:path';
import { Client } from 'pmix';
import { ComputeSet, ProcessDescription, ResourceSet } from 'pmix/compute';

await using pmix = await Client.init();
const { allocation } = ResourceSet;
const { length } = await allocation.hosts(pmix);
const nodes =
  length > 1 ? allocation.divide({ ocean: length - 1, ice: 1 }) : { ocean: allocation, ice: allocation };

function launch(name: 'ocean' | 'ice', perNode: number) {
  const model = { name, command: process.execPath, args: [join(import.meta.dirname, 'model.js')], perNode };
  return new ComputeSet(name, new ProcessDescription([model]), nodes[name]).launch(
    pmix,
    {},
    { oversubscribe: true },
  );
}

const ocean = await launch('ocean', 2);
const ice = await launch('ice', 1);
await ocean.couple(ice);
for (const block of [ocean, ice]) {
  const { status } = await block.wait();
  console.log(`${block.name} on ${block.hosts.join(', ')} ended with status ${status}`);
}
