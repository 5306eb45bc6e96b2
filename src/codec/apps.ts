import { checkList } from '../base/proc.js';
import { show } from '../base/show.js';
import type { Directives } from './attributes.js';
import type { Encoder } from './encode.js';

/** One program of a job that is to be started. No shell reads any of it. */
export interface App {
  command: string;
  /** The arguments, without the program's name. */
  args?: readonly string[] | undefined;
  /** How many processes. The default is 1; 0 leaves it to the launcher. */
  count?: number | undefined;
  /** Variables on top of those that the launcher gives. */
  env?: Readonly<Record<string, string | undefined>> | undefined;
  /** The default is this process's working directory. */
  cwd?: string | undefined;
  /** Directives for this program alone, such as `PMIX_PSET_NAME`. */
  directives?: Directives | undefined;
}

const fields = ['command', 'args', 'count', 'env', 'cwd', 'directives'];

export function encodeEnv(encoder: Encoder, env: unknown, what: string): string[] {
  if (typeof env !== 'object' || env === null || Symbol.iterator in env) {
    throw new TypeError(`${what} takes an object of strings; got ${show(env)}`);
  }
  return Object.entries(env).flatMap(([name, value]) => {
    if (name === '' || name.includes('='))
      throw new TypeError(`${what} cannot have a variable named ${show(name)}`);
    return value === undefined ? [] : `${encoder.text(name, what)}=${encoder.text(value, `${what}.${name}`)}`;
  });
}

export function encodeApps(encoder: Encoder, apps: unknown): unknown[] {
  const list = checkList(apps, 'spawn', 'apps such as { command, args, count }');
  if (list.length === 0) throw new TypeError('spawn takes at least one app');
  return Array.from(list, (app, index) => {
    const what = `apps[${index}]`;
    if (typeof app !== 'object' || app === null) {
      throw new TypeError(`${what} takes an object { command, args, count }; got ${show(app)}`);
    }
    const stray = Object.keys(app).find((name) => !fields.includes(name));
    if (stray) throw new TypeError(`${what} has no field ${show(stray)}. It takes ${fields.join(', ')}`);
    const { command, args = [], count = 1, env = {}, cwd = process.cwd(), directives = {} } = app as App;
    if (encoder.text(command, `${what}.command`) === '')
      throw new TypeError(`${what}.command cannot be empty`);
    const processes = encoder.bare('int', count, `${what}.count`) as number;
    if (processes < 0) throw new RangeError(`${what}.count cannot be negative; got ${processes}`);
    return [
      command,
      [command, ...encoder.texts(args, `${what}.args`)],
      encodeEnv(encoder, env, `${what}.env`),
      encoder.text(cwd, `${what}.cwd`),
      processes,
      encoder.directives(directives, `The directives of ${what}`),
    ];
  });
}
