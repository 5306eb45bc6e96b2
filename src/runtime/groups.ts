// A group's id can stand in for a namespace. libpmix would translate that through a sorted copy of the
// members, or hang, so it is done here.
import { ranks } from '../base/generated/constants.js';
import { encodeProc, type Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import type { WireInfo, WireProc } from '../binding/addon.js';
import { directive } from '../codec/directives.js';

/** The members of the groups that this thread is in, in group order. */
export const groupMembers = new Map<string, readonly Proc[]>();

/** Takes the info of a `PMIX_GROUP_LEFT` event. */
export function noteDeparture(info: readonly WireInfo[]): void {
  const [id, gone] = [directive(info, 'PMIX_GROUP_ID') ?? '', directive(info, 'PMIX_EVENT_AFFECTED_PROC')];
  const members = groupMembers.get(id);
  if (members && gone) groupMembers.set(id, Object.freeze(members.filter((member) => !member.equals(gone))));
}

/** A group rank as the process that it stands for. */
export function translateProc(proc: WireProc): WireProc {
  const [id, rank] = proc;
  const members = groupMembers.get(id);
  if (!members || rank > ranks.PMIX_RANK_VALID) return proc;
  if (rank >= members.length) {
    throw new RangeError(`The group ${show(id)} has ranks 0 to ${members.length - 1}; got ${rank}`);
  }
  return encodeProc(members[rank]);
}

/** The same for a list, in which a group's wildcard stands for all its members. */
export const translateProcs = (procs: readonly WireProc[]): WireProc[] =>
  procs.flatMap((proc) => {
    const members = proc[1] === ranks.PMIX_RANK_WILDCARD && groupMembers.get(proc[0]);
    return members ? members.map((member) => encodeProc(member)) : [translateProc(proc)];
  });
