// Slurm's PMIx plugin. It does not state its release, so what is known of 22.05 to 26.05 is assumed of all.
import { always, Table } from './table.js';

export const isSlurmStep = (job: string): boolean => job.startsWith('slurm.pmix.');

// prettier-ignore
export const slurm = new Table({
  lacksGroups: { in: always, see: 'slurm_pmix_cb',
    symptom: 'The host takes no group calls, and each job step has a server that knows no other.' },
  lacksSets: { in: always, see: 'slurm_pmix_cb', symptom: 'The host neither names nor defines process sets.' },
  lacksRecovery: { in: always, see: 'slurm_pmix_cb', symptom: 'The host spawns no job, recoverable or not.' },
  answersNoTables: { in: always, see: 'slurm_pmix_cb', symptom: 'The host takes no queries.' },
  endedNodeIsSilent: { in: always, see: 'pmixp_dmdx_get',
    symptom: 'A get from a node whose tasks have all ended is never answered.' },
  eventKillsStep: { in: always, see: 'slurm-event.c', symptom: 'A handler for all events kills the job step.' },
  plainFenceStaysOnNode: { in: always, see: 'slurm-plain-fence.c',
    symptom: 'A fence that collects no data waits for no other node.' },
  garblesListedFence: { in: always, see: 'slurm-listed-fence.c',
    symptom: 'Between nodes, the first process of a fence is sent in place of each of the others.' },
});
