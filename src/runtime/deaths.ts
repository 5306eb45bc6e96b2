// Which processes the launcher has reported as ended. That matters in jobs that outlive their ranks.
import { statusTable } from '../base/generated/statuses.js';
import type { StatusName } from '../base/statuses.js';
import type { WireInfo, WireProc } from '../binding/addon.js';
import { directive } from '../codec/directives.js';

/** The events by which launchers say that a process has ended. */
export const deathCodes: StatusName[] = [
  'PMIX_EVENT_PROC_TERMINATED',
  'PMIX_PROC_TERMINATED',
  'PMIX_ERR_PROC_ABORTED',
  'PMIX_ERR_PROC_ABORTED_BY_SIG',
  'PMIX_ERR_PROC_REQUESTED_ABORT',
  'PMIX_ERR_PROC_KILLED_BY_CMD',
  'PMIX_ERR_PROC_TERM_WO_SYNC',
  'PMIX_ERR_EXIT_NONZERO_TERM',
];

export const deathNumbers: readonly number[] = deathCodes.map((code) => statusTable[code]);

const mostRemembered = 65_536;
const dead = new Set<string>();

/** Sees each event, whoever subscribed to it: a server does not deliver one twice. */
export function noteDeath(status: number, info: readonly WireInfo[]): void {
  const proc = deathNumbers.includes(status) && directive(info, 'PMIX_EVENT_AFFECTED_PROC');
  if (proc) dead.add(`${proc.rank} ${proc.nspace}`);
  if (dead.size > mostRemembered) dead.delete(dead.values().next().value!);
}

export const hasDied = ([nspace, rank]: WireProc): boolean => dead.size > 0 && dead.has(`${rank} ${nspace}`);
