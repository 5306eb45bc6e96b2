// Fences, and allgather on top of them.
import { hash } from 'node:crypto';
import type { WireArray, WireInfo, WireProc, WireValue } from '../native.js';
import { uncompressed } from '../compat/values.js';
import { start, unwrap, type Wait } from '../core/calls.js';
import { canonicalProcs, collective, laneOfProcs } from '../core/collectives.js';
import { decodeValue } from '../core/decode.js';
import { encodeDirectives } from '../core/encode.js';
import { PmixError } from '../core/errors.js';
import { scopes } from '../core/generated/constants.js';
import { readMany, readOne, valueOrThrow, type Found, type Wanted } from '../core/get.js';
import { onRestart } from '../core/lifecycle.js';
import { encodeProc, type Proc, type ProcLike } from '../core/proc.js';
import { show } from '../core/show.js';
import { typeCodes } from '../core/types.js';
import type { Input, Typed, Value } from '../core/values.js';
import { commit, put } from './puts.js';

/** What a value that was put reads as on the other side. */
// prettier-ignore
export type Gathered<V extends Input> =
  V extends string ? string
  : V extends number ? number
  : V extends bigint ? bigint
  : V extends boolean ? boolean
  : V extends Uint8Array ? Uint8Array
  : V extends Typed ? Value
  : V extends ProcLike ? Proc
  : V extends ReadonlyArray<infer Item extends string | number | bigint | boolean | Proc> ? Gathered<Item>[]
  : Value;

export async function fence(
  procs: readonly WireProc[],
  info: readonly WireInfo[],
  wait: Wait,
): Promise<void> {
  const members = canonicalProcs(procs);
  unwrap(await collective(laneOfProcs(members), wait, () => start('fence', [members, info])), wait.operation);
}

/** Who takes part in a series of allgathers. */
export interface Circle {
  /** Whom to fence with. */
  procs: readonly WireProc[];
  /** Whose values to return, in order. */
  members: readonly Proc[];
}

const allSeries = new Map<string, { name: string; rounds: number }>();
onRestart(() => allSeries.clear());

/** The allgathers among one set of processes, which all of them count alike. */
function seriesOf(lane: string) {
  const series = allSeries.get(lane) ?? { name: hash('sha1', lane, 'base64url').slice(0, 16), rounds: 0 };
  allSeries.set(lane, series);
  return series;
}

/** Stamps tell this round's value from the one that was under the same key two rounds ago. */
function unstamp(found: Found, stamp: string): WireValue | { stamp: unknown } {
  if (typeof found === 'number' || found[0] !== typeCodes.array) return { stamp: undefined };
  const [given, value] = (found[1] as WireArray)[1] as [WireValue, WireValue];
  const theirs = uncompressed(given)[1];
  return theirs === stamp ? value : { stamp: theirs };
}

/**
 * Commit sends every key that was ever put, so all rounds share two keys. Nobody can be two rounds ahead of
 * a reader, because the fence in between needs that reader.
 */
export function allgather(
  circle: Circle,
  key: string,
  value: WireValue,
  info: readonly WireInfo[],
  wait: Wait,
): Promise<Value[]> {
  const procs = canonicalProcs(circle.procs);
  const lane = laneOfProcs(procs);
  return collective(lane, wait, async () => {
    const series = seriesOf(lane);
    const round = series.rounds++;
    const slot = `node.allgather.${series.name}.${round % 2}`;
    const stamp = `${round} ${key}`;
    put(scopes.PMIX_GLOBAL, slot, [typeCodes.array, [typeCodes.value, [[typeCodes.string, stamp], value]]]);
    await commit('allgather');
    const collecting = [...encodeDirectives({ PMIX_COLLECT_DATA: true }), ...info];
    unwrap(await start('fence', [procs, collecting]), 'allgather');

    const attribute = { name: key, key: slot, types: undefined };
    const wanted = circle.members.map((member): Wanted => ({ proc: encodeProc(member), attribute }));
    const values: Value[] = [];
    for (const [index, cached] of (await readMany(wanted, [])).entries()) {
      let read = unstamp(cached, stamp);
      if ('stamp' in read) {
        const fresh = await readOne(wanted[index]!, encodeDirectives({ PMIX_GET_REFRESH_CACHE: true }));
        read = unstamp(valueOrThrow(fresh, wanted[index]!, 'allgather'), stamp);
      }
      if ('stamp' in read) {
        const detail =
          `This is round and key ${show(stamp)} here, but ${show(read.stamp)} at ${String(circle.members[index])}. ` +
          'All members have to make the same allgather calls in the same order.';
        throw new PmixError('PMIX_ERR_BAD_PARAM', { operation: 'allgather', detail });
      }
      values.push(decodeValue(read));
    }
    return values;
  });
}
