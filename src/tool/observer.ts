// What can be learnt about running jobs under any launcher: who is there, what they use, and where they are.
import { checkNspace } from '../base/checks.js';
import type { CallOptions, Deadline } from '../base/deadline.js';
import { entryFor } from '../base/collections.js';
import { copyProcs, Proc, type ProcLike } from '../base/proc.js';
import { show } from '../base/show.js';
import type { Detail } from '../probe/frames.js';
import type { Question, Sighting } from '../probe/probe.js';
import { mergeTraces, type Stack } from '../probe/stacks.js';
import { isInEndState, type JobInfo, type ProcessInfo } from '../role/inspect.js';
import type { ServerInfo } from './discover.js';

/** A row of the process table, with what the rank's process and all its children use. Null where that is unknown. */
export interface ProcessUsage extends ProcessInfo {
  /** In percent of one core: since the previous call, or else over a quarter of a second. */
  readonly cpu: number | null;
  /** Resident memory, in bytes. */
  readonly rss: number | null;
}

/** What `stacks` takes last. */
export interface StackOptions extends CallOptions {
  /** Also the frames inside an MPI or PMIx call, and those around `main`. */
  full?: boolean | undefined;
  /** Each frame with its file and line, where the program has debugging information. */
  lines?: boolean | undefined;
}

/** The part of a `Tool` that works under every launcher. */
export interface Observer extends AsyncDisposable {
  /** Undefined under a launcher that takes no tools. */
  readonly server: ServerInfo | undefined;
  /** Why the last `usage` or `stacks` could not reach all nodes; undefined if it could. */
  readonly unreached: string | undefined;
  /** The jobs with their processes. */
  jobs(options?: CallOptions): Promise<JobInfo[]>;
  /** The process table of one job, or of all applications, by rank. */
  processes(job?: string | ProcLike | null, options?: CallOptions): Promise<ProcessInfo[]>;
  /** The same table, with each rank's use of CPU and memory. */
  usage(job?: string | ProcLike | null, options?: CallOptions): Promise<ProcessUsage[]>;
  /** Where these ranks are now, or those of all applications: one entry for each distinct stack. */
  stacks(procs?: readonly ProcLike[] | null, options?: StackOptions): Promise<Stack[]>;
  /** Ends the daemons, and leaves the server if there is one. The jobs go on. */
  detach(options?: CallOptions): Promise<void>;
}

export function someProcs(procs: unknown, operation: string): Proc[] {
  const list = copyProcs(procs);
  // PMIx takes an empty list, or an empty name, for everybody.
  if (list.length === 0) throw new TypeError(`${operation} takes at least one process`);
  for (const { nspace } of list) checkNspace(nspace);
  return list;
}

/** Undefined for all jobs. */
export const procsOfJob = (job: unknown, operation: string): Proc[] | undefined =>
  job == null ? undefined : someProcs([typeof job === 'string' ? new Proc(job) : job], operation);

export interface Sighted {
  row: ProcessInfo;
  sighting: Sighting | undefined;
}

export const usageOf = ({ row, sighting }: Sighted): ProcessUsage => ({
  ...row,
  cpu: sighting?.cpu ?? null,
  rss: sighting?.rss ?? null,
});

export function stacksQuestion(
  procs: Proc[] | undefined,
  { full, lines }: Detail = {},
): Pick<Question, 'stacks'> {
  for (const flag of [full, lines])
    if (typeof (flag ?? false) !== 'boolean')
      throw new TypeError(`The options full and lines take a boolean; got ${show(flag)}`);
  const only = new Map<string, Set<number>>();
  for (const { nspace, rank } of procs ?? []) entryFor(only, nspace, () => new Set()).add(rank);
  return { stacks: { full, lines, ...(procs && { only }) } };
}

/** Rejects, with the reason, if there are ranks and nothing is known of any. */
export function stacksOf(sighted: Sighted[], unreached: string | undefined, deadline: Deadline): Stack[] {
  const unseen = { frames: [], error: unreached ?? 'It has ended, or is on a node that is out of reach.' };
  const running = sighted.filter(({ row }) => !isInEndState(row));
  const stacks = mergeTraces(
    running.map(({ row, sighting }) => ({ ...row, ...(sighting?.trace ?? unseen) })),
  );
  if (stacks.length === 0 || stacks.some(({ frames }) => frames.length > 0)) return stacks;
  throw deadline.error('PMIX_ERR_NOT_AVAILABLE', [...new Set(stacks.map(({ error }) => error))].join(' '));
}
