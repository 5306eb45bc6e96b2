import { hasCode, PmixError } from '../base/errors.js';
import { distinctProcs, Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import type { Client } from './client.js';

async function sizeOf(client: Client, job: Proc, operation: string): Promise<number> {
  if (job.equals(client.job)) return client.size;
  try {
    return await client.get(job, 'PMIX_JOB_SIZE');
  } catch (cause) {
    if (!hasCode(cause, 'PMIX_ERR_NOT_FOUND')) throw cause;
    const detail = `The launcher does not know the size of the job ${show(job.nspace)}. Name its ranks one by one.`;
    throw new PmixError(cause.status, { operation, detail, cause });
  }
}

const ranksOf = ({ nspace }: Proc, size: number) =>
  Array.from({ length: size }, (_, rank) => new Proc(nspace, rank));

/** As `expandWildcards`, for the client's own job alone, which needs no waiting. */
export const expandOwnJob = (client: Client, procs: readonly Proc[]): Proc[] =>
  distinctProcs(
    distinctProcs(procs).flatMap((proc) => (proc.equals(client.job) ? ranksOf(proc, client.size) : [proc])),
  );

/** Each wildcard as its job's ranks, in place, and each process once. */
export async function expandWildcards(
  client: Client,
  procs: readonly Proc[],
  operation: string,
): Promise<Proc[]> {
  const parts: Proc[][] = [];
  for (const proc of distinctProcs(procs)) {
    parts.push(proc.isWildcard ? ranksOf(proc, await sizeOf(client, proc, operation)) : [proc]);
  }
  return distinctProcs(parts.flat());
}
