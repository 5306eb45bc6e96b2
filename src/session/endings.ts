// Which processes have ended. Launchers tell by event only sometimes, so a long wait also asks.
import { PmixError } from '../base/errors.js';
import { Proc } from '../base/proc.js';
import type { PmixEvent } from '../role/events.js';
import { deathCodes } from '../runtime/deaths.js';
import type { ProcessInfo } from '../tool/inspect.js';
import { forgetsRunningJobs } from './applications.js';
import { processesOf, unknown, type Handle } from './launcher.js';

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
export async function followEndings(pmix: Handle): Promise<void> {
  (await pmix.on(['PMIX_EVENT_JOB_END', ...deathCodes], onEvent).catch(unknown))?.unref();
}

const isOver = ({ exitCode, state }: ProcessInfo) => exitCode !== null && state !== 'migrating';

/** Whether a job is over, as far as this node's server knows. */
export async function jobIsGone(pmix: Handle, nspace: string): Promise<boolean> {
  if (nspace === pmix.self.nspace) return false;
  if (ended.get(nspace) === 'all') return true;
  const table = await processesOf(pmix, nspace);
  return table.length > 0 ? table.every(isOver) : knowsJobs(pmix);
}

/** A launcher that has no table of a job has forgotten it, unless it has tables of none. */
const knowsJobs = async (pmix: Handle) =>
  'server' in pmix || (await processesOf(pmix, pmix.self.nspace)).length > 0;

async function lookForEndings(pmix: Handle, members: readonly Proc[]): Promise<void> {
  for (const nspace of new Set(members.map((member) => member.nspace))) {
    const table = await processesOf(pmix, nspace);
    for (const row of table) if (isOver(row)) record(new Proc(nspace, row.rank));
    if (table.length === 0 && !forgetsRunningJobs() && (await knowsJobs(pmix))) record(new Proc(nspace));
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
  pmix: Handle,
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
