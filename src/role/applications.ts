// A process set's members from its job's applications, where the launcher's own answer leaves some out.
import { dropOldest } from '../base/collections.js';
import { delays } from '../base/delays.js';
import { absent } from '../base/errors.js';
import { Proc } from '../base/proc.js';
import { poll } from '../base/timers.js';
import { launcherHas, libraryHas } from '../quirks/index.js';
import { setsLackApplications } from '../quirks/launchers.js';
import type { Role } from './role.js';

const atOnce = { PMIX_IMMEDIATE: true };

/** libpmix 5 can answer for the wrong application of another job. On 7 and PRRTE before 3.0.12 a rank has no names. */
async function labelOf(pmix: Role, first: Proc, app: number): Promise<string | undefined> {
  const label =
    libraryHas('confusesApplications') && !launcherHas('namesNoSetsByRank')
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
async function readApplications(pmix: Role, nspace: string): Promise<Application[]> {
  const readCount = () => pmix.get(new Proc(nspace), 'PMIX_JOB_NUM_APPS', atOnce);
  let count: number | undefined;
  // A get that waited could wait for ever.
  await poll(async () => (count = await readCount().catch(absent)) !== undefined, delays.jobData);
  count ??= await readCount();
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

const mostKnown = 64;

export class Applications {
  readonly #byJob = new Map<string, Application[]>();

  /** The members that a job's applications bring to a set. Undefined if they cannot be read. */
  async membersOf(pmix: Role, nspace: string, name: string): Promise<Proc[] | undefined> {
    if (!setsLackApplications(nspace)) return [];
    const applications = this.#byJob.get(nspace) ?? (await readApplications(pmix, nspace).catch(absent));
    if (!applications) return undefined;
    dropOldest(this.#byJob.set(nspace, applications), mostKnown);
    return applications.flatMap(({ label, members }) => (label === name ? members : []));
  }
}
