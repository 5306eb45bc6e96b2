// Turns a test's applications into what the launcher starts and what each rank is told.
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { serialize } from 'node:v8';
import {
  checkEnvironment,
  checkFields,
  checkList,
  checkText,
  checkWhole,
  checkWords,
} from '../base/checks.js';
import { maxRanks } from '../base/programs.js';
import { show } from '../base/show.js';
import type { Command, LaunchProgram } from './launchers/launcher.js';
import type { RankPlan } from './rank.js';
import { callerFiles, type Sources } from './source.js';
import { transfer } from './transfer.js';
import type { JobOptions, RankModule, TestApp } from './types.js';
import type { Export, Task } from './wire.js';

const appFields = ['command', 'args', 'run', 'main', 'count', 'pset', 'env', 'cwd'];
const jobFields = ['scope', 'env', 'timeout', 'recoverable', 'delays', 'direct', 'execArgv', 'launcherArgs'];

export const checkTimeout = (value: unknown): number => checkWhole(value, 'The option timeout', 1);

const nodeProgram = (name: string, options: readonly string[] = []) => ({
  command: process.execPath,
  args: [...options, join(import.meta.dirname, 'rank', `${name}.cjs`)],
});

/** Refuses here what could not be sent later. */
function pack(value: unknown, what: string): unknown {
  const packed = transfer.pack(value);
  try {
    serialize(packed);
  } catch (cause) {
    const way = 'Pass plain data, and make the rest on the rank.';
    throw new TypeError(`${what} cannot be sent to a rank: ${(cause as Error).message} ${way}`, { cause });
  }
  return packed;
}

function packScope(scope: NonNullable<JobOptions['scope']>, files: string[], sources: Sources) {
  const values: Record<string, unknown> = {};
  const functions: Task['functions'] = {};
  for (const [name, value] of Object.entries(scope)) {
    if (typeof value === 'function') functions[name] = sources.of(value, files);
    else values[name] = pack(value, `scope.${name}`);
  }
  return { values, functions };
}

function exportOf(given: RankModule, what: string, [caller = '[rank]']: string[]): Export {
  checkFields(given, ['module', 'export', 'args'], what);
  const path = checkText(given.module instanceof URL ? given.module.href : given.module, `${what}.module`);
  return {
    file: path.startsWith('file:') ? fileURLToPath(path) : resolve(dirname(caller), path),
    name: checkText(given.export ?? 'default', `${what}.export`),
    args: pack(checkList(given.args ?? [], `${what}.args`, 'values'), `${what}.args`),
  };
}

export interface JobPlan {
  programs: LaunchProgram[];
  ranks: RankPlan[];
}

export function planJob(given: TestApp | readonly TestApp[], options: JobOptions, sources: Sources): JobPlan {
  checkFields(options, jobFields, 'The options argument');
  const apps = [given].flat();
  const counts = apps.map((app, index) => {
    checkFields(app, appFields, `apps[${index}]`);
    return checkWhole(app.count ?? 1, `apps[${index}].count`, 1, maxRanks);
  });
  const total = counts.reduce((sum, count) => sum + count, 0);
  const size = checkWhole(total, "The job's size", 1, maxRanks);
  for (const [rank, delay] of Object.entries(options.delays ?? {})) {
    checkWhole(Number(rank), 'A rank in the option delays', 0, size - 1);
    checkWhole(delay, `The option delays[${rank}]`, 0);
  }
  const files = callerFiles();
  const scope = packScope(options.scope ?? {}, files, sources);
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
    if (kinds.length !== 1 || 'command' in app === (Object(code) === code)) {
      throw new TypeError(
        `${what} takes either a command, or a function or module as run or main; got ${show(app)}`,
      );
    }
    const source =
      typeof code === 'function'
        ? sources.of(code, files)
        : code && exportOf(code, `${what}.${kinds[0]}`, files);
    const task = source && { source, init: 'run' in app, size, ...scope };
    const program =
      'command' in app
        ? {
            command: checkText(app.command, `${what}.command`),
            args: checkWords(app.args ?? [], `${what}.args`),
          }
        : nodeProgram('agent', execArgv);
    const command: Command = {
      ...program,
      env: checkEnvironment({ ...options.env, ...app.env }, `${what}.env`),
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
