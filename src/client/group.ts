import type { CallOptions } from '../base/deadline.js';
import { PmixError, unlessFinalized } from '../base/errors.js';
import { decodeProc, encodeProc, type Proc, type ProcLike } from '../base/proc.js';
import { show } from '../base/show.js';
import type { CheckedKey, Directives, Info, ValueOfKey } from '../codec/attributes.js';
import { encodeDirectives } from '../codec/encode.js';
import type { Input } from '../codec/values.js';
import { inGroupTurn } from '../compat/group-turns.js';
import { needsGroups } from '../compat/groupless.js';
import { requireCall, supports } from '../quirks/support.js';
import { call, start, unwrap, type Wait } from '../runtime/calls.js';
import { groupMembers } from '../runtime/groups.js';
import { collective, laneOfGroup } from '../runtime/lanes.js';
import { watchDepartures } from '../runtime/runtime.js';
import { checkedAllgather, type Gathered } from './allgather.js';
import type { Client } from './client.js';
import { fence, partyOf } from './fence.js';
import { forDestruct } from './group-directives.js';
import { forgetGroupInfo, GroupInfo } from './group-info.js';
import { destructInvited } from './invite-events.js';

/** How a group came to be. */
export type GroupMethod = 'collective' | 'bootstrap' | 'portable-bootstrap' | 'invite';

export type InfoReader = Pick<GroupInfo, 'read'>;

export interface Formed {
  id: string;
  method: GroupMethod;
  members: readonly Proc[];
  contextId: bigint | undefined;
  results: Info;
  /** Runs when this process is no longer in the group. */
  onEnd?: (() => void) | undefined;
  /** The members' group info, where libpmix does not have it. */
  info?: InfoReader | undefined;
  /** Ends a group that libpmix does not know of. */
  ownDestruct?: ((wait: Wait) => Promise<unknown>) | undefined;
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
  readonly #client: Client;
  readonly #onEnd: (() => void) | undefined;
  readonly #ownDestruct: Formed['ownDestruct'];
  readonly #info: InfoReader | undefined;
  #members: readonly Proc[];
  #ended = false;

  /** @internal */
  constructor(client: Client, formed: Formed) {
    this.#client = client;
    this.#onEnd = formed.onEnd;
    this.id = formed.id;
    this.method = formed.method;
    this.#members = Object.freeze([...formed.members]);
    this.contextId = formed.contextId;
    this.results = formed.results;
    this.#ownDestruct = formed.ownDestruct;
    this.#info =
      formed.info ??
      (this.contextId === undefined ? undefined : new GroupInfo(client, this.id, this.contextId));
    groupMembers.set(this.id, this.#members);
    if (supports('groupLeave')) watchDepartures();
  }

  /** In the same order on every member. One that has left is gone by the time `PMIX_GROUP_LEFT` is handled. */
  get members(): readonly Proc[] {
    return (this.#ended ? undefined : groupMembers.get(this.id)) ?? this.#members;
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
    return (await this.#info?.read(proc, key, options)) as ValueOfKey<Key> | undefined;
  }

  /** Waits until all members have called. */
  async fence(directives?: Directives, options?: CallOptions): Promise<void> {
    this.#checkOpen('fence');
    const info = encodeDirectives(directives);
    await fence(partyOf(this.#procs()), info, this.#client.begin('fence', info, options, this.id));
  }

  /** Gives `value` to every member, and returns theirs in the order of `members`. */
  async allgather<V extends Input>(
    key: string,
    value: V,
    directives?: Directives,
    options?: CallOptions,
  ): Promise<Gathered<V>[]> {
    this.#checkOpen('allgather');
    const circle = { procs: this.#procs(), members: this.members, self: this.#client.self };
    return checkedAllgather(this.#client, circle, [key, value, directives, options]);
  }

  /** Ends the group once all members have called. Its id is then free again. */
  async destruct(directives?: Directives, options?: CallOptions): Promise<void> {
    this.#checkOpen('destruct');
    const info = encodeDirectives(directives);
    const wait = this.#client.begin('destruct', info, options, this.id);
    this.end();
    if (this.#ownDestruct) return void (await this.#ownDestruct(wait));
    const destruct = async () => {
      const destruct = () => start('groupDestruct', [this.id, forDestruct(info)], () => this.#procs());
      unwrap(
        await inGroupTurn(this.members, wait, () => collective(laneOfGroup(this.id), wait, destruct)),
        'destruct',
      );
    };
    await (this.method === 'invite'
      ? destructInvited(() => fence(partyOf(this.#procs()), [], wait), destruct)
      : destruct());
  }

  /** Leaves the group, which goes on without this process. The others get `PMIX_GROUP_LEFT`. */
  async leave(directives?: Directives, options?: CallOptions): Promise<void> {
    this.#checkOpen('leave');
    const info = encodeDirectives(directives);
    const wait = this.#client.begin('leave', info, options, this.id);
    if (this.#ownDestruct) throw needsGroups(this.#client.self, 'leaving a group', 'leave');
    requireCall('groupLeave');
    this.end();
    await call('groupLeave', [this.id, info], wait);
  }

  /** Destructs the group, unless that has been done or its handle has been finalized. */
  async [Symbol.asyncDispose](): Promise<void> {
    if (!this.#ended) await this.destruct().catch(unlessFinalized);
  }

  /** @internal This process is no longer in the group. */
  end(): void {
    this.#members = this.members;
    this.#ended = true;
    groupMembers.delete(this.id);
    forgetGroupInfo(this.id);
    this.#onEnd?.();
  }

  #procs() {
    return this.members.map((member) => encodeProc(member));
  }

  #checkOpen(operation: string): void {
    if (!this.#ended) return;
    const detail = `The group ${show(this.id)} has been destructed, or this process has left it.`;
    throw new PmixError('PMIX_ERR_NOT_FOUND', { operation, detail });
  }
}
