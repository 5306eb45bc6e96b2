// Slurm's plugin has a handler for all events, which kills the job step. An event for named handlers passes it by.
import { without } from '../core/directives.js';
import { encodeDirectives } from '../core/encode.js';
import type { Proc } from '../core/proc.js';
import type { WireInfo } from '../native.js';

export function harmlessEvent(self: Proc, info: WireInfo[]): WireInfo[] {
  if (!self.nspace.startsWith('slurm.pmix.')) return info;
  return [...without(info, 'PMIX_EVENT_NON_DEFAULT'), ...encodeDirectives({ PMIX_EVENT_NON_DEFAULT: true })];
}
