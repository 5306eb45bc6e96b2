// The group upcall. The requests of one round share one answer, which carries the data of them all.
import { deserialize, serialize } from 'node:v8';
import { checkList } from '../base/checks.js';
import { groupOperations } from '../base/generated/constants.js';
import { decodeProc, type WireProc } from '../base/proc.js';
import { show } from '../base/show.js';
import type { WireInfo } from '../binding/addon.js';
import { payloadOf, start } from '../binding/operations.js';
import { attributeKey } from '../codec/attributes.js';
import { split } from '../codec/directives.js';
import { encodeDirectives, Encoder } from '../codec/encode.js';
import { libraryHas } from '../quirks/index.js';
import type { GroupRequest, GroupResult } from './handlers.js';
import { withDirectives, type Reply } from './upcalls.js';

/** The round is null for a cancellation, which stands alone. */
export type WireGroup = [WireInfo[], null, WireProc[], operation: number, id: string, round: number | null];

/**
 * Takes the members' data out of a request's directives. Before 6 that is one blob, and blobs can be joined.
 * From 6 on it is an array for each member's puts and another for its group information.
 */
function takeContribution(info: readonly WireInfo[]): [Uint8Array, others: WireInfo[]] {
  if (libraryHas('groupDataIsOneBlob')) {
    const [blobs, others] = split(info, 'PMIX_GROUP_ENDPT_DATA');
    return [Buffer.concat(blobs.map(([, , value]) => value[1] as Uint8Array)), others];
  }
  const [shared] = split(info, 'PMIX_PROC_DATA', 'PMIX_GROUP_INFO');
  return [shared.length > 0 ? serialize(shared) : new Uint8Array(), split(info, 'PMIX_PROC_DATA')[1]];
}

/** Hands all contributions to libpmix, and returns the answer to the construct. */
async function shareContributions(
  results: readonly WireInfo[],
  local: readonly Uint8Array[],
  remote: readonly Uint8Array[],
): Promise<WireInfo[]> {
  const given = [...local, ...remote].filter(({ length }) => length > 0);
  if (given.length === 0) return [...results];
  if (libraryHas('groupDataIsOneBlob')) {
    return [...results, ...encodeDirectives({ PMIX_GROUP_ENDPT_DATA: Buffer.concat(given) })];
  }
  const entriesIn = (parts: readonly Uint8Array[]) =>
    parts.flatMap((bytes) => (bytes.length > 0 ? (deserialize(bytes) as WireInfo[]) : []));
  // The server has what its own clients have put, and would keep another copy for good.
  const [puts, remoteInfo] = split(entriesIn(remote), 'PMIX_PROC_DATA');
  const groupInfo = [...split(entriesIn(local), 'PMIX_PROC_DATA')[1], ...remoteInfo];
  const [contextId] = split(results, 'PMIX_GROUP_CONTEXT_ID');
  const register = async (info: readonly WireInfo[]) =>
    payloadOf(await start('registerResources', [info]), 'registerResources');
  // The answer has no place for puts; they are registered first.
  if (puts.length > 0)
    await register(puts.map(([, , value]) => [attributeKey('PMIX_GROUP_ENDPT_DATA'), 0, value]));
  // Group information is stored under the context id. Without one, 6 never answers and 7 fails.
  if (contextId.length === 0 || groupInfo.length === 0) return [...results];
  if (!libraryHas('ignoresGroupInfoInAnswer')) return [...results, ...groupInfo];
  await register([...contextId, ...groupInfo]);
  return [...results];
}

export function decodeGroupRequest([info, , procs, operation, id]: WireGroup): GroupRequest {
  const [contribution, directives] = takeContribution(info);
  return {
    ...withDirectives(directives),
    procs: procs.map(decodeProc),
    operation:
      operation === groupOperations.PMIX_GROUP_CONSTRUCT
        ? 'construct'
        : operation === groupOperations.PMIX_GROUP_DESTRUCT
          ? 'destruct'
          : 'cancel',
    id,
    contribution,
  };
}

/** `request` is the one that was answered first, and `local` has the contributions of its whole round. */
export async function groupReply(
  result: unknown,
  request: GroupRequest,
  local: readonly Uint8Array[],
): Promise<Reply> {
  if (request.operation !== 'construct') return [0, []];
  if (result !== undefined && (typeof result !== 'object' || result === null || Array.isArray(result))) {
    throw new TypeError(`The result takes an object { members, contextId }; got ${show(result)}`);
  }
  const { members, contextId, contributions = [] } = (result ?? {}) as GroupResult;
  if (members === undefined && (request.procs.length === 0 || request.directives.PMIX_GROUP_BOOTSTRAP)) {
    throw new TypeError('The result of a bootstrap needs members, since no request names them all');
  }
  const encoder = new Encoder();
  const remote = Array.from(checkList(contributions, 'contributions', 'Uint8Array'), (bytes, index) =>
    encoder.bytes(bytes, `contributions[${index}]`),
  );
  const results = encodeDirectives({
    PMIX_GROUP_MEMBERSHIP: members ?? request.procs,
    PMIX_GROUP_CONTEXT_ID: contextId,
  });
  return [0, await shareContributions(results, local, remote)];
}
