// A rank's stack as people want to read it: their own code, down to the call that it waits in.
import { basename } from 'node:path';
import { postedCallsOf } from '../base/call-notice.js';
import { mappedLibrary } from '../base/procfs.js';
import type { Processes } from './ranks.js';
import { deepestStack, trace, type Frame } from './tracer.js';

export interface Detail {
  /** Also the frames inside an MPI or PMIx call, and those around `main`. */
  full?: boolean | undefined;
  /** Each frame with its file and line, where the program has debugging information. */
  lines?: boolean | undefined;
}

/** The innermost frame comes first. With `error`, there is no native stack. */
export interface Trace {
  frames: string[];
  error?: string;
}

/** The process that does a rank's work, which may be under a script or another wrapper. */
function workerOf(pid: number, processes: Processes): number {
  for (const library of ['libmpi\\w*', 'libpmix']) {
    const user = processes.familyOf(pid).find((member) => mappedLibrary(member, library));
    if (user) return user;
  }
  const [only, second] = processes.childrenOf(pid);
  return only && !second ? workerOf(only, processes) : pid;
}

/** MPI polls while it waits, so that below its call no two ranks have the same stack. */
function ownPart(frames: Frame[]): Frame[] {
  const outermost = (pattern: RegExp) => frames.findLastIndex(({ name }) => pattern.test(name ?? ''));
  const [call, main] = [outermost(/^(P?MPIX?|PMIx)_[A-Z]\w+$/), outermost(/^main$/)];
  return frames.slice(Math.max(call, 0), main > call ? main + 1 : undefined);
}

function label({ name, module, line }: Frame, lines: boolean | undefined): string {
  const text = name?.replace(/^PMPI/, 'MPI') ?? (module ? `?? (${basename(module)})` : '??');
  return lines && line ? `${text} at ${basename(line)}` : text;
}

async function nativeFrames(pid: number, { full, lines }: Detail): Promise<string[]> {
  const all = await trace(pid);
  const labels = (full ? all : ownPart(all)).map((frame) => label(frame, lines));
  if (all.length >= deepestStack) labels.push('(more frames)');
  return labels.filter((text, at) => full || !text.startsWith('??') || text !== labels[at - 1]);
}

const mostCallsShown = 8;

export async function traceRank(started: number, processes: Processes, detail: Detail): Promise<Trace> {
  const pid = workerOf(started, processes);
  const calls = [...new Set(postedCallsOf(pid))];
  const more = calls.length > mostCallsShown ? ` and ${calls.length - mostCallsShown} more` : '';
  const waits = calls.length > 0 ? [`(waits in ${calls.slice(0, mostCallsShown).join(', ')}${more})`] : [];
  try {
    return { frames: [...waits, ...(await nativeFrames(pid, detail))] };
  } catch (error) {
    return { frames: waits, error: (error as Error).message };
  }
}
