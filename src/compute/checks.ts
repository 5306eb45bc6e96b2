import { checkNspace, checkWhole } from '../base/checks.js';
import { show } from '../base/show.js';

export function checkCount(value: unknown, what: string): number {
  if (typeof value !== 'number') throw new TypeError(`${what} takes a number; got ${show(value)}`);
  return checkWhole(value, what, 1);
}

/** Launchers list sets with commas between them. */
export function checkName(value: unknown, what: string): string {
  const name = checkNspace(value, what);
  if (!/[,\p{Cc}]/u.test(name)) return name;
  throw new TypeError(`${what} cannot hold a comma or a control character; got ${show(name)}`);
}
