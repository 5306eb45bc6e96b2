// What a client does about its own end.
import { isMainThread } from 'node:worker_threads';
import { statusTable } from '../base/generated/statuses.js';
import { encodeProc } from '../base/proc.js';
import { variableOf } from '../base/procfs.js';
import { native } from '../binding/addon.js';
import { start } from '../binding/operations.js';
import { replacing } from '../codec/directives.js';
import { currentServer, launcherHas, serverHas } from '../quirks/index.js';
import { eventsReachHost } from '../quirks/launchers.js';
import type { Neighbourhood } from '../role/neighbours.js';
import { tellsOwnFailure } from '../role/spawn-plan.js';
import { endedCode, endedInfo } from '../runtime/deaths.js';
import type { Runtime } from '../runtime/runtime.js';

/** Whether the rank ends with this process. A script may run another program as the same rank afterwards. */
export const endsRank = (nspace: string) =>
  process.env['NODE_PMIX_WRAPPER'] === String(process.ppid) ||
  (process.ppid > 1 && variableOf(process.ppid, 'PMIX_NAMESPACE') !== nspace);

export class Farewell {
  #isPrepared = false;
  #tellsFailure = false;

  constructor(private readonly runtime: Runtime) {}

  /** For each init. */
  begin(job: Neighbourhood | undefined): void {
    const hasOtherNodes = currentServer().rank > 0 || (!!job && job.places.size < job.size);
    if (hasOtherNodes && launcherHas('hidesEndsOnOtherNodes')) this.prepare();
    if (process.env[tellsOwnFailure]) this.#tellFailure();
    if (!this.#isPrepared && serverHas('finalizeCountsAsLoss')) this.#stay(0);
  }

  /** Has the exit tell the other nodes. */
  prepare(): void {
    if (this.#isPrepared || !eventsReachHost() || !endsRank(this.runtime.self.nspace)) return;
    this.#isPrepared = true;
    this.#stay(endedCode);
  }

  /** Has an exit with an error send the event that the launcher has been told to leave out. */
  #tellFailure(): void {
    this.prepare();
    if (!this.#isPrepared || !isMainThread || this.#tellsFailure) return;
    this.#tellsFailure = true;
    process.on('exit', (status) => {
      if (status === 0) return;
      const { self } = this.runtime;
      const info = replacing(endedInfo(self), { PMIX_EXIT_CODE: status });
      // These three run in order. The init is for a client that has been finalized, and is still connected.
      void start('clientInit', [[], false]);
      void start('stayUntilExit', [statusTable.PMIX_ERR_EXIT_NONZERO_TERM, encodeProc(self), info]);
      native.finalizeNow();
    });
  }

  #stay(code: number): void {
    const { calls, self } = this.runtime;
    void calls.start('stayUntilExit', [code, encodeProc(self), endedInfo(self)]);
  }
}
