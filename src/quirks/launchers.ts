// Telling launchers apart by their names and variables, and what to say about those that lack something.
import type { Deadline } from '../base/deadline.js';
import { PmixError } from '../base/errors.js';
import type { ProcLike } from '../base/proc.js';
import { commandLineOf, mappedLibrary, programFileOf, statusOf, variableOf } from '../base/procfs.js';
import { currentServer, launcherHas, serverHas } from './index.js';
import { isOwnHost } from './prrte.js';
import { isSlurmStep } from './slurm.js';
import type { Peer } from './table.js';

/** The reason why there is no server to reach, if the environment shows that there is none. */
export function missingLauncher(): string | undefined {
  const { env } = process;
  if (env['PMIX_NAMESPACE'] !== undefined) return undefined;
  if (env['PMI_FD'] ?? env['PMI_PORT']) {
    return (
      "This process was started by a PMI-1 or PMI-2 launcher, such as MPICH's mpiexec (Hydra), which has no PMIx " +
      'server. Start it with `pmix run`, prterun or `srun --mpi=pmix`, or use pmix/pmi1.'
    );
  }
  if (env['SLURM_STEP_ID'] !== undefined)
    return 'Slurm started this process without PMIx. Use `srun --mpi=pmix`.';
  return (
    'No PMIx launcher started this process. Start it with `pmix run`, prterun or `srun --mpi=pmix`, or pass ' +
    'the option { singleton: true } to run alone.'
  );
}

const recipe = `Start PRRTE inside the allocation, and run the jobs with prun in place of srun:
  PMIX_MCA_prm=default prte --daemonize --report-uri "$PWD/dvm.uri"
  prun --dvm-uri file:dvm.uri --bind-to none -n 4 node first.js &
  prun --dvm-uri file:dvm.uri --bind-to none -n 3 node second.js
  wait; pterm --dvm-uri file:dvm.uri
The package's docs/launchers.md has this as a batch script that also reports failures.`;

/** The refusal of `what`, which takes a launcher that has groups. */
export function needsGroups(what: string, operation: string): PmixError {
  const detail = isSlurmStep(currentServer().job ?? '')
    ? `This launcher has no groups of its own: under srun, ${what} is not possible. ${recipe}`
    : `This launcher has no groups of its own: under Open MPI 4's mpirun, ${what} is not possible. ` +
      'Start the jobs with PRRTE or `pmix run`.';
  return new PmixError('PMIX_ERR_NOT_SUPPORTED', { operation, detail });
}

/** Refuses what only PRRTE and `pmix run` have. */
export function checkLauncherHas(
  what: 'process sets' | 'recoverable jobs',
  { isAlone }: { readonly isAlone: boolean },
  deadline: Deadline,
): void {
  if (!isAlone && !launcherHas(what === 'process sets' ? 'lacksSets' : 'lacksRecovery')) return;
  const reason = isAlone ? `Without a launcher there are no ${what}.` : `This launcher has no ${what}.`;
  const advice = isSlurmStep(currentServer().job ?? '') ? recipe : 'Start the job with PRRTE or `pmix run`.';
  throw deadline.error('PMIX_ERR_NOT_SUPPORTED', `${reason} ${advice}`);
}

/** The launchers that take no tools, by the name of their process. */
const closedLaunchers: ReadonlyArray<[RegExp, string]> = [
  [/^prun/, 'only hands its job to a DVM. Attach to that `prte`.'],
  [
    /^(srun|slurmstepd|salloc)/,
    "belongs to Slurm, whose PMIx plugin takes no tools. `pmix ps`, `top` and `stacks` work without. For more, use `sattach`, or start the job with prterun or Open MPI 5's mpirun inside the allocation.",
  ],
  [
    /hydra|mpich/,
    "is MPICH's Hydra, which has no PMIx server. On one node `pmix run` runs the same program.",
  ],
  [
    /^(mpirun|mpiexec|orterun|orted)/,
    "has no rendezvous file: Open MPI 4's mpirun and MPICH's take no tools. On one node `pmix run` runs the same program.",
  ],
];

/** Why the launcher with this process name takes no tools, if it is such a one. Slurm's daemon runs as root. */
export function closedToTools(program: string, isOurs: boolean): string | undefined {
  if (!isOurs && !program.startsWith('slurm')) return undefined;
  return closedLaunchers.find(([pattern]) => pattern.test(program))?.[1];
}

/** Whether a process is a launcher that has a server for tools, or will once it has started, or one that takes none. */
export function kindOfProcess(pid: number): 'server' | 'closed' | undefined {
  const program = statusOf(pid)?.program ?? '';
  if (/(^|\/)(pmix|cli\/main\.js) (run |-)/.test(commandLineOf(pid).slice(0, 4).join(' '))) return 'server';
  if (/^(srun|orte)|hydra/.test(program) || programFileOf(pid)?.includes('hydra')) return 'closed';
  if (!/^(prte|mpirun|mpiexec)/.test(program)) return undefined;
  // The mpirun of Open MPI 5 is a small program that goes on to be prterun.
  return mappedLibrary(pid, 'libopen-rte') ? 'closed' : 'server';
}

/** Unlike a DVM or a `LocalHost`, which wait for jobs. */
export const runsOneJob = (server: Peer): boolean =>
  isOwnHost(server.nspace)
    ? kindOfProcess(server.pid ?? 0) === 'server'
    : launcherHas('endsWithLastJob', server);

/** PRRTE may exit without telling a tool that its last job has ended. */
export const announcesEveryEnd = (server: Peer): boolean => isOwnHost(server.nspace);

export const readsPullSignature = (server: ProcLike): boolean => isOwnHost(server.nspace);

export const isUnderOwnHost = (): boolean => isOwnHost(currentServer().nspace);

/** prun writes a rendezvous file too, but is itself a tool of the DVM that has the jobs. */
export const hasNoJobs = (server: ProcLike): boolean => /^prun\..*\.\d+$/.test(server.nspace);

/** PRRTE gives a set's members from the first of the job's applications that is in it (shared-set-name.c). */
export const setsLackApplications = (job: string): boolean => /@\d+$/.test(job) && !isOwnHost(job);

/** PRRTE leaves the keys by which it steers an event among the event's own. */
export const isLaunchersRouting = (key: string): boolean => key.startsWith('prte.notify.');

/** This package's own servers do without the plugin that crashes. */
export function eventsReachHost(): boolean {
  if (!serverHas('eventCrashesInAllocation') || !launcherHas('loadsAllocationPlugins')) return true;
  const { pid } = currentServer();
  const variable = (name: string) => (pid ? variableOf(pid, name) : process.env[name]);
  const isAllocated = ['SLURM_JOBID', 'PBS_JOBID', 'COBALT_JOBID'].some(
    (name) => variable(name) !== undefined,
  );
  return !isAllocated || variable('PMIX_MCA_prm') === 'default';
}

export function checkEventsReachHost(deadline: Deadline): void {
  if (eventsReachHost()) return;
  const detail =
    'Inside an allocation, an event crashes a PRRTE with PMIx 5.0.2 to 5.0.4, and the bootstrap method needs ' +
    'events. Start PRRTE with PMIX_MCA_prm=default in its environment.';
  throw deadline.error('PMIX_ERR_NOT_SUPPORTED', detail);
}
