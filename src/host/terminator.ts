// Sends ranks the signal that ends them, in a way that libpmix survives.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Host } from './host.js';
import { signalGroup } from './process-groups.js';
import type { Rank } from './rank.js';
import { lossesMustBeApart } from './tuning.js';

/** How long a rank that handles the signal holds up the next, and how long all of them together. */
const patienceMilliseconds = { each: 250, all: 2000 };

function deliver(rank: Rank, signal: number): void {
  rank.signal(signal);
  rank.signal('SIGCONT');
}

export class Terminator {
  readonly #host: Host;
  #queue = Promise.resolve();

  constructor(host: Host) {
    this.#host = host;
  }

  /** Resolves once all have been signalled. */
  send(ranks: readonly Rank[], signal: number): Promise<void> {
    const living = ranks.filter((rank) => rank.pid !== 0 && !rank.isGone);
    const anyConnected = living.some((rank) => rank.connections > 0);
    // Until its turn comes, a rank must not see the others go and run on.
    if (anyConnected) for (const rank of living) rank.signal('SIGSTOP');
    if (!anyConnected || !lossesMustBeApart()) {
      for (const rank of living) deliver(rank, signal);
      return Promise.resolve();
    }
    return (this.#queue = this.#queue.then(() => this.#sendInTurn(living, signal)));
  }

  async #sendInTurn(ranks: readonly Rank[], signal: number): Promise<void> {
    const patience = Math.min(patienceMilliseconds.each, patienceMilliseconds.all / ranks.length);
    // libpmix's thread waits for a rank that was stopped while it connected, so those go first.
    for (const rank of ranks.toSorted((a, b) => a.connections - b.connections)) {
      deliver(rank, signal);
      await Promise.race([this.#lossIsHandled(rank), sleep(patience, undefined, { ref: false })]);
    }
  }

  async #lossIsHandled(rank: Rank): Promise<void> {
    const { server, name } = this.#host;
    // This does nothing but pass through libpmix's loop. The first pass may join a turn that began too early.
    const pass = () => server.deregisterClient({ nspace: `${name}@none`, rank: 0 }).catch(() => {});
    await rank.exited;
    // The client may be a child of the rank's, which takes its own time to die.
    for (let tries = 0; tries < 50 && signalGroup(rank.pid, 0); tries++)
      await sleep(2, undefined, { ref: false });
    await pass();
    await pass();
  }
}
