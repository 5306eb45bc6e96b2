// The groups that exist, and those that are forming.
import { PmixError } from '../base/errors.js';
import { statusTable } from '../base/generated/statuses.js';
import type { Proc } from '../base/proc.js';
import { libraryHas } from '../quirks/index.js';
import type { GroupRequest, GroupResult, NotifyEventRequest, WithDirectives } from '../server/handlers.js';
import { callerOf, Construction } from './construction.js';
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
      checkParticipants(request);
    }
    return undefined;
  }

  /** Groups that form by invitation, and members that leave, show only in events. */
  observe({ status, source, directives }: NotifyEventRequest): void {
    const { PMIX_GROUP_ID: id, PMIX_GROUP_MEMBERSHIP: members } = directives;
    if (id === undefined) return;
    if (status === statusTable.PMIX_GROUP_CONSTRUCT_COMPLETE && members) this.members.set(id, members);
    if (status !== statusTable.PMIX_GROUP_LEFT) return;
    const leaver = directives.PMIX_EVENT_AFFECTED_PROC ?? source;
    const rest = this.members.get(id)?.filter((member) => !member.equals(leaver)) ?? [];
    if (rest.length > 0) this.members.set(id, rest);
    else this.members.delete(id);
  }

  memberGone(proc: Proc): void {
    for (const construction of this.#forming.values()) construction.memberGone(proc);
    for (const [id, members] of this.members) {
      if (members.every((member) => this.table.isGone(member))) this.members.delete(id);
    }
    for (const [id, refused] of this.#refused) if (!refused.owesAnswer(undefined)) this.#refused.delete(id);
  }

  close(): void {
    for (const construction of this.#forming.values()) construction.fail('PMIX_ERR_UNREACH');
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
    else this.#refused.delete(id);

    let construction = this.#forming.get(id);
    if (!construction) {
      const newContextId = () => this.newContextId();
      const started: Construction = new Construction(id, this.table, this.server, newContextId, (members) => {
        this.#forming.delete(id);
        if (members) this.members.set(id, members);
        else if (started.owesAnswer(undefined)) this.#refused.set(id, started);
      });
      this.#forming.set(id, (construction = started));
    }
    return construction.join(request);
  }
}
