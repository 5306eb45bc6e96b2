// Starting a job from a tool.
import type { Deadline } from '../base/deadline.js';
import { delays } from '../base/delays.js';
import { statusTable } from '../base/generated/statuses.js';
import { atMost } from '../base/timers.js';
import type { ArgumentsOf } from '../binding/operations.js';
import { encodeApps, type App } from '../codec/apps.js';
import type { Directives } from '../codec/attributes.js';
import { filledIn } from '../codec/directives.js';
import { Encoder } from '../codec/encode.js';
import { JobEvents } from '../role/job-events.js';
import { planSpawn } from '../role/spawn-plan.js';
import type { Runtime } from '../runtime/runtime.js';
import { waitFor } from '../runtime/waits.js';
import { controlsOfOwn, stdinOf, type Controller } from './controls.js';
import { SpawnedJob } from './job.js';
import { limitOf, Outputs, type OutputOptions } from './output.js';

const usual = {
  PMIX_NOTIFY_COMPLETION: true,
  PMIX_FWD_STDOUT: true,
  PMIX_FWD_STDERR: true,
  PMIX_STDIN_TGT: '0',
};

const advice: Record<number, string> = {
  [statusTable.PMIX_ERR_JOB_FAILED_TO_LAUNCH]:
    'Check that the program exists and can be run, and the working directory too.',
  [statusTable.PMIX_ERR_JOB_EXE_NOT_FOUND]: 'Check that the program exists on the nodes.',
  [statusTable.PMIX_ERR_JOB_FAILED_TO_MAP]:
    "The launcher has too few free slots. PRRTE takes PMIX_MAPBY: ':oversubscribe'.",
};

/** Resolves to the namespace of a job that has started, however soon it failed. */
export async function requestSpawn(
  runtime: Runtime,
  args: ArgumentsOf<'spawn'>,
  deadline: Deadline,
): Promise<string> {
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
  tool: Controller,
  apps: readonly App[],
  directives: Directives | undefined,
  options: OutputOptions | undefined,
): Promise<SpawnedJob> {
  const [{ runtime }, connection, encoder] = [tool, tool.connection('spawn'), new Encoder()];
  const info = filledIn(encoder.directives(directives ?? {}), usual);
  const [programs, limit] = [encodeApps(encoder, apps), limitOf(options)];
  const deadline = tool.begin('spawn', info, options);
  await waitFor(runtime.part(JobEvents).listen(), deadline);
  const plan = await planSpawn(tool, info, programs, deadline);
  const [nspace, output] = await runtime
    .part(Outputs)
    .ofSpawn(limit, deadline, () => requestSpawn(runtime, plan.args, deadline));
  output.endWith(runtime.part(JobEvents).ended.of(nspace), connection);
  await plan.complete(nspace);
  return new SpawnedJob(nspace, controlsOfOwn(tool, nspace, info), output, stdinOf(tool, nspace, info));
}
