// The PMIx group by which the launcher, other processes and tools know a communicator.
import { namesIn } from '../base/collections.js';
import { SideDeadline } from '../base/deadline.js';
import { statusTable } from '../base/generated/statuses.js';
import { compareProcs, jobsOf, type Proc } from '../base/proc.js';
import type { Client } from '../client/client.js';
import { GroupTurns } from '../client/group-turns.js';
import { Group } from '../client/group.js';
import { attributeKey } from '../codec/attributes.js';
import { decodeInfo } from '../codec/decode.js';
import { encodeDirectives } from '../codec/encode.js';
import { launcherHas } from '../quirks/index.js';
import type { InfoReader } from '../runtime/groups.js';
import { digest, numberOf } from './ids.js';

/** Members that are all in the same call. */
export interface Assembly {
  client: Client;
  id: string;
  members: readonly Proc[];
  allgather: <V>(value: V) => Promise<V[]>;
}

export interface ContextGroup {
  contextId: bigint;
  destruct(signal: AbortSignal): Promise<unknown>;
  /** In this process alone. */
  end(): void;
}

/** Whether a member's node may forget the job of another, since none of its processes there is a member. */
async function mayLoseJob({ client, members, allgather }: Assembly): Promise<boolean> {
  if (!launcherHas('groupNeedsEndedPart') || jobsOf(members).length === 1) return false;
  const { job, self } = client;
  const isFirst = self.equals(members.find((member) => job.covers(member))!);
  const places = await allgather({
    host: await client.get(self, 'PMIX_HOSTNAME'),
    hostsOfJob: isFirst ? namesIn(await client.get(job, 'PMIX_NODE_LIST')) : [],
  });
  const hosts = new Set(places.map(({ host }) => host));
  const held = new Set(places.map(({ host }, rank) => `${members[rank]!.nspace} ${host}`));
  return places.some(({ hostsOfJob }, rank) =>
    hostsOfJob.some((host) => hosts.has(host) && !held.has(`${members[rank]!.nspace} ${host}`)),
  );
}

/**
 * Where the launcher tells calls apart by their members alone, the first member puts those of communicators in order.
 * A fence or group call of the program's own may be waiting for this very call, so then it is left out.
 */
async function whenClear<T>({ client, id, members, allgather }: Assembly, call: () => Promise<T>) {
  if (!launcherHas('matchesGroupsByMembers')) return call();
  const { runtime, self } = client;
  const turns = runtime.part(GroupTurns);
  const sorted = members.toSorted(compareProcs);
  await turns.locate(members);
  if (!self.equals(sorted[0]!)) await allgather(true);
  return runtime.lanes.inTurn(`communicators of ${digest(sorted)}`, new SideDeadline(id), async () => {
    if (self.equals(sorted[0]!)) await allgather(true);
    const release = turns.reserve(id, members);
    try {
      return (await allgather(release !== undefined)).every(Boolean) ? await call() : undefined;
    } finally {
      release?.();
    }
  });
}

/** Where the launcher cannot form it, only its members know it, and its context id comes from its name. */
export async function formGroup(
  assembly: Assembly,
  localCids: readonly bigint[],
  signal: AbortSignal,
): Promise<ContextGroup> {
  const { client, id, members } = assembly;
  const directives = { PMIX_GROUP_ASSIGN_CONTEXT_ID: true, PMIX_GROUP_FINAL_MEMBERSHIP_ORDER: members };
  const construct = () => client.groupConstruct(id, members, directives, { signal });
  const isUnsafe = launcherHas('lacksGroups') || (await mayLoseJob(assembly));
  const listed = isUnsafe ? undefined : await whenClear(assembly, construct);
  const contextId = listed?.contextId ?? BigInt(numberOf(id));
  const own = { id, method: 'collective', members, contextId, ownDestruct: async () => {} } as const;
  const group = listed ?? new Group(client, { ...own, results: decodeInfo([]) });

  const read: InfoReader = async (member, { key }) => {
    const cid = localCids[members.findIndex((one) => one.equals(member))];
    const isKnown = key === attributeKey('PMIX_GROUP_LOCAL_CID') && cid !== undefined;
    return isKnown ? encodeDirectives({ PMIX_GROUP_LOCAL_CID: cid })[0]![2] : statusTable.PMIX_ERR_NOT_FOUND;
  };
  client.runtime.groups.infos.set(id, { contextId, read });
  const destruct = async (until: AbortSignal) => {
    if (listed) await whenClear(assembly, () => listed.destruct({}, { signal: until }));
    group.end();
  };
  return { contextId, destruct, end: () => group.end() };
}
