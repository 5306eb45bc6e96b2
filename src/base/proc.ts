import { checkList, checkText } from './checks.js';
import { limits, ranks } from './generated/constants.js';
import { show } from './show.js';

/** A process as it crosses to the addon. */
export type WireProc = readonly [nspace: string, rank: number];

/** Anything that names a process. Every call that takes a `Proc` takes this. */
export interface ProcLike {
  readonly nspace: string;
  readonly rank: number;
}

/** A process, or with the wildcard rank all processes of a job. */
export class Proc implements ProcLike {
  /** The job's name. */
  readonly nspace: string;
  /** The number within the job, or one of `constants.ranks`. */
  readonly rank: number;

  /** Without a rank, the whole job. */
  constructor(nspace: string, rank: number = ranks.PMIX_RANK_WILDCARD) {
    this.nspace = nspace;
    this.rank = rank;
    if (new.target === Proc) Object.freeze(this);
  }

  /** Whether this stands for all processes of the job. */
  get isWildcard(): boolean {
    return this.rank === ranks.PMIX_RANK_WILDCARD;
  }

  /** Whether both have the same namespace and rank. */
  equals(other: ProcLike): boolean {
    return this.rank === other.rank && this.nspace === other.nspace;
  }

  /** Whether `other` is this process, or this is the wildcard of its job. */
  covers(other: ProcLike): boolean {
    return (this.isWildcard || this.rank === other.rank) && this.nspace === other.nspace;
  }

  /** `nspace:rank`, or `nspace:*` for the whole job. */
  toString(): string {
    return `${this.nspace}:${this.isWildcard ? '*' : this.rank}`;
  }
}

export function encodeProc(proc: unknown, what = 'The process'): WireProc {
  const { nspace, rank } = (proc ?? {}) as Partial<Record<keyof ProcLike, unknown>>;
  if (typeof nspace !== 'string' || typeof rank !== 'number') {
    throw new TypeError(`${what} takes a process, { nspace, rank }; got ${show(proc)}`);
  }
  if (rank >>> 0 !== rank) {
    throw new RangeError(`${what} takes a whole rank from 0 to 4294967295; got ${show(rank)}`);
  }
  return [checkText(nspace, `${what}'s nspace`, limits.PMIX_MAX_NSLEN), rank];
}

export const encodeProcs = (procs: unknown, what = 'procs'): WireProc[] =>
  Array.from(checkList(procs, what, 'processes'), (proc, index) => encodeProc(proc, `${what}[${index}]`));

export const decodeProc = (wire: WireProc): Proc => new Proc(wire[0], wire[1]);

/** Checked copies, safe from later changes by the caller. */
export const copyProcs = (procs: unknown, what?: string): Proc[] => encodeProcs(procs, what).map(decodeProc);

/** By namespace, then rank. */
export function compareProcs(a: ProcLike, b: ProcLike): number {
  return a.nspace === b.nspace ? a.rank - b.rank : a.nspace < b.nspace ? -1 : 1;
}

/** Sorted and without repeats, as all members of a collective have to give them to libpmix 4. */
export function canonicalProcs(procs: readonly WireProc[]): WireProc[] {
  return procs
    .toSorted((a, b) => (a[0] === b[0] ? a[1] - b[1] : a[0] < b[0] ? -1 : 1))
    .filter((proc, at, all) => at === 0 || proc[0] !== all[at - 1]![0] || proc[1] !== all[at - 1]![1]);
}

/** The first `size` processes of a job. */
export const ranksOf = (nspace: string, size: number): Proc[] =>
  Array.from({ length: size }, (_, rank) => new Proc(nspace, rank));

export const jobsOf = (procs: readonly ProcLike[]): string[] => [
  ...new Set(procs.map(({ nspace }) => nspace)),
];

/** Keeps the first of each process. */
export function distinctProcs(procs: readonly Proc[]): Proc[] {
  const seen = new Set<string>();
  return procs.filter((proc) => seen.size < seen.add(proc.toString()).size);
}

/** `members`, with those that `order` names first and in that order. */
export function inOrder(members: readonly Proc[], order: readonly Proc[]): Proc[] {
  const present = new Set(members.map(String));
  return distinctProcs([...order.filter((proc) => present.has(String(proc))), ...members]);
}

/** @internal A key for maps and sets. */
export const nameOf = ([nspace, rank]: WireProc): string => `${rank} ${nspace}`;
