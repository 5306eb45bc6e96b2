import { PmixError } from '../../base/errors.js';
import type { Proc } from '../../base/proc.js';
import { show } from '../../base/show.js';

const remedy = 'shrink() gives a communicator of the members that remain.';

/** A wildcard stands for a spawned job that has yet to join, whose end leaves the communicator whole. */
export function memberFailed(failed: readonly Proc[], operation: string, cause?: unknown): PmixError {
  const [first] = failed as [Proc];
  const others = failed.length > 1 ? ` and ${failed.length - 1} more have` : ' has';
  const reason = cause instanceof Error && !(cause instanceof PmixError) ? ` (${cause.message})` : '';
  const detail = first.isWildcard
    ? `A process of the job ${first.nspace} has ended without joining.`
    : `The member ${String(first)}${others} ended, or cannot be reached${reason}. ${remedy}`;
  return new PmixError('PMIX_GROUP_MEMBER_FAILED', {
    operation,
    detail,
    failed,
    ...(cause ? { cause } : {}),
  });
}

export const memberLeft = (member: Proc, operation: string): PmixError =>
  new PmixError('PMIX_GROUP_LEFT', { operation, detail: `The member ${String(member)} has left. ${remedy}` });

/** A member's rank, and what it takes a call for. */
export type Claim = [rank: number, kind: string];

const refused = 'refused: ';

/** The kind of a call for which this member has no value that it could give. */
export const refusalOf = (error: unknown): string => refused + (error as Error).message;

export function callsDiffer([a, b]: readonly [Claim, Claim], operation: string): PmixError {
  const [rank, refusal] = [a, b].find(([, kind]) => kind.startsWith(refused)) ?? [];
  const detail = refusal
    ? `At rank ${rank}: ${refusal.slice(refused.length)}`
    : `This call is ${show(a[1])} at rank ${a[0]}, but ${show(b[1])} at rank ${b[0]}. ` +
      'All members have to make the same calls on a communicator, in the same order and with arrays of one length in a reduction.';
  return new PmixError('PMIX_ERR_BAD_PARAM', { operation, detail });
}
