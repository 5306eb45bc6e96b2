// Who takes part in a collective.
import { hasCode, PmixError } from '../base/errors.js';
import { distinctProcs, ranksOf, type Proc, type WireProc } from '../base/proc.js';
import { show } from '../base/show.js';
import type { Role } from '../role/role.js';

/** The published declarations of `Role` lack the internal ones among these. */
type Needed = 'self' | 'runtime' | 'begin' | 'get' | 'notifyEvent' | 'subscribe' | 'whileConnected';

/** What collectives need of the client that calls them. */
export interface Member extends Pick<Role, Needed & keyof Role> {
  readonly job: Proc;
  readonly size: number;
}

/** Encodes the members of a collective, and checks them for the mistakes that would make it hang. */
export function participants(client: Member, procs: unknown, operation: string): WireProc[] {
  const { runtime, self, job, size } = client;
  const members = runtime.groups.encodeAll(procs);
  const refuse = (detail: string) => new PmixError('PMIX_ERR_BAD_PARAM', { operation, detail });
  if (members.length === 0) throw refuse('The list of processes is empty.');
  let included = false;
  for (const [nspace, rank] of members) {
    if (nspace !== job.nspace) continue;
    if (rank >= size && rank !== job.rank)
      throw refuse(`This job has ranks 0 to ${size - 1}, and the list names rank ${rank}.`);
    included ||= rank === self.rank || rank === job.rank;
  }
  if (!included) throw refuse(`The list of processes has to include the caller, ${String(self)}.`);
  return members;
}

async function sizeOfJob(client: Member, job: Proc, operation: string): Promise<number> {
  if (job.equals(client.job)) return client.size;
  try {
    return await client.get(job, 'PMIX_JOB_SIZE');
  } catch (cause) {
    if (!hasCode(cause, 'PMIX_ERR_NOT_FOUND')) throw cause;
    const detail = `The launcher does not know the size of the job ${show(job.nspace)}. Name its ranks one by one.`;
    throw new PmixError(cause.status, { operation, detail, cause });
  }
}

/** As `expandWildcards`, for the client's own job alone, which needs no waiting. */
export const expandOwnJob = (client: Member, procs: readonly Proc[]): Proc[] =>
  distinctProcs(
    distinctProcs(procs).flatMap((proc) =>
      proc.equals(client.job) ? ranksOf(proc.nspace, client.size) : [proc],
    ),
  );

/** Each wildcard as its job's ranks, in place, and each process once. */
export async function expandWildcards(
  client: Member,
  procs: readonly Proc[],
  operation: string,
): Promise<Proc[]> {
  if (!procs.some((proc) => proc.isWildcard)) return distinctProcs(procs);
  const parts: Proc[][] = [];
  for (const proc of distinctProcs(procs)) {
    parts.push(proc.isWildcard ? ranksOf(proc.nspace, await sizeOfJob(client, proc, operation)) : [proc]);
  }
  return distinctProcs(parts.flat());
}
