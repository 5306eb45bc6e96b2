import { statusTable } from './generated/statuses.js';
import { show } from './show.js';

/** The name of a status or event code, such as `'PMIX_ERR_NOT_FOUND'`. */
export type StatusName = keyof typeof statusTable;

/** A status or event code, by name or number. Codes of your own are below `PMIX_EXTERNAL_ERR_BASE`. */
export type Status = StatusName | number;

/** What the loaded libpmix has in place of the newest keys and status numbers. The loader enters them. */
export const olderNames = { keys: new Map<string, string>(), statuses: new Map<StatusName, number>() };

/** Of two names for one number, the first. */
const namesByNumber = new Map(
  (Object.keys(statusTable) as StatusName[]).reverse().map((name) => [statusTable[name] as number, name]),
);

/** The name of a status, or undefined for a number that PMIx does not define. */
export function statusName(status: number): StatusName | undefined {
  for (const [name, older] of olderNames.statuses) if (older === status) return name;
  return namesByNumber.get(status);
}

/** The number of a status on the loaded libpmix. */
export function statusNumber(status: Status): number {
  if (typeof status === 'string' && Object.hasOwn(statusTable, status)) {
    return olderNames.statuses.get(status) ?? statusTable[status];
  }
  if (typeof status === 'number' && (status | 0) === status) return status;
  throw new TypeError(
    `A status is a name such as 'PMIX_ERR_TIMEOUT' or a 32-bit integer; got ${show(status)}`,
  );
}
