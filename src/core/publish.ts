// The launcher's store of published values, where jobs that know nothing of each other can meet.
import { inAnswerTurn } from '../compat/answer-turns.js';
import { dropsPartialLookups } from '../compat/services.js';
import type { WireInfo, WireProc, WireValue } from '../native.js';
import { start, waitFor, type Wait } from './calls.js';
import { decodeTyped } from './decode.js';
import { directive } from './directives.js';
import type { Encoder } from './encode.js';
import { absent, PmixError } from './errors.js';
import { statusTable } from './generated/statuses.js';
import { checkList, decodeProc } from './proc.js';
import { show } from './show.js';
import type { PublishedData } from './structs.js';
import { checkOwnKey } from './text.js';
import type { TypeName } from './values.js';

/** What `lookup` found: the value, its C type and who published it. */
export interface Published extends PublishedData {
  readonly type: TypeName;
}

type WirePublished = [proc: WireProc, key: string, value: WireValue];

export function encodePublished(encoder: Encoder, data: unknown): WireInfo[] {
  if (typeof data !== 'object' || data === null || Symbol.iterator in data) {
    throw new TypeError(`publish takes an object of values by key; got ${show(data)}`);
  }
  const entries = Object.entries(data);
  if (entries.length === 0) throw new TypeError('publish takes at least one value');
  return entries.map(([key, value]) => [
    checkOwnKey(key),
    0,
    encoder.value(value, `The value of ${show(key)}`),
  ]);
}

/** Each key once. */
export function encodeKeys(keys: unknown, operation: string): string[] {
  const list = typeof keys === 'string' ? [keys] : checkList(keys, operation, 'keys');
  if (list.length === 0) throw new TypeError(`${operation} takes at least one key`);
  return [...new Set(Array.from(list, checkOwnKey))];
}

/** What was found, in the order of `keys`. Finding nothing is an error. */
export async function lookup(keys: string[], info: WireInfo[], wait: Wait): Promise<Published[]> {
  const { operation } = wait;
  const ask = () => waitFor(start<WirePublished[] | null>('lookup', [keys, info]), wait);
  const { status, payload } = await (directive(info, 'PMIX_WAIT') === undefined
    ? inAnswerTurn(wait, ask)
    : ask());
  const { PMIX_ERR_NOT_FOUND: none, PMIX_ERR_PARTIAL_SUCCESS: some } = statusTable;
  if (status !== 0 && status !== none && status !== some) throw new PmixError(status, { operation });
  if (status === some && dropsPartialLookups() && !payload?.length && keys.length > 1) {
    const each = await Promise.all(keys.map((key) => lookup([key], info, { ...wait }).catch(absent)));
    const found = each.flatMap((one) => one ?? []);
    if (found.length > 0) return found;
  }
  const byKey = new Map(payload?.map((entry) => [entry[1], entry]));
  const found = keys.flatMap((key) => {
    const entry = byKey.get(key);
    if (!entry) return [];
    const { type, value } = decodeTyped(entry[2]);
    return { proc: decodeProc(entry[0]), key, value, type };
  });
  if (found.length > 0) return found;
  const detail = `Nothing is published as ${show(keys)} in this range. PMIX_WAIT waits until it is.`;
  throw new PmixError(none, { operation, detail });
}
