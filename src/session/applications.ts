// What launchers get wrong about jobs and process sets.
import { setTimeout as sleep } from 'node:timers/promises';
import { absent, hasCode } from '../base/errors.js';
import { Proc } from '../base/proc.js';
import { currentServer, libraryHas, prrteHas } from '../quirks/index.js';
import type { Requester } from '../role/requester.js';

const atOnce = { PMIX_IMMEDIATE: true };

/** A daemon other than the first may forget a job as soon as its own node's part has ended. */
export const forgetsRunningJobs = (): boolean =>
  currentServer().rank > 0 && prrteHas('laterDaemonForgetsJobs');

/** PRRTE names a job after its daemons, which are number 0, and so does `pmix run`. */
const isPrrteJob = (nspace: string): boolean => /@\d+$/.test(nspace) && !nspace.startsWith('pmix-');

/** PRRTE lists a job's sets a moment before it gives libpmix the job. A get that waited could wait for ever. */
async function countApplications(pmix: Requester, job: Proc): Promise<number> {
  for (let pause = 10; ; pause *= 2) {
    try {
      return await pmix.get(job, 'PMIX_JOB_NUM_APPS', atOnce);
    } catch (error) {
      if (pause > 1000 || !hasCode(error, 'PMIX_ERR_NOT_FOUND', 'PMIX_ERR_INVALID_NAMESPACE')) throw error;
      await sleep(pause);
    }
  }
}

/** libpmix 5 can answer for the wrong application of another job, and 7 has no names by rank. */
async function labelOf(pmix: Requester, first: Proc, app: number): Promise<string | undefined> {
  const label = libraryHas('confusesApplications')
    ? pmix.get(first, 'PMIX_PSET_NAMES', atOnce)
    : pmix.get(new Proc(first.nspace), 'PMIX_PSET_NAME', {
        PMIX_APP_INFO: true,
        PMIX_APPNUM: app,
        ...atOnce,
      });
  return (await label.catch(absent))?.toString();
}

interface Application {
  label: string | undefined;
  members: Proc[];
}

/** An application's ranks are consecutive, so its end is found by halving. */
async function readApplications(pmix: Requester, nspace: string): Promise<Application[]> {
  const count = await countApplications(pmix, new Proc(nspace));
  const size = await pmix.get(new Proc(nspace), 'PMIX_JOB_SIZE', atOnce);
  const applications: Application[] = [];
  for (let [app, first] = [0, 0]; app < count && first < size; app++) {
    let [end, limit] = [app === count - 1 ? size : first + 1, size];
    while (end < limit) {
      const middle = (end + limit) >>> 1;
      if ((await pmix.get(new Proc(nspace, middle), 'PMIX_APPNUM', atOnce)) === app) end = middle + 1;
      else limit = middle;
    }
    const members = Array.from({ length: end - first }, (_, offset) => new Proc(nspace, first + offset));
    applications.push({ label: await labelOf(pmix, members[0]!, app), members });
    first = end;
  }
  return applications;
}

const known = new Map<string, Application[]>();
const mostKnown = 64;

/**
 * The members that a job's applications bring to a set. PRRTE answers the membership query with the first
 * application of that name alone, and on nodes other than its first even when that job has ended.
 */
export async function membersByApplication(pmix: Requester, nspace: string, name: string): Promise<Proc[]> {
  if (!isPrrteJob(nspace)) return [];
  const applications = known.get(nspace) ?? (await readApplications(pmix, nspace).catch(absent));
  if (!applications) return [];
  if (!known.has(nspace) && known.size === mostKnown) known.delete(known.keys().next().value!);
  known.set(nspace, applications);
  return applications.flatMap(({ label, members }) => (label === name ? members : []));
}
