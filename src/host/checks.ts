// Checks what users give the host, before anything is started.
import { resolve } from 'node:path';
import { checkFields } from '../base/fields.js';
import { checkList } from '../base/proc.js';
import { show } from '../base/show.js';
import { checkNspace, checkText } from '../base/text.js';
import type { Environment, HostApp, LocalLaunchOptions } from './types.js';

export const maxRanks = 4096;
/** A Node timer's limit. */
const maxSeconds = 2_147_483;

export interface CheckedApp extends HostApp {
  args: readonly string[];
  count: number;
  pset: readonly string[];
  env: Environment;
  cwd: string;
}

export function checkEnvironment(env: unknown, what: string): Environment {
  if (typeof env !== 'object' || env === null || Symbol.iterator in env) {
    throw new TypeError(`${what} takes an object of strings; got ${show(env)}`);
  }
  return Object.fromEntries(
    Object.entries(env).map(([name, value]) => {
      if (checkText(name, what) === '' || name.includes('=')) {
        throw new TypeError(`${what} cannot have a variable named ${show(name)}`);
      }
      return [name, value === undefined ? value : checkText(value, `${what}.${name}`)];
    }),
  );
}

export function checkPsetName(name: unknown, what = "A process set's name"): string {
  const text = checkNspace(name, what);
  if (!text.includes(',')) return text;
  throw new TypeError(`${what} cannot hold a comma, which PMIx puts between names; got ${show(text)}`);
}

function checkApp(app: HostApp, what: string): CheckedApp {
  checkFields(app, ['command', 'args', 'count', 'pset', 'env', 'cwd'], what);
  const { command, args = [], count = 1, pset = [], env = {}, cwd = '.' } = app;
  if (checkText(command, `${what}.command`) === '') throw new TypeError(`${what}.command cannot be empty`);
  if (!Number.isInteger(count) || count < 1) {
    throw new RangeError(`${what}.count takes a whole number of at least 1; got ${show(count)}`);
  }
  const names = typeof pset === 'string' ? [pset] : checkList(pset, `${what}.pset`, 'names');
  return {
    command,
    args: Array.from(checkList(args, `${what}.args`, 'strings'), (arg) => checkText(arg, `${what}.args`)),
    count,
    pset: [...new Set(Array.from(names, (name) => checkPsetName(name)))],
    env: checkEnvironment(env, `${what}.env`),
    cwd: resolve(checkText(cwd, `${what}.cwd`)),
  };
}

export const sizeOf = (apps: readonly CheckedApp[]): number =>
  apps.reduce((sum, { count }) => sum + count, 0);

export function checkApps(apps: readonly HostApp[]): CheckedApp[] {
  if (checkList(apps, 'launch', 'apps such as { command, args, count }').length === 0) {
    throw new TypeError('launch takes at least one app');
  }
  const checked = Array.from(apps, (app, index) => checkApp(app, `apps[${index}]`));
  if (sizeOf(checked) <= maxRanks) return checked;
  throw new RangeError(`A job has at most ${maxRanks} processes; got ${sizeOf(checked)}`);
}

export function checkLaunchOptions(options: LocalLaunchOptions, size: number): LocalLaunchOptions {
  checkFields(options, ['recoverable', 'pmi', 'stdin', 'grace', 'timeout'], 'The second argument of launch');
  const { recoverable = false, pmi = 'auto', stdin = 'none' } = options;
  if (!['auto', 'pmix', 'pmi1'].includes(pmi)) {
    throw new RangeError(`pmi takes 'auto', 'pmix' or 'pmi1'; got ${show(pmi)}`);
  }
  if (typeof recoverable !== 'boolean') {
    throw new TypeError(`recoverable takes a boolean; got ${show(recoverable)}`);
  }
  if (stdin !== 'all' && stdin !== 'none' && !(Number.isInteger(stdin) && stdin >= 0 && stdin < size)) {
    throw new RangeError(`stdin takes 'all', 'none' or a rank from 0 to ${size - 1}; got ${show(stdin)}`);
  }
  for (const name of ['grace', 'timeout'] as const) {
    const seconds = options[name];
    if (seconds === undefined || (typeof seconds === 'number' && seconds >= 0 && seconds <= maxSeconds))
      continue;
    throw new RangeError(`${name} takes seconds from 0 to ${maxSeconds}; got ${show(seconds)}`);
  }
  return { ...options };
}
