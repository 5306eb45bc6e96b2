// A spawned rank that forms a group with the job named on its command line, and reports what it read of it.
import { Client, Proc } from 'pmix';

const parents = process.argv[2];
const pmix = await Client.init();
pmix.put('word', `child ${pmix.self.rank}`);
const group = await pmix.groupConstruct('family', [pmix.job, new Proc(parents)]);
const read = [
  await pmix.get(new Proc(parents), 'PMIX_JOB_SIZE'),
  await pmix.get(new Proc(parents, 1), 'word'),
];
await group.allgather('read', read.join());
await group.destruct();
await pmix.finalize();
