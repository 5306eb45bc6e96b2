// What a server, or a tool that takes connections, has to mind when it starts.
import { native, type WireInfo } from '../binding/addon.js';
import type { Sampler } from '../binding/operations.js';
import { directive, filledIn, replacing } from '../codec/directives.js';
import { libraryHas } from '../quirks/index.js';
import { needsVersion } from '../quirks/support.js';

/** libpmix prints what `iofDeliver` is given by default. Here only a gateway does, and one that is to print is one. */
export function withServerDefaults(info: readonly WireInfo[]): WireInfo[] {
  const prints = directive(info, 'PMIX_IOF_LOCAL_OUTPUT');
  if (directive(info, 'PMIX_SERVER_GATEWAY')) return [...info];
  if (prints && libraryHas('onlyGatewayCanPrint')) return replacing(info, { PMIX_SERVER_GATEWAY: true });
  return filledIn(info, { PMIX_IOF_LOCAL_OUTPUT: false });
}

/** Comes before libpmix listens. */
export function avoidAllocationPlugins(): void {
  if (libraryHas('eventCrashesInAllocation')) native.setVariable('PMIX_MCA_prm', 'default');
}

/** See native/server/sampler.h. */
export const samplerGuard = (): Sampler => [libraryHas('samplerIsKnown'), libraryHas('failedSampleHangs')];

/** Refuses a job that asks a server to print that, before 7, has not the means. */
export function checkCanPrint(job: readonly WireInfo[], server: readonly WireInfo[]): void {
  const cannotPrint = libraryHas('onlyGatewayCanPrint') && !directive(server, 'PMIX_SERVER_GATEWAY');
  if (!cannotPrint || !directive(job, 'PMIX_IOF_LOCAL_OUTPUT')) return;
  const what = "A job's PMIX_IOF_LOCAL_OUTPUT on a server that is no gateway";
  const advice = 'Start the server with PMIX_SERVER_GATEWAY.';
  throw needsVersion('onlyGatewayCanPrint', what, 'registerNspace', advice);
}
