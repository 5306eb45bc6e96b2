// The launchers that have no groups. They are known by their jobs' names, so that all members choose alike:
// asking libpmix 4 would not do, as it completes some constructs on one node without the launcher.
import { PmixError } from '../base/errors.js';
import type { Proc } from '../base/proc.js';
import { isOpenMpi4Job } from '../quirks/open-mpi.js';
import { isSlurmStep } from '../quirks/slurm.js';

export const launcherLacksGroups = (self: Proc): boolean => isSlurmStep(self) || isOpenMpi4Job(self);

const recipe = `Start PRRTE inside the allocation, and run the jobs with prun in place of srun:
  PMIX_MCA_prm=default prte --daemonize --report-uri "$PWD/dvm.uri"
  prun --dvm-uri file:dvm.uri --bind-to none -n 4 node first.js &
  prun --dvm-uri file:dvm.uri --bind-to none -n 3 node second.js
  wait; pterm --dvm-uri file:dvm.uri
The package's docs/launchers.md has this as a batch script that also reports failures.`;

/** The refusal of `what`, which takes a launcher that has groups. */
export function needsGroups(self: Proc, what: string, operation: string): PmixError {
  const detail = isSlurmStep(self)
    ? `This launcher has no groups of its own: under srun, ${what} is not possible. ${recipe}`
    : `This launcher has no groups of its own: under Open MPI 4's mpirun, ${what} is not possible. ` +
      'Start the jobs with PRRTE or `pmix run`.';
  return new PmixError('PMIX_ERR_NOT_SUPPORTED', { operation, detail });
}
