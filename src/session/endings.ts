// Launchers tell of a process's end by event only sometimes, so a session's long wait also asks.
import { deferred } from '../base/deferred.js';
import { delays } from '../base/delays.js';
import { hasCode, PmixError } from '../base/errors.js';
import { jobsOf, Proc } from '../base/proc.js';
import type { StatusName } from '../base/statuses.js';
import { after, atMost, poll } from '../base/timers.js';
import { launcherHas } from '../quirks/index.js';
import type { ProcessInfo } from '../tool/inspect.js';
import { processesOf, type Handle } from './launcher.js';

const isOver = ({ exitCode, state }: ProcessInfo) => exitCode !== null && state !== 'migrating';

/** Whether a job is over, as far as this node's server knows. */
export async function jobIsGone(pmix: Handle, nspace: string): Promise<boolean> {
  if (nspace === pmix.self.nspace) return false;
  if (pmix.runtime.deaths.hasJob(nspace)) return true;
  const table = await processesOf(pmix, nspace);
  return table.length > 0 ? table.every(isOver) : knowsJobs(pmix);
}

/** A launcher that has no table of a job has forgotten it, unless it has tables of none. */
const knowsJobs = async (pmix: Handle) =>
  'server' in pmix || (await processesOf(pmix, pmix.self.nspace)).length > 0;

async function lookForEndings(pmix: Handle, members: readonly Proc[]): Promise<void> {
  for (const nspace of jobsOf(members)) {
    const table = await processesOf(pmix, nspace);
    for (const row of table) if (isOver(row)) pmix.runtime.deaths.record(row);
    const isForgotten =
      table.length === 0 && !launcherHas('laterDaemonForgetsJobs') && (await knowsJobs(pmix));
    if (isForgotten) pmix.runtime.deaths.record(new Proc(nspace));
  }
}

export function memberFailed(member: Proc, operation: string, cause?: unknown): PmixError {
  const who = member.isWildcard ? `A process of the job ${member.nspace}` : `The member ${String(member)}`;
  const detail = `${who} has ended. shrink() gives a communicator of the members that remain.`;
  return new PmixError('PMIX_GROUP_MEMBER_FAILED', { operation, detail, ...(cause ? { cause } : {}) });
}

/** What launchers answer to a collective that has lost a member. */
const symptoms: StatusName[] = [
  'PMIX_ERR_BAD_PARAM',
  'PMIX_ERR_LOST_CONNECTION',
  'PMIX_ERR_PARTIAL_SUCCESS',
  'PMIX_ERR_PROC_TERM_WO_SYNC',
  'PMIX_ERR_PROC_ABORTED',
  'PMIX_ERR_UNREACH',
  'PMIX_ERR_NOT_FOUND',
  'PMIX_GROUP_MEMBER_FAILED',
  'PMIX_GROUP_CONSTRUCT_ABORT',
];

/** Runs a collective of `members`, and gives it up if one of them ends. */
export async function unlessEnded<T>(
  pmix: Handle,
  members: readonly Proc[],
  operation: string,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const { deaths } = pmix.runtime;
  const already = members.find(deaths.has);
  if (already) throw memberFailed(already, operation);
  const [death, controller] = [deferred<never>(), new AbortController()];
  const stopWatching = deaths.watch(
    () => members,
    (member) => {
      death.reject(memberFailed(member, operation));
      controller.abort();
    },
  );
  const look = () => lookForEndings(pmix, members).catch(() => {});
  const lookAfter = (pause: number): NodeJS.Timeout =>
    after(
      pause,
      () => void look().then(() => (timer &&= lookAfter(Math.min(pause * 2, delays.deathPoll.last)))),
    ).unref();
  let timer: NodeJS.Timeout | undefined = lookAfter(delays.deathPoll.first);
  try {
    return await Promise.race([death.promise, work(controller.signal)]);
  } catch (error) {
    if (controller.signal.aborted || !hasCode(error, ...symptoms)) throw error;
    const isExplained = async () => members.some(deaths.has) || (await look(), members.some(deaths.has));
    await atMost(delays.diagnosis, poll(isExplained, delays.diagnosis));
    const member = members.find(deaths.has);
    throw member ? memberFailed(member, operation, error) : error;
  } finally {
    stopWatching();
    clearTimeout(timer);
    timer = undefined;
  }
}
