// Why a client could not start, in words that name the fix. libpmix itself gives little more than a status.
import { statusTable } from '../base/generated/statuses.js';
import { library } from '../binding/loader.js';
import { libraryRelease, serverRelease } from '../quirks/index.js';

const { env } = process;

let singleton = false;

/** Whether this process is a job of its own, without a server. */
export const isSingleton = (): boolean => singleton;

export function becomeSingleton(): void {
  singleton = true;
}

/** The reason why there is no server to reach, if the environment shows that there is none. */
export function missingLauncher(): string | undefined {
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

export function explainInit(status: number): string {
  const { path, version, passedOver } = library();
  const hints: string[] = [];
  const modes = env['PMIX_SECURITY_MODE']?.split(',') ?? [];
  if (modes[0] === 'munge') {
    hints.push(
      'The server wants munge credentials. Check that munged runs on this node and that this libpmix was built ' +
        "with munge, or set NODE_PMIX_LIBRARY to the launcher's own libpmix.",
    );
  }
  if (serverRelease() !== libraryRelease()) {
    hints.push(`The server runs PMIx ${env['PMIX_VERSION']}; set NODE_PMIX_LIBRARY to its libpmix.`);
  }
  if (status === statusTable.PMIX_ERR_UNREACH) {
    hints.push('Check that the launcher is still running, and that no other process has taken this rank.');
  } else if (/shmem|ds12|ds21/.test(env['PMIX_GDS_MODULE'] ?? '')) {
    hints.push(
      'If the shared-memory data store could not be mapped at its address, set PMIX_MCA_gds=hash for the job.',
    );
  }
  for (const other of passedOver) hints.push(`${other.path} could not be loaded: ${other.reason}.`);
  return `The launcher's server did not accept this process, which uses ${path} (${version}). ${hints.join(' ')}`;
}
