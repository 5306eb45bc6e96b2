// Reading thousands of one process's values.
import { ranks } from '../base/generated/constants.js';
import type { WireInfo, WireValue } from '../binding/addon.js';
import { allCached, listsAllValues } from '../compat/get.js';
import { start } from '../runtime/calls.js';
import { readMany, readOne, type Found, type Wanted } from './get.js';

/** libpmix searches a process's keys one by one. From this many on, reading them all at once is quicker. */
const fewestToSelect = 2000;

/** The places in `wanted` of each process's own keys, for the processes of which many are wanted. */
function crowdsIn(wanted: readonly Wanted[]): number[][] {
  const byProc = new Map<string, number[]>();
  for (const [at, { proc, attribute }] of wanted.entries()) {
    if (proc[1] > ranks.PMIX_RANK_VALID || attribute.key.startsWith('pmix')) continue;
    const name = `${proc[1]} ${proc[0]}`;
    (byProc.get(name) ?? byProc.set(name, []).get(name)!).push(at);
  }
  return [...byProc.values()].filter((places) => places.length >= fewestToSelect);
}

/** Like `readMany`. What the answer for all keys lacks is read key by key. */
export async function readBulk(wanted: readonly Wanted[], info: readonly WireInfo[]): Promise<Found[]> {
  const crowds =
    info.length === 0 && wanted.length >= fewestToSelect && listsAllValues() ? crowdsIn(wanted) : [];
  if (crowds.length === 0) return readMany(wanted, info);
  const results = new Array<Found | null>(wanted.length).fill(null);
  const cached = allCached();
  const select = async (places: number[]) => {
    const [first, keys] = [wanted[places[0]!]!, places.map((at) => wanted[at]!.attribute.key)];
    // The answer to one get brings all of a process's values into the cache.
    const fetched = await readOne(first, info);
    const { payload } = await start<Array<WireValue | null> | null>('getSelection', [
      first.proc,
      keys,
      cached,
    ]);
    payload?.forEach((value, index) => (results[places[index]!] = value));
    results[places[0]!] = fetched;
  };
  await Promise.all(crowds.map(select));
  const rest = wanted.filter((_, at) => results[at] === null);
  const others = rest.length > 0 ? (await readMany(rest, info)).reverse() : [];
  return results.map((result) => result ?? others.pop()!);
}
