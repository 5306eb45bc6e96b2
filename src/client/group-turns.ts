// Where a launcher loses group calls that are under way together, they take turns.
import { dropOldest } from '../base/collections.js';
import { SideDeadline, type Deadline } from '../base/deadline.js';
import { deferred } from '../base/deferred.js';
import { delays } from '../base/delays.js';
import { canonicalProcs, encodeProcs, type Proc } from '../base/proc.js';
import { after } from '../base/timers.js';
import { launcherHas } from '../quirks/index.js';
import { Neighbours } from '../role/neighbours.js';
import { laneOfProcs } from '../runtime/lanes.js';
import type { Runtime } from '../runtime/runtime.js';
import { waitFor } from '../runtime/waits.js';

/** PRRTE 5 remembers 64 calls, which are the constructs and destructs of this many groups. */
const idsRemembered = 32;
const mostIds = 4096;

const laneOf = (members: readonly Proc[]) => laneOfProcs(canonicalProcs(encodeProcs(members)));

const groupLaneOf = (members: readonly Proc[]) => `groups of ${laneOf(members)}`;

export class GroupTurns {
  readonly #formed = new Map<string, true>();
  readonly #reserved = new Set<string>();
  #hasReusedId = false;
  /** Undefined while no call has the turn. */
  #waiting: Array<() => void> | undefined;

  constructor(private readonly runtime: Runtime) {}

  /** Counts the id of a construct that is about to begin. */
  note(id: string): void {
    this.#hasReusedId ||= this.#formed.has(id);
    dropOldest(this.#formed.set(id, true), mostIds);
  }

  /** Runs a construct or destruct. */
  run<T>(
    id: string,
    members: readonly Proc[] | null,
    deadline: Deadline,
    call: () => Promise<T>,
  ): Promise<T> {
    if (this.#hasReusedId && this.#formed.size > idsRemembered && launcherHas('forgetsRoundsUnderWay'))
      return this.#alone(deadline, call);
    if (!members || this.#reserved.has(id) || !launcherHas('matchesGroupsByMembers')) return call();
    return this.runtime.lanes.inTurn(groupLaneOf(members), deadline, call);
  }

  /** What has to precede `amongFences` for members of other jobs, if anything. */
  locate(members: readonly Proc[]): Promise<unknown> | undefined {
    return launcherHas('takesGroupCallForFence') ? this.runtime.part(Neighbours).learnOf(members) : undefined;
  }

  /** Runs `call`, which includes a `run`, in the lane of the members' fences if they could be mixed up with it. */
  async amongFences<T>(
    id: string,
    members: readonly Proc[],
    deadline: Deadline,
    call: () => Promise<T>,
  ): Promise<T> {
    const { lanes } = this.runtime;
    if (this.#reserved.has(id) || !this.#isTakenForFence(members)) return call();
    lanes.checkOpen(laneOf(members), deadline);
    return lanes.inTurn(laneOf(members), deadline, call);
  }

  /** Keeps the turn for the group `id` until the result is called. Undefined if another call has it. */
  reserve(id: string, members: readonly Proc[]): (() => void) | undefined {
    const { lanes } = this.runtime;
    const names = [groupLaneOf(members), ...(this.#isTakenForFence(members) ? [laneOf(members)] : [])];
    if (names.some((name) => lanes.isBusy(name))) return undefined;
    const released = deferred();
    for (const name of names) void lanes.inTurn(name, new SideDeadline(id), () => released.promise);
    this.#reserved.add(id);
    return () => {
      this.#reserved.delete(id);
      released.resolve();
    };
  }

  #isTakenForFence(members: readonly Proc[]): boolean {
    return launcherHas('takesGroupCallForFence') && !this.runtime.part(Neighbours).hasAll(members);
  }

  /** Other members may make the calls in another order, so one that stalls lets all that wait go ahead. */
  async #alone<T>(deadline: Deadline, call: () => Promise<T>): Promise<T> {
    const turn = deferred();
    if (this.#waiting) this.#waiting.push(turn.resolve);
    else turn.resolve();
    const queue = (this.#waiting ??= []);
    const passOn = (count: number) => {
      if (this.#waiting !== queue) return;
      if (queue.length < count) this.#waiting = undefined;
      for (const next of queue.splice(0, count)) next();
    };
    let timer: NodeJS.Timeout | undefined;
    try {
      await waitFor(turn.promise, deadline);
      timer = after(delays.groupTurn, () => passOn(Infinity)).unref();
      return await call();
    } finally {
      clearTimeout(timer);
      void turn.promise.then(() => passOn(1));
    }
  }
}
