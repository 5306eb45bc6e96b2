import { directive } from '../core/directives.js';
import { encodeDirectives } from '../core/encode.js';
import type { WireInfo } from '../native.js';
import { libraryMajor } from './version.js';

/**
 * libpmix prints what `iofDeliver` is given unless told otherwise, but before 7 only a gateway has the means,
 * and any other server crashes. So only a gateway prints by default, and a server that is to print is one.
 */
export function withServerDefaults(info: readonly WireInfo[]): WireInfo[] {
  const prints = directive(info, 'PMIX_IOF_LOCAL_OUTPUT');
  if (directive(info, 'PMIX_SERVER_GATEWAY') || prints === false) return [...info];
  if (!prints) return [...info, ...encodeDirectives({ PMIX_IOF_LOCAL_OUTPUT: false })];
  return libraryMajor() >= 7 ? [...info] : [...info, ...encodeDirectives({ PMIX_SERVER_GATEWAY: true })];
}
