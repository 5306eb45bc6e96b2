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
import { isInEndState, type ProcessInfo } from '../role/inspect.js';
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

function holdAt(
  stop: Stop,
  tool: Controller,
  job: Proc,
  reached: Hold['reached'] = () => Promise.resolve(true),
): Hold {
  // A server keeps an event until it has counted all targets, and counts some twice. One that never comes keeps
  // the release for ranks that are late.
  const info = {
    PMIX_EVENT_CUSTOM_RANGE: [job, new Proc('node.pmix.no-such-job')],
    PMIX_EVENT_NON_DEFAULT: true,
  };
  return {
    reached,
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

/** Resolves to the job's table once `isSo` holds of it. */
async function untilTable(
  tool: Controller,
  job: Proc,
  { operation, signal }: Deadline,
  isSo: (rows: ProcessInfo[]) => boolean,
): Promise<ProcessInfo[]> {
  let rows: ProcessInfo[] = [];
  const look = async () =>
    isSo((rows = await tool.inspect(tool.begin(operation, [], { signal })).rows([job])));
  await poll(look, Infinity, false).catch(async (error: unknown) => {
    // The news of the job's end says more.
    if (hasCode(error, 'PMIX_ERR_NOT_FOUND', ...serverGone))
      await sleep(delays.serverExit, undefined, { ref: false });
    throw error;
  });
  return rows;
}

/** A later daemon of PRRTE 3 knows only its own ranks. */
async function reachedInit(tool: Controller, job: Proc, deadline: Deadline): Promise<boolean> {
  const rows = await untilTable(tool, job, deadline, (table) => {
    const live = table.filter((row) => !isInEndState(row));
    return live.length > 0 && live.every(({ state }) => state !== 'running');
  });
  return rows.every(({ state }) => state !== 'unknown');
}

/** PRRTE tells only a job's spawner that it is held, so any other tool goes by the ranks and the job's data. */
async function findHold(tool: Controller, job: Proc, deadline: Deadline): Promise<Hold | undefined> {
  const [options, limit] = [
    { signal: deadline.signal },
    { PMIX_TIMEOUT: delays.commandAnswer.optional / 1000 },
  ];
  const asks = (stop: Stop) =>
    tool.get(job, `PMIX_DEBUG_STOP_${stop}`, limit, options).then(
      (value) => value !== false,
      () => false,
    );
  await untilTable(tool, job, deadline, (rows) => rows.every(({ state }) => state !== 'launch-underway'));
  if (await asks('IN_INIT')) return holdAt('IN_INIT', tool, job, (call) => reachedInit(tool, job, call));
  if (await asks('IN_APP')) return holdAt('IN_APP', tool, job, () => Promise.resolve(false));
  // A stop on exec is not in the job's data. It comes last, since a debugger stops ranks too.
  const isStopped = (await tool.usage(job.nspace, options)).some(({ state }) => state === 'stopped');
  return isStopped ? holdAt('ON_EXEC', tool, job) : undefined;
}

export async function controlsOfOthers(
  tool: Controller,
  nspace: string,
  deadline: Deadline,
): Promise<Controls> {
  await waitFor(tool.runtime.part(JobEvents).listen(), deadline);
  const job = new Proc(nspace);
  let hold: Hold | undefined;
  return controlsOf(tool, job, async (call) => (hold ??= await findHold(tool, job, call)));
}

/** The input that these directives connect. */
export function stdinOf(tool: Controller, nspace: string, info: readonly WireInfo[]): () => Writable {
  const reader = String(directive(info, 'PMIX_STDIN_TGT') ?? 0);
  return memoized(() => tool.stdin([new Proc(nspace, /^\d+$/.test(reader) ? Number(reader) : undefined)]));
}
