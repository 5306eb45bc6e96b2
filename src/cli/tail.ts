// `pmix tail`: a copy of a running job's output.
import { isUtf8 } from 'node:buffer';
import { parseArgs } from 'node:util';
import type { OutputChunk, OutputStream } from '../tool/output.js';
import type { Tool } from '../tool/tool.js';
import { chosenProcs, commonOptions, parseRanks, printHelp, serverHelp, withTool } from './attach.js';
import { json, printLine } from './print.js';
import { MergedOutput } from './run-output.js';

const usage = `Usage: pmix tail [--rank LIST] [--tag-output] [--json]

Prints a copy of what the jobs under a running launcher write, until they end.

  -r, --rank LIST   only these ranks, such as 0,4-7
  --tag-output      start each line with [rank], or [job:rank] for a later job
  --json            a line for each piece: { nspace, rank, stream, text }, or base64 in place of text

${serverHelp}

Examples:
  pmix tail --rank 0
  pmix tail --pid 4242 --tag-output | grep residual`;

const options = {
  ...commonOptions,
  rank: { type: 'string', short: 'r' },
  'tag-output': { type: 'boolean' },
} as const;

const bufferOf = (data: Uint8Array) => Buffer.from(data.buffer, data.byteOffset, data.length);

function asJson({ data, ...source }: OutputChunk): string {
  const [field, encoding] = isUtf8(data) ? (['text', 'utf8'] as const) : (['base64', 'base64'] as const);
  return json({ ...source, [field]: bufferOf(data).toString(encoding) });
}

async function copy(output: OutputStream, tagged: boolean): Promise<void> {
  const [out, errors] = [new MergedOutput(process.stdout, tagged), new MergedOutput(process.stderr, tagged)];
  try {
    for await (const { nspace, rank, stream, data } of output) {
      await (stream === 'stdout' ? out : errors).write({ nspace, rank, data: bufferOf(data) });
    }
  } finally {
    await Promise.all([out.flush(), errors.flush()]);
  }
}

export async function main(args: string[]): Promise<number> {
  const { values } = parseArgs({ args, options });
  if (values.help) return printHelp(usage);
  const ranks = parseRanks(values.rank);
  const follow = async (tool: Tool) => {
    const output = await tool.iofPull(await chosenProcs(tool, values, ranks, true));
    if (!values.json) return copy(output, values['tag-output'] ?? false);
    for await (const chunk of output) await printLine(asJson(chunk));
  };
  return withTool(values, follow, { follows: true });
}
