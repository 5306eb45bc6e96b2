// Waiting for a job, signalling it and releasing it, through the server that it runs under.
import type { Writable } from 'node:stream';
import { memoized } from '../base/collections.js';
import type { CallOptions, Deadline } from '../base/deadline.js';
import { Proc } from '../base/proc.js';
import { poll } from '../base/timers.js';
import type { WireInfo } from '../binding/addon.js';
import { directive } from '../codec/directives.js';
import { Gets } from '../role/get.js';
import type { ProcessInfo } from '../role/inspect.js';
import { JobEvents } from '../role/job-events.js';
import { waitFor } from '../runtime/waits.js';
import type { Attachment } from './attachment.js';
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

function holdAt(stop: Stop, tool: Controller, job: Proc, reached: Hold['reached']): Hold {
  const info = { PMIX_EVENT_CUSTOM_RANGE: job, PMIX_EVENT_NON_DEFAULT: true };
  return {
    reached,
    release: (options) =>
      stop === 'ON_EXEC'
        ? tool.signal([job], 'SIGCONT', options)
        : tool.notifyEvent('PMIX_DEBUGGER_RELEASE', 'PMIX_RANGE_CUSTOM', info, options),
  };
}

function controlsOf(tool: Controller, job: Proc, hold: Hold | undefined): Controls {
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
  const reached = () => tool.runtime.part(JobEvents).held.of(nspace);
  return controlsOf(tool, job, stop && holdAt(stop, tool, job, reached));
}

/** PRRTE tells only a job's spawner that it is held, so any other tool goes by the states of the ranks. */
export async function controlsOfOthers(
  tool: Controller,
  nspace: string,
  deadline: Deadline,
): Promise<Controls> {
  const { runtime } = tool;
  const asked = stops.map((stop) => runtime.part(Gets).knownHere(nspace, `PMIX_DEBUG_STOP_${stop}`));
  const [answers] = await waitFor(
    Promise.all([Promise.all(asked), runtime.part(JobEvents).listen()]),
    deadline,
  );
  const [job, stop] = [new Proc(nspace), stops.find((_, at) => (answers[at] ?? false) !== false)];
  let isHeld = false;
  const look = async ({ signal }: Deadline) => {
    if (stop === 'ON_EXEC')
      return (await tool.usage(nspace, { signal })).every(({ state }) => state === 'stopped');
    // A later daemon of PRRTE 3 knows only its own ranks. The release is kept for those that come late.
    const rows = await tool.inspect(tool.begin('held', [], { signal })).rows([job]);
    return rows.every(({ state }) => state === 'connected' || state === 'unknown');
  };
  // Once the job has gone, its end is the answer.
  const reached = (call: Deadline) =>
    poll(async () => (isHeld ||= await look(call)), Infinity, false).catch(() => new Promise(() => {}));
  return controlsOf(tool, job, stop && holdAt(stop, tool, job, reached));
}

/** The input that these directives connect. */
export function stdinOf(tool: Controller, nspace: string, info: readonly WireInfo[]): () => Writable {
  const reader = String(directive(info, 'PMIX_STDIN_TGT') ?? 0);
  return memoized(() => tool.stdin([new Proc(nspace, /^\d+$/.test(reader) ? Number(reader) : undefined)]));
}
