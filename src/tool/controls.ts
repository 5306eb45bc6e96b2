// Waiting for a job, signalling it and releasing it, through the server that it runs under.
import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { memoized } from '../base/collections.js';
import type { CallOptions, Deadline } from '../base/deadline.js';
import { delays } from '../base/delays.js';
import { hasCode } from '../base/errors.js';
import { Proc } from '../base/proc.js';
import { poll } from '../base/timers.js';
import type { WireInfo } from '../binding/addon.js';
import { directive } from '../codec/directives.js';
import type { ProcessInfo } from '../role/inspect.js';
import { JobEvents } from '../role/job-events.js';
import { waitFor } from '../runtime/waits.js';
import type { Attachment } from './attachment.js';
import { serverGone } from './connection.js';
import type { Controls, Hold } from './job.js';

export interface Controller extends Attachment {
  stdin(targets: readonly Proc[]): Writable;
  signal(procs: readonly Proc[], signal: NodeJS.Signals | number, options?: CallOptions): Promise<void>;
  usage(job: string, options?: CallOptions): Promise<ProcessInfo[]>;
}

const stops = ['ON_EXEC', 'IN_INIT', 'IN_APP'] as const;

export type Stop = (typeof stops)[number];

export const stopIn = (info: readonly WireInfo[]): Stop | undefined =>
  stops.find((stop) => (directive(info, `PMIX_DEBUG_STOP_${stop}`) ?? false) !== false);

function holdAt(stop: Stop, tool: Controller, job: Proc, isReached = true): Hold {
  // A server keeps an event until it has counted all targets, and counts some twice. One that never comes keeps
  // the release for ranks that are late.
  const info = {
    PMIX_EVENT_CUSTOM_RANGE: [job, new Proc('node.pmix.no-such-job')],
    PMIX_EVENT_NON_DEFAULT: true,
  };
  return {
    isReached,
    release: (options) =>
      stop === 'ON_EXEC'
        ? tool.signal([job], 'SIGCONT', options)
        : tool.notifyEvent('PMIX_DEBUGGER_RELEASE', 'PMIX_RANGE_CUSTOM', info, options),
  };
}

function controlsOf(tool: Controller, job: Proc, hold: Controls['hold']): Controls {
  const connection = tool.connection('job');
  const result = tool.runtime.part(JobEvents).ended.of(job.nspace);
  return {
    ended: (operation) => connection.whileOpen(result, operation),
    signal: (signal, options) => tool.signal([job], signal, options),
    hold,
  };
}

export function controlsOfOwn(tool: Controller, nspace: string, info: readonly WireInfo[]): Controls {
  const [job, stop] = [new Proc(nspace), stopIn(info)];
  const { held } = tool.runtime.part(JobEvents);
  return controlsOf(tool, job, async () => stop && (await held.of(nspace)) && holdAt(stop, tool, job));
}

/** PRRTE tells only a job's spawner that it is held, so any other tool goes by the ranks and the job's data. */
async function findHold(
  tool: Controller,
  job: Proc,
  { operation, signal }: Deadline,
): Promise<Hold | undefined> {
  let rows: ProcessInfo[] = [];
  const look = async () => (rows = await tool.inspect(tool.begin(operation, [], { signal })).rows([job]));
  const allAre = (isSo: (row: ProcessInfo) => boolean) =>
    poll(async () => (await look()).every(isSo), Infinity, false);
  const asks = (stop: Stop) =>
    tool
      .get(job, `PMIX_DEBUG_STOP_${stop}`, { PMIX_TIMEOUT: delays.commandAnswer.optional / 1000 }, { signal })
      .then(
        (value) => value !== false,
        () => false,
      );
  await allAre(({ state }) => state !== 'launch-underway');
  // A stop on exec is not in the job's data.
  if ((await tool.usage(job.nspace, { signal })).every(({ state }) => state === 'stopped'))
    return holdAt('ON_EXEC', tool, job);
  if (!(await asks('IN_INIT')))
    return (await asks('IN_APP')) ? holdAt('IN_APP', tool, job, false) : undefined;
  // A later daemon of PRRTE 3 knows only its own ranks.
  await allAre(({ state }) => state === 'connected' || state === 'unknown' || state === 'stopped');
  return holdAt(
    'IN_INIT',
    tool,
    job,
    rows.every(({ state }) => state !== 'unknown'),
  );
}

export async function controlsOfOthers(
  tool: Controller,
  nspace: string,
  deadline: Deadline,
): Promise<Controls> {
  await waitFor(tool.runtime.part(JobEvents).listen(), deadline);
  const job = new Proc(nspace);
  let hold: Hold | undefined;
  const failAfterEnd = async (error: unknown) => {
    // The news of the job's end says more.
    if (hasCode(error, 'PMIX_ERR_NOT_FOUND', ...serverGone))
      await sleep(delays.serverExit, undefined, { ref: false });
    throw error;
  };
  return controlsOf(
    tool,
    job,
    async (call) => (hold ??= await findHold(tool, job, call).catch(failAfterEnd)),
  );
}

/** The input that these directives connect. */
export function stdinOf(tool: Controller, nspace: string, info: readonly WireInfo[]): () => Writable {
  const reader = String(directive(info, 'PMIX_STDIN_TGT') ?? 0);
  return memoized(() => tool.stdin([new Proc(nspace, /^\d+$/.test(reader) ? Number(reader) : undefined)]));
}
