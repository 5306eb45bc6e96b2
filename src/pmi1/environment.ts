// The variables that make an MPI library use PMI-1.

/** Where a rank stands in its job. */
export interface Pmi1Place {
  /** The descriptor, in the rank's process, that is connected to the server. */
  fd: number;
  rank: number;
  size: number;
  /** Whether another job spawned this one, and left its port in the store. */
  spawned?: boolean | undefined;
}

const defaults = {
  PMI_VERSION: '1',
  // From 1.1 on, MPICH asks for the mapping.
  PMI_SUBVERSION: '1',
  // MPICH 5 refuses to choose when it sees the variables of both PMI-1 and PMIx.
  MPIR_CVAR_PMI_VERSION: '1',
  // MVAPICH2 otherwise expects the layout that its own launcher, mpirun_rsh, gives.
  MV2_USE_MPIRUN_MAPPING: '0',
};

/** These describe one connection, so inherited ones belong to an outer launcher. */
const ofConnection = /^PMI_(FD|PORT|ID|RANK|SIZE|SPAWNED)$/;

/** `env` with what a rank needs. Its own values win, except for those that describe the connection. */
export function pmi1Environment(
  env: Readonly<Record<string, string | undefined>>,
  { fd, rank, size, spawned }: Pmi1Place,
): Record<string, string> {
  const kept = Object.entries(env).filter(([name, value]) => value !== undefined && !ofConnection.test(name));
  return {
    ...defaults,
    ...Object.fromEntries(kept),
    PMI_FD: String(fd),
    PMI_RANK: String(rank),
    PMI_SIZE: String(size),
    ...(spawned && { PMI_SPAWNED: '1' }),
  };
}
