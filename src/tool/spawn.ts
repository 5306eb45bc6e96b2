// Starting a job from a tool.
import { setTimeout as sleep } from 'node:timers/promises';
import { PmixError } from '../base/errors.js';
import { statusTable } from '../base/generated/statuses.js';
import { Proc } from '../base/proc.js';
import type { WireInfo } from '../binding/addon.js';
import { encodeApps, type App } from '../codec/apps.js';
import type { Directives } from '../codec/attributes.js';
import { directive } from '../codec/directives.js';
import { encodeDirectives, Encoder } from '../codec/encode.js';
import { mayBeJobFailure } from '../compat/tool-prrte.js';
import { jobEnd, watchJobs } from '../role/job-events.js';
import { start, waitFor, type Wait } from '../runtime/calls.js';
import type { Connection } from './connections.js';
import { SpawnedJob } from './job.js';
import { limitOf, withOutput, type OutputOptions } from './output.js';
import type { Tool } from './tool.js';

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

/** Resolves to the namespace of a job that has started, however soon it failed. */
async function request(args: unknown[], wait: Wait): Promise<string> {
  const { status, payload: nspace } = await waitFor(start<string | null>('spawn', args), wait);
  if (status === 0) return nspace!;
  if (nspace && mayBeJobFailure(status)) {
    const result = await waitFor(Promise.race([jobEnd.of(nspace), sleep(2000, null, { ref: false })]), wait);
    if (result && result.status > 0) return nspace;
  }
  const { PMIX_ERR_JOB_FAILED_TO_LAUNCH, PMIX_ERR_JOB_EXE_NOT_FOUND, PMIX_ERR_JOB_FAILED_TO_MAP } =
    statusTable;
  const details: Record<number, string> = {
    [PMIX_ERR_JOB_FAILED_TO_LAUNCH]:
      'Check that the program exists and can be run, and the working directory too.',
    [PMIX_ERR_JOB_EXE_NOT_FOUND]: 'Check that the program exists on the nodes.',
    [PMIX_ERR_JOB_FAILED_TO_MAP]:
      "The launcher has too few free slots. PRRTE takes PMIX_MAPBY: ':oversubscribe'.",
  };
  throw new PmixError(status, { operation: wait.operation, detail: details[status] });
}

export async function spawnJob(
  tool: Tool,
  connection: Connection,
  apps: readonly App[],
  directives: Directives | undefined,
  options: OutputOptions | undefined,
): Promise<SpawnedJob> {
  const encoder = new Encoder();
  const given = encoder.directives(directives ?? {});
  const info = [
    ...encodeDirectives(usual).filter(([key]) => !given.some((entry) => entry[0] === key)),
    ...given,
  ];
  const [args, limit] = [[info, encodeApps(encoder, apps)], limitOf(options)];
  const wait = tool.begin('spawn', info, options);
  await waitFor(watchJobs(), wait);
  const [nspace, output] = await withOutput(tool.self, limit, wait, () => request(args, wait));
  output.endWith(jobEnd.of(nspace), connection);
  const reader = String(directive(info, 'PMIX_STDIN_TGT'));
  const stdin = new Proc(nspace, /^\d+$/.test(reader) ? Number(reader) : undefined);
  return new SpawnedJob(nspace, { tool, connection, output, hold: holdOf(info), stdin });
}
