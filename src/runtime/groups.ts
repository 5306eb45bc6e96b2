import { ranks } from '../base/generated/constants.js';
import { statusTable } from '../base/generated/statuses.js';
import { encodeProc, encodeProcs, type Proc, type WireProc } from '../base/proc.js';
import { show } from '../base/show.js';
import type { WireInfo, WireValue } from '../binding/addon.js';
import type { Attribute } from '../codec/attributes.js';
import { directive } from '../codec/directives.js';
import { libraryHas } from '../quirks/index.js';
import { supports } from '../quirks/support.js';
import type { Events } from './events.js';

/** libpmix 5 reports the largest size_t where the host gave no context id. */
export function contextIdOf(results: readonly WireInfo[]): bigint | undefined {
  const id = directive(results, 'PMIX_GROUP_CONTEXT_ID');
  return id === 2n ** 64n - 1n ? undefined : id;
}

export const constructOperation = (): 'groupConstruct' | 'groupConstructBlocking' =>
  libraryHas('onlyBlockingConstructRecords') ? 'groupConstructBlocking' : 'groupConstruct';

/** Gives what a member gave for a group, or the status that says why there is nothing. */
export type InfoReader = (member: Proc, attribute: Attribute) => Promise<WireValue | number>;

/**
 * The groups that this thread is in. A group's id can stand in for a namespace. libpmix would translate that
 * through a sorted copy of the members, or hang, so it is done here.
 */
export class Groups {
  /** By id, in group order. */
  readonly members = new Map<string, readonly Proc[]>();
  /** By id, for those that have a context id. */
  readonly infos = new Map<string, { contextId: bigint; read: InfoReader }>();
  /** The ids of those that are being formed. */
  readonly forming = new Set<string>();

  constructor(private readonly events: Events) {
    events.observe(({ status, info }) => {
      if (status !== statusTable.PMIX_GROUP_LEFT) return;
      const [id, gone] = [
        directive(info, 'PMIX_GROUP_ID') ?? '',
        directive(info, 'PMIX_EVENT_AFFECTED_PROC'),
      ];
      const rest = gone && this.members.get(id)?.filter((member) => !member.equals(gone));
      if (rest) this.members.set(id, Object.freeze(rest));
    });
  }

  add(id: string, members: readonly Proc[]): void {
    this.members.set(id, members);
    if (supports('groupLeave')) void this.events.listen([statusTable.PMIX_GROUP_LEFT]);
  }

  /** Whether a process of this job is a fellow member of a group. */
  hasJob(nspace: string): boolean {
    return [...this.members.values()].some((members) => members.some((member) => member.nspace === nspace));
  }

  remove(id: string): void {
    this.members.delete(id);
    this.infos.delete(id);
  }

  /** Encodes a process, and a group rank as the process that it stands for. */
  encode(given: unknown): WireProc {
    return this.translate(encodeProc(given));
  }

  /** The same for a list, in which a group's wildcard stands for all its members. */
  encodeAll(given: unknown, what?: string): WireProc[] {
    return encodeProcs(given, what).flatMap((proc) => {
      const members = proc[1] === ranks.PMIX_RANK_WILDCARD && this.members.get(proc[0]);
      return members ? encodeProcs(members) : [this.translate(proc)];
    });
  }

  translate(proc: WireProc): WireProc {
    const [id, rank] = proc;
    const members = this.members.get(id);
    if (!members || rank > ranks.PMIX_RANK_VALID) return proc;
    if (rank < members.length) return encodeProc(members[rank]);
    throw new RangeError(`The group ${show(id)} has ranks 0 to ${members.length - 1}; got ${rank}`);
  }
}
