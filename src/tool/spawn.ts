// Starting a job from a tool.
import type { Deadline } from '../base/deadline.js';
import { delays } from '../base/delays.js';
import { statusTable } from '../base/generated/statuses.js';
import { Proc } from '../base/proc.js';
import { atMost } from '../base/timers.js';
import type { WireInfo } from '../binding/addon.js';
import type { ArgumentsOf } from '../binding/operations.js';
import { encodeApps, type App } from '../codec/apps.js';
import type { Directives } from '../codec/attributes.js';
import { directive, filledIn } from '../codec/directives.js';
import { Encoder } from '../codec/encode.js';
import { JobEvents } from '../role/job-events.js';
import type { SetAsker } from '../role/psets.js';
import { planSpawn } from '../role/spawn-plan.js';
import type { Runtime } from '../runtime/runtime.js';
import { waitFor } from '../runtime/waits.js';
import type { Connection } from './connection.js';
import { SpawnedJob, type Origin } from './job.js';
import { limitOf, Outputs, type OutputOptions } from './output.js';

const usual = {
  PMIX_NOTIFY_COMPLETION: true,
  PMIX_FWD_STDOUT: true,
  PMIX_FWD_STDERR: true,
  PMIX_STDIN_TGT: '0',
};

function holdOf(info: readonly WireInfo[]): 'exec' | 'event' | undefined {
  const stops = (where: 'ON_EXEC' | 'IN_INIT' | 'IN_APP') =>
    (directive(info, `PMIX_DEBUG_STOP_${where}`) ?? false) !== false;
  if (stops('ON_EXEC')) return 'exec';
  return stops('IN_INIT') || stops('IN_APP') ? 'event' : undefined;
}

const advice: Record<number, string> = {
  [statusTable.PMIX_ERR_JOB_FAILED_TO_LAUNCH]:
    'Check that the program exists and can be run, and the working directory too.',
  [statusTable.PMIX_ERR_JOB_EXE_NOT_FOUND]: 'Check that the program exists on the nodes.',
  [statusTable.PMIX_ERR_JOB_FAILED_TO_MAP]:
    "The launcher has too few free slots. PRRTE takes PMIX_MAPBY: ':oversubscribe'.",
};

/** Resolves to the namespace of a job that has started, however soon it failed. */
async function request(runtime: Runtime, args: ArgumentsOf<'spawn'>, deadline: Deadline): Promise<string> {
  const { status, payload: nspace } = await waitFor(runtime.calls.start('spawn', args), deadline);
  if (status === 0) return nspace;
  // PRRTE answers with the job's own failure if a process has exited before all were reported running.
  if (nspace && status >= statusTable.PMIX_ERROR) {
    const result = await waitFor(
      atMost(delays.failedSpawn, runtime.part(JobEvents).ended.of(nspace)),
      deadline,
    );
    if (result && result.status > 0) return nspace;
  }
  throw deadline.error(status, advice[status]);
}

export async function spawnFromTool(
  tool: Origin['tool'] & SetAsker,
  connection: Connection,
  apps: readonly App[],
  directives: Directives | undefined,
  options: OutputOptions | undefined,
): Promise<SpawnedJob> {
  const [{ runtime }, encoder] = [tool, new Encoder()];
  const info = filledIn(encoder.directives(directives ?? {}), usual);
  const [programs, limit] = [encodeApps(encoder, apps), limitOf(options)];
  const deadline = tool.begin('spawn', info, options);
  await waitFor(runtime.part(JobEvents).listen(), deadline);
  const plan = await planSpawn(tool, info, programs, deadline);
  const [nspace, output] = await runtime
    .part(Outputs)
    .ofSpawn(limit, deadline, () => request(runtime, plan.args, deadline));
  output.endWith(runtime.part(JobEvents).ended.of(nspace), connection);
  await plan.complete(nspace);
  const reader = String(directive(info, 'PMIX_STDIN_TGT'));
  const stdin = new Proc(nspace, /^\d+$/.test(reader) ? Number(reader) : undefined);
  return new SpawnedJob(nspace, { tool, connection, output, hold: holdOf(info), stdin });
}
