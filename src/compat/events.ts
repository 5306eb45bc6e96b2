// Events that would harm the launcher.
import { PmixError } from '../base/errors.js';
import type { Proc } from '../base/proc.js';
import { variableOf } from '../base/procfs.js';
import type { WireInfo } from '../binding/addon.js';
import { without } from '../codec/directives.js';
import { encodeDirectives } from '../codec/encode.js';
import { currentServer, serverHas, underPrrte } from '../quirks/index.js';
import { isSlurmStep } from '../quirks/slurm.js';

/** Slurm has a handler for all events, which kills the job step. An event for named handlers passes it by. */
export function harmlessEvent(self: Proc, info: WireInfo[]): WireInfo[] {
  if (!isSlurmStep(self)) return info;
  return [...without(info, 'PMIX_EVENT_NON_DEFAULT'), ...encodeDirectives({ PMIX_EVENT_NON_DEFAULT: true })];
}

/**
 * Inside an allocation, libpmix 5.0.2 to 5.0.4 pass events to a plugin that lacks the function, and crash
 * (test/upstream/server-faults.c). This package's own servers do without that plugin.
 */
export function checkEventsReachHost(operation: string): void {
  if (!serverHas('eventCrashesInAllocation') || !underPrrte()) return;
  const { pid } = currentServer();
  const variable = (name: string) => (pid ? variableOf(pid, name) : process.env[name]);
  const isAllocated = ['SLURM_JOBID', 'PBS_JOBID', 'COBALT_JOBID'].some(
    (name) => variable(name) !== undefined,
  );
  if (!isAllocated || variable('PMIX_MCA_prm') === 'default') return;
  const detail =
    'Inside an allocation, an event crashes a PRRTE with PMIx 5.0.2 to 5.0.4, and the bootstrap method needs ' +
    'events. Start PRRTE with PMIX_MCA_prm=default in its environment.';
  throw new PmixError('PMIX_ERR_NOT_SUPPORTED', { operation, detail });
}
