import { checkEnvironment, checkFields, checkList } from '../base/checks.js';
import type { WireApp } from '../binding/addon.js';
import type { AppDirectives } from './call-directives.js';
import type { Encoder } from './encode.js';
import { encodeNamed } from './scalars.js';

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
  directives?: AppDirectives | undefined;
}

export const encodeEnv = (encoder: Encoder, env: NonNullable<App['env']>, what: string): string[] =>
  Object.entries(checkEnvironment(env, what, true)).flatMap(([name, value]) =>
    value === undefined ? [] : encoder.text(`${name}=${value}`, what),
  );

/** From C's `NAME=value` texts. One without `=` is no variable, and is left out. */
export function decodeEnv(variables: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    variables.flatMap((variable) => {
      const at = variable.indexOf('=');
      return at > 0 ? [[variable.slice(0, at), variable.slice(at + 1)]] : [];
    }),
  );
}

export function encodeApps(encoder: Encoder, apps: unknown): WireApp[] {
  const list = checkList(apps, 'spawn', 'apps such as { command, args, count }');
  if (list.length === 0) throw new TypeError('spawn takes at least one app');
  return Array.from(list, (app, index) => {
    const what = `apps[${index}]`;
    checkFields(app, ['command', 'args', 'count', 'env', 'cwd', 'directives'], what);
    const { command, args = [], count = 1, env = {}, cwd = process.cwd(), directives = {} } = app as App;
    if (encoder.text(command, `${what}.command`) === '')
      throw new TypeError(`${what}.command cannot be empty`);
    const processes = encodeNamed('int', count, `${what}.count`);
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
