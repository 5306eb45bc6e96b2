// The options of `pmix run`: its own, the MPI standard's, and the common ones of Open MPI and Hydra.
import { machine } from 'node:os';
import type { LocalLaunchOptions } from '../host/types.js';
import { noteBindTo, noteMapBy, type BindingWishes } from './run-binding.js';
import { slotsInFile, slotsInList } from './run-files.js';
import type { OutputWishes } from './run-targets.js';
import { BadValue, countOf, secondsOf } from './run-values.js';

interface Variables {
  env: Record<string, string>;
  /** The only ones of the launcher's that are passed on. */
  kept?: string[] | undefined;
}

export interface AppWishes extends Variables {
  count?: number;
  /** The count, unless one is given. */
  slots?: number;
  soft?: string;
  pset: string[];
  cwd?: string;
  path?: string;
}

export interface JobWishes extends Variables {
  launch: LocalLaunchOptions;
  output: OutputWishes;
  binding: BindingWishes;
  perNode?: number;
  /** The parameters of libpmix, which the host goes by too. */
  libraryEnv: Record<string, string>;
  /** The file that has more applications. */
  appFile?: string | undefined;
  prints?: 'help' | 'version';
}

/** `next` gives the option's values in turn. `typed` is its name with the dashes. */
type Option = (context: { app: AppWishes; job: JobWishes; next: () => string; typed: string }) => unknown;

/** Without a `=`, the value is the next word if there is to be one. Else the variable is passed on, as all are. */
function noteVariable(wishes: Variables, text: string, nextValue?: () => string): void {
  const at = text.indexOf('=');
  if (at >= 0) wishes.env[text.slice(0, at)] = text.slice(at + 1);
  else if (nextValue) wishes.env[text] = nextValue();
  else wishes.kept?.push(text);
}

function only(expected: string, value: string): void {
  if (value !== expected) throw new BadValue(`only ${expected} on this node`, value);
}

/** Open MPI's list, such as `tag,dir=out:nocopy`. */
function noteOutput(output: OutputWishes, list: string): void {
  for (const item of list.split(',')) {
    const [, kind, path] = /^(dir|directory|file)=(.+?)(?::(?:no)?copy)?$/is.exec(item) ?? [];
    if (kind) output.files = { layout: /^d/i.test(kind) ? 'namespaces' : 'suffixes', path: path! };
    else if (/^tag$/i.test(item)) output.isTagged = true;
    else if (/^merge(-stderr-to-stdout)?$/i.test(item)) output.isMerged = true;
    else throw new BadValue('tag, merge-stderr-to-stdout, dir=DIRECTORY or file=FILE', item);
    if (kind) output.onlyFiles = /:nocopy$/i.test(item);
  }
}

const alreadyTrue = () => {};

/** By their names, each of which takes one dash or two. */
const table: Record<string, Option> = {
  'n np c': ({ app, next }) => (app.count = countOf(next())),
  soft: ({ app, next }) => (app.soft = next()),
  'H host hosts': ({ app, next }) => (app.slots = slotsInList(next())),
  'f hostfile machinefile default-hostfile': ({ app, next }) => (app.slots = slotsInFile(next())),
  pset: ({ app, next }) => app.pset.push(next()),
  'cwd wd wdir': ({ app, next }) => (app.cwd = next()),
  path: ({ app, next }) => (app.path = next()),
  arch: ({ next }) => only(machine(), next()),
  x: ({ app, next }) => noteVariable(app, next()),
  env: ({ app, next, typed }) => noteVariable(app, next(), typed === '-env' ? next : undefined),
  envnone: ({ app }) => (app.kept = []),
  envlist: ({ app, next }) => (app.kept = next().split(',')),

  genv: ({ job, next }) => noteVariable(job, next(), next),
  genvnone: ({ job }) => (job.kept = []),
  genvlist: ({ job, next }) => (job.kept = next().split(',')),
  'mca gmca omca gomca': ({ job, next }) => (job.env[`OMPI_MCA_${next()}`] = next()),
  'pmixmca gpmixmca': ({ job, next }) => (job.libraryEnv[`PMIX_MCA_${next()}`] = next()),
  'N ppn npernode perhost': ({ job, next }) => (job.perNode = countOf(next())),
  pernode: ({ job }) => (job.perNode = 1),
  'app configfile': ({ job, next }) => (job.appFile = next()),

  pmi: ({ job, next }) => (job.launch.pmi = next() as LocalLaunchOptions['pmi']),
  'recoverable enable-recovery disable-auto-cleanup': ({ job }) => (job.launch.recoverable = true),
  timeout: ({ job, next }) => (job.launch.timeout = secondsOf(next())),
  grace: ({ job, next }) => (job.launch.grace = secondsOf(next())),
  stdin: ({ job, next }) => {
    const who = next();
    if (!/^(\d+|all|none)$/.test(who)) throw new BadValue('a rank, all or none', who);
    job.launch.stdin = who === 'all' || who === 'none' ? who : Number(who);
  },

  'tag-output l prepend-rank': ({ job }) => (job.output.isTagged = true),
  'merge-stderr-to-stdout': ({ job }) => (job.output.isMerged = true),
  output: ({ job, next }) => noteOutput(job.output, next()),
  'output-filename output-directory': ({ job: { output }, next }) => {
    const text = next();
    output.files = { layout: 'numbers', path: text.replace(/:nocopy$/i, '') };
    output.onlyFiles = output.files.path !== text;
  },
  'outfile-pattern outfile': ({ job, next }) => (job.output.stdout = next()),
  'errfile-pattern errfile': ({ job, next }) => (job.output.stderr = next()),

  'bind-to': ({ job, next }) => noteBindTo(job.binding, next()),
  'map-by': ({ job, next }) => noteMapBy(job.binding, next()),
  'cpus-per-proc cpus-per-rank': ({ job, next }) => (job.binding.width = countOf(next())),
  'cpu-set cpu-list': ({ job, next }) => (job.binding.subset = next()),
  'use-hwthread-cpus': ({ job }) => (job.binding.countsThreads = true),
  'report-bindings': ({ job }) => (job.binding.isReported = true),

  'oversubscribe allow-run-as-root envall genvall localonly noprefix q quiet': alreadyTrue,
  'launcher bootstrap': ({ next }) => only('fork', next()),
  'h help': ({ job }) => (job.prints = 'help'),
  'V version': ({ job }) => (job.prints = 'version'),
};

export const optionNamed = (name: string): Option | undefined =>
  Object.entries(table).find(([names]) => names.split(' ').includes(name))?.[1];
