// The launcher's store of published values, where jobs that know nothing of each other can meet.
import { checkList, checkOwnKey } from '../base/checks.js';
import type { Deadline } from '../base/deadline.js';
import { statusTable } from '../base/generated/statuses.js';
import { decodeProc } from '../base/proc.js';
import { show } from '../base/show.js';
import type { WireInfo, WirePublished } from '../binding/addon.js';
import { decodeTyped } from '../codec/decode.js';
import { directive, without } from '../codec/directives.js';
import type { Encoder } from '../codec/encode.js';
import type { PublishedData } from '../codec/structs.js';
import type { TypeName } from '../codec/values.js';
import { eitherHas, launcherHas } from '../quirks/index.js';
import type { Runtime } from '../runtime/runtime.js';
import { waitFor } from '../runtime/waits.js';
import { inAnswerTurn } from './queries.js';

/** What `lookup` found: the value, its C type and who published it. */
export interface Published extends PublishedData {
  readonly type: TypeName;
}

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

/** Some or none of the keys' values. */
async function lookUpAll(
  runtime: Runtime,
  keys: string[],
  info: WireInfo[],
  deadline: Deadline,
): Promise<WirePublished[]> {
  const waits = directive(info, 'PMIX_WAIT') !== undefined;
  const oneByOne = async () =>
    (
      await Promise.all(keys.map((key) => lookUpAll(runtime, [key], without(info, 'PMIX_WAIT'), deadline)))
    ).flat();
  // A partial answer can lose its values on the way, and one that may be read only once would then be gone.
  const mayLose = keys.length > 1 && eitherHas('partialLookupLosesValues');
  if (mayLose && !waits && launcherHas('answersPartialLookups')) return oneByOne();
  const ask = () => runtime.calls.start('lookup', [keys, info]);
  const { status, payload } = await (waits
    ? waitFor(ask(), deadline)
    : inAnswerTurn(runtime, deadline, ask, { isRepeatable: true }));
  const { PMIX_ERR_PARTIAL_SUCCESS: some, PMIX_ERR_UNPACK_READ_PAST_END_OF_BUFFER: cutShort } = statusTable;
  if (mayLose && !payload?.length && (status === some || status === cutShort)) return oneByOne();
  if (status === 0 || status === some || status === statusTable.PMIX_ERR_NOT_FOUND) return payload ?? [];
  throw deadline.error(status);
}

/** What was found, in the order of `keys`. Finding nothing is an error. */
export async function lookup(
  runtime: Runtime,
  keys: string[],
  info: WireInfo[],
  deadline: Deadline,
): Promise<Published[]> {
  const payload = await lookUpAll(runtime, keys, info, deadline);
  const byKey = new Map(payload.map((entry) => [entry[1], entry]));
  const found = keys.flatMap((key) => {
    const entry = byKey.get(key);
    if (!entry) return [];
    const { type, value } = decodeTyped(entry[2]);
    return { proc: decodeProc(entry[0]), key, value, type };
  });
  if (found.length > 0) return found;
  const detail = `Nothing is published as ${show(keys)} in this range. PMIX_WAIT waits until it is.`;
  throw deadline.error('PMIX_ERR_NOT_FOUND', detail);
}
