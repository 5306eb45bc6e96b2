// Checks on the arguments of the server's calls, many of which libpmix takes on trust.
import { checkText } from '../base/checks.js';
import { statusTable } from '../base/generated/statuses.js';
import { show } from '../base/show.js';
import type { WireCpuset } from '../binding/addon.js';
import { Encoder } from '../codec/encode.js';
import { encodeNamed } from '../codec/scalars.js';
import type { Cpuset } from '../codec/structs.js';
import { explainComponents } from '../quirks/components.js';
import { explainUnguarded } from './admission.js';
import type { Handlers } from './handlers.js';
import { upcalls } from './upcalls.js';

const usualCauses =
  'Check that its temporary folder exists, has room and can be written to, and that the loopback interface is up.';

export function explainStart(status: number): string {
  const unguarded = explainUnguarded(status);
  if (unguarded) return unguarded;
  return status === statusTable.PMIX_ERR_EXISTS
    ? 'This process has a server already, and libpmix allows one. Finalize that first, or use another process.'
    : `libpmix could not start a server. ${explainComponents() ?? usualCauses}`;
}

export function someOf<T>(items: T[], what: string): T[] {
  if (items.length === 0) throw new TypeError(`${what} cannot be empty`);
  return items;
}

export function encodeCount(localCount: number): number {
  const count = encodeNamed('int', localCount, 'localCount');
  if (count < 0) throw new RangeError(`localCount cannot be negative; got ${count}`);
  return count;
}

export function checkNodeList(nodes: string): string {
  if (checkText(nodes, 'The list').split(',').includes('')) {
    throw new TypeError(`The list takes names with commas between them, such as 'n1,n2'; got ${show(nodes)}`);
  }
  return nodes;
}

export function checkRankLists(ranks: string): string {
  if (
    !checkText(ranks, 'The list')
      .split(/[,;]/)
      .every((rank) => /^\d{1,10}(-\d{1,10})?$/.test(rank))
  ) {
    throw new TypeError(`The list takes each node's ranks, such as '0,1;2,3'; got ${show(ranks)}`);
  }
  return ranks;
}

export const encodeCpuset = (cpuset: Cpuset): WireCpuset =>
  new Encoder().bare('cpuset', cpuset, 'The cpuset');

/** The handler's name in libpmix's module. */
export function functionOf(handler: keyof Handlers): string {
  if (handler !== 'group' && !Object.hasOwn(upcalls, handler)) {
    throw new TypeError(`There is no handler ${show(handler)}`);
  }
  return handler === 'fence' ? 'fence_nb' : handler.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}
