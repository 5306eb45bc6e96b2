// Many ranks' stacks as few: those that are the same as one, and all of them as a tree.
import { entryFor } from '../base/collections.js';
import type { ProcLike } from '../base/proc.js';
import type { Trace } from './frames.js';

/** The ranks of one job whose main threads are in the same place. */
export interface Stack {
  readonly nspace: string;
  readonly ranks: readonly number[];
  /** The innermost first. Before it stands `(waits in …)` for a rank that waits for calls of this package. */
  readonly frames: readonly string[];
  /** Why these ranks have no native stack, if they have none. */
  readonly error?: string;
}

/** `traces` come by job and rank. */
export function mergeTraces(traces: ReadonlyArray<ProcLike & Trace>): Stack[] {
  const stacks = new Map<string, Stack & { ranks: number[] }>();
  for (const { nspace, rank, frames, error } of traces) {
    const stack = () => ({ nspace, ranks: [], frames, ...(error !== undefined && { error }) });
    entryFor(stacks, JSON.stringify([nspace, frames, error]), stack).ranks.push(rank);
  }
  return [...stacks.values()];
}

/** Such as `0-2,5`. */
export function rankRanges(ranks: readonly number[]): string {
  const sorted = ranks.toSorted((a, b) => a - b);
  const parts = sorted.map((rank, at) => {
    if (sorted[at - 1] !== rank - 1) return at > 0 ? `,${rank}` : String(rank);
    return sorted[at + 1] === rank + 1 ? '' : `-${rank}`;
  });
  return parts.join('');
}

export interface Branch {
  label: string;
  ranks: number[];
  /** The largest first, so that the odd ranks come last. */
  branches: Branch[];
}

/** The outermost first. */
export const pathOf = ({ frames, error }: Stack): string[] => [
  ...(error === undefined ? [] : [`(no stack: ${error})`]),
  ...frames.toReversed(),
];

/** One tree for each job, with the job's name at the root. */
export function stackTrees(stacks: readonly Stack[]): Branch[] {
  const grow = (paths: Array<[string[], Stack]>, depth: number): Branch[] => {
    const byLabel = new Map<string, typeof paths>();
    for (const path of paths)
      if (depth < path[0].length) entryFor(byLabel, path[0][depth]!, () => []).push(path);
    return Array.from(byLabel, ([label, own]) => ({
      label,
      ranks: own.flatMap(([, { ranks }]) => ranks),
      branches: grow(own, depth + 1),
    })).sort((a, b) => b.ranks.length - a.ranks.length);
  };
  return grow(
    stacks.map((stack) => [[stack.nspace, ...pathOf(stack)], stack]),
    0,
  );
}

/** A tree's lines below its root. The ranks stand wherever they change. */
export function drawBranches({ ranks, branches }: Branch, clean: (label: string) => string): string[] {
  const [only, second] = branches;
  if (only && !second && only.ranks.length === ranks.length)
    return [clean(only.label), ...drawBranches(only, clean)];
  const inner = new Set(branches.flatMap((branch) => branch.ranks));
  const here = ranks.filter((rank) => !inner.has(rank));
  const all =
    here.length > 0 && only ? [...branches, { label: '(here)', ranks: here, branches: [] }] : branches;
  return all.flatMap((branch, at) => {
    const [first, rest] = at === all.length - 1 ? ['└─ ', '   '] : ['├─ ', '│  '];
    const heading = `[${rankRanges(branch.ranks)}] `;
    const indent = ' '.repeat(Math.min(heading.length, 12));
    return [
      first + heading + clean(branch.label),
      ...drawBranches(branch, clean).map((line) => rest + indent + line),
    ];
  });
}
