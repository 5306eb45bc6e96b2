// Who hears of a member's end, from the first call of a group's construct to its destruct.
import type { Proc } from '../base/proc.js';
import type { HostServer } from './server.js';
import type { ProcessTable } from './table.js';

export class GroupWatch {
  /** Those that gave PMIX_GROUP_LEADER. */
  readonly leaders = new Set<Proc>();
  /** Those that gave PMIX_GROUP_NOTIFY_TERMINATION. */
  readonly listeners = new Set<Proc>();
  readonly members = new Set<Proc>();
  /** By member that has ended, who has been told. */
  readonly #told = new Map<Proc, Set<Proc>>();

  constructor(
    private readonly id: string,
    private readonly table: ProcessTable,
    private readonly server: HostServer,
  ) {}

  /** Whether nobody is left to tell anything. */
  get isIdle(): boolean {
    return (
      (this.leaders.size === 0 && this.listeners.size === 0) ||
      [...this.members].every((one) => this.table.isGone(one))
    );
  }

  /** Sends the events that are due. */
  update(): void {
    const living = (procs: Iterable<Proc>) => [...procs].filter((proc) => !this.table.isGone(proc));
    for (const member of this.members) {
      if (!this.table.isGone(member)) continue;
      const wasLeader = this.leaders.has(member);
      const leaders = living(this.leaders);
      const told = this.#told.get(member) ?? new Set();
      const audience = wasLeader
        ? living(this.members)
        : leaders.length > 0
          ? leaders
          : living(this.listeners);
      const targets = audience.filter((proc) => !told.has(proc));
      if (targets.length === 0) continue;
      // What the leaders have heard is not for the others, even once the leaders have left the construct.
      this.#told.set(member, new Set([...told, ...targets, ...(leaders.length > 0 ? this.members : [])]));
      const info = { PMIX_GROUP_ID: this.id, PMIX_EVENT_AFFECTED_PROC: member };
      this.server.announce(
        wasLeader ? 'PMIX_GROUP_LEADER_FAILED' : 'PMIX_GROUP_MEMBER_FAILED',
        info,
        targets,
      );
    }
  }
}
