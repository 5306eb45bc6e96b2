// The command line of `pmix run`.
import { availableParallelism } from 'node:os';
import { exactEnvironment, exactFolder } from '../base/inherited.js';
import { mayExecute, pathsInLists } from '../base/programs.js';
import { show } from '../base/show.js';
import { checkLaunch } from '../host/checks.js';
import type { HostApp } from '../host/types.js';
import { Binding } from './run-binding.js';
import { linesOf } from './run-files.js';
import { optionNamed, type AppWishes, type JobWishes } from './run-options.js';
import { BadValue, secondsOf, softCount } from './run-values.js';
import { UsageError } from './usage.js';

export const usage = `Usage: pmix run [OPTIONS] PROGRAM [ARGUMENTS] [: [OPTIONS] PROGRAM [ARGUMENTS]]...

Runs a parallel job on this node. A lone ":" starts the job's next application; "\\:" passes a colon on.
Every option takes one dash or two. Before an option, the word "run" can be left out.

For one application:
  -n, -np COUNT              how many processes (default 1)
  --pset NAME                put them in this process set; can be repeated
  -x, --env NAME=VALUE       set a variable; can be repeated
  --cwd, -wdir DIRECTORY     where they start

For the job:
  --pmi PROTOCOL             what the ranks are offered: pmix, pmi1 or auto, which is both (default)
  --stdin WHO                who reads standard input: a rank, all or none (default 0)
  --recoverable              let the other ranks go on when one fails
  --timeout SECONDS          end the job after this long, with status 124
  --grace SECONDS            time between the signal that ends the job and SIGKILL (default 3)
  --tag-output, -l           start each line with the rank that wrote it
  --output-filename FOLDER   also write each rank's output to FOLDER/1/rank.N/stdout and stderr
  --bind-to PART             bind each rank to a core, hwthread, l1cache to l3cache, numa or socket (default none)
  --map-by PART[:PE=COUNT]   go round these parts, and give each rank COUNT cores
  --report-bindings          say where each rank is bound
  -h, --help

Also as in other launchers:
  MPI        -soft -host -arch -path -configfile
  Open MPI   -c -H -N --hostfile --app --mca --pmixmca --output --merge-stderr-to-stdout --cpu-set --cpus-per-proc
             --use-hwthread-cpus --oversubscribe --allow-run-as-root
  Hydra      -f -hosts -ppn -env -envlist -envnone -genv -genvlist -genvnone -outfile-pattern -errfile-pattern

Examples:
  pmix run -n 4 node ocean.js
  pmix run --tag-output -n 4 --pset ocean ./ocean : -n 3 --pset ice ./ice
  pmix -np 2 --bind-to core ./a.out`;

interface Part {
  app: AppWishes;
  /** The program and its arguments. */
  words: string[];
}

function splitAtColons(args: readonly string[]): string[][] {
  const parts: string[][] = [[]];
  for (const arg of args) {
    if (arg === ':') parts.push([]);
    else parts.at(-1)!.push(arg === '\\:' ? ':' : arg);
  }
  return parts;
}

/** Runs `read`, which looks at the value of what was `typed`. */
function reading<T>(typed: string, read: () => T, where = ''): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof BadValue ? new UsageError(`${typed} ${error.message}${where}`) : error;
  }
}

/** Options end at the program's name. What follows is the program's own. */
function parsePart(words: string[], job: JobWishes, where = ''): Part {
  const app: AppWishes = { pset: [], env: {} };
  while (/^-./s.test(words[0] ?? '')) {
    const word = words.shift()!;
    if (word === '--') break;
    // A value is the next word, or is attached as in -n4, -xA=1 and --np=4.
    const form = /^(-n(?=\d)|-x(?=\w+=))(.*)/s.exec(word) ?? /^([^=]*)(?:=(.*))?/s.exec(word)!;
    const [typed, attached] = [form[1]!, form[2] === undefined ? [] : [form[2]]];
    const option = optionNamed(typed.replace(/^--?/, ''));
    if (!option) throw new UsageError(`the option ${show(typed)}${where} is not supported.`);
    const next = () => {
      const value = attached.shift() ?? words.shift();
      if (value === undefined) throw new UsageError(`${typed}${where} lacks a value.`);
      return value;
    };
    reading(typed, () => option({ app, job, next, typed }), where);
    if (attached.length > 0) throw new UsageError(`${typed}${where} takes no value.`);
  }
  return { app, words };
}

/** What stands before a file of applications holds for each of them. */
function partsInFile(job: JobWishes, [given, ...more]: Part[]): Part[] {
  if (given!.words.length > 0 || more.length > 0)
    throw new UsageError('Name the programs in a file or on the command line, not in both.');
  const lines = reading('The option for a file of applications', () => linesOf(job.appFile!));
  job.appFile = undefined;
  const parts = lines.flatMap(({ words, where }) =>
    splitAtColons(words).map((part) => parsePart(part, job, where)),
  );
  if (job.appFile !== undefined) throw new UsageError('A file of applications cannot name another.');
  const { env, pset } = given!.app;
  return parts.map(({ app, words }) => ({
    words,
    app: { ...given!.app, ...app, env: { ...env, ...app.env }, pset: [...pset, ...app.pset] },
  }));
}

function appOf({ app, words: [name, ...args] }: Part, job: JobWishes, slots: number | undefined): HostApp {
  if (name === undefined) throw new UsageError('Name a program to run, and one after each ":".');
  const { pset, cwd, soft, path, kept = job.kept } = app;
  const most = app.count ?? job.perNode ?? slots ?? app.slots;
  const count =
    soft === undefined ? most : reading('-soft', () => softCount(soft, most ?? availableParallelism()));
  const dropped = kept ? Object.keys(exactEnvironment()).filter((name) => !kept.includes(name)) : [];
  const env = {
    ...Object.fromEntries(dropped.map((name) => [name, undefined])),
    ...job.env,
    ...job.libraryEnv,
    ...app.env,
  };
  // A rank that is not given PATH is still found by it.
  const lists = [path, kept && process.env['PATH']];
  const found = pathsInLists(name, exactFolder(), ...lists).find((file) => mayExecute(file));
  return { command: found ?? name, args, count, pset, env, cwd };
}

export function parseRunArguments(args: readonly string[]) {
  const job: JobWishes = { launch: { stdin: 0 }, output: {}, binding: {}, env: {}, libraryEnv: {} };
  let parts = splitAtColons(args).map((words) => parsePart(words, job));
  if (job.prints) return job.prints;
  if (job.appFile !== undefined) parts = partsInFile(job, parts);
  const limit = process.env['MPIEXEC_TIMEOUT'];
  if (limit) job.launch.timeout ??= reading('MPIEXEC_TIMEOUT', () => secondsOf(limit));
  const binding = Object.keys(job.binding).length > 0 ? new Binding(job.binding) : undefined;
  const apps = parts.map((part) => appOf(part, job, binding?.slots));
  let size: number;
  try {
    ({ size } = checkLaunch(apps, job.launch));
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
  return { ...job, apps, size, cpus: binding?.processorsOf(size) };
}
