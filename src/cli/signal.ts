// `pmix signal`: a signal for a job or for some of its ranks.
import { constants } from 'node:os';
import { parseArgs } from 'node:util';
import { show } from '../base/show.js';
import { isInEndState } from '../role/inspect.js';
import {
  chosenProcs,
  commonOptions,
  parseRanks,
  patience,
  printHelp,
  serverHelp,
  withTool,
} from './attach.js';
import { json, printLine } from './print.js';
import { UsageError } from './usage.js';

const usage = `Usage: pmix signal SIGNAL [--rank LIST] [--json]

Sends a signal, such as USR1, SIGSTOP or 15, to every process of a running job, or to some ranks and no others.

  -r, --rank LIST   only these ranks, such as 0,4-7
  --json            one array of the processes that were running, as \`pmix ps --json\` has them

${serverHelp}

Examples:
  pmix signal USR1 --rank 0
  pmix signal STOP --nspace prte-n1-4242@2`;

const options = { ...commonOptions, rank: { type: 'string', short: 'r' } } as const;

function parseSignal([text, extra]: string[]): number {
  if (text === undefined || extra !== undefined) throw new UsageError('name one signal, such as USR1.');
  const name = `SIG${text.toUpperCase().replace(/^SIG/, '')}` as NodeJS.Signals;
  const number = /^\d+$/.test(text) ? Number(text) : constants.signals[name];
  if (number >= 1 && number <= 64) return number;
  throw new UsageError(`there is no signal ${show(text)}.`);
}

export async function main(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  if (values.help) return printHelp(usage);
  const [signal, ranks] = [parseSignal(positionals), parseRanks(values.rank)];
  return withTool(values, async (tool) => {
    const procs = await chosenProcs(tool, values, ranks, false);
    const wanted = ranks && new Set(ranks);
    const rows = await tool.processes(procs[0]!.nspace, patience());
    await tool.signal(procs, signal, patience());
    const reached = rows.filter((row) => !isInEndState(row) && (wanted?.has(row.rank) ?? true));
    if (reached.length === 0) throw new Error('Those processes have already ended.');
    if (values.json) await printLine(json(reached));
  });
}
