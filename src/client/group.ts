import { checkNspace } from '../base/checks.js';
import type { CallOptions, Deadline } from '../base/deadline.js';
import { PmixError, unlessFinalized } from '../base/errors.js';
import { statusTable } from '../base/generated/statuses.js';
import {
  canonicalProcs,
  decodeProc,
  encodeProc,
  encodeProcs,
  type Proc,
  type ProcLike,
} from '../base/proc.js';
import { show } from '../base/show.js';
import type { WireInfo } from '../binding/addon.js';
import { attributeOf, type CheckedKey, type Info, type ValueOfKey } from '../codec/attributes.js';
import type {
  FenceDirectives,
  GroupDestructDirectives,
  GroupLeaveDirectives,
} from '../codec/call-directives.js';
import { decodeValue } from '../codec/decode.js';
import { encodeDirectives } from '../codec/encode.js';
import type { Input } from '../codec/values.js';
import { libraryHas, serverHas } from '../quirks/index.js';
import { needsGroups } from '../quirks/launchers.js';
import { requireCall } from '../quirks/support.js';
import { valueOrThrow } from '../role/get.js';
import { Latest, type Meeting } from '../role/latest.js';
import type { InfoReader } from '../runtime/groups.js';
import { laneOfGroup, laneOfProcs } from '../runtime/lanes.js';
import { waitFor } from '../runtime/waits.js';
import { checkedAllgather, gatheringOf, type Gathered } from './allgather.js';
import { Attendance, collectiveFailure } from './attendance.js';
import { fence, partyOf } from './fence.js';
import { forDestruct } from './group-directives.js';
import { GroupInfo } from './group-info.js';
import { GroupTurns } from './group-turns.js';
import type { Member } from './members.js';

/** How a group came to be. */
export type GroupMethod = 'collective' | 'bootstrap' | 'portable-bootstrap' | 'invite';

/** @internal */
export interface Formed {
  id: string;
  method: GroupMethod;
  members: readonly Proc[];
  contextId: bigint | undefined;
  results: Info;
  /** The construct, if it has brought what the members had put to this node. */
  collection?: Meeting | undefined;
  /** Runs when this process is no longer in the group. */
  onEnd?: (() => void) | undefined;
  /** The members' group info, where libpmix does not have it. */
  info?: InfoReader | undefined;
  /** Ends a group that libpmix does not know of. */
  ownDestruct?: ((deadline: Deadline) => Promise<unknown>) | undefined;
}

/** Processes, of one job or several, that have agreed to belong together. */
export class Group implements AsyncDisposable {
  /** The name that it was constructed with. It can stand in for a namespace, with ranks of the group. */
  readonly id: string;
  readonly method: GroupMethod;
  /** A number that no other live group has, if one was asked for. */
  readonly contextId: bigint | undefined;
  /** Everything that the launcher answered. */
  readonly results: Info;
  readonly #client: Member;
  readonly #formed: Formed;
  #members: readonly Proc[];
  #ended = false;

