// The debugger's daemon, one on each node of the job. A real one would now attach to these pids.
import { readlinkSync } from 'node:fs';
import { Tool } from 'pmix';

// The launcher has named this process and its server in the environment.
const tool = await Tool.init();
const answer = await tool.queryInfo([
  { keys: ['PMIX_QUERY_LOCAL_PROC_TABLE'], qualifiers: { PMIX_NSPACE: process.argv[2] } },
]);
for (const { proc, pid } of answer.PMIX_QUERY_LOCAL_PROC_TABLE ?? []) {
  console.log(`daemon: rank ${proc.rank}, pid ${pid} runs ${readlinkSync(`/proc/${pid}/exe`)}`);
}
await tool.finalize();
