// What a client does about its own end.
import { encodeProc } from '../base/proc.js';
import { variableOf } from '../base/procfs.js';
import { currentServer, launcherHas, serverHas } from '../quirks/index.js';
import { eventsReachHost } from '../quirks/launchers.js';
import type { Neighbourhood } from '../role/neighbours.js';
import { endedCode, endedInfo } from '../runtime/deaths.js';
import type { Runtime } from '../runtime/runtime.js';

/** Whether the rank ends with this process. A script may run another program as the same rank afterwards. */
export const endsRank = (nspace: string) =>
  process.env['NODE_PMIX_WRAPPER'] === String(process.ppid) ||
  (process.ppid > 1 && variableOf(process.ppid, 'PMIX_NAMESPACE') !== nspace);

export class Farewell {
  #isPrepared = false;

  constructor(private readonly runtime: Runtime) {}

  /** For each init. */
  begin(job: Neighbourhood | undefined): void {
    const hasOtherNodes = currentServer().rank > 0 || (!!job && job.places.size < job.size);
    if (hasOtherNodes && launcherHas('hidesEndsOnOtherNodes')) this.prepare();
    if (!this.#isPrepared && serverHas('finalizeCountsAsLoss')) this.#stay(0);
  }

  /** Has the exit tell the other nodes. */
  prepare(): void {
    if (this.#isPrepared || !eventsReachHost() || !endsRank(this.runtime.self.nspace)) return;
    this.#isPrepared = true;
    this.#stay(endedCode);
  }

  #stay(code: number): void {
    const { calls, self } = this.runtime;
    void calls.start('stayUntilExit', [code, encodeProc(self), endedInfo(self)]);
  }
}
