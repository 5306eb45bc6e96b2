// What a parallel debugger does first: it starts a job that stops in MPI_Init or PMIx_Init, reads the process
// table, starts a daemon beside the job and lets the job go on.
//
//   prte --daemonize
//   node build/examples/debugger/debugger.js [--on-exec] ./program ARGUMENTS
import { join } from 'node:path';
import { Tool, type SpawnedJob } from 'pmix';

const onExec = process.argv[2] === '--on-exec';
const [command = 'hostname', ...args] = process.argv.slice(onExec ? 3 : 2);

async function show(job: SpawnedJob): Promise<number> {
  for await (const { stream, data } of job.output)
    process[stream === 'stdout' ? stream : 'stderr'].write(data);
  return (await job.wait()).status;
}

const tool = await Tool.attach();
const hold = onExec ? { PMIX_DEBUG_STOP_ON_EXEC: true } : { PMIX_DEBUG_STOP_IN_INIT: true };
const job = await tool.spawn([{ command, args, count: 2 }], hold);
await job.held();

for (const { rank, pid, host } of await tool.processes(job))
  console.log(`held: rank ${rank}, pid ${pid} on ${host}`);

const daemon = { command: process.execPath, args: [join(import.meta.dirname, 'daemon.js'), job.nspace] };
await show(await tool.spawnDaemons(job, daemon));

console.log('releasing');
await job.release();
process.exitCode = await show(job);
await tool.detach();
