// `pmix stacks`: where every rank is, so that the odd one stands out.
import { parseArgs } from 'node:util';
import { drawBranches, pathOf, rankRanges, stackTrees, type Branch, type Stack } from '../probe/stacks.js';
import { chosenProcs, commonOptions, launcherHelp, parseRanks, printHelp, withObserver } from './attach.js';
import { json, printable, printLine } from './print.js';
import { UsageError } from './usage.js';

const usage = `Usage: pmix stacks [--rank LIST] [--lines] [--full] [--json | --dot | --folded]

Shows where the main thread of each rank is, as one tree. It needs eu-stack or gdb. Each rank stands still for a
moment, and then runs on.

  -r, --rank LIST   only these ranks, such as 0,4-7
  -l, --lines       with files and lines, where the program was built with -g
  --full            also the frames inside MPI and PMIx calls, and those around main
  --json            one array of { nspace, ranks, frames }, one for each distinct stack, the innermost frame first
  --dot             a graph for Graphviz
  --folded          a line for each distinct stack, for a flame graph

${launcherHelp}

Examples:
  pmix stacks
  pmix stacks --dot | dot -Tsvg > stacks.svg`;

const options = {
  ...commonOptions,
  rank: { type: 'string', short: 'r' },
  lines: { type: 'boolean', short: 'l' },
  full: { type: 'boolean' },
  dot: { type: 'boolean' },
  folded: { type: 'boolean' },
} as const;

const asTree = (stacks: Stack[]) =>
  stackTrees(stacks)
    .map((job) =>
      [`${printable(job.label)} [${rankRanges(job.ranks)}]`, ...drawBranches(job, printable)].join('\n'),
    )
    .join('\n\n');

function asDot(stacks: Stack[]): string {
  const quoted = (text: string) => JSON.stringify(printable(text));
  const lines = ['digraph stacks {', '  node [shape=box];'];
  let count = 0;
  const add = ({ label, ranks, branches }: Branch, parent?: string) => {
    const name = `n${count++}`;
    lines.push(`  ${name} [label=${quoted(label)}];`);
    if (parent)
      lines.push(`  ${parent} -> ${name} [label=${quoted(` ${ranks.length}:[${rankRanges(ranks)}]`)}];`);
    for (const branch of branches) add(branch, name);
  };
  for (const job of stackTrees(stacks)) add(job);
  return [...lines, '}'].join('\n');
}

const asFolded = (stacks: Stack[]) =>
  stacks
    .map((stack) => {
      const path = [stack.nspace, ...pathOf(stack), `[${rankRanges(stack.ranks)}]`];
      return `${path.map((label) => printable(label).replaceAll(';', ':')).join(';')} ${stack.ranks.length}`;
    })
    .join('\n');

const formats = { json, dot: asDot, folded: asFolded };

export async function main(args: string[]): Promise<number> {
  const { values } = parseArgs({ args, options });
  if (values.help) return printHelp(usage);
  const [format, second] = (['json', 'dot', 'folded'] as const).filter((name) => values[name]);
  if (second) throw new UsageError('give only one of --json, --dot and --folded.');
  const [ranks, { full, lines }] = [parseRanks(values.rank), values];
  return withObserver(values, async (observer) => {
    const stacks = await observer.stacks(await chosenProcs(observer, values, ranks, true), { full, lines });
    if (stacks.length === 0) throw new Error('Those processes have already ended.');
    await printLine((format ? formats[format] : asTree)(stacks));
  });
}
