// Open MPI 4, whose mpirun is not PRRTE.
import { mapsOf } from '../base/procfs.js';
import { always, Table } from './table.js';

/** The variable alone could be inherited from an mpirun that started another launcher. */
export const isOpenMpi4Job = (job: string): boolean => process.env['OMPI_MCA_ess_base_jobid'] === job;

// prettier-ignore
export const openMpi4 = new Table({
  lacksGroups: { in: always, see: 'pmix3x_server_north.c', symptom: 'The host takes no group calls.' },
  lacksJobFolder: { in: always, see: 'orte_pmix_server_register_nspace', symptom: 'A job has no PMIX_NSDIR.' },
  lacksSets: { in: always, see: 'pmix_server_spawn_fn', symptom: 'The host neither names nor defines process sets.' },
  lacksRecovery: { in: always, see: 'pmix_server_spawn_fn', symptom: "A spawned job's failure ends every job." },
  answersNoTables: { in: always, see: 'pmix_server_query_fn', symptom: 'No query is safe, so there is no process table.' },
  queriesHang: { in: always, see: 'pmix_server_query_fn', symptom: 'A query can leave mpirun silent for good.' },
});

/** Its programs otherwise look for their own launcher, and make each rank a job of one. */
export const forOpenMpi4 = { OMPI_MCA_schizo: '^orte' };

/** Its programs load libpmix through this plugin. */
export const neverFormsGroups = (pid: number): boolean => mapsOf(pid).includes('/mca_pmix_');
