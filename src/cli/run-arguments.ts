// The command line of `pmix run`.
import { parseArgs } from 'node:util';
import { show } from '../base/show.js';
import { checkLaunch } from '../host/checks.js';
import type { HostApp, LocalLaunchOptions } from '../host/types.js';
import { UsageError } from './usage.js';

export const usage = `Usage: pmix run [OPTIONS] PROGRAM [ARGUMENTS] [: [OPTIONS] PROGRAM [ARGUMENTS]]...

Runs a parallel job on this node. A lone ":" starts the job's next application; "\\:" passes a colon on.

For one application:
  -n, --np COUNT         how many processes (default 1)
      --pset NAME        put them in this process set; can be repeated
  -x, --env NAME=VALUE   set a variable; can be repeated
      --cwd DIRECTORY    where they start

For the job:
      --pmi PROTOCOL     what the ranks are offered: pmix, pmi1 or auto, which is both (default)
      --tag-output       start each line with the rank that wrote it
      --stdin WHO        who reads standard input: a rank, all or none (default 0)
      --recoverable      let the other ranks go on when one fails
      --timeout SECONDS  end the job after this long, with status 124
      --grace SECONDS    time between the signal that ends the job and SIGKILL (default 3)
  -h, --help

Examples:
  pmix run -n 4 node ocean.js
  pmix run --tag-output -n 4 --pset ocean ./ocean : -n 3 --pset ice ./ice`;

const options = {
  np: { type: 'string', short: 'n' },
  pset: { type: 'string', multiple: true },
  env: { type: 'string', short: 'x', multiple: true },
  cwd: { type: 'string' },
  pmi: { type: 'string' },
  'tag-output': { type: 'boolean' },
  stdin: { type: 'string' },
  recoverable: { type: 'boolean' },
  timeout: { type: 'string' },
  grace: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
} as const;

function splitAtColons(args: readonly string[]): string[][] {
  const parts: string[][] = [[]];
  for (const arg of args) {
    if (arg === ':') parts.push([]);
    else parts.at(-1)!.push(arg === '\\:' ? ':' : arg);
  }
  return parts;
}

/** Options end at the program's name. What follows is the program's own. */
function parsePart(args: string[]) {
  const { tokens } = parseArgs({ args, options, strict: false, tokens: true });
  const end = tokens.find(({ kind }) => kind === 'positional')?.index ?? args.length;
  return { flags: parseArgs({ args: args.slice(0, end), options }).values, words: args.slice(end) };
}

function numberOf(text: string | undefined, option: string, form: RegExp, expected: string) {
  if (text === undefined) return undefined;
  if (form.test(text)) return Number(text);
  throw new UsageError(`${option} takes ${expected}; got ${show(text)}`);
}

function parseVariable(text: string): [string, string | undefined] {
  const at = text.indexOf('=');
  // As with mpirun, a bare name passes a variable on.
  return at < 0 ? [text, process.env[text]] : [text.slice(0, at), text.slice(at + 1)];
}

function appOf({ flags, words: [command, ...args] }: ReturnType<typeof parsePart>): HostApp {
  if (command === undefined) throw new UsageError('Name a program to run, and one after each ":".');
  const count = numberOf(flags.np, '-n', /^0*[1-9]\d*$/, 'a whole number of at least 1');
  const env = Object.fromEntries((flags.env ?? []).map(parseVariable));
  return { command, args, count, pset: flags.pset, env, cwd: flags.cwd };
}

/** Undefined when help is asked for. */
export function parseRunArguments(args: readonly string[]) {
  const parts = splitAtColons(args).map(parsePart);
  const flags = parts.reduce((all, part) => ({ ...all, ...part.flags }), parts[0]!.flags);
  if (flags.help) return undefined;
  const apps = parts.map(appOf);
  const seconds = (name: 'timeout' | 'grace') =>
    numberOf(flags[name], `--${name}`, /^\d+(\.\d+)?$/, 'seconds');
  const { stdin = '0' } = flags;
  const launch: LocalLaunchOptions = {
    recoverable: flags.recoverable,
    pmi: flags.pmi as LocalLaunchOptions['pmi'],
    stdin:
      stdin === 'all' || stdin === 'none'
        ? stdin
        : numberOf(stdin, '--stdin', /^\d+$/, 'a rank, all or none'),
    timeout: seconds('timeout'),
    grace: seconds('grace'),
  };
  try {
    checkLaunch(apps, launch);
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
  return { apps, options: launch, tagOutput: flags['tag-output'] ?? false };
}
