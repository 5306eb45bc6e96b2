// A query that reaches some servers while they shut down hangs them for good, and they give no notice. So queries
// pause whenever the last job may have ended. The end of the ranks on this node is the earliest sign of that.
import { setTimeout as sleep } from 'node:timers/promises';
import { statusOf } from '../base/procfs.js';
import { holdQueriesWith } from '../role/queries.js';
import { waitFor, type Wait } from '../runtime/calls.js';
import { primaryConnection, type Connection } from './connections.js';

/** For the server to end, and for the second by which libpmix delays the news of that. */
const pauseMilliseconds = 1500;

interface Signs {
  /** The pids of the server's children that were last known to run. */
  readonly ranks: Set<number>;
  pausedUntil: number;
}

const guarded = new WeakMap<Connection, Signs>();

const currentSigns = (): Signs | undefined => guarded.get(primaryConnection()!);

/** Starts the pause, unless a rank is known to run. */
export function noteJobMayHaveEnded(): void {
  const signs = currentSigns();
  if (!signs) return;
  for (const pid of signs.ranks) {
    if (statusOf(pid)) return;
    signs.ranks.delete(pid);
  }
  signs.pausedUntil = performance.now() + pauseMilliseconds;
}

export const noteRunningRank = (pid: number): void => void currentSigns()?.ranks.add(pid);

function hold(wait: Wait): Promise<void> | undefined {
  const [connection, signs] = [primaryConnection(), currentSigns()];
  if (!connection || !signs) return undefined;
  if (signs.ranks.size > 0) noteJobMayHaveEnded();
  const left = signs.pausedUntil - performance.now();
  if (left <= 0) return undefined;
  const paused = connection.race(sleep(left, undefined, { ref: false }), () => {
    throw connection.error(wait.operation);
  });
  return waitFor(paused, wait);
}

export function guardAgainstLateQueries(connection: Connection): void {
  if (!guarded.has(connection)) guarded.set(connection, { ranks: new Set(), pausedUntil: 0 });
  holdQueriesWith(hold);
}
