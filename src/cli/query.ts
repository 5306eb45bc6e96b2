// `pmix query`: any of PMIx's queries.
import { parseArgs } from 'node:util';
import { entryFor } from '../base/collections.js';
import { hasCode } from '../base/errors.js';
import { Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import { attributeOf, isAttributeName, type AttributeName, type Info } from '../codec/attributes.js';
import { originOf, typedEntries } from '../codec/decode.js';
import { chosenJob, commonOptions, patience, printHelp, serverHelp, withTool } from './attach.js';
import { json, printable, printLine } from './print.js';
import { UsageError } from './usage.js';

const usage = `Usage: pmix query KEY... [--qualifier NAME=VALUE]... [--json]

Asks a running launcher. A KEY is an attribute's name, where PMIX_QUERY_ can be left out, or a key with a dot.

  -q, --qualifier NAME=VALUE   narrows the question; a process is written NSPACE:RANK
  --json                       one object with the answers under their keys' names

${serverHelp}

Examples:
  pmix query namespaces spawn_support
  pmix query pset_membership -q PMIX_PSET_NAME=ocean
  pmix query proc_table --nspace prte-n1-4242@2 --json`;

const options = { ...commonOptions, qualifier: { type: 'string', short: 'q', multiple: true } } as const;

function parseKey(text: string): AttributeName {
  const upper = text.toUpperCase();
  const name = [upper, `PMIX_QUERY_${upper}`, `PMIX_${upper}`].find(isAttributeName);
  try {
    return (
      name ??
      (attributeOf(text.includes('.') ? text : `PMIX_${upper.replace(/^PMIX_/, '')}`).name as AttributeName)
    );
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
}

function parseQualifier(text: string): [string, unknown] {
  const [, key = text, value] = /^([^=]*)=(.*)$/s.exec(text) ?? [];
  const { name, types: [type = 'string'] = [] } = attributeOf(parseKey(key));
  if (type === 'bool' && [undefined, 'true', 'false'].includes(value)) return [name, value !== 'false'];
  if (value === undefined) throw new UsageError(`--qualifier takes NAME=VALUE; got ${show(text)}.`);
  const [, nspace, rank] = /^(.+):(\d+|\*)$/s.exec(value) ?? [];
  if (type === 'proc' && nspace) return [name, new Proc(nspace, rank === '*' ? undefined : Number(rank))];
  return [name, type !== 'string' && /^-?\d+$/.test(value) ? BigInt(value) : value];
}

const isInfo = (value: unknown): value is Info => originOf(value) !== undefined;

/** An `Info` shows only the last of a repeated key. Here all of them stand in an array. */
function withRepeats(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withRepeats);
  if (!isInfo(value)) return value;
  const byKey = new Map<string, unknown[]>();
  for (const [key, entry] of typedEntries(value))
    entryFor(byKey, key, () => []).push(withRepeats(entry.value));
  return Object.fromEntries(Array.from(byKey, ([key, all]) => [key, all.length === 1 ? all[0] : all]));
}

function outline(label: string, value: unknown): string[] {
  if (typeof value !== 'object' || value === null || value instanceof Proc || value instanceof Uint8Array) {
    const text =
      typeof value === 'string' || value instanceof Proc || typeof value === 'bigint'
        ? String(value)
        : json(value);
    return [printable(`${label}: ${text}`)];
  }
  const below = Object.entries(value).flatMap(([key, item]) => outline(key, item));
  return [printable(`${label}:`), ...below.map((line) => `  ${line}`)];
}

export async function main(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  if (values.help) return printHelp(usage);
  if (positionals.length === 0) throw new UsageError('name what to ask for, such as namespaces.');
  const [keys, given] = [positionals.map(parseKey), (values.qualifier ?? []).map(parseQualifier)];
  return withTool(values, async (tool) => {
    const job = chosenJob(tool, values);
    const qualifiers = [...(job === undefined ? [] : [['PMIX_NSPACE', job] as const]), ...given];
    // One at a time: a launcher that has no answer for one key fails them all, or leaves it out in silence.
    const answers = keys.map(async (key) => {
      const info = await tool.queryInfo([{ keys: [key], qualifiers }], patience()).catch((error: unknown) => {
        if (!hasCode(error, 'PMIX_ERR_NOT_FOUND', 'PMIX_ERR_NOT_SUPPORTED', 'PMIX_ERR_BAD_PARAM'))
          throw error;
        throw new Error(`The server has no answer to ${key} with these qualifiers. (${error.code})`);
      });
      const answer = withRepeats(info.PMIX_QUERY_RESULTS ?? info) as Record<string, unknown>;
      return [key, key in answer ? answer[key] : answer] as const;
    });
    const entries = await Promise.all(answers);
    await printLine(
      values.json
        ? json(Object.fromEntries(entries))
        : entries.flatMap((entry) => outline(...entry)).join('\n'),
    );
  });
}