  /** @internal */
  constructor(client: Member, formed: Formed) {
    this.#client = client;
    this.#formed = formed;
    const { id, contextId } = formed;
    [this.id, this.method, this.contextId, this.results] = [id, formed.method, contextId, formed.results];
    this.#members = Object.freeze([...formed.members]);
    const { runtime } = client;
    runtime.groups.add(id, this.#members);
    // A group that is made of fences has met in those.
    if (!formed.ownDestruct)
      runtime.part(Latest).met(formed.collection, formed.collection && encodeProcs(this.#members));
    if (contextId === undefined) return;
    runtime.groups.infos.set(id, {
      contextId,
      read: formed.info ?? runtime.part(GroupInfo).reader(id, contextId),
    });
  }

  /** In the same order on every member. One that has left is gone by the time `PMIX_GROUP_LEFT` is handled. */
  get members(): readonly Proc[] {
    return (this.#ended ? undefined : this.#client.runtime.groups.members.get(this.id)) ?? this.#members;
  }

  /** This process's place in `members`. */
  get rank(): number {
    return this.members.findIndex((member) => member.equals(this.#client.self));
  }

  /** The `PMIX_GROUP_LOCAL_CID` that a member gave for this group; undefined if it gave none. */
  localCid(member: ProcLike, options?: CallOptions): Promise<bigint | undefined> {
    return this.info(member, 'PMIX_GROUP_LOCAL_CID', options);
  }

  /** A value that a member gave in `PMIX_GROUP_INFO` for this group; undefined if it gave none. */
  async info<Key extends string>(
    member: ProcLike,
    key: CheckedKey<Key>,
    options?: CallOptions,
  ): Promise<ValueOfKey<Key> | undefined> {
    this.#checkOpen('info');
    const proc = decodeProc(encodeProc(member, 'The member'));
    if (!this.members.some((other) => other.equals(proc))) {
      throw new RangeError(`${String(proc)} is not a member of the group ${show(this.id)}`);
    }
    const wanted = { proc: encodeProc(proc), attribute: attributeOf(key) };
    const deadline = this.#client.begin('info', [], options, wanted.attribute.name);
    const read = this.#client.runtime.groups.infos.get(this.id)?.read;
    const found = read
      ? await waitFor(read(proc, wanted.attribute), deadline)
      : statusTable.PMIX_ERR_NOT_FOUND;
    if (found === statusTable.PMIX_ERR_NOT_FOUND) return undefined;
    return decodeValue(valueOrThrow(found, wanted, 'info'), wanted.attribute) as ValueOfKey<Key>;
  }

  /** Waits until all members have called. */
  async fence<Given extends string = never>(
    directives?: FenceDirectives<Given>,
    options?: CallOptions,
  ): Promise<void> {
    this.#checkOpen('fence');
    const info = encodeDirectives(directives);
    await this.#fence(info, this.#client.begin('fence', info, options, this.id));
  }

  /** Gives `value` to every member, and returns theirs in the order of `members`. */
  async allgather<V extends Input, Given extends string = never>(
    key: string,
    value: V,
    directives?: FenceDirectives<Given>,
    options?: CallOptions,
  ): Promise<Gathered<V>[]> {
    this.#checkOpen('allgather');
    const gathering = gatheringOf(this.#client.runtime, this.members);
    return checkedAllgather(this.#client, gathering, [key, value, directives, options]);
  }

  /** Ends the group once all members have called. Its id is then free again. */
  async destruct<Given extends string = never>(
    directives?: GroupDestructDirectives<Given>,
    options?: CallOptions,
  ): Promise<void> {
    this.#checkOpen('destruct');
    const info = encodeDirectives(directives);
    const deadline = this.#client.begin('destruct', info, options, this.id);
    // The others may read this process's info until they have called too.
    const forget = this.#stopUsing();
    await this.#destruct(info, deadline).finally(forget);
  }

  async #destruct(info: WireInfo[], deadline: Deadline): Promise<void> {
    if (this.#formed.ownDestruct) return void (await this.#formed.ownDestruct(deadline));
    // An invited group may be on no list, or only on the server's, whose host may have no groups.
    const isUnrecorded = this.method === 'invite' && libraryHas('nobodyRecordsInvitedGroup');
    const isServersOwn = this.method === 'invite' && serverHas('serverRecordsInvitedGroup');
    if (isUnrecorded || isServersOwn) await this.#fence([], deadline);
    if (isUnrecorded) return;
    const { runtime } = this.#client;
    // Members hear at different times that one has left, and that one goes on to destruct other groups.
    const series = `${this.id} ${laneOfProcs(canonicalProcs(encodeProcs(this.#formed.members)))}`;
    const request = () =>
      runtime
        .part(Attendance)
        .attend({ kind: 'destruct', series, members: encodeProcs(this.members) }, deadline, (stakes) =>
          runtime.calls.start('groupDestruct', [this.id, forDestruct(info, deadline)], stakes),
        );
    const [turns, { members }] = [runtime.part(GroupTurns), this];
    const { status } = await turns.amongFences(this.id, members, deadline, () =>
      turns.run(this.id, members, deadline, () =>
        runtime.lanes.collective(laneOfGroup(this.id), deadline, request),
      ),
    );
    if (status !== 0 && !(isServersOwn && status === statusTable.PMIX_ERR_NOT_SUPPORTED))
      throw collectiveFailure(runtime, encodeProcs(this.members), status, 'destruct');
  }

  /** Leaves the group, which goes on without this process. The others get `PMIX_GROUP_LEFT`. */
  async leave<Given extends string = never>(
    directives?: GroupLeaveDirectives<Given>,
    options?: CallOptions,
  ): Promise<void> {
    this.#checkOpen('leave');
    const info = encodeDirectives(directives);
    const deadline = this.#client.begin('leave', info, options, this.id);
    if (this.#formed.ownDestruct) throw needsGroups('leaving a group', 'leave');
    requireCall('groupLeave');
    this.end();
    await this.#client.runtime.calls.run('groupLeave', [this.id, info], deadline);
  }

  /** Destructs the group, unless that has been done or its handle has been finalized. */
  async [Symbol.asyncDispose](): Promise<void> {
    if (!this.#ended) await this.destruct().catch(unlessFinalized);
  }

  /** @internal This process is no longer in the group. */
  end(): void {
    this.#stopUsing()();
  }

  /** Returns the function that drops this process's info. */
  #stopUsing(): () => void {
    const { runtime } = this.#client;
    this.#members = this.members;
    this.#ended = true;
    runtime.groups.remove(this.id);
    this.#formed.onEnd?.();
    return runtime.part(GroupInfo).forgetterOf(this.id);
  }

  #fence(info: WireInfo[], deadline: Deadline): Promise<void> {
    const { runtime } = this.#client;
    return fence(runtime, partyOf(runtime, encodeProcs(this.members)), info, deadline);
  }

  #checkOpen(operation: string): void {
    if (!this.#ended) return;
    const detail = `The group ${show(this.id)} has been destructed, or this process has left it.`;
    throw new PmixError('PMIX_ERR_NOT_FOUND', { operation, detail });
  }
}

/** @internal Runs `form` if this process may take part in a new group with this id, and keeps others from the id. */
export async function claimGroupId(
  { runtime, job }: Member,
  id: string,
  deadline: Deadline,
  form: () => Promise<Group>,
): Promise<Group> {
  const { members, forming } = runtime.groups;
  if (checkNspace(id, "The group's id") === job.nspace)
    throw deadline.error('PMIX_ERR_BAD_PARAM', "A group's id cannot be the name of a job.");
  runtime.lanes.checkOpen(laneOfGroup(id), deadline);
  if (members.has(id) || forming.has(id)) {
    const detail = `This process is already in a group ${show(id)}. Destruct that first, or use another id.`;
    throw deadline.error('PMIX_ERR_EXISTS', detail);
  }
  forming.add(id);
  try {
    return await form();
  } catch (error) {
    runtime.part(GroupInfo).forgetterOf(id)();
    throw error;
  } finally {
    forming.delete(id);
  }
}
