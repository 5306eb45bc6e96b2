// Turns a test's applications into what the launcher starts and what each rank is told.
import { join, resolve } from 'node:path';
import { serialize } from 'node:v8';
import { checkFields } from '../base/fields.js';
import { show } from '../base/show.js';
import { checkText } from '../base/text.js';
import type { Program } from './launchers/launcher.js';
import type { RankPlan } from './rank.js';
import { callerFiles, sourceOf } from './source.js';
import { pack } from './transfer.js';
import type { JobOptions, TestApp } from './types.js';
import type { Command, Task } from './wire.js';

const maxRanks = 4096;
const appFields = ['command', 'args', 'run', 'main', 'count', 'pset', 'env', 'cwd'];
const jobFields = ['scope', 'env', 'timeout', 'recoverable', 'delays', 'direct', 'execArgv', 'launcherArgs'];

function checkWhole(value: unknown, least: number, most: number, what: string): number {
  if (typeof value === 'number' && Number.isInteger(value) && value >= least && value <= most) return value;
  throw new RangeError(`${what} takes a whole number from ${least} to ${most}; got ${show(value)}`);
}

export const checkTimeout = (value: unknown): number =>
  checkWhole(value, 1, 2 ** 31 - 1, 'The option timeout');

export function checkWords(words: unknown, what: string): string[] {
  if (!Array.isArray(words)) throw new TypeError(`${what} takes an array of strings; got ${show(words)}`);
  return words.map((word, index) => checkText(word, `${what}[${index}]`));
}

export function checkVariables(env: unknown, what: string): Record<string, string> {
  if (typeof env !== 'object' || env === null)
    throw new TypeError(`${what} takes an object; got ${show(env)}`);
  return Object.fromEntries(
    Object.entries(env).map(([name, value]) => [checkText(name, what), checkText(value, `${what}.${name}`)]),
  );
}

const nodeProgram = (name: string, options: readonly string[] = []) => ({
  command: process.execPath,
  args: [...options, join(import.meta.dirname, 'rank', `${name}.js`)],
});

function packScope(
  scope: NonNullable<JobOptions['scope']>,
  files: string[],
): Pick<Task, 'values' | 'functions'> {
  const values: Record<string, unknown> = {};
  const functions: Task['functions'] = {};
  for (const [name, value] of Object.entries(scope)) {
    if (typeof value === 'function') functions[name] = sourceOf(value, files);
    else values[name] = pack(value);
  }
  serialize(values); // Refuses here what could not be sent later.
  return { values, functions };
}

export interface JobPlan {
  programs: Program[];
  ranks: RankPlan[];
}

export function planJob(given: TestApp | readonly TestApp[], options: JobOptions): JobPlan {
  checkFields(options, jobFields, 'The options argument');
  const apps = [given].flat();
  const counts = apps.map((app, index) => {
    checkFields(app, appFields, `apps[${index}]`);
    return checkWhole(app.count ?? 1, 1, maxRanks, `apps[${index}].count`);
  });
  const total = counts.reduce((sum, count) => sum + count, 0);
  const size = checkWhole(total, 1, maxRanks, "The job's size");
  for (const [rank, delay] of Object.entries(options.delays ?? {})) {
    checkWhole(Number(rank), 0, size - 1, 'A rank in the option delays');
    checkWhole(delay, 0, 2 ** 31 - 1, `The option delays[${rank}]`);
  }
  const files = callerFiles();
  const scope = packScope(options.scope ?? {}, files);
  // The warning would be about the way in which the agent lets a function import modules.
  const execArgv = [
    '--disable-warning=ExperimentalWarning',
    ...checkWords(options.execArgv ?? [], 'execArgv'),
  ];

  const plan: JobPlan = { programs: [], ranks: [] };
  for (const [index, app] of apps.entries()) {
    const what = `apps[${index}]`;
    const code = 'run' in app ? app.run : 'main' in app ? app.main : undefined;
    const kinds = ['command', 'run', 'main'].filter((kind) => kind in app);
    if (kinds.length !== 1 || 'command' in app === (typeof code === 'function')) {
      throw new TypeError(`${what} takes either a command, or a function as run or main; got ${show(app)}`);
    }
    const task = code && { source: sourceOf(code, files), init: 'run' in app, size, ...scope };
    const program =
      'command' in app
        ? {
            command: checkText(app.command, `${what}.command`),
            args: checkWords(app.args ?? [], `${what}.args`),
          }
        : nodeProgram('agent', execArgv);
    const command: Command = {
      ...program,
      env: checkVariables({ ...options.env, ...app.env }, `${what}.env`),
      cwd: resolve(app.cwd ?? '.'),
    };
    const started = options.direct ? command : { ...nodeProgram('watcher'), env: {}, cwd: process.cwd() };
    plan.programs.push({ ...started, count: counts[index]!, pset: app.pset });
    for (let left = counts[index]!; left > 0; left--) {
      const delay = options.delays?.[plan.ranks.length] ?? 0;
      if (delay > 0 && options.direct && !task) throw new TypeError('A direct command cannot be delayed');
      plan.ranks.push({ command: options.direct ? undefined : command, task, delay });
    }
  }
  return plan;
}
