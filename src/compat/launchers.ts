// What launchers get wrong about jobs and process sets.
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../core/errors.js';
import { Proc } from '../core/proc.js';
import type { Requester } from '../core/requester.js';
import { serverMajor } from './version.js';

const { env } = process;

/** A query can leave Open MPI 4's mpirun silent for good, and it has no sets or groups to tell of. */
export const queriesHang = (): boolean => env['OMPI_MCA_orte_hnp_uri'] !== undefined;

/** A daemon of PRRTE 3, other than the first, forgets a job as soon as its own node's part has ended. */
export const forgetsRunningJobs = (): boolean =>
  serverMajor() < 7 && /@0\.[1-9]\d*;/.test(env['PMIX_SERVER_URI41'] ?? '');

/** PRRTE names a job after its daemons, which are number 0. */
export const isPrrteJob = (nspace: string): boolean => /@\d+$/.test(nspace);

/** PRRTE lists a job's sets a moment before it gives libpmix the job. A get that waited could wait for ever. */
async function countApplications(pmix: Requester, job: Proc): Promise<number> {
  for (let pause = 10; ; pause *= 2) {
    try {
      return await pmix.get(job, 'PMIX_JOB_NUM_APPS', { PMIX_IMMEDIATE: true });
    } catch (error) {
      if (pause > 1000 || !hasCode(error, 'PMIX_ERR_NOT_FOUND', 'PMIX_ERR_INVALID_NAMESPACE')) throw error;
      await sleep(pause);
    }
  }
}

/**
 * The members that a job's applications bring to a set. PRRTE answers the membership query with the first
 * application of that name alone, and on nodes other than its first even when that job has ended.
 */
export async function membersByApplication(pmix: Requester, nspace: string, name: string): Promise<Proc[]> {
  const job = new Proc(nspace);
  const members: Proc[] = [];
  const count = await countApplications(pmix, job);
  for (let number = 0; number < count; number++) {
    const app = { PMIX_APP_INFO: true, PMIX_APPNUM: number, PMIX_OPTIONAL: true };
    const label = await pmix.get(job, 'PMIX_PSET_NAME', app).catch(() => undefined);
    if (label === name) members.push(...(await pmix.get(job, 'PMIX_PSET_MEMBERS', app)));
  }
  return members;
}
