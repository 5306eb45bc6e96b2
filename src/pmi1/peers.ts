// What the bridges of one job tell each other.
import type { Client } from '../client/client.js';

type Values = [string, string][];

/** A rank whose program has ended. */
export interface Departure {
  rank: number;
  status: number;
}

/**
 * Rounds in which every bridge takes part. A launcher lets a fence wait for ever for a rank that has finalized,
 * so a bridge whose program has ended joins one more round to say so, and that round is everyone's last.
 */
export class Peers {
  readonly #client: Client;
  #first: Promise<unknown> | undefined;
  #latest: Promise<Values | Departure> = Promise.resolve([]);

  constructor(client: Client) {
    this.#client = client;
  }

  /** Gives everyone these puts and returns everyone's, because a PMI-1 get does not say who put the key. */
  exchange(values: Values): Promise<Values | Departure> {
    return this.#next(values);
  }

  /** Resolves once every bridge is connected to the launcher, as any finished round shows. */
  async allConnected(): Promise<void> {
    await (this.#first ?? this.#next([]));
  }

  async leave(status: number): Promise<void> {
    await this.#next(status);
  }

  #next(mine: Values | number): Promise<Values | Departure> {
    this.#latest = this.#latest.then((before) => (Array.isArray(before) ? this.#round(mine) : before));
    this.#first ??= this.#latest;
    return this.#latest;
  }

  async #round(mine: Values | number): Promise<Values | Departure> {
    const decoder = new TextDecoder();
    const gathered = await this.#client.allgather('pmi1', Buffer.from(JSON.stringify(mine)));
    const all = gathered.map((bytes) => JSON.parse(decoder.decode(bytes)) as Values | number);
    const rank = all.findIndex((theirs) => typeof theirs === 'number');
    return rank < 0 ? (all as Values[]).flat() : { rank, status: all[rank] as number };
  }
}
