// Every collective is the same exchange along the edges of a hypercube, whatever it carries. So members that are in
// different calls still meet, and all find out. In a communicator whose size is no power of two, some even ranks
// stand in for their odd neighbours. Each corner so stands for consecutive ranks.
import { entryFor } from '../../base/collections.js';
import type { Arrival, Head } from '../../links/frame.js';
import { Alarm, type Channel, type Part } from './channel.js';
import { frames } from './frames.js';
import {
  everyone,
  largestInline,
  placeForStep,
  readStep,
  writeStep,
  type Discord,
  type Item,
} from './steps.js';
import type { Payload } from './values.js';

/** Combines the values of two ranges of ranks. It may overwrite `spare`, which is one of them. */
export type Fold = (lower: Payload, higher: Payload, spare: Payload) => Payload;

export interface Collective {
  operation: string;
  /** Has to be the same on all members. */
  kind: string;
  /** What this member gives, and to whom. */
  gives?: ReadonlyArray<readonly [dest: number, payload: Payload]>;
  /** For a reduction, in which each member gives one value to everyone and gets one. */
  fold?: Fold;
}

export interface Outcome {
  /** By the rank that gave them. A reduction's result is at this member's. */
  got: Payload[];
  discord: Discord | undefined;
}

interface Progress {
  operation: string;
  kind: string;
  fold: Fold | undefined;
  number: number;
  held: Item[];
  discord: Discord | undefined;
  sending: Array<Promise<void>>;
}

export class Collectives implements Part {
  readonly types = [frames.step];
  /** The neighbour that stands in for this member, or for which this member stands in. */
  readonly #twin: number | undefined;
  /** For each dimension, the member at the other end of the edge. */
  readonly #across: number[] = [];
  readonly #pairs: number;
  readonly #queues = new Map<number, Buffer[]>();
  readonly #alarm = new Alarm();

  constructor(private readonly channel: Channel) {
    const { rank, members } = channel;
    const corners = 2 ** Math.floor(Math.log2(members.length));
    const pairs = (this.#pairs = members.length - corners);
    if (rank < 2 * pairs) this.#twin = rank ^ 1;
    if (this.#twin !== undefined && this.#twin < rank) return;
    for (let bit = 1; bit < corners; bit *= 2) {
      const corner = this.#cornerOf(rank) ^ bit;
      this.#across.push(corner < pairs ? 2 * corner : corner + pairs);
    }
  }

  /** The members with which this one exchanges steps. */
  get partners(): number[] {
    return this.#twin === undefined ? this.#across : [this.#twin, ...this.#across];
  }

  /** One at a time. It resolves only if all members have begun it. */
  async run({ operation, kind, gives = [], fold }: Collective): Promise<Outcome> {
    const { channel } = this;
    const { rank } = channel;
    const obstacle = channel.obstacle(operation);
    if (obstacle) throw obstacle;
    const own = gives.map(([dest, { format, bytes }]): Item => {
      const isDirect = dest !== everyone && dest !== rank && bytes.length > largestInline;
      return { source: rank, dest, format, bytes, isDirect };
    });
    const call: Progress = {
      operation,
      kind,
      fold,
      number: channel.begun++,
      held: own,
      discord: undefined,
      sending: [],
    };

    const twin = this.#twin;
    if (twin !== undefined && twin < rank) {
      this.#give(call, twin, ({ dest }) => dest !== rank);
      if (call.fold) call.held = [];
      await this.#take(call, twin);
    } else {
      if (twin !== undefined) await this.#take(call, twin);
      for (const [dimension, partner] of this.#across.entries()) {
        const isAcross = (dest: number) => ((this.#cornerOf(dest) ^ this.#cornerOf(rank)) >> dimension) & 1;
        this.#give(call, partner, ({ dest }) => dest === everyone || isAcross(dest) === 1);
        await this.#take(call, partner);
      }
      if (twin !== undefined)
        this.#give(call, twin, ({ source, dest }) => dest === twin || (dest === everyone && source !== twin));
    }

    const got: Payload[] = [];
    if (!call.discord) {
      for (const { dest, bytes, isDirect } of own) if (isDirect) this.#send(call, dest, bytes);
      for (const item of call.held) {
        if (item.isDirect) item.bytes = await this.#next(call, item.source);
        got[call.fold ? rank : item.source] = item;
      }
    }
    // The others can then complete it even if this process ends at once.
    if (call.sending.length > 0) await this.#flush(call);
    return { got, discord: call.discord };
  }

  onFrame({ source, size }: Head): Arrival {
    const bytes = placeForStep(size);
    const complete = () => {
      entryFor(this.#queues, source, () => []).push(bytes);
      this.#alarm.ring();
    };
    return { bytes, complete };
  }

  onChange(): void {
    this.#alarm.ring();
  }

  #cornerOf(rank: number): number {
    return rank < 2 * this.#pairs ? rank >> 1 : rank - this.#pairs;
  }

  #send(call: Progress, rank: number, body: Uint8Array): void {
    const sent = this.channel.send(rank, frames.step, {}, body);
    if (sent) call.sending.push(sent);
  }

  #give(call: Progress, partner: number, isPassedOn: (item: Item) => boolean): void {
    const items = call.held.filter(isPassedOn);
    call.held = call.held.filter((item) => item.dest === everyone || !isPassedOn(item));
    for (const body of writeStep(call.discord ?? call.kind, items)) this.#send(call, partner, body);
  }

  async #take(call: Progress, partner: number): Promise<void> {
    const { rank } = this.channel;
    const { said, items, large } = readStep(await this.#next(call, partner));
    for (const item of large) item.bytes = await this.#next(call, partner);
    if (said !== call.kind || call.discord) {
      const leaver = said === 'free' ? partner : call.kind === 'free' ? rank : undefined;
      const theirs: Discord =
        typeof said === 'string'
          ? {
              claims: [
                [rank, call.kind],
                [partner, said],
              ],
            }
          : said;
      const { claims } = call.discord ?? theirs;
      call.discord = { claims, leaver: call.discord?.leaver ?? theirs.leaver ?? leaver };
      call.held = [];
    } else if (call.fold && call.held.length > 0) {
      const [mine, theirs] = [call.held[0]!, items[0]!];
      const folded = partner < rank ? call.fold(theirs, mine, theirs) : call.fold(mine, theirs, theirs);
      call.held = [
        { source: rank, dest: everyone, isDirect: false, format: folded.format, bytes: folded.bytes },
      ];
    } else call.held = call.held.concat(items);
  }

  #checkAlive({ operation, number }: Progress): void {
    const { channel } = this;
    if (channel.closedBy || channel.firstLost <= number) throw channel.obstacle(operation)!;
  }

  async #next(call: Progress, rank: number): Promise<Buffer> {
    const { channel } = this;
    for (;;) {
      const body = this.#queues.get(rank)?.shift();
      if (body) return body;
      if (channel.silent.has(rank)) channel.miss(rank, call.number);
      this.#checkAlive(call);
      channel.expect(rank);
      await this.#alarm.next();
    }
  }

  async #flush(call: Progress): Promise<void> {
    let isFlushed = false;
    void Promise.all(call.sending).then(() => {
      isFlushed = true;
      this.#alarm.ring();
    });
    // Steps that go to a member that has died would end in a closed link, so only a close here cuts this short.
    while (!isFlushed) {
      if (this.channel.closedBy) this.#checkAlive(call);
      await this.#alarm.next();
    }
  }
}
