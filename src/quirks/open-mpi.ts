// Open MPI 4, whose mpirun is not PRRTE.

/** The variable alone could be inherited from an mpirun that started another launcher. */
export const isOpenMpi4Job = ({ nspace }: { readonly nspace: string }): boolean =>
  process.env['OMPI_MCA_ess_base_jobid'] === nspace;

/** A query can leave that mpirun silent for good, and it has no sets or groups to tell of. */
export const queriesHang = (): boolean => process.env['OMPI_MCA_orte_hnp_uri'] !== undefined;

/** Its programs otherwise look for their own launcher, and make each rank a job of one. */
export const forOpenMpi4 = { OMPI_MCA_schizo: '^orte' };
