// Commit sends every key that was ever put, so all rounds of allgather share two keys. Nobody can be two
// rounds ahead of a reader, because the fence in between needs that reader.
import { hash } from 'node:crypto';
import { hostname } from 'node:os';
import type { CallOptions } from '../base/deadline.js';
import { PmixError } from '../base/errors.js';
import { scopes } from '../base/generated/constants.js';
import { decodeProc, encodeProc, type Proc, type ProcLike } from '../base/proc.js';
import { show } from '../base/show.js';
import { checkKey } from '../base/text.js';
import { native, type WireArray, type WireInfo, type WireProc, type WireValue } from '../binding/addon.js';
import type { Directives } from '../codec/attributes.js';
import { decodeValue } from '../codec/decode.js';
import { directive, infoArray, without } from '../codec/directives.js';
import { encodeDirectives, Encoder } from '../codec/encode.js';
import { typeCodes } from '../codec/types.js';
import type { Input, Typed, Value } from '../codec/values.js';
import { losesResizedValues } from '../compat/ds21.js';
import { dropsCollectedData, jobsFetchApart, pastTheCache, waysToRead } from '../compat/get.js';
import { readApart, readMany, valueOrThrow, type Found, type Wanted } from '../role/get.js';
import { unwrap, type Wait } from '../runtime/calls.js';
import { collective } from '../runtime/lanes.js';
import { sizeOf } from '../runtime/message-size.js';
import { commit, put } from '../runtime/puts.js';
import type { Client } from './client.js';
import { partyOf, startFence, type Party } from './fence.js';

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

/** Who takes part in a series of allgathers. */
export interface Circle {
  /** Whom to fence with. */
  procs: readonly WireProc[];
  /** Whose values to return, in order. */
  members: readonly Proc[];
  /** The member that this process is. */
  self: Proc;
  /** The member on this node that reads for the others there. All members have one, or none has. */
  reader?: Promise<WireProc> | undefined;
}

const digest = (text: string) => hash('sha1', text, 'base64url').slice(0, 16);

/** A value travels as the first entry of an info array, under a key that names the round. */
const entryOf = (found: Found) =>
  typeof found === 'number' ? undefined : ((found[1] as WireArray)[1]?.[0] as WireInfo | undefined);

/** The second entry, where it matters, is the name of the sender's node. */
const nodeOf = (found: Found) => ((found as WireValue)[1] as WireArray)[1]?.[1] as WireInfo | undefined;

function mismatch(wanted: Wanted, found: Found, stamp: string): PmixError {
  valueOrThrow(found, wanted, 'allgather');
  const detail =
    `This is round and key ${show(stamp)} here, but ${show(entryOf(found)?.[0])} at ` +
    `${String(decodeProc(wanted.proc))}. All members have to make the same allgather calls in the same order.`;
  return new PmixError('PMIX_ERR_BAD_PARAM', { operation: 'allgather', detail });
}

/** Tries each way of reading on the members whose value is still that of an earlier round. */
async function readRound(
  wanted: readonly Wanted[],
  stamp: string,
  ways = [...waysToRead()],
): Promise<Found[]> {
  const found: Found[] = [];
  let stale = [...wanted.keys()];
  // Gets to one peer share a request, and the first that these meet may be older than the fence.
  for (const way of [...ways, ...ways]) {
    const asked = stale.map((index) => wanted[index]!);
    for (const [at, result] of (await readMany(asked, way)).entries()) found[stale[at]!] = result;
    stale = stale.filter((index) => entryOf(found[index]!)?.[0] !== stamp);
    if (stale.length === 0) return found;
  }
  throw mismatch(wanted[stale[0]!]!, found[stale[0]!]!, stamp);
}

const readOwnJobFirst = (
  nspace: string,
  wanted: readonly Wanted[],
  stamp: string,
  meet: () => Promise<unknown>,
) =>
  readApart(
    wanted,
    ({ proc }) => proc[0] === nspace,
    (part, own) => (own ? readRound(part, stamp).finally(meet) : readRound(part, stamp)),
  );

/** Above this, a round's values are not worth storing a second time. */
const maxRelayedBytes = 2 ** 20;

/**
 * One member on each node reads all values and puts them as one, so the server answers two gets for each
 * member instead of one for each pair. A relay of another length tells the others to read for themselves.
 */
