// `pmix attributes`: looks attributes up.
import { parseArgs } from 'node:util';
import { show } from '../base/show.js';
import { catalog } from '../codec/catalog.js';
import { exitOnClosedPipe, json, printLine } from './print.js';

const usage = `Usage: pmix attributes [WORD]... [--json]

Lists the attributes of PMIx that have all of these words in their name, key or description, in either case. Those
with the words in their name come first. It needs no libpmix.

  --json   a list of { name, key, type, cType, since, description }

Examples:
  pmix attributes bootstrap
  pmix attributes pmix.job.size
  pmix attributes output file`;

const options = { json: { type: 'boolean' }, help: { type: 'boolean', short: 'h' } } as const;

type Entry = (typeof catalog)[number];

const describe = ({ name, key, type, since, description }: Entry) =>
  `${name}: ${type}  (${key}, ${since === 4 ? 'PMIx 4.2' : `PMIx ${since}`} and later)\n    ${description}`;

export async function main(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  exitOnClosedPipe();
  if (values.help) return printLine(usage).then(() => 0);
  const words = positionals.join(' ').toLowerCase().split(/\s+/);
  const hasWords = (text: string) => words.every((word) => text.toLowerCase().includes(word));
  const found = catalog
    .filter(({ name, key, description }) => hasWords(`${name} ${key} ${description}`))
    .sort((a, b) => Number(hasWords(b.name)) - Number(hasWords(a.name)));
  if (values.json) await printLine(json(found));
  else if (found.length > 0) await printLine(found.map(describe).join('\n'));
  if (found.length === 0) throw new Error(`No attribute matches ${show(positionals.join(' '))}.`);
  return 0;
}
