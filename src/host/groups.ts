// The groups that exist, and those that are forming.
import { entryFor } from '../base/collections.js';
import { PmixError } from '../base/errors.js';
import { statusTable } from '../base/generated/statuses.js';
import { decodeProc, type Proc } from '../base/proc.js';
import { interests, type Interest } from '../client/group-interest.js';
import { libraryHas } from '../quirks/index.js';
import type { GroupRequest, GroupResult, NotifyEventRequest, WithDirectives } from '../server/handlers.js';
import { callerOf, Construction } from './construction.js';
import { GroupWatch } from './group-watch.js';
import type { HostServer } from './server.js';
import type { ProcessTable } from './table.js';

/** Throws the status with which libpmix reports that a participant was lost. */
export function checkParticipants({ directives }: WithDirectives): void {
  const status = directives.PMIX_LOCAL_COLLECTIVE_STATUS ?? 0;
  if (status !== 0 && !directives.PMIX_GROUP_FT_COLLECTIVE) throw new PmixError(status);
}

export class HostGroups {
  readonly members = new Map<string, readonly Proc[]>();
  readonly #forming = new Map<string, Construction>();
  /** Attempts that were refused before all of their members had called. */
  readonly #refused = new Map<string, Construction>();
  readonly #watches = new Map<string, GroupWatch>();
  #lastContextId = 0;

  constructor(
    private readonly table: ProcessTable,
    private readonly server: HostServer,
  ) {}

  newContextId(): number {
    return ++this.#lastContextId;
  }

  handle(request: GroupRequest): GroupResult | Promise<GroupResult> | undefined {
    const { id, operation } = request;
    if (operation === 'construct') return this.#construct(request);
    if (operation === 'cancel') {
      this.#forming.get(id)?.fail('PMIX_GROUP_CONSTRUCT_ABORT');
    } else {
      this.members.delete(id);
      this.#watches.delete(id);
      checkParticipants(request);
    }
    return undefined;
  }

  /** Groups that form by invitation, and members that leave, show only in events. */
  observe({ status, source, directives }: NotifyEventRequest): void {
    const interest = interests.read({ status, info: directives });
    if (interest) return this.#noteInterest(source, interest);
    const { PMIX_GROUP_ID: id, PMIX_GROUP_MEMBERSHIP: members } = directives;
    if (id === undefined) return;
    if (status === statusTable.PMIX_GROUP_CONSTRUCT_COMPLETE && members) this.members.set(id, members);
    if (status !== statusTable.PMIX_GROUP_LEFT) return;
    const leaver = directives.PMIX_EVENT_AFFECTED_PROC ?? source;
    for (const gone of this.table.expand([leaver])) this.#watches.get(id)?.members.delete(gone);
    const rest = this.members.get(id)?.filter((member) => !member.equals(leaver)) ?? [];
    if (rest.length > 0) this.members.set(id, rest);
    else this.members.delete(id);
  }

  memberGone(proc: Proc): void {
    for (const [id, watch] of this.#watches) {
      watch.update();
      if (watch.isIdle && !this.#forming.has(id)) this.#watches.delete(id);
    }
    for (const construction of this.#forming.values()) construction.memberGone(proc);
    for (const [id, members] of this.members) {
      if (members.every((member) => this.table.isGone(member))) this.members.delete(id);
    }
    for (const [id, refused] of this.#refused)
      if (!refused.owesAnswer(undefined) && !refused.owesLeader) this.#refused.delete(id);
  }

  close(): void {
    for (const construction of this.#forming.values()) construction.fail('PMIX_ERR_UNREACH');
  }

  #watchOf(id: string): GroupWatch {
    return entryFor(this.#watches, id, () => new GroupWatch(id, this.table, this.server));
  }

  #noteInterest(source: Proc, { id, role, members }: Interest): void {
    const [caller, ...named] = this.table.expand([source, ...members.map(decodeProc)]);
    const watch = this.#watchOf(id);
    for (const member of [caller!, ...named]) watch.members.add(member);
    if (role === 'none') for (const set of [watch.leaders, watch.listeners]) set.delete(caller!);
    else watch[role === 'leader' ? 'leaders' : 'listeners'].add(caller!);
    watch.update();
    if (watch.isIdle && !this.#forming.has(id)) this.#watches.delete(id);
  }

  #construct(request: GroupRequest): GroupResult | Promise<GroupResult> {
    const { id, procs, directives } = request;
    const isAdded = procs.length === 0;
    const leads = directives.PMIX_GROUP_BOOTSTRAP !== undefined;
    if (leads && libraryHas('lacksBootstrap')) throw new PmixError('PMIX_ERR_NOT_SUPPORTED');
    checkParticipants(request);
    if (this.members.has(id) && (isAdded || leads)) {
      throw new PmixError(isAdded ? 'PMIX_ERR_NOT_FOUND' : 'PMIX_ERR_EXISTS');
    }
    if (isAdded) this.#refused.get(id)?.answerLateMember(callerOf(request));
    else {
      if (leads) this.#refused.get(id)?.answerLateLeader(request);
      this.#refused.delete(id);
    }

    let construction = this.#forming.get(id);
    if (!construction) {
      const newContextId = () => this.newContextId();
      const started: Construction = new Construction(
        this.table,
        this.#watchOf(id),
        newContextId,
        (members) => {
          this.#forming.delete(id);
          if (members) this.members.set(id, members);
          else if (started.owesAnswer(undefined) || started.owesLeader) this.#refused.set(id, started);
          if (!members || this.#watches.get(id)?.isIdle) this.#watches.delete(id);
        },
      );
      this.#forming.set(id, (construction = started));
    }
    return construction.join(request);
  }
}
