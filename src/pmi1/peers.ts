// What the bridges of one job tell each other.
import { Mutex } from '../base/mutex.js';
import { attempt } from '../base/procfs.js';
import type { Client } from '../client/client.js';
import { quote } from './wire.js';

type Values = [string, string][];

const isPair = (pair: unknown) =>
  Array.isArray(pair) && pair.length === 2 && pair.every((text) => typeof text === 'string');

function readMessage(bytes: Uint8Array, rank: number): Values | number {
  const text = new TextDecoder().decode(bytes);
  const sent = attempt((): unknown => JSON.parse(text));
  if (Number.isInteger(sent) || (Array.isArray(sent) && sent.every(isPair))) return sent as Values | number;
  throw new Error(`rank ${rank} sent ${quote(text)}, so it does not run this version of \`pmix pmi1\``);
}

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
  readonly #turns = new Mutex();
  #first: Promise<unknown> | undefined;
  #latest: Promise<Values | Departure> = Promise.resolve([]);

  constructor(private readonly client: Pick<Client, 'allgather'>) {}

  /** Resolves once every bridge is connected to the launcher, as any finished round shows. */
  async allConnected(): Promise<void> {
    await (this.#first ?? this.exchange([]));
  }

  /**
   * Gives everyone these puts and returns everyone's, because a PMI-1 get does not say who put the key.
   * A number is the exit status of a program that has ended.
   */
  exchange(mine: Values | number): Promise<Values | Departure> {
    const round = this.#turns.run(async () =>
      // A departure or a failure answers every later round too.
      Array.isArray(await this.#latest) ? (this.#latest = this.#round(mine)) : this.#latest,
    );
    this.#first ??= round;
    return round;
  }

  async #round(mine: Values | number): Promise<Values | Departure> {
    const gathered = await this.client.allgather('pmi1', Buffer.from(JSON.stringify(mine)));
    const all = gathered.map(readMessage);
    const rank = all.findIndex((theirs) => typeof theirs === 'number');
    return rank < 0 ? (all as Values[]).flat() : { rank, status: all[rank] as number };
  }
}
