// A communicator's share of the links, and what its members know of each other. A member tells its contacts, those
// with whom it has exchanged a frame, whenever that changes. So the news of a failure spreads to all.
import { decodeProc, encodeProc, type Proc, type WireProc } from '../../base/proc.js';
import type { Address } from '../../links/address.js';
import type { Endpoint } from '../../links/endpoint.js';
import type { Arrival, Head, Sent } from '../../links/frame.js';
import type { Link, LinkEvents } from '../../links/link.js';
import type { Frame, Router } from '../../links/router.js';
import { memberFailed, type Claim } from './errors.js';
import { frames } from './frames.js';

export interface Network {
  endpoint: Endpoint;
  router: Router;
  /** What to close when the process exits in good order. */
  users: Set<{ close(): void }>;
}

/** The outcome of the agreement with this number. */
export interface Verdict {
  round: number;
  flag: boolean;
  absent: number[];
  /** Two if the members are in different calls. */
  claims: Claim[];
}

interface Word {
  hasLeft?: boolean;
  isClosed?: boolean;
  failed?: WireProc[];
  firstLost?: number | null;
  verdict?: Verdict | undefined;
}

/** A protocol that runs on a channel. */
export interface Part {
  readonly types: readonly number[];
  onFrame(head: Head): Arrival | undefined;
  /** Something has become known about the members. */
  onChange(): void;
}

export const jsonBytes = (value: unknown): Buffer => Buffer.from(JSON.stringify(value));

export function jsonArrival<Message>({ size }: Head, take: (message: Message) => void): Arrival {
  const bytes = Buffer.allocUnsafe(size);
  return { bytes, complete: () => take(JSON.parse(bytes.toString()) as Message) };
}

function headOf(
  channel: number,
  source: number,
  type: number,
  fields: Partial<Head>,
  body?: Uint8Array,
): Head {
  const { format = 0, tag = 0, ticket = 0, size = body?.length ?? 0 } = fields;
  return { channel, type, format, source, tag, ticket, size };
}

function wordFrame(channel: number, source: number, type: number, word: Word): Frame {
  const body = jsonBytes(word);
  return { head: headOf(channel, source, type, {}, body), body };
}

/** Answers for a channel that this member is not going to open. */
export function refuseChannel({ router }: Network, key: number, failed: readonly Proc[]): void {
  const word = { isClosed: true, failed: failed.map((proc) => encodeProc(proc)), firstLost: 0 };
  router.close(key, wordFrame(key, 0, frames.lastWord, word));
}

export class Channel implements LinkEvents {
  /** By rank. Until the first collective has brought them, members are found by `knock`. */
  addresses: readonly Address[] = [];
  /** The members that have called `free`. */
  readonly left = new Set<number>();
  /** Those from whom no further frame can come. */
  readonly silent = new Set<number>();
  /** Those of them that have gone in good order. */
  readonly departed = new Set<number>();
  /** Those that some member has found to have ended. Their last frames may still be on their way here. */
  readonly failed = new Map<string, Proc>();
  /** How many collectives this member has begun. After a failure it begins no more. */
  begun = 0;
  /** The first collective that some member has given up, or will not begin. Earlier ones can still complete. */
  firstLost = Infinity;
  /** By rank, each contact's latest, and this member's. */
  readonly verdicts = new Map<number, Verdict>();
  /** Why it has been closed here. */
  closedBy: ((operation: string) => Error) | undefined;
  readonly #links = new Map<number, Link>();
  readonly #knocks = new Map<Link, number>();
  readonly #parts: Part[] = [];
  #cause: unknown;

  constructor(
    private readonly network: Network,
    private readonly key: number,
    readonly members: readonly Proc[],
    readonly rank: number,
  ) {}

  /** Begins to take frames, also those that have come early. */
  start(parts: readonly Part[]): void {
    this.#parts.push(...parts);
    this.network.router.open(this.key, this);
  }

  send(rank: number, type: number, fields: Partial<Head>, body?: Uint8Array): Sent {
    const link =
      this.#links.get(rank) ?? this.#bind(rank, this.network.endpoint.linkTo(this.addresses[rank]!));
    return link.send(headOf(this.key, this.rank, type, fields, body), body);
  }

