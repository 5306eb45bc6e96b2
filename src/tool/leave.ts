// prterun waits for its tools, so one that stayed after the last job would keep it and its allocation running.
import { setTimeout as sleep } from 'node:timers/promises';
import { statusTable } from '../base/generated/statuses.js';
import type { Proc } from '../base/proc.js';
import { hangsOnLateQuery, waitsForTool } from '../compat/tool-prrte.js';
import { onJobEnd, watchJobs } from '../role/job-events.js';
import { waitFor } from '../runtime/calls.js';
import { disconnect, inTurn, openConnections, primaryConnection } from './connections.js';
import { hasEnded, listJobs, type JobInfo } from './inspect.js';
import { guardAgainstLateQueries, noteJobMayHaveEnded } from './late-queries.js';
import { isSpawning } from './output.js';

/** For the job's last event to pass through the user's handlers. */
const graceMilliseconds = 200;

export const openHandles = new Set<{ finalize(): Promise<void> }>();

/** A job with no processes yet is about to start. */
const isOver = ({ kind, processes }: JobInfo) =>
  kind === 'tool' || (processes.length > 0 && processes.every(hasEnded));

async function leaveIfIdle(self: Proc): Promise<void> {
  const connection = primaryConnection();
  if (!connection || connection.ending || !waitsForTool(connection.server, self)) return;
  const isIdle = async () => (await listJobs(connection.server, { operation: 'jobs' })).every(isOver);
  if (!(await isIdle())) return;
  await sleep(graceMilliseconds);
  // The user may have answered that event by starting the next job.
  if (connection.ending || isSpawning() || !(await isIdle()) || isSpawning()) return;
  if (openConnections().length > 1) {
    return inTurn(() => disconnect(connection, 'finished', statusTable.PMIX_ERR_LOST_CONNECTION));
  }
  // Only finalizing says goodbye, and of several tools that go without one PRRTE notices just the first.
  connection.end('finished');
  await Promise.all(Array.from(openHandles, (handle) => handle.finalize()));
}

/** Keeps the tool from holding up the end of a server that ends with its last job. */
export async function leaveWithLastJob(self: Proc): Promise<void> {
  const connection = primaryConnection();
  if (!connection) return;
  if (hangsOnLateQuery(connection.server, self)) guardAgainstLateQueries(connection);
  else if (!waitsForTool(connection.server, self)) return;
  onJobEnd(() => {
    noteJobMayHaveEnded();
    leaveIfIdle(self).catch(() => {});
  });
  await waitFor(watchJobs(), { operation: 'attach' }).catch(() => {});
}
