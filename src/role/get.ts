// Reading values: one, or many in one crossing to libpmix.
import { PmixError } from '../base/errors.js';
import { statusTable } from '../base/generated/statuses.js';
import { checkList, decodeProc, encodeProc } from '../base/proc.js';
import { show } from '../base/show.js';
import type { WireInfo, WireProc, WireValue } from '../binding/addon.js';
import { attributeOf, type Attribute } from '../codec/attributes.js';
import { directive } from '../codec/directives.js';
import { encodeDirectives } from '../codec/encode.js';
import { inGetOrder, needsBlockingGet, pastTheCache, startGet } from '../compat/get.js';
import { libraryHas } from '../quirks/index.js';
import { start, type Outcome } from '../runtime/calls.js';
import { translateProc } from '../runtime/groups.js';

export interface Wanted {
  proc: WireProc;
  attribute: Attribute;
}

/** A value, or the status that says why there is none. */
export type Found = WireValue | number;

export const encodeWanted = (proc: unknown, key: unknown): Wanted => ({
  proc: translateProc(encodeProc(proc)),
  attribute: attributeOf(key),
});

export function encodeRequests(requests: unknown): Wanted[] {
  const procs = new Map<unknown, WireProc>();
  return Array.from(checkList(requests, 'getMany', '[proc, key] pairs'), (request) => {
    if (!Array.isArray(request)) throw new TypeError(`getMany takes [proc, key] pairs; got ${show(request)}`);
    let proc = procs.get(request[0]);
    if (!proc) procs.set(request[0], (proc = translateProc(encodeProc(request[0]))));
    return { proc, attribute: attributeOf(request[1]) };
  });
}

export function encodeGetDirectives(directives: unknown): WireInfo[] {
  const info = encodeDirectives(directives);
  for (const name of ['PMIX_GET_POINTER_VALUES', 'PMIX_GET_STATIC_VALUES'] as const) {
    if (directive(info, name) !== undefined) {
      throw new TypeError(`${name} is about C's memory, and JavaScript always gets a copy. Leave it out`);
    }
  }
  return inGetOrder(info);
}

const found = ({ status, payload }: Outcome<WireValue | null>): Found =>
  status === 0 && payload ? payload : status || statusTable.PMIX_ERROR;

let underWay = 0;
let begun = 0;

export async function readOne({ proc, attribute }: Wanted, info: readonly WireInfo[]): Promise<Found> {
  const get = (directives: readonly WireInfo[]) => startGet(proc, attribute, directives);
  if (directive(info, 'PMIX_GET_REFRESH_CACHE') && !attribute.key.startsWith('pmix')) {
    const { status } = await get(pastTheCache('PMIX_LOCAL'));
    if (status !== 0) await get(pastTheCache('PMIX_REMOTE'));
  }
  const started = get(info);
  const [accompanied, turn] = [underWay++ > 0, ++begun];
  const result = found(await started);
  underWay--;
  if (result !== statusTable.PMIX_ERR_NOT_FOUND || (!accompanied && turn === begun)) return result;
  // Gets to one peer share one request, whose answer can be older than the commit of the other key.
  return found(await get(info));
}

/** A process that has ended fails the call, so that status stands for those after it too. */
async function readInTurn(wanted: readonly Wanted[], info: readonly WireInfo[]): Promise<Found[]> {
  const results: Found[] = [];
  for (const one of wanted) {
    const last = results.at(-1);
    results.push(last === statusTable.PMIX_ERR_PROC_ABORTED ? last : await readOne(one, info));
  }
  return results;
}

export async function readMany(wanted: readonly Wanted[], info: readonly WireInfo[]): Promise<Found[]> {
  if (
    libraryHas('sharedGetIsFreedTwice') ||
    wanted.some(({ proc, attribute }) => needsBlockingGet(proc, attribute.name, info))
  )
    return readInTurn(wanted, info);
  const places = new Map<WireProc, number>();
  const indexes = wanted.map(({ proc }) => places.get(proc) ?? places.set(proc, places.size).size - 1);
  const args = [[...places.keys()], indexes, wanted.map(({ attribute }) => attribute.key), info];
  const started = start<Found[]>('getMany', args, () => [...places.keys()]);
  underWay++;
  begun++;
  const { status, payload: results } = await started;
  underWay--;
  // The process that has ended may be one that has answered.
  if (status === statusTable.PMIX_ERR_PROC_ABORTED) return readInTurn(wanted, info);
  if (status !== 0) return wanted.map(() => status);
  for (let index = 0; index < results.length; index++) {
    if (results[index] !== statusTable.PMIX_ERR_NOT_FOUND) continue;
    results[index] = await readOne(wanted[index]!, info);
    // The call fails on this one, and asking again for each of the others would only delay that.
    if (typeof results[index] === 'number') break;
  }
  return results;
}

/** Reads those that are `chosen` and then the others, and returns the results in the order of `wanted`. */
export async function readApart(
  wanted: readonly Wanted[],
  isChosen: (one: Wanted) => boolean,
  read: (part: readonly Wanted[], chosen: boolean) => Promise<Found[]>,
): Promise<Found[]> {
  const marks = wanted.map(isChosen);
  if (!marks.includes(true)) return read(wanted, false);
  const partOf = (mark: boolean) => wanted.filter((_, at) => marks[at] === mark);
  const chosen = (await read(partOf(true), true)).reverse();
  const others = (await read(partOf(false), false)).reverse();
  return marks.map((mark) => (mark ? chosen : others).pop()!);
}

export function valueOrThrow(result: Found, { proc, attribute }: Wanted, operation: string): WireValue {
  if (typeof result !== 'number') return result;
  const missing = result === statusTable.PMIX_ERR_NOT_FOUND;
  const hint = attribute.key.startsWith('pmix')
    ? "Job-wide attributes are read from the job's wildcard, and a launcher need not provide every attribute."
    : 'A value can be read once its owner has put and committed it; a fence makes sure of that.';
  const detail = missing ? `${String(decodeProc(proc))} has no ${show(attribute.name)}. ${hint}` : undefined;
  throw new PmixError(result, { operation, detail });
}
