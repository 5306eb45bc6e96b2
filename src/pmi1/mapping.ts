// PMI_process_mapping: which node each rank runs on, as blocks of (first node, nodes, ranks per node).
import { checkWhole } from '../base/checks.js';
import { checkString, limits, quote } from './wire.js';

export const mappingKey = 'PMI_process_mapping';

/** The most ranks that a mapping is decoded for. */
const mostRanks = 2 ** 24;

/** For each length, the fewest blocks that describe that many ranks, and where the last of them starts. */
function coverPrefixes(nodes: readonly number[]) {
  const blocks = new Uint32Array(nodes.length + 1);
  const starts = new Uint32Array(nodes.length + 1);
  const widths = new Uint32Array(nodes.length + 1);
  // A run is a stretch of ranks on one node. `through` starts the best block that takes all of the previous run.
  let [previousLength, through] = [0, 0];
  for (let run = 0, end = 0; run < nodes.length; run = end) {
    const follows = nodes[run - 1] === nodes[run]! - 1;
    let [within, whole] = [run, run];
    while (nodes[end] === nodes[run]) {
      if (blocks[end]! < blocks[within]!) within = end;
      const width = ++end - run;
      const across = width === previousLength ? through : run - width;
      const reaches = follows && width <= previousLength && blocks[across]! <= blocks[run]!;
      whole = reaches ? across : run;
      const wholeIsBest = blocks[whole]! <= blocks[within]!;
      starts[end] = wholeIsBest ? whole : within;
      widths[end] = wholeIsBest ? width : end - within;
      blocks[end] = blocks[starts[end]!]! + 1;
    }
    [previousLength, through] = [end - run, whole];
  }
  return { blocks, starts, widths };
}

/** Every length after which `nodes` repeats itself, shortest first. */
function periodsOf(nodes: readonly number[]): number[] {
  const borders = new Uint32Array(nodes.length + 1);
  for (let end = 1, border = 0; end < nodes.length; end++) {
    while (border > 0 && nodes[end] !== nodes[border]) border = borders[border]!;
    if (nodes[end] === nodes[border]) border++;
    borders[end + 1] = border;
  }
  const periods = [];
  for (let border = borders[nodes.length]!; border > 0; border = borders[border]!) {
    periods.push(nodes.length - border);
  }
  return periods;
}

/** `nodes`, with the last node as full as the one before it. */
function filled(nodes: readonly number[]): number[] {
  const lastRun = nodes.findLastIndex((node) => node !== nodes.at(-1)) + 1;
  const runBefore = nodes.findLastIndex((node, rank) => rank < lastRun && node !== nodes[lastRun - 1]) + 1;
  const missing = Math.max(0, lastRun - runBefore - (nodes.length - lastRun));
  return nodes.concat(new Array<number>(missing).fill(nodes.at(-1)!));
}

/**
 * The mapping of a job in which rank `r` runs on node `nodes[r]`, in as few blocks as possible. Like Hydra's, it
 * relies on readers starting over when they run out of blocks, and stopping at the job's size. It is empty,
 * which means unknown, when it would not fit in a value.
 */
export function encodeProcessMapping(nodes: readonly number[]): string {
  const wrong = nodes.findIndex((node) => typeof node !== 'number' || node !== (node | 0) || node < 0);
  if (wrong >= 0) {
    throw new RangeError(`Nodes are numbered from 0; rank ${wrong} is on ${String(nodes[wrong])}`);
  }
  if (nodes.length === 0) return '';
  const layout = filled(nodes);
  const { blocks, starts, widths } = coverPrefixes(layout);
  // MPICH starts over at the first block of node 0, so that has to be the first block.
  const repeating = nodes[0] === 0 ? periodsOf(nodes) : [];
  const overshooting = Array.from({ length: layout.length - nodes.length }, (_, at) => nodes.length + at + 1);
  const length = [...overshooting, ...repeating].reduce(
    (best, other) => (blocks[other]! < blocks[best]! ? other : best),
    nodes.length,
  );
  let list = '';
  for (let end = length; end > 0 && list.length < limits.value; end = starts[end]!) {
    list = `,(${layout[starts[end]!]},${(end - starts[end]!) / widths[end]!},${widths[end]})${list}`;
  }
  const mapping = `(vector${list})`;
  return mapping.length < limits.value ? mapping : '';
}

const blockPattern = /\((\d{1,10}),(\d{1,10}),(\d{1,10})\)|(\d{1,10})/g;
// Hydra 5 also writes a lone node for (node,1,1), and [blocks]xN for a repetition.
const groupPattern = /\[([^[\]]+)\]x(\d{1,10})|\([\d,]+\)|\d+/g;

/** The matches of `pattern`, if `list` is just those with commas between them. */
function itemsOf(list: string, pattern: RegExp, mapping: string): RegExpExecArray[] {
  const items = [...list.matchAll(pattern)];
  const hasZeroCount = items.some((item) => item.slice(2, 4).some((count) => Number(count) === 0));
  if (items.length > 0 && items.map(([text]) => text).join() === list && !hasZeroCount) return items;
  throw new SyntaxError(`A mapping is (vector,(first node,nodes,ranks per node),...); got ${quote(mapping)}`);
}

function groupsOf(mapping: string) {
  const [, list = ''] = /^\(vector,(.*)\)$/.exec(mapping.replace(/ *([(),]) */g, '$1')) ?? [];
  return itemsOf(list, groupPattern, mapping).map(([text, repeated = text, times = 1]) => ({
    times: Number(times),
    blocks: itemsOf(repeated, blockPattern, mapping).map(([lone, first = lone, count = 1, width = 1]) => ({
      first: Number(first),
      count: Number(count),
      width: Number(width),
    })),
  }));
}

/** The node of each of `size` ranks; undefined for the empty mapping. */
export function decodeProcessMapping(mapping: string, size: number): number[] | undefined {
  checkWhole(size, 'The size', 1, mostRanks);
  if (checkString(mapping, 'The mapping', limits.line) === '') return undefined;
  const groups = groupsOf(mapping);
  const firstOfNodeZero = groups.findIndex(({ blocks }) => blocks[0]!.first === 0);
  const nodes: number[] = [];
  for (let index = 0; ; index = index + 1 < groups.length ? index + 1 : Math.max(0, firstOfNodeZero)) {
    const { times, blocks } = groups[index]!;
    for (let turn = 0; turn < times; turn++) {
      for (const { first, count, width } of blocks) {
        for (let at = 0; at < count * width; at++) {
          if (nodes.push(first + Math.floor(at / width)) === size) return nodes;
        }
      }
    }
  }
}
