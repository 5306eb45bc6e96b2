import { checkList } from '../base/checks.js';
import { ranks } from '../base/generated/constants.js';
import { copyProcs, decodeProc, encodeProc, type Proc, type ProcLike } from '../base/proc.js';
import { show } from '../base/show.js';

/** The same members in the same order, the same members in another order, or other members. */
export type GroupComparison = 'identical' | 'similar' | 'unequal';

export function checkGroup(value: unknown, operation: string): ProcessGroup {
  if (value instanceof ProcessGroup) return value;
  throw new TypeError(`${operation} takes a ProcessGroup; got ${show(value)}`);
}

export function checkRank(rank: unknown, size: number, what: string): number {
  if (typeof rank !== 'number') throw new TypeError(`${what} takes a rank; got ${show(rank)}`);
  if (Number.isInteger(rank) && rank >= 0 && rank < size) return rank;
  const range = size === 0 ? 'no rank, since the group is empty' : `a rank from 0 to ${size - 1}`;
  throw new RangeError(`${what} takes ${range}; got ${show(rank)}`);
}

/** An ordered set of processes, as MPI's groups are. It is a value: nothing here communicates or needs freeing. */
export class ProcessGroup implements Iterable<Proc> {
  /** By rank in this group. */
  readonly members: readonly Proc[];
  readonly #ranks = new Map<string, number>();

  /** Takes single processes, each once. */
  constructor(members: readonly ProcLike[] = []) {
    this.members = Object.freeze(copyProcs(members, 'members'));
    for (const [rank, member] of this.members.entries()) {
      const name = String(member);
      if (member.rank > ranks.PMIX_RANK_VALID) {
        throw new RangeError(`A group takes single processes, and ${show(name)} is none`);
      }
      if (this.#ranks.has(name)) throw new RangeError(`A group cannot hold ${show(name)} twice`);
      this.#ranks.set(name, rank);
    }
    Object.freeze(this);
  }

  /** How many members it has. */
  get size(): number {
    return this.members.length;
  }

  /** The rank of a process in this group; undefined if it is no member. */
  rankOf(proc: ProcLike): number | undefined {
    return this.#ranks.get(String(decodeProc(encodeProc(proc))));
  }

  /** Whether a process is a member. */
  has(proc: ProcLike): boolean {
    return this.rankOf(proc) !== undefined;
  }

  /** The members of this group, followed by those of `other` that it lacks. */
  union(other: ProcessGroup): ProcessGroup {
    return new ProcessGroup([...this.members, ...checkGroup(other, 'union').difference(this)]);
  }

  /** The members that are also in `other`, in this group's order. */
  intersection(other: ProcessGroup): ProcessGroup {
    checkGroup(other, 'intersection');
    return new ProcessGroup(this.members.filter((member) => other.has(member)));
  }

  /** The members that are not in `other`, in this group's order. */
  difference(other: ProcessGroup): ProcessGroup {
    checkGroup(other, 'difference');
    return new ProcessGroup(this.members.filter((member) => !other.has(member)));
  }

  /** The members with these ranks, in the order given. */
  include(ranks: readonly number[]): ProcessGroup {
    return new ProcessGroup([...this.#distinct(ranks, 'include')].map((rank) => this.members[rank]!));
  }

  /** The members without these ranks, in this group's order. */
  exclude(ranks: readonly number[]): ProcessGroup {
    const excluded = this.#distinct(ranks, 'exclude');
    return new ProcessGroup(this.members.filter((_, rank) => !excluded.has(rank)));
  }

  /** How alike the two groups are. */
  compare(other: ProcessGroup): GroupComparison {
    checkGroup(other, 'compare');
    const there = this.members.map((member) => other.rankOf(member));
    if (other.size !== this.size || there.includes(undefined)) return 'unequal';
    return there.every((rank, here) => rank === here) ? 'identical' : 'similar';
  }

  /** For each of these ranks, the same process's rank in `other`; undefined where it is no member. */
  translateRanks(ranks: readonly number[], other: ProcessGroup): Array<number | undefined> {
    checkGroup(other, 'translateRanks');
    return this.#checked(ranks, 'translateRanks').map((rank) => other.rankOf(this.members[rank]!));
  }

  /** The members, by rank. */
  [Symbol.iterator](): Iterator<Proc> {
    return this.members[Symbol.iterator]();
  }

  #checked(ranks: unknown, operation: string): number[] {
    return Array.from(checkList(ranks, operation, 'ranks'), (rank) => checkRank(rank, this.size, operation));
  }

  #distinct(ranks: unknown, operation: string): Set<number> {
    const distinct = new Set<number>();
    for (const rank of this.#checked(ranks, operation)) {
      if (distinct.has(rank)) throw new RangeError(`${operation} takes each rank once; got ${rank} twice`);
      distinct.add(rank);
    }
    return distinct;
  }
}
