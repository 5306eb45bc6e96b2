// Sends ranks the signal that ends them, in a way that libpmix survives.
import { delays } from '../base/delays.js';
import { Mutex } from '../base/mutex.js';
import { trySignal } from '../base/signals.js';
import { atMost, poll } from '../base/timers.js';
import { libraryHas } from '../quirks/index.js';
import type { Server } from '../server/server.js';
import type { HostRank } from './rank.js';

function deliver(rank: HostRank, signal: number): void {
  rank.signal(signal);
  rank.signal('SIGCONT');
}

export class Terminator {
  readonly #turns = new Mutex();

  constructor(private readonly server: { readonly pmix: Pick<Server, 'self' | 'deregisterClient'> }) {}

  /** Resolves once all have been signalled. */
  async send(ranks: readonly HostRank[], signal: number): Promise<void> {
    const living = ranks.filter((rank) => rank.pid !== 0 && !rank.isGone);
    const anyConnected = living.some((rank) => rank.connections > 0);
    // Until its turn comes, a rank must not see the others go and run on.
    if (anyConnected) for (const rank of living) rank.signal('SIGSTOP');
    if (anyConnected && libraryHas('twoLossesCrash'))
      await this.#turns.run(() => this.#sendInTurn(living, signal));
    else for (const rank of living) deliver(rank, signal);
  }

  async #sendInTurn(ranks: readonly HostRank[], signal: number): Promise<void> {
    const patience = Math.min(delays.signalTurn.each, delays.signalTurn.all / ranks.length);
    // libpmix's thread waits for a rank that was stopped while it connected, so those go first.
    for (const rank of ranks.toSorted((a, b) => a.connections - b.connections)) {
      deliver(rank, signal);
      await atMost(patience, this.#lossIsHandled(rank));
    }
  }

  async #lossIsHandled(rank: HostRank): Promise<void> {
    await rank.exited;
    // The client may be a child of the rank's, which takes its own time to die.
    await poll(() => !trySignal(-rank.pid, 0), delays.signalTurn.children, false);
    // Removing a client that does not exist only passes through libpmix's loop, which then has seen the closed
    // socket. The first pass may join a turn of that loop that began before the socket closed.
    const { pmix } = this.server;
    const nobody = { nspace: `${pmix.self.nspace}-none`, rank: 0 };
    for (let pass = 0; pass < 2; pass++) await pmix.deregisterClient(nobody).catch(() => {});
  }
}
