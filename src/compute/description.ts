import { checkFields, checkList } from '../base/checks.js';
import { show } from '../base/show.js';
import { encodeApps, type App } from '../codec/apps.js';
import { Encoder } from '../codec/encode.js';
import { checkCount, checkName } from './checks.js';

/** A program, and how many of it. It gives at most one of the four numbers; with none it runs once. */
export interface Application extends Pick<App, 'command' | 'args' | 'env' | 'cwd'> {
  /** Its processes find this in the variable `NODE_PMIX_APPLICATION`. */
  name: string;
  /** This many in all, spread over the nodes. */
  count?: number | undefined;
  /** This many on each node. */
  perNode?: number | undefined;
  /** This many bound to each processor package. */
  perPackage?: number | undefined;
  /** This many bound to each core. */
  perCore?: number | undefined;
}

const rules = ['count', 'perNode', 'perPackage', 'perCore'] as const;

/** Which number an application gives. */
export function ruleOf(application: Application): { rule: (typeof rules)[number]; number: number } {
  const rule = rules.find((name) => application[name] !== undefined) ?? 'count';
  return { rule, number: application[rule] ?? 1 };
}

function check(application: Application, what: string): void {
  checkFields(application, ['name', 'command', 'args', 'env', 'cwd', ...rules], what);
  checkName(application.name, `${what}.name`);
  const given = rules.filter((rule) => application[rule] !== undefined);
  if (given.length > 1) throw new TypeError(`${what} takes one number, but has ${given.join(' and ')}`);
  for (const rule of given) checkCount(application[rule], `${what}.${rule}`);
}

/** What is to run, without a word on where. */
export class ProcessDescription {
  /** In the order of their ranks. */
  readonly applications: ReadonlyArray<Readonly<Application>>;

  /** Takes at least one application, each with a name of its own. */
  constructor(applications: readonly Application[]) {
    const list = checkList(applications, 'ProcessDescription', 'applications') as Application[];
    if (list.length === 0) throw new TypeError('ProcessDescription takes at least one application');
    const names = new Set<string>();
    for (const [index, application] of list.entries()) {
      check(application, `apps[${index}]`);
      if (names.has(application.name))
        throw new TypeError(`Two applications are named ${show(application.name)}`);
      names.add(application.name);
    }
    encodeApps(
      new Encoder(),
      list.map(({ command, args, env, cwd }) => ({ command, args, env, cwd })),
    );
    this.applications = Object.freeze(
      list.map(({ args = [], env, ...rest }) =>
        Object.freeze({ ...rest, args: Object.freeze([...args]), env: Object.freeze({ ...env }) }),
      ),
    );
    Object.freeze(this);
  }
}
