// PRRTE 3 matches group calls by their members and not by the group's id, and hangs when it has two at once.
import { encodeProcs, type Proc } from '../base/proc.js';
import { inQueue } from '../core/turns.js';
import { prrteHas } from '../quirks/index.js';
import type { Wait } from '../runtime/calls.js';
import { canonicalProcs, laneOfProcs } from '../runtime/lanes.js';

/** Runs a construct or destruct; under PRRTE 3, once the earlier ones of these members are no longer waited for. */
export function inGroupTurn<T>(
  members: readonly Proc[] | null,
  wait: Wait,
  call: () => Promise<T>,
): Promise<T> {
  if (!members || !prrteHas('matchesGroupsByMembers')) return call();
  return inQueue(laneOfProcs(canonicalProcs(encodeProcs(members))), wait, call);
}
