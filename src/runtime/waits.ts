import { SideDeadline, type Deadline } from '../base/deadline.js';
import { queue } from '../binding/queue.js';

/** How many stages of each call are waiting. A thread's calls can wait before an init, and without any. */
const waits = new Map<Deadline, number>();

/** The calls that this thread is waiting for, oldest first: the answer to "where does it hang?". */
export const pendingCalls = (): string[] =>
  [...waits.keys()]
    .filter((call) => !(call instanceof SideDeadline))
    .map(({ operation, subject }) => (subject ? `${operation} ${subject}` : operation));

/** Keeps Node alive until `work` settles or the deadline ends the wait. */
export async function waitFor<T>(work: Promise<T>, deadline: Deadline): Promise<T> {
  const { call } = deadline;
  waits.set(call, (waits.get(call) ?? 0) + 1);
  queue.hold(true);
  try {
    return await deadline.race(work);
  } finally {
    queue.hold(false);
    const others = waits.get(call)! - 1;
    if (others > 0) waits.set(call, others);
    else waits.delete(call);
  }
}
