// libpmix queues output for a tool without limit and does not say how much, so the host reckons that from the socket.
import { setTimeout as sleep } from 'node:timers/promises';
import { delays } from '../base/delays.js';
import { poll } from '../base/timers.js';
import { native } from '../binding/addon.js';

const mostBytes = 32 * 2 ** 20;
/** What libpmix needs to queue a piece, besides its bytes. */
const overhead = 1024;
const bytesBetweenLooks = 2 ** 20;
const mostDrainRounds = 5;
/** An empty socket can also mean that libpmix's thread has not had its turn. */
const refillMs = 50;

export class Backlogs {
  /** `behind` is never too small: a tool need not want all that others do. */
  readonly #tools = new Map<string, { taken: number; behind: number }>();
  #unseen = 0;

  constructor(private readonly attached: ReadonlyMap<string, unknown>) {}

  /** Counts a piece in. A tool that is too far behind gets a moment to catch up, and is then cut off. */
  async add(bytes: number): Promise<void> {
    if ((this.#unseen += bytes + overhead) < bytesBetweenLooks) return;
    if (this.#furtherBehindThan(mostBytes).length === 0) return;
    await poll(() => this.#furtherBehindThan(mostBytes / 2).length === 0, delays.slowTool);
    for (const nspace of this.#furtherBehindThan(mostBytes / 2)) native.hangUpOn(nspace);
  }

  /** Finalizing drops what is queued. So a tool gets more time while it reads, up to a limit. */
  async drain(): Promise<void> {
    for (let round = 0; round < mostDrainRounds && this.attached.size > 0; round++) {
      const before = this.#taken();
      await poll(() => this.#furtherBehindThan(0).length === 0, delays.slowTool);
      await sleep(refillMs);
      if (this.#taken() === before) return;
    }
  }

  #taken(): number {
    return [...this.attached.keys()].reduce((sum, nspace) => sum + (native.trafficTo(nspace)?.[0] ?? 0), 0);
  }

  #furtherBehindThan(bytes: number): string[] {
    const sent = this.#unseen;
    this.#unseen = 0;
    for (const nspace of this.#tools.keys()) if (!this.attached.has(nspace)) this.#tools.delete(nspace);
    return [...this.attached.keys()].filter((nspace) => {
      const [taken, waiting] = native.trafficTo(nspace) ?? [0, 0];
      const before = this.#tools.get(nspace) ?? { taken: 0, behind: 0 };
      const progress = taken - before.taken;
      // One that works off a queue takes more than is added, and one that does not read leaves some in the socket.
      const keepsUp = waiting === 0 && progress <= sent;
      const behind = keepsUp ? 0 : Math.max(before.behind + sent - progress, 1);
      this.#tools.set(nspace, { taken, behind });
      return behind > bytes;
    });
  }
}
