import { setTimeout as sleep } from 'node:timers/promises';
import { Deadline } from '../base/deadline.js';
import { delays } from '../base/delays.js';
import { statusTable } from '../base/generated/statuses.js';
import { launcherHas, serverHas } from '../quirks/index.js';
import { Inspection, isInEndState, type JobInfo } from '../role/inspect.js';
import { JobEvents } from '../role/job-events.js';
import type { Runtime } from '../runtime/runtime.js';
import { waitFor } from '../runtime/waits.js';
import type { Connection } from './connection.js';
import { Connections, toolChanges } from './connections.js';
import { Outputs } from './output.js';

/** A job with no processes yet is about to start. */
const isOver = ({ kind, processes }: JobInfo) =>
  kind === 'tool' || (processes.length > 0 && processes.every(isInEndState));

/** Keeps a tool from holding up a server that ends with its last job, and with it the allocation. */
export class Leaving {
  readonly handles = new Set<{ finalize(): Promise<void> }>();

  constructor(private readonly runtime: Runtime) {
    runtime.part(JobEvents).afterEnd.add((job) => {
      this.queryGuard()?.noteEnd(job);
      this.#leaveIfIdle().catch(() => {});
    });
  }

  /** Comes after each change of the server that calls go to. */
  async watch(deadline: Deadline): Promise<void> {
    if (this.#awaitedBy() ?? this.queryGuard())
      await waitFor(this.runtime.part(JobEvents).listen(), deadline.lifted()).catch(() => {});
  }

  /** The connection that calls go to, if its server can hang on a query while it shuts down. */
  queryGuard(): Connection | undefined {
    const hangs = launcherHas('endsWithLastJob') && serverHas('lateQueryHangs') && !this.#awaitedBy();
    return hangs ? this.runtime.part(Connections).primary : undefined;
  }

  /** The connection that calls go to, if its server waits for this tool. */
  #awaitedBy(): Connection | undefined {
    const { primary } = this.runtime.part(Connections);
    return launcherHas('waitsForTools') && primary?.server.nspace !== this.runtime.self.nspace
      ? primary
      : undefined;
  }

  async #leaveIfIdle(): Promise<void> {
    const { runtime } = this;
    const [connection, connections] = [this.#awaitedBy(), runtime.part(Connections)];
    if (!connection || connection.ending) return;
    const inspection = new Inspection({ runtime }, connection.server, new Deadline('jobs'));
    const isIdle = async () => (await inspection.jobs()).every(isOver);
    const isSpawning = () => runtime.part(Outputs).isSpawning;
    if (!(await isIdle())) return;
    await sleep(delays.lastEvent);
    if (connection.ending || isSpawning() || !(await isIdle()) || isSpawning()) return;
    if (connections.open.length > 1)
      return toolChanges.run(() =>
        connections.disconnect(connection, 'finished', statusTable.PMIX_ERR_LOST_CONNECTION),
      );
    // Only finalizing says goodbye, and of several tools that go without one PRRTE notices just the first.
    connection.end('finished');
    await Promise.all(Array.from(this.handles, (handle) => handle.finalize()));
  }
}
