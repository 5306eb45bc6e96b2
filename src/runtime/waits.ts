import { postCalls } from '../base/call-notice.js';
import { SideDeadline, type Deadline } from '../base/deadline.js';
import { delays } from '../base/delays.js';
import { after } from '../base/timers.js';
import { queue } from '../binding/queue.js';

/** The calls that this thread waits for. It can do so before an init, and without any. */
class Waits {
  /** How many stages of each call are waiting. */
  readonly #stages = new Map<Deadline, number>();
  #isDue = false;
  #notice: { calls: Set<Deadline>; takeDown: () => void } | undefined;

  get calls(): Deadline[] {
    return [...this.#stages.keys()].filter((call) => !(call instanceof SideDeadline));
  }

  enter(call: Deadline): void {
    this.#stages.set(call, (this.#stages.get(call) ?? 0) + 1);
    this.#postSoon();
  }

  leave(call: Deadline): void {
    const others = this.#stages.get(call)! - 1;
    if (others > 0) return void this.#stages.set(call, others);
    this.#stages.delete(call);
    if (!this.#notice?.calls.has(call)) return;
    this.#takeDown();
    this.#postSoon();
  }

  #postSoon(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    after(delays.callNotice, () => {
      const { calls } = this;
      this.#isDue = false;
      this.#takeDown();
      if (calls.length > 0 && 'PMIX_RANK' in process.env)
        this.#notice = { calls: new Set(calls), takeDown: postCalls(pendingCalls()) };
    }).unref();
  }

  #takeDown(): void {
    this.#notice?.takeDown();
    this.#notice = undefined;
  }
}

const waits = new Waits();

/** The calls that this thread is waiting for, oldest first: the answer to "where does it hang?". */
export const pendingCalls = (): string[] =>
  waits.calls.map(({ operation, subject }) => (subject ? `${operation} ${subject}` : operation));

/** Keeps Node alive until `work` settles or the deadline ends the wait. */
export async function waitFor<T>(work: Promise<T>, deadline: Deadline): Promise<T> {
  const { call } = deadline;
  waits.enter(call);
  queue.hold(true);
  try {
    return await deadline.race(work);
  } finally {
    queue.hold(false);
    waits.leave(call);
  }
}
