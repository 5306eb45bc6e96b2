import { native, type WireInfo } from '../binding/addon.js';
import { directive } from '../codec/directives.js';
import { encodeDirectives } from '../codec/encode.js';
import { libraryHas } from '../quirks/index.js';
import { needsVersion } from '../quirks/support.js';

/**
 * libpmix prints what `iofDeliver` is given unless told otherwise, but before 7 only a gateway has the means,
 * and any other server crashes. So only a gateway prints by default, and a server that is to print is one.
 */
export function withServerDefaults(info: readonly WireInfo[]): WireInfo[] {
  const prints = directive(info, 'PMIX_IOF_LOCAL_OUTPUT');
  if (directive(info, 'PMIX_SERVER_GATEWAY') || prints === false) return [...info];
  if (!prints) return [...info, ...encodeDirectives({ PMIX_IOF_LOCAL_OUTPUT: false })];
  return !libraryHas('onlyGatewayCanPrint')
    ? [...info]
    : [...info, ...encodeDirectives({ PMIX_SERVER_GATEWAY: true })];
}

/** Comes before libpmix listens. `checkEventsReachHost` has the reason. */
export function avoidAllocationPlugins(): void {
  if (libraryHas('eventCrashesInAllocation')) native.setVariable('PMIX_MCA_prm', 'default');
}

/** Refuses a job that asks a server to print that, before 7, has not the means. */
export function checkCanPrint(job: readonly WireInfo[], server: readonly WireInfo[]): void {
  if (
    !libraryHas('onlyGatewayCanPrint') ||
    !directive(job, 'PMIX_IOF_LOCAL_OUTPUT') ||
    directive(server, 'PMIX_SERVER_GATEWAY')
  )
    return;
  const what = "A job's PMIX_IOF_LOCAL_OUTPUT on a server that is no gateway";
  throw needsVersion(
    'onlyGatewayCanPrint',
    what,
    'registerNspace',
    'Start the server with PMIX_SERVER_GATEWAY.',
  );
}
