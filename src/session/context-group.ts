// The PMIx group by which the launcher, other processes and tools know a communicator.
import { statusTable } from '../base/generated/statuses.js';
import type { Proc } from '../base/proc.js';
import type { Client } from '../client/client.js';
import { Group } from '../client/group.js';
import { attributeKey } from '../codec/attributes.js';
import { decodeInfo } from '../codec/decode.js';
import { encodeDirectives } from '../codec/encode.js';
import { launcherHas } from '../quirks/index.js';
import type { InfoReader } from '../runtime/groups.js';
import { numberOf } from './ids.js';

export interface ContextGroup {
  contextId: bigint;
  destruct(signal: AbortSignal): Promise<void>;
  /** In this process alone. */
  end(): void;
}

/**
 * For members that have all arrived. Where the launcher could take the calls for others of the same members, fences
 * included, each node makes them for itself, and the context id comes from the name.
 */
export async function formGroup(
  client: Client,
  { id, members, localCids }: { id: string; members: readonly Proc[]; localCids: readonly bigint[] },
  signal: AbortSignal,
): Promise<ContextGroup> {
  const scope = launcherHas('matchesGroupsByMembers') ? { PMIX_GROUP_LOCAL_ONLY: true } : {};
  const directives = {
    ...scope,
    PMIX_GROUP_ASSIGN_CONTEXT_ID: true,
    PMIX_GROUP_FINAL_MEMBERSHIP_ORDER: members,
  };
  const unlisted = {
    method: 'collective',
    contextId: undefined,
    results: decodeInfo([]),
    ownDestruct: async () => {},
  } as const;
  const group = launcherHas('lacksGroups')
    ? new Group(client, { id, members, ...unlisted })
    : await client.groupConstruct(id, members, directives, { signal });

  const contextId = group.contextId ?? BigInt(numberOf(id));
  const read: InfoReader = async (member, { key }) => {
    const cid = localCids[members.findIndex((one) => one.equals(member))];
    const isKnown = key === attributeKey('PMIX_GROUP_LOCAL_CID') && cid !== undefined;
    return isKnown ? encodeDirectives({ PMIX_GROUP_LOCAL_CID: cid })[0]![2] : statusTable.PMIX_ERR_NOT_FOUND;
  };
  client.runtime.groups.infos.set(id, { contextId, read });
  return { contextId, destruct: (until) => group.destruct(scope, { signal: until }), end: () => group.end() };
}
