// One answer on all survivors, while members die. Ballots go up a binary tree that closes over the absent, its root
// decides, and each member passes the verdict on in its word. A new root first hears all its children, so it finds
// the verdict of an earlier root wherever that has survived.
import type { Arrival, Head } from '../../links/frame.js';
import { Alarm, jsonArrival, jsonBytes, type Channel, type Part, type Verdict } from './channel.js';
import { memberFailed } from './errors.js';
import { frames } from './frames.js';

/** What a subtree says. */
type Ballot = Verdict;

export class Agreement implements Part {
  readonly types = [frames.ballot];
  /** The number of the latest agreement that this member has begun. */
  round = 0;
  /** By rank, the latest. */
  readonly #ballots = new Map<number, Ballot>();
  /** Those that other members have reported. */
  readonly #reported = new Set<number>();
  readonly #alarm = new Alarm();

  constructor(private readonly channel: Channel) {}

  /** One at a time. The verdict's flag is set if that of every member that took part was. */
  async run(operation: string, flag: boolean): Promise<Verdict> {
    const { channel } = this;
    const round = ++this.round;
    let sentTo: number | undefined;
    for (;;) {
      if (channel.closedBy) throw channel.closedBy(operation);
      const absent = this.#absent();
      const [parent, children] = [this.#parent(absent), this.#children(absent)];
      // From any other member, a verdict could be that of a root that has died, and differ from the new root's.
      const trusted = [parent ?? [], children, [...channel.left], [...channel.departed]].flat();
      let verdict = trusted.map((rank) => channel.verdicts.get(rank)).find((one) => one?.round === round);
      // The others have gone on without this member, since one of its links has broken.
      if (absent.has(channel.rank) || verdict?.absent.includes(channel.rank))
        throw memberFailed([channel.members[channel.rank]!], operation);

      const ballots = children.map((rank) => this.#ballots.get(rank)).filter((one) => one?.round === round);
      if (!verdict && ballots.length === children.length) {
        const own: Ballot = { round, flag, absent: [...absent], claims: [[channel.rank, operation]] };
        const ballot = (ballots as Ballot[]).reduce(merged, own);
        if (parent === undefined) verdict = ballot;
        else if (parent !== sentTo)
          void channel.send((sentTo = parent), frames.ballot, {}, jsonBytes(ballot));
      }
      if (verdict) {
        for (const rank of verdict.absent) this.#reported.add(rank);
        channel.announce(verdict);
        return verdict;
      }
      for (const rank of [parent ?? [], children].flat()) channel.expect(rank);
      await this.#alarm.next();
    }
  }

  onFrame(head: Head): Arrival {
    return jsonArrival<Ballot>(head, (ballot) => {
      if (this.#absent().has(head.source)) return;
      this.#ballots.set(head.source, ballot);
      for (const rank of ballot.absent) this.#reported.add(rank);
      this.#alarm.ring();
    });
  }

  onChange(): void {
    this.#alarm.ring();
  }

  #absent(): Set<number> {
    const { members, failed, left, silent } = this.channel;
    const absent = new Set([...this.#reported, ...left, ...silent]);
    if (failed.size > 0) members.forEach((member, rank) => failed.has(String(member)) && absent.add(rank));
    return absent;
  }

  /** The nearest ancestor that is there, or else the lowest rank that is. Undefined for that one itself. */
  #parent(absent: ReadonlySet<number>): number | undefined {
    const { rank } = this.channel;
    for (let above = rank; above > 0;) if (!absent.has((above = (above - 1) >> 1))) return above;
    for (let lowest = 0; lowest < rank; lowest++) if (!absent.has(lowest)) return lowest;
    return undefined;
  }

  #children(absent: ReadonlySet<number>): number[] {
    const { rank, members } = this.channel;
    const nearest = (top: number): number[] =>
      top >= members.length ? [] : top !== rank && !absent.has(top) ? [top] : below(top);
    const below = (top: number) => [...nearest(2 * top + 1), ...nearest(2 * top + 2)];
    return below(this.#parent(absent) === undefined ? 0 : rank);
  }
}

function merged(a: Ballot, b: Ballot): Ballot {
  const odd = b.claims.filter(([, kind]) => kind !== a.claims[0]![1]);
  return { ...a, flag: a.flag && b.flag, claims: [...a.claims, ...odd].slice(0, 2) };
}