  /** A frame is due from this member, or the news that there will be none. */
  expect(rank: number): void {
    if (!this.#links.has(rank)) void this.send(rank, frames.hello, {});
    this.network.endpoint.expectSoon();
  }

  /** Asks whether a member is at this address. One that is becomes a contact with its first frame. */
  knock(rank: number, address: Address): void {
    const link = this.network.endpoint.linkTo(address);
    this.#knocks.set(link, rank);
    void link.send(headOf(this.key, this.rank, frames.hello, {}));
  }

  wasUnreachable(rank: number): boolean {
    const end = this.#links.get(rank)?.end;
    return end === 'refused' || end === 'unusable';
  }

  isContact(rank: number): boolean {
    return this.#links.has(rank);
  }

  /** What a call has to reject with, whomever it needs. */
  obstacle(operation: string): Error | undefined {
    if (this.closedBy) return this.closedBy(operation);
    return this.failed.size > 0 ? memberFailed([...this.failed.values()], operation, this.#cause) : undefined;
  }

  /** A call cannot do without a member that has fallen silent. It is the collective `call`, if any. */
  miss(rank: number, call = Infinity): void {
    this.#cause ??= this.#links.get(rank)?.cause;
    // A member that has closed the channel because of a failure is not the one to blame.
    this.fail(this.failed.size > 0 ? [] : [this.members[rank]!], call);
  }

  fail(procs: readonly Proc[], firstLost = Infinity): void {
    const before = [this.failed.size, this.firstLost];
    for (const proc of procs) this.failed.set(String(proc), proc);
    this.firstLost = Math.min(this.firstLost, firstLost, this.begun);
    if (this.failed.size !== before[0] || this.firstLost !== before[1]) this.#spread();
  }

  /** For a member that the launcher says has failed, although its link may never show that. */
  abandon(rank: number): void {
    this.fail([this.members[rank]!]);
    this.#links.get(rank)?.close('broken');
  }

  leave(): void {
    this.left.add(this.rank);
    this.#spread();
  }

  announce(verdict: Verdict): void {
    this.verdicts.set(this.rank, verdict);
    this.#spread();
  }

  close(reason: (operation: string) => Error): void {
    if (this.closedBy) return;
    this.closedBy = reason;
    this.#spread();
    this.network.router.close(this.key, wordFrame(this.key, this.rank, frames.lastWord, this.#word()));
  }

  onFrame(link: Link, head: Head): Arrival | undefined {
    const { source, type } = head;
    // One that answers a knock is from an earlier program that has run as that rank.
    if (type === frames.lastWord) {
      const [rank] = [...this.#links].find(([, known]) => known === link) ?? [];
      return rank === undefined ? undefined : jsonArrival<Word>(head, (word) => this.#hear(rank, word));
    }
    const known = this.#links.get(source);
    if (known ? known !== link : source >= this.members.length) return undefined;
    if (!known) {
      this.#bind(source, link);
      if (this.addresses.length === 0) void this.send(source, frames.hello, {});
      this.#changed();
    }
    if (type === frames.word) return jsonArrival<Word>(head, (word) => this.#hear(source, word));
    for (const part of this.#parts) if (part.types.includes(type)) return part.onFrame(head);
    return undefined;
  }

  onClose(link: Link): void {
    const sought = this.#knocks.get(link);
    this.#knocks.delete(link);
    if (sought !== undefined && link.end === 'unusable' && !this.#links.has(sought)) {
      this.#cause ??= link.cause;
      this.fail([this.members[sought]!]);
    }
    for (const [rank, known] of this.#links) {
      if (known !== link || this.silent.has(rank)) continue;
      this.silent.add(rank);
      if (link.end === 'orderly') this.departed.add(rank);
      if (link.end === 'broken') {
        this.#cause ??= link.cause;
        this.fail([this.members[rank]!]);
      }
      this.#changed();
    }
  }

  #bind(rank: number, link: Link): Link {
    this.#links.set(rank, link);
    if (this.failed.size > 0 || this.left.has(this.rank) || this.verdicts.has(this.rank)) this.#tell([link]);
    return link;
  }

  #hear(rank: number, { hasLeft, isClosed, failed = [], firstLost, verdict }: Word): void {
    if (verdict) this.verdicts.set(rank, verdict);
    if (hasLeft) this.left.add(rank);
    if (isClosed) for (const ranks of [this.silent, this.departed]) ranks.add(rank);
    if (failed.length > 0) this.fail(failed.map(decodeProc), firstLost ?? Infinity);
    this.#changed();
  }

  #word(): Word {
    return {
      hasLeft: this.left.has(this.rank),
      isClosed: !!this.closedBy,
      failed: Array.from(this.failed.values(), (proc) => encodeProc(proc)),
      firstLost: this.firstLost,
      verdict: this.verdicts.get(this.rank),
    };
  }

  #tell(links: readonly Link[]): void {
    const { head, body } = wordFrame(this.key, this.rank, frames.word, this.#word());
    for (const link of links) void link.send(head, body);
  }

  #spread(): void {
    const listeners = [...this.#links].filter(([rank]) => rank !== this.rank && !this.silent.has(rank));
    this.#tell(listeners.map(([, link]) => link));
    this.#changed();
  }

  #changed(): void {
    for (const part of this.#parts) part.onChange();
  }
}

/** Lets one piece of work sleep until something that it looks at may have changed. */
export class Alarm {
  #wake: (() => void) | undefined;

  next(): Promise<void> {
    return new Promise((resolve) => (this.#wake = resolve));
  }

  readonly ring = (): void => {
    this.#wake?.();
    this.#wake = undefined;
  };
}
