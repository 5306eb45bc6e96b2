// PRRTE 3 matches group calls by their members and not by the group's id, and hangs when it has two at once.
import { waitFor, type Wait } from '../core/calls.js';
import { canonicalProcs, laneOfProcs } from '../core/collectives.js';
import { encodeProcs, type Proc } from '../core/proc.js';
import { serverMajor, underPrrte } from './version.js';

const latest = new Map<string, Promise<unknown>>();

/** Runs a construct or destruct; under PRRTE 3, once the earlier ones of these members are no longer waited for. */
export function inGroupTurn<T>(
  members: readonly Proc[] | null,
  wait: Wait,
  call: () => Promise<T>,
): Promise<T> {
  if (!members || serverMajor() >= 6 || !underPrrte()) return call();
  const name = laneOfProcs(canonicalProcs(encodeProcs(members)));
  const earlier = latest.get(name);
  const result = earlier ? waitFor(earlier, wait).then(call) : call();
  const over: Promise<unknown> = Promise.allSettled([earlier, result]).then(
    () => latest.get(name) === over && latest.delete(name),
  );
  latest.set(name, over);
  return result;
}
