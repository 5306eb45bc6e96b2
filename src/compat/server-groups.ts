// How the data that members share travels through the host, which differs before and from libpmix 6.
import { deserialize, serialize } from 'node:v8';
import type { WireInfo } from '../binding/addon.js';
import { attributeKey } from '../codec/attributes.js';
import { split } from '../codec/directives.js';
import { encodeDirectives } from '../codec/encode.js';
import { libraryHas } from '../quirks/index.js';
import { start, unwrap } from '../runtime/calls.js';

/**
 * Takes the members' data out of a request's directives. Before 6 that is one blob, and blobs can be joined.
 * From 6 on it is an array for each member's puts and another for its group information.
 */
export function takeContribution(info: readonly WireInfo[]): [Uint8Array, others: WireInfo[]] {
  if (libraryHas('groupDataIsOneBlob')) {
    const [blobs, others] = split(info, 'PMIX_GROUP_ENDPT_DATA');
    return [Buffer.concat(blobs.map(([, , value]) => value[1] as Uint8Array)), others];
  }
  const [shared] = split(info, 'PMIX_PROC_DATA', 'PMIX_GROUP_INFO');
  return [shared.length > 0 ? serialize(shared) : new Uint8Array(), split(info, 'PMIX_PROC_DATA')[1]];
}

/** Hands all contributions to libpmix, and returns the answer to the construct. */
export async function shareContributions(
  results: readonly WireInfo[],
  contributions: readonly Uint8Array[],
): Promise<WireInfo[]> {
  const given = contributions.filter(({ length }) => length > 0);
  if (given.length === 0) return [...results];
  if (libraryHas('groupDataIsOneBlob')) {
    return [...results, ...encodeDirectives({ PMIX_GROUP_ENDPT_DATA: Buffer.concat(given) })];
  }
  const shared = given.flatMap((bytes) => deserialize(bytes) as WireInfo[]);
  const [puts, groupInfo] = split(shared, 'PMIX_PROC_DATA');
  const [contextId] = split(results, 'PMIX_GROUP_CONTEXT_ID');
  const register = async (info: readonly unknown[]) =>
    unwrap(await start('serverRegisterResources', [info]), 'registerResources');
  // The answer has no place for puts; they are registered first.
  if (puts.length > 0)
    await register(puts.map(([, , value]) => [attributeKey('PMIX_GROUP_ENDPT_DATA'), 0, value]));
  // Group information is stored under the context id. Without one, 6 never answers and 7 fails.
  if (contextId.length === 0 || groupInfo.length === 0) return [...results];
  if (!libraryHas('ignoresGroupInfoInAnswer')) return [...results, ...groupInfo];
  await register([...contextId, ...groupInfo]);
  return [...results];
}
