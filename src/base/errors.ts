import type { Proc } from './proc.js';
import { statusName, statusNumber, type Status, type StatusName } from './statuses.js';

const advice: Partial<Record<StatusName, string>> = {
  PMIX_ERR_INIT: 'PMIx has been finalized in this process. Finish all calls before finalize().',
  PMIX_ERR_NOT_SUPPORTED: 'The launcher, or this version of libpmix, does not provide this.',
  PMIX_ERR_NOT_FOUND: 'Nothing is known under that name.',
  PMIX_ERR_INVALID_NAMESPACE: 'The launcher knows no job of that name: it has ended, or never ran there.',
  PMIX_ERR_TIMEOUT: 'It did not finish within PMIX_TIMEOUT. Check that every participant makes the call.',
  PMIX_ERR_LOST_CONNECTION: 'The connection to the PMIx server was lost: it has ended, or a participant has.',
  PMIX_ERR_PROC_ABORTED: 'A process that this call needs has ended.',
  PMIX_ERR_UNREACH: 'The PMIx server cannot be reached. Check that the launcher is still running.',
  PMIX_ERR_BAD_PARAM: 'libpmix or the launcher refused an argument or a directive.',
  PMIX_ERR_NO_PERMISSIONS: 'This user may not do that.',
};

/** What goes into a `PmixError` beside its status. */
export interface PmixErrorOptions {
  /** The call that failed. */
  operation?: string | undefined;
  /** What went wrong and what to do, in place of the general words for the status. */
  detail?: string | undefined;
  cause?: unknown;
  failed?: readonly Proc[] | undefined;
}

/** A call that PMIx refused or could not finish. A wrong argument is a `TypeError` or `RangeError` instead. */
export class PmixError extends Error {
  /** The status by name; `'PMIX_ERROR'` for a number that PMIx does not define. */
  readonly code: StatusName;
  /** The status by number. */
  readonly status: number;
  /** The call that failed, such as `'fence'`; empty in an error that a handler made without one. */
  readonly operation: string;
  /** With a communicator's `PMIX_GROUP_MEMBER_FAILED`, the members that this process knows to have ended. */
  declare readonly failed?: readonly Proc[];

  constructor(status: Status, options: PmixErrorOptions = {}) {
    const number = statusNumber(status);
    const name = statusName(number);
    const { operation = '', detail = name && advice[name] } = options;
    const what = name ? `${name} (${number})` : `status ${number}`;
    const message = `${operation ? `${operation} failed with ` : ''}${what}${detail ? `. ${detail}` : ''}`;
    super(message, 'cause' in options ? { cause: options.cause } : undefined);
    this.code = name ?? 'PMIX_ERROR';
    this.status = number;
    this.operation = operation;
    if (options.failed) this.failed = Object.freeze([...options.failed]);
  }
}
PmixError.prototype.name = 'PmixError';

/** Whether `error` is a `PmixError` with one of these codes. */
export const hasCode = (error: unknown, ...codes: StatusName[]): error is PmixError =>
  error instanceof PmixError && codes.includes(error.code);

/** For disposal: what a finalized handle had is gone already. */
export function unlessFinalized(error: unknown): void {
  if (!hasCode(error, 'PMIX_ERR_INIT')) throw error;
}

/** For a get whose value, or whose job, may not be there. */
export function absent(error: unknown): undefined {
  if (hasCode(error, 'PMIX_ERR_NOT_FOUND', 'PMIX_ERR_INVALID_NAMESPACE')) return undefined;
  throw error;
}
