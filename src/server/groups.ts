// The group upcall. The requests of one round share one answer, which carries the data of them all.
import { groupOperations } from '../base/generated/constants.js';
import { checkList, decodeProc } from '../base/proc.js';
import { show } from '../base/show.js';
import type { WireInfo, WireProc } from '../binding/addon.js';
import { encodeDirectives, Encoder } from '../codec/encode.js';
import { shareContributions, takeContribution } from '../compat/server-groups.js';
import type { GroupRequest, GroupResult } from './requests.js';
import { withDirectives, type Reply } from './upcalls.js';

/** The round is null for a cancellation, which stands alone. */
export type WireGroup = [WireInfo[], null, WireProc[], operation: number, id: string, round: number | null];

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
  return [0, await shareContributions(results, [...local, ...remote])];
}
