// The events in which the host tells clients and tools about jobs and ranks.
import { procStates } from '../base/generated/constants.js';
import type { Proc } from '../base/proc.js';
import type { StatusName } from '../base/statuses.js';
import type { DirectiveObject } from '../codec/attributes.js';
import type { Host } from './host.js';
import type { Job } from './job.js';
import type { Rank } from './rank.js';

/** To everyone or to `targets`. Never to default handlers, which in many programs take any event for a fault. */
export function announce(host: Host, code: StatusName, info: DirectiveObject, targets?: Proc[]): void {
  host.inBackground(
    host.server.notifyEvent(code, targets ? 'PMIX_RANGE_CUSTOM' : 'PMIX_RANGE_LOCAL', {
      ...info,
      PMIX_EVENT_CUSTOM_RANGE: targets,
      PMIX_EVENT_NON_DEFAULT: true,
      PMIX_EVENT_TIMESTAMP: Math.floor(Date.now() / 1000),
    }),
  );
}

export function announceJob(host: Host, job: Job, code: StatusName): void {
  const failure = job.failures[0];
  announce(host, code, {
    PMIX_EVENT_AFFECTED_PROC: job.proc,
    PMIX_NSPACE: job.nspace,
    ...(code === 'PMIX_EVENT_JOB_END' && {
      PMIX_JOB_TERM_STATUS: job.termination,
      PMIX_EXIT_CODE: job.status,
      PMIX_PROCID: failure?.proc,
      PMIX_EVENT_TEXT_MESSAGE: failure?.message,
    }),
  });
}

export function announceRank(host: Host, { proc, status, state, connections }: Rank): void {
  const wentWell = state === procStates.PMIX_PROC_STATE_TERMINATED;
  const info = {
    PMIX_EVENT_AFFECTED_PROC: proc,
    PMIX_EXIT_CODE: status,
    PMIX_PROC_STATE_STATUS: state,
    PMIX_PROC_TERM_STATUS: wentWell ? 'PMIX_SUCCESS' : 'PMIX_ERR_PROC_ABORTED',
    // libpmix keeps 512 events for late subscribers, and one large job would push out all others.
    PMIX_EVENT_DO_NOT_CACHE: wentWell,
  } as const;
  announce(host, 'PMIX_EVENT_PROC_TERMINATED', info);
  if (connections > 0) announce(host, 'PMIX_ERR_PROC_TERM_WO_SYNC', info);
}
