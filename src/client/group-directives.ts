// The directives that each version of libpmix needs for groups.
import { namesIn } from '../base/collections.js';
import type { Deadline } from '../base/deadline.js';
import { jobsOf, Proc } from '../base/proc.js';
import type { WireInfo } from '../binding/addon.js';
import { attributeKey } from '../codec/attributes.js';
import { filledIn, replacing, split, without, withTimeLeft } from '../codec/directives.js';
import { entriesOf, infoArray } from '../codec/types.js';
import { launcherHas, serverHas } from '../quirks/index.js';
import type { Member } from './members.js';

/** What a member tells the group about itself: its local CID and the entries of PMIX_GROUP_INFO. */
export function groupInfoOf(info: readonly WireInfo[]): WireInfo[] {
  const [given] = split(info, 'PMIX_GROUP_LOCAL_CID', 'PMIX_GROUP_INFO');
  return given.flatMap((entry) => entriesOf(entry[2]) ?? [entry]);
}

/** The caller's deadline still holds where the server cannot be given one. */
const withSafeTimeout = (info: readonly WireInfo[], deadline: Deadline) =>
  serverHas('groupTimeoutCorrupts') ? without(info, 'PMIX_TIMEOUT') : withTimeLeft(info, deadline);

const mayNotWaitForOtherNodes = () => serverHas('lacksBootstrap') || launcherHas('completesGroupsLocally');

/**
 * libpmix 7 drops a local CID that is not inside PMIX_GROUP_INFO, and every version stores that array only under a
 * context id. Without a context id PRRTE 3 also waits for no other node, and names no members.
 */
export function forConstruct(given: readonly WireInfo[], deadline: Deadline): readonly WireInfo[] {
  const entries = groupInfoOf(given);
  let info = without(given, 'PMIX_GROUP_LOCAL_CID', 'PMIX_GROUP_INFO');
  if (entries.length > 0 || mayNotWaitForOtherNodes())
    info = replacing(info, { PMIX_GROUP_ASSIGN_CONTEXT_ID: true });
  if (entries.length > 0) info.push([attributeKey('PMIX_GROUP_INFO'), 0, infoArray(entries)]);
  return withSafeTimeout(info, deadline);
}

/** In a destruct PRRTE 3 waits for other nodes only when asked to. */
export const forDestruct = (info: readonly WireInfo[], deadline: Deadline): readonly WireInfo[] =>
  withSafeTimeout(mayNotWaitForOtherNodes() ? filledIn(info, { PMIX_EMBED_BARRIER: true }) : info, deadline);

/** Whether the construct has to collect nothing, since the jobs are not on the same nodes. All members find the same. */
export async function constructMisfilesData(client: Member, members: readonly Proc[]): Promise<boolean> {
  const jobs = jobsOf(members);
  if (jobs.length === 1 || !launcherHas('fetchesFromOtherNodes') || !serverHas('constructMisfilesData'))
    return false;
  const placements = new Set<string>();
  for (const nspace of jobs)
    placements.add(
      namesIn(await client.get(new Proc(nspace), 'PMIX_NODE_LIST'))
        .sort()
        .join(),
    );
  return placements.size > 1;
}

/** For a group whose members read each other's info without libpmix. It has a context id all the same. */
export const withoutGroupInfo = (info: readonly WireInfo[]): WireInfo[] =>
  groupInfoOf(info).length === 0
    ? [...info]
    : replacing(info, {
        PMIX_GROUP_LOCAL_CID: undefined,
        PMIX_GROUP_INFO: undefined,
        PMIX_GROUP_ASSIGN_CONTEXT_ID: true,
      });

/** Group info alone makes libpmix collect everything. */
export const collectingNothing = (info: readonly WireInfo[]): WireInfo[] =>
  replacing(withoutGroupInfo(info), { PMIX_EMBED_BARRIER: false });
