// What the end of a process means to a session.
import { deferred } from '../base/deferred.js';
import { delays } from '../base/delays.js';
import { hasCode } from '../base/errors.js';
import type { Proc } from '../base/proc.js';
import type { StatusName } from '../base/statuses.js';
import { atMost, poll } from '../base/timers.js';
import { haveAllEnded } from '../role/inspect.js';
import { processesOf, type Handle } from './launcher.js';
import { memberFailed } from './messaging/errors.js';

/** Whether a job is over, as far as this node's server knows. */
export async function jobIsGone(pmix: Handle, nspace: string): Promise<boolean> {
  if (nspace === pmix.self.nspace) return false;
  if (pmix.runtime.deaths.hasJob(nspace)) return true;
  const table = await processesOf(pmix, nspace);
  return table.length > 0 ? haveAllEnded(table) : knowsJobs(pmix);
}

/** A launcher that has no table of a job has forgotten it, unless it has tables of none. */
const knowsJobs = async (pmix: Handle) =>
  'server' in pmix || (await processesOf(pmix, pmix.self.nspace)).length > 0;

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
  if (members.some(deaths.has)) throw memberFailed(members.filter(deaths.has), operation);
  const [death, controller] = [deferred<never>(), new AbortController()];
  const stopWatching = deaths.watch(
    () => members,
    () => {
      // As it is listed, whether the first news was of its rank or of its whole job.
      death.reject(memberFailed(members.filter(deaths.has), operation));
      controller.abort();
    },
  );
  try {
    return await Promise.race([death.promise, work(controller.signal)]);
  } catch (error) {
    if (controller.signal.aborted || !hasCode(error, ...symptoms) || error.failed) throw error;
    const isExplained = async () =>
      members.some(deaths.has) || (await deaths.lookout?.(members), members.some(deaths.has));
    await atMost(delays.diagnosis, poll(isExplained, delays.diagnosis));
    throw members.some(deaths.has) ? memberFailed(members.filter(deaths.has), operation, error) : error;
  } finally {
    stopWatching();
  }
}
