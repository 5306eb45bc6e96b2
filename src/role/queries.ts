import { hasCode, PmixError } from '../base/errors.js';
import { checkList, Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import type { WireInfo } from '../binding/addon.js';
import { attributeOf, type AttributeName, type Directives, type Info } from '../codec/attributes.js';
import { decodeInfo } from '../codec/decode.js';
import { Encoder } from '../codec/encode.js';
import { inAnswerTurn } from '../compat/answer-turns.js';
import { checkQueries } from '../compat/services.js';
import { call, type Wait } from '../runtime/calls.js';

/** Questions for the launcher, with the qualifiers that narrow them. */
export interface Query {
  keys: ReadonlyArray<AttributeName | `${string}.${string}`>;
  qualifiers?: Directives | undefined;
}

export function encodeQueries(queries: unknown): Array<[string[], WireInfo[]]> {
  const encoder = new Encoder();
  const list = checkList(queries, 'queryInfo', 'queries such as { keys, qualifiers }');
  if (list.length === 0) throw new TypeError('queryInfo takes at least one query');
  return Array.from(list, (query, index) => {
    const { keys, qualifiers = {} } = (query ?? {}) as Query;
    const names = checkList(keys, `queries[${index}].keys`, 'attribute names');
    if (names.length === 0) throw new TypeError(`queries[${index}].keys cannot be empty`);
    return [
      Array.from(names, (name) => attributeOf(name).key),
      encoder.directives(qualifiers, 'The qualifiers'),
    ];
  });
}

type Hold = (wait: Wait) => Promise<void> | undefined;
let hold: Hold | undefined;

/** Replaces the one function that can make a query wait, just before it is sent. */
export const holdQueriesWith = (next: Hold): void => void (hold = next);

export async function queryInfo(queries: ReturnType<typeof encodeQueries>, wait: Wait): Promise<Info> {
  checkQueries(queries, wait.operation);
  const send = () => call<WireInfo[] | null>('queryInfo', [queries], wait);
  return decodeInfo(await inAnswerTurn(wait, () => hold?.(wait)?.then(send) ?? send()));
}

/** One answer, fresh from the launcher; undefined when it has none. */
export async function ask(key: AttributeName, qualifiers: Directives, wait: Wait): Promise<unknown> {
  const queries = encodeQueries([
    { keys: [key], qualifiers: { ...qualifiers, PMIX_QUERY_REFRESH_CACHE: true } },
  ]);
  try {
    const info = await queryInfo(queries, wait);
    return info[key] ?? info.PMIX_QUERY_RESULTS?.[key];
  } catch (error) {
    if (hasCode(error, 'PMIX_ERR_NOT_FOUND')) return undefined;
    throw error;
  }
}

export async function psetNames(wait: Wait): Promise<string[]> {
  const names = await ask('PMIX_QUERY_PSET_NAMES', {}, wait);
  // The Standard says an array, and launchers answer with one string.
  const list = typeof names === 'string' ? names.split(',') : ((names ?? []) as string[]);
  return [...new Set(list.filter(Boolean))];
}

export async function psetMembers(name: string, wait: Wait): Promise<Proc[]> {
  const members = await ask('PMIX_QUERY_PSET_MEMBERSHIP', { PMIX_PSET_NAME: name }, wait);
  if (members instanceof Proc) return [members];
  if (Array.isArray(members)) return members as Proc[];
  const detail = `There is no process set ${show(name)}. psets() lists those that exist.`;
  throw new PmixError('PMIX_ERR_NOT_FOUND', { operation: wait.operation, detail });
}
