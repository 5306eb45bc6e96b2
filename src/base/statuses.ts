import { statusFromThisLibrary, statusOnThisLibrary } from '../compat/names.js';
import { statusTable } from './generated/statuses.js';
import { show } from './show.js';

/** The name of a status or event code, such as `'PMIX_ERR_NOT_FOUND'`. */
export type StatusName = keyof typeof statusTable;

/** A status or event code, by name or number. Codes of your own are below `PMIX_EXTERNAL_ERR_BASE`. */
export type Status = StatusName | number;

let names: Map<number, StatusName> | undefined;

/** The name of a status, or undefined for a number that PMIx does not define. */
export function statusName(status: number): StatusName | undefined {
  names ??= new Map((Object.keys(statusTable) as StatusName[]).reverse().map((n) => [statusTable[n], n]));
  return statusFromThisLibrary(status) ?? names.get(status);
}

/** The number of a status on the loaded libpmix. */
export function statusNumber(status: Status): number {
  if (typeof status === 'string' && Object.hasOwn(statusTable, status)) {
    return statusOnThisLibrary(status) ?? statusTable[status];
  }
  if (typeof status === 'number' && (status | 0) === status) return status;
  throw new TypeError(
    `A status is a name such as 'PMIX_ERR_TIMEOUT' or a 32-bit integer; got ${show(status)}`,
  );
}
