// Checks what users give the host, before anything is started.
import { isAbsolute, resolve } from 'node:path';
import {
  checkBytes,
  checkEnvironment,
  checkFields,
  checkList,
  checkListedName,
  checkWhole,
  checkWords,
} from '../base/checks.js';
import { exactFolder } from '../base/inherited.js';
import { maxRanks } from '../base/programs.js';
import { show } from '../base/show.js';
import type { Environment, HostApp, LocalLaunchOptions } from './types.js';

/** A Node timer's limit. */
const maxSeconds = 2_147_483;

export interface CheckedApp extends HostApp {
  args: readonly string[];
  count: number;
  pset: readonly string[];
  env: Environment;
  cwd: string;
}

function checkApp(app: HostApp, what: string): CheckedApp {
  checkFields(app, ['command', 'args', 'count', 'pset', 'env', 'cwd'], what);
  const { command, args = [], count = 1, pset = [], env = {}, cwd = '.' } = app;
  if (checkBytes(command, `${what}.command`) === '') throw new TypeError(`${what}.command cannot be empty`);
  const names = typeof pset === 'string' ? [pset] : checkList(pset, `${what}.pset`, 'names');
  return {
    command,
    args: checkWords(args, `${what}.args`, checkBytes),
    count: checkWhole(count, `${what}.count`, 1),
    pset: [...new Set(Array.from(names, (name) => checkListedName(name)))],
    env: checkEnvironment(env, `${what}.env`, true, checkBytes),
    cwd: isAbsolute(checkBytes(cwd, `${what}.cwd`)) ? resolve(cwd) : resolve(exactFolder(), cwd),
  };
}

export function checkLaunch(given: readonly HostApp[], options: LocalLaunchOptions) {
  if (checkList(given, 'launch', 'apps such as { command, args, count }').length === 0) {
    throw new TypeError('launch takes at least one app');
  }
  const apps = Array.from(given, (app, index) => checkApp(app, `apps[${index}]`));
  const size = apps.reduce((sum, { count }) => sum + count, 0);
  if (size > maxRanks) throw new RangeError(`A job has at most ${maxRanks} processes; got ${size}`);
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
  return { apps, size, options: { ...options } };
}
