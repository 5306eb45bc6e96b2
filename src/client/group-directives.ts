// What each version of libpmix needs for groups.
import { PmixError } from '../base/errors.js';
import { showRelease } from '../base/release.js';
import type { WireArray, WireInfo } from '../binding/addon.js';
import { library } from '../binding/loader.js';
import { attributeKey } from '../codec/attributes.js';
import { directive, infoArray, split, without } from '../codec/directives.js';
import { encodeDirectives } from '../codec/encode.js';
import { libraryRelease, prrteHas, serverHas, serverRelease } from '../quirks/index.js';
import { shareGroupMessages } from '../quirks/libpmix.js';

/** Before PMIx 6 a server takes the bootstrap directives and then forms a wrong group. */
export const serverHasBootstrap = (): boolean => !serverHas('lacksBootstrap');

export function checkGroupsWork(operation: string): void {
  const [own, theirs] = [libraryRelease(), serverRelease()];
  if (shareGroupMessages(own, theirs)) return;
  const detail =
    `Groups do not work between libpmix ${showRelease(own)} (${library().path}) and a PMIx ${showRelease(theirs)} server. ` +
    "Set NODE_PMIX_LIBRARY to the launcher's own libpmix.";
  throw new PmixError('PMIX_ERR_NOT_SUPPORTED', { operation, detail });
}

export const withContextId = (info: readonly WireInfo[]): WireInfo[] => [
  ...without(info, 'PMIX_GROUP_ASSIGN_CONTEXT_ID'),
  ...encodeDirectives({ PMIX_GROUP_ASSIGN_CONTEXT_ID: true }),
];

/** What a member tells the group about itself: its local CID and the entries of PMIX_GROUP_INFO. */
export function groupInfoOf(info: readonly WireInfo[]): WireInfo[] {
  const key = attributeKey('PMIX_GROUP_INFO');
  return split(info, 'PMIX_GROUP_LOCAL_CID', 'PMIX_GROUP_INFO')[0].flatMap((entry) =>
    entry[0] === key ? (((entry[2][1] as WireArray)[1] ?? []) as WireInfo[]) : [entry],
  );
}

/**
 * libpmix 7 drops a local CID that is not inside PMIX_GROUP_INFO, and every version stores that array only
 * under a context id.
 */
export function withGroupInfo(info: readonly WireInfo[]): WireInfo[] {
  const others = without(info, 'PMIX_GROUP_LOCAL_CID', 'PMIX_GROUP_INFO');
  const key = attributeKey('PMIX_GROUP_INFO');
  const entries = groupInfoOf(info);
  if (entries.length === 0) return others;
  return [...withContextId(others), [key, 0, infoArray(entries)]];
}

/** libpmix 5 reports the largest size_t where the host gave no context id. */
export function contextIdOf(results: readonly WireInfo[]): bigint | undefined {
  const id = directive(results, 'PMIX_GROUP_CONTEXT_ID');
  return id === 2n ** 64n - 1n ? undefined : id;
}

/** An early PMIx 4.2 server corrupts its own memory when a group call times out. The caller's deadline still holds. */
const withSafeTimeout = (info: readonly WireInfo[]): readonly WireInfo[] =>
  serverHas('groupTimeoutCorrupts') ? without(info, 'PMIX_TIMEOUT') : info;

const mayNotWaitForOtherNodes = () => !serverHasBootstrap() || prrteHas('completesGroupsLocally');

/** The directives of a construct. Without a context id PRRTE 3 waits for no other node, and names no members. */
export const forConstruct = (info: readonly WireInfo[]): readonly WireInfo[] =>
  withSafeTimeout(withGroupInfo(mayNotWaitForOtherNodes() ? withContextId(info) : info));

/** The directives of a destruct, in which PRRTE 3 waits for other nodes only when asked to. */
export const forDestruct = (info: readonly WireInfo[]): readonly WireInfo[] =>
  withSafeTimeout(
    mayNotWaitForOtherNodes() ? [...encodeDirectives({ PMIX_EMBED_BARRIER: true }), ...info] : info,
  );