async function readThrough(
  reader: WireProc,
  self: WireProc,
  wanted: readonly Wanted[],
  stamp: string,
  meet: () => Promise<unknown>,
): Promise<Found[]> {
  const attribute = { ...wanted[0]!.attribute, key: `${wanted[0]!.attribute.key}.all` };
  const share = (values: readonly Found[]) => {
    const all = infoArray(values.map((value) => ['value', 0, value as WireValue]));
    put(scopes.PMIX_LOCAL, attribute.key, infoArray([[stamp, 0, all]]));
  };
  if (reader[1] !== self[1]) {
    await meet();
    const [relay] = await readRound([{ proc: reader, attribute }], stamp, [pastTheCache('PMIX_LOCAL')]);
    const entries = ((entryOf(relay!)![2][1] as WireArray | null)?.[1] ?? []) as WireInfo[];
    return entries.length === wanted.length ? entries.map((entry) => entry[2]) : readRound(wanted, stamp);
  }
  let shared = false;
  try {
    const found = await readRound(wanted, stamp);
    if (sizeOf(found) <= maxRelayedBytes) {
      share(found);
      shared = true;
    }
    return found;
  } finally {
    if (!shared) share([infoArray([])]);
    await commit('allgather');
    await meet();
  }
}

/** One round, for a caller whose turn it is in the party's lane. */
export async function gatherRound(
  circle: Circle,
  { members: procs, lane }: Party,
  key: string,
  value: WireValue,
  info: readonly WireInfo[],
): Promise<Value[]> {
  // The process counts, through all its threads and inits, since the other members go on counting.
  const series = digest(lane);
  const round = native.count(series, 0);
  const slot = `node.allgather.${series}.${losesResizedValues() ? round : round % 2}`;
  const stamp = `${round} ${key.length > 100 ? digest(key) : key}`;
  const entries: WireInfo[] = [[stamp, 0, value]];
  const collects = directive(info, 'PMIX_COLLECT_DATA') ?? true;
  if (!collects || dropsCollectedData(procs)) entries.push(['node', 0, [typeCodes.string, hostname()]]);
  put(scopes.PMIX_GLOBAL, slot, infoArray(entries));
  await commit('allgather');
  const collecting = [
    ...encodeDirectives({ PMIX_COLLECT_DATA: collects }),
    ...without(info, 'PMIX_COLLECT_DATA'),
  ];
  const everyone = () => circle.members.map((member) => encodeProc(member));
  native.count(series, 1);
  unwrap(await startFence(procs, collecting, everyone), 'allgather');
  const attribute = { name: key, key: slot, types: undefined };
  const wanted = circle.members.map((member) => ({ proc: encodeProc(member), attribute }));
  const meet = async () => unwrap(await startFence(procs, [], everyone), 'allgather');
  const { self, reader } = circle;
  let found: Found[];
  if (reader) found = await readThrough(await reader, encodeProc(self), wanted, stamp, meet);
  else if (jobsFetchApart(procs)) found = await readOwnJobFirst(self.nspace, wanted, stamp, meet);
  else found = await readRound(wanted, stamp);
  // Nobody may end while another node has yet to fetch its value.
  if (!reader && new Set(found.map((result) => nodeOf(result)?.[2][1])).size > 1) await meet();
  return found.map((result) => decodeValue(entryOf(result)![2]));
}

export function allgather(
  circle: Circle,
  key: string,
  value: WireValue,
  info: readonly WireInfo[],
  wait: Wait,
): Promise<Value[]> {
  const party = partyOf(circle.procs);
  return collective(party.lane, wait, () => gatherRound(circle, party, key, value, info));
}

/** `allgather` with a user's arguments. */
export async function checkedAllgather<V extends Input>(
  client: Client,
  circle: Circle,
  [key, value, directives, options]: [string, V, Directives | undefined, CallOptions | undefined],
): Promise<Gathered<V>[]> {
  const encoded = new Encoder().value(value, `The value of '${checkKey(key)}'`);
  const info = encodeDirectives(directives);
  const wait = client.begin('allgather', info, options, key);
  return (await allgather(circle, key, encoded, info, wait)) as Gathered<V>[];
}

/** Below this many ranks, the relay's second fence costs more than it saves. */
const fewestToRelay = 8;

/** All ranks of the client's job. */
export function circleOfJob(client: Client, members: readonly Proc[]): Circle {
  const procs = [encodeProc(client.job)];
  const { self } = client;
  if (members.length < fewestToRelay || losesResizedValues()) return { procs, members, self };
  const reader = client.get(client.job, 'PMIX_LOCAL_PEERS', { PMIX_OPTIONAL: true }).then(
    (ranks): WireProc => [self.nspace, Math.min(...ranks.split(',').map(Number))],
    () => encodeProc(self),
  );
  return { procs, members, self, reader };
}
