// Which processes have ended. Launchers tell by event only sometimes, so a long wait also asks.
import { forgetsRunningJobs } from '../compat/launchers.js';
import { PmixError } from '../core/errors.js';
import type { PmixEvent } from '../core/events.js';
import { procStates } from '../core/generated/constants.js';
import { Proc } from '../core/proc.js';
import type { Requester } from '../core/requester.js';
import type { ProcInfo } from '../core/structs.js';
import { procTable, unknown } from './ask.js';

const milliseconds = {
  firstPoll: 500,
  lastPoll: 5000,
  /** A member may end as soon as its own part of a collective is done, while this process's is still arriving. */
  grace: 1500,
  /** How long a launcher may take to know of the death that made a collective fail. */
  diagnosis: 3000,
};

const ended = new Map<string, Set<number> | 'all'>();
const listeners = new Set<() => void>();

/** For a wildcard: whether any process of the job has. */
export function hasEnded(proc: Proc): boolean {
  const ranks = ended.get(proc.nspace);
  return ranks !== undefined && (ranks === 'all' || proc.isWildcard || ranks.has(proc.rank));
}

function record(proc: Proc): void {
  const ranks = ended.get(proc.nspace) ?? new Set();
  if (ranks === 'all') return;
  ended.set(proc.nspace, proc.isWildcard ? 'all' : ranks.add(proc.rank));
  for (const listener of listeners) listener();
}

function onEvent({ code, info, source }: PmixEvent): void {
  const named = info.PMIX_EVENT_AFFECTED_PROC;
  for (const proc of named ? [named] : (info.PMIX_EVENT_AFFECTED_PROCS ?? [source])) {
    record(code === 'PMIX_EVENT_JOB_END' ? new Proc(proc.nspace) : proc);
  }
}

/** Listens until `pmix` is finalized. */
export async function followEndings(pmix: Requester): Promise<void> {
  const codes = [
    'PMIX_EVENT_JOB_END',
    'PMIX_EVENT_PROC_TERMINATED',
    'PMIX_ERR_PROC_TERM_WO_SYNC',
    'PMIX_ERR_PROC_ABORTED_BY_SIG',
  ] as const;
  (await pmix.on(codes, onEvent).catch(unknown))?.unref();
}

export const isOver = ({ state }: ProcInfo): boolean =>
  state > procStates.PMIX_PROC_STATE_UNTERMINATED && state !== procStates.PMIX_PROC_STATE_MIGRATING;

/** Whether a job is over, as far as this node's server knows. */
export async function jobIsGone(pmix: Requester, nspace: string): Promise<boolean> {
  if (nspace === pmix.self.nspace) return false;
  if (ended.get(nspace) === 'all') return true;
  const table = await procTable(pmix, nspace);
  return table ? table.every(isOver) : knowsJobs(pmix);
}

/** A launcher that has no table of a job has forgotten it, unless it has tables of none. */
const knowsJobs = async (pmix: Requester) => (await procTable(pmix, pmix.self.nspace)) !== undefined;

/** Asks the launcher about the jobs of `members`. */
async function lookForEndings(pmix: Requester, members: readonly Proc[]): Promise<void> {
  for (const nspace of new Set(members.map((member) => member.nspace))) {
    const table = await procTable(pmix, nspace);
    for (const entry of table ?? []) if (isOver(entry)) record(entry.proc);
    if (!table && !forgetsRunningJobs() && (await knowsJobs(pmix))) record(new Proc(nspace));
  }
}

export function memberFailed(member: Proc, operation: string, cause?: unknown): PmixError {
  const who = member.isWildcard ? `A process of the job ${member.nspace}` : `The member ${String(member)}`;
  const detail = `${who} has ended. shrink() gives a communicator of the members that remain.`;
  return new PmixError('PMIX_GROUP_MEMBER_FAILED', { operation, detail, ...(cause ? { cause } : {}) });
}

/** What launchers answer to a collective that has lost a member. */
const symptoms = new Set([
  'PMIX_ERR_BAD_PARAM',
  'PMIX_ERR_LOST_CONNECTION',
  'PMIX_ERR_PARTIAL_SUCCESS',
  'PMIX_ERR_PROC_TERM_WO_SYNC',
  'PMIX_ERR_PROC_ABORTED',
  'PMIX_ERR_UNREACH',
  'PMIX_ERR_NOT_FOUND',
  'PMIX_GROUP_MEMBER_FAILED',
  'PMIX_GROUP_CONSTRUCT_ABORT',
]);

/** Runs a collective of `members`, and gives it up if one of them ends. */
export function unlessEnded<T>(
  pmix: Requester,
  members: readonly Proc[],
  operation: string,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const findEnded = () => members.find(hasEnded);
  const already = findEnded();
  if (already) return Promise.reject(memberFailed(already, operation));

  const controller = new AbortController();
  let poller: NodeJS.Timeout | undefined;
  let verdict: NodeJS.Timeout | undefined;
  let notice = () => {};
  let waiting = true;
  const poll = (delay: number) => {
    clearTimeout(poller);
    poller = setTimeout(() => {
      const again = () => void (waiting && poll(Math.min(delay * 2, milliseconds.lastPoll)));
      lookForEndings(pmix, members).then(again, again);
    }, delay).unref();
  };

  return new Promise<T>((resolve, reject) => {
    let failure: Error | undefined;
    const conclude = () => {
      const member = findEnded();
      reject(member ? memberFailed(member, operation, failure) : failure!);
      controller.abort();
    };
    notice = () => {
      if (!findEnded()) return;
      if (failure) conclude();
      else verdict ??= setTimeout(conclude, milliseconds.grace);
    };
    listeners.add(notice);
    poll(milliseconds.firstPoll);
    work(controller.signal).then(resolve, (error: Error) => {
      if (!waiting) return;
      if (!(error instanceof PmixError && symptoms.has(error.code))) return reject(error);
      failure = error;
      if (findEnded()) return conclude();
      poll(50);
      verdict = setTimeout(conclude, milliseconds.diagnosis);
    });
  }).finally(() => {
    waiting = false;
    listeners.delete(notice);
    clearTimeout(poller);
    clearTimeout(verdict);
  });
}
