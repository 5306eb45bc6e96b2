// PMIx matches fences by their members alone, so two communicators over the same processes would be mistaken
// for each other. Here they share one series of allgathers instead. Each round carries whatever parts its
// processes have given since the last, and a call is complete once the parts of all members have been seen.
// All see the same rounds, so they all complete a call in the same round.
import { deserialize, serialize } from 'node:v8';
import { entryFor } from '../base/collections.js';
import { Deadline } from '../base/deadline.js';
import { deferred } from '../base/deferred.js';
import { delays } from '../base/delays.js';
import { compareProcs, type Proc } from '../base/proc.js';
import { atMost } from '../base/timers.js';
import { allgather, gatheringOf } from '../client/allgather.js';
import type { Client } from '../client/client.js';
import { Encoder } from '../codec/encode.js';
import { unlessEnded } from './endings.js';

/** One member's share of a call. */
export interface Part {
  /** The same on all members, and different from that of every other call under way. */
  call: string;
  /** What the member thinks the call is. */
  kind: string;
  data: Uint8Array;
}

/** This process's side of a call. */
export interface Waiter {
  client: Client;
  /** While it is false, the call keeps no rounds going. It still completes if others do. */
  isWanted(): boolean;
  /**
   * Gets the parts by member. Nothing else happens among these processes until the result settles, which makes
   * this the place for group calls: PRRTE 3 tells those from fences, and from each other, by their members alone.
   */
  complete(parts: ReadonlyMap<string, Part>): Promise<void>;
  fail(error: unknown): void;
}

class Rounds {
  readonly #waiters = new Map<string, Waiter>();
  readonly #seen = new Map<string, Map<string, Part>>();
  #unsent: Part[] = [];
  #running = false;
  #given = deferred();

  constructor(
    private readonly members: readonly Proc[],
    private readonly onIdle: () => void,
  ) {}

  give(part: Part, waiter: Waiter): () => void {
    this.#unsent.push(part);
    this.#waiters.set(part.call, waiter);
    this.#given.resolve();
    if (!this.#running) void this.#run();
    return () => {
      this.#waiters.delete(part.call);
      this.#seen.delete(part.call);
    };
  }

  async #run(): Promise<void> {
    this.#running = true;
    try {
      // Calls that are made together share a round.
      await Promise.resolve();
      let pause = 1;
      for (let waiter = this.#wanted(); waiter; waiter = this.#wanted()) {
        const news = await this.#take(await this.#round(waiter.client));
        pause = news ? 1 : Math.min(pause * 2, delays.longestPause);
        // Every member waits for a call that another has yet to make, so rounds would follow each other at once.
        if (!news && this.#unsent.length === 0) await atMost(pause, (this.#given = deferred()).promise, true);
      }
    } catch (error) {
      this.#seen.clear();
      for (const waiter of [...this.#waiters.values()]) waiter.fail(error);
      this.#waiters.clear();
    }
    this.#running = false;
    this.#unsent = [];
    if (this.#seen.size === 0) this.onIdle();
  }

  #wanted(): Waiter | undefined {
    for (const waiter of this.#waiters.values()) if (waiter.isWanted()) return waiter;
    return undefined;
  }

  async #round(client: Client): Promise<Part[][]> {
    const { members } = this;
    const parts = this.#unsent.splice(0);
    if (members.length === 1) return [parts];
    const value = new Encoder().value(serialize(parts), 'The value');
    const gathering = gatheringOf(client.runtime, members);
    const all = await unlessEnded(client, members, 'allgather', (signal) =>
      allgather(gathering, 'node.pmix.session.1', value, [], new Deadline('allgather', { signal })),
    );
    return all.map((bytes) => deserialize(bytes as Uint8Array) as Part[]);
  }

  /** Returns whether the round brought anything. */
  async #take(round: Part[][]): Promise<boolean> {
    const complete: string[] = [];
    for (const [index, parts] of round.entries()) {
      for (const part of parts) {
        const seen = entryFor(this.#seen, part.call, () => new Map<string, Part>());
        seen.set(String(this.members[index]), part);
        if (seen.size === this.members.length) complete.push(part.call);
      }
    }
    for (const call of complete) {
      const [waiter, parts] = [this.#waiters.get(call), this.#seen.get(call)];
      this.#waiters.delete(call);
      this.#seen.delete(call);
      await waiter?.complete(parts!);
    }
    return round.some((parts) => parts.length > 0);
  }
}

export class RoundsByMembers {
  readonly #running = new Map<string, Rounds>();

  /** Takes part in calls among one set of processes. Giving a part returns the function that forgets the call. */
  among(members: readonly Proc[]): Rounds['give'] {
    const sorted = members.toSorted(compareProcs);
    const key = sorted.join('\0');
    const begin = () => new Rounds(sorted, () => this.#running.delete(key));
    return (part, waiter) => entryFor(this.#running, key, begin).give(part, waiter);
  }
}
