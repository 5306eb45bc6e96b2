// Commit sends every key that was ever put, so all rounds of allgather share two keys. Nobody can be two
// rounds ahead of a reader, because the fence in between needs that reader.
import { hash } from 'node:crypto';
import { hostname } from 'node:os';
import { checkKey } from '../base/checks.js';
import type { CallOptions, Deadline } from '../base/deadline.js';
import { delays } from '../base/delays.js';
import { PmixError } from '../base/errors.js';
import { scopes } from '../base/generated/constants.js';
import {
  decodeProc,
  encodeProc,
  encodeProcs,
  type Proc,
  type ProcLike,
  type WireProc,
} from '../base/proc.js';
import { show } from '../base/show.js';
import { poll } from '../base/timers.js';
import { native, type WireInfo, type WireValue } from '../binding/addon.js';
import type { Directives, Info, Received } from '../codec/attributes.js';
import { decodeValue } from '../codec/decode.js';
import { directive, replacing } from '../codec/directives.js';
import { encodeDirectives, Encoder } from '../codec/encode.js';
import { entriesOf, infoArray, textEntry } from '../codec/types.js';
import type { Input, Typed, Value, ValueOfType } from '../codec/values.js';
import { launcherHas, serverHas } from '../quirks/index.js';
import { collectingCanOverflow, losesResizedValues } from '../quirks/stores.js';
import {
  fromOtherNode,
  Gets,
  pastTheCache,
  readApart,
  valueOrThrow,
  type Found,
  type Wanted,
} from '../role/get.js';
import { fetchFromOwner, Neighbours } from '../role/neighbours.js';
import { sizeOnWire } from '../runtime/message-size.js';
import type { Runtime } from '../runtime/runtime.js';
import { collectiveFailure, type Party } from './attendance.js';
import { Board, noteOf } from './board.js';
import { partyOf, startFence } from './fence.js';
import type { Member } from './members.js';
import type { Sheet } from './sheet.js';

/** What a value that was put reads as on the other side. */
// prettier-ignore
export type Gathered<V extends Input> =
  V extends string ? string
  : V extends number ? number
  : V extends bigint ? bigint
  : V extends boolean ? boolean
  : V extends Uint8Array ? Uint8Array
  : V extends BigInt64Array | BigUint64Array ? bigint[]
  : V extends NodeJS.TypedArray ? number[]
  : V extends Typed<infer Type> ? ValueOfType<Type>
  : V extends Received ? Info
  : V extends ProcLike ? Proc
  : readonly Input[] extends V ? readonly Value[]
  : V extends ReadonlyArray<infer Item extends Input> ? Gathered<Item>[]
  : Value;

/** Who takes part in a series of allgathers. */
export interface Gathering {
  runtime: Runtime;
  /** Whom to fence with. */
  party: Party;
  /** Whose values to return, in order. */
  members: readonly Proc[];
  /** Names its keys, and the count of its rounds. */
  series: string;
  /** The member on this node that reads for the others there. All members have one, or none has. */
  reader?: WireProc | undefined;
  /** All members have one, or none has. */
  board?: Board | undefined;
}

const digest = (text: string) => hash('sha1', text, 'base64url').slice(0, 16);

export function gatheringOf(runtime: Runtime, members: readonly Proc[]): Gathering {
  const party = partyOf(runtime, encodeProcs(members));
  return { runtime, party, members, series: digest(party.lane) };
}

/** A value travels as the first entry of an info array, under a key that names the round. */
const entryOf = (found: Found) => (typeof found === 'number' ? undefined : entriesOf(found)?.[0]);

/** The second entry, where it matters, is the name of the sender's node. */
const nodeOf = (found: Found) => entriesOf(found as WireValue)?.[1];

function outOfStep(here: string, there: string, member: Proc): PmixError {
  const detail =
    `This is ${here} here, but ${there} at ${String(member)}. ` +
    'All members have to make the same allgather calls in the same order.';
  return new PmixError('PMIX_ERR_BAD_PARAM', { operation: 'allgather', detail });
}

function mismatch(wanted: Wanted, found: Found, stamp: string): PmixError {
  valueOrThrow(found, wanted, 'allgather');
  return outOfStep(`round and key ${show(stamp)}`, show(entryOf(found)?.[0]), decodeProc(wanted.proc));
}

/** The directives with which a value that was put again may be seen, cheapest first. */
function waysToRead(): WireInfo[][] {
  return [
    [],
    pastTheCache('PMIX_REMOTE'),
    // What a fence or a construct has collected hides a neighbour's later value from every other scope.
    pastTheCache('PMIX_LOCAL'),
    ...(launcherHas('fetchesFromOtherNodes') ? [fromOtherNode()] : []),
    encodeDirectives({ PMIX_GET_REFRESH_CACHE: true }),
  ];
}

/** Tries each way of reading on the members whose value is still that of an earlier round. */
async function readRound(
  runtime: Runtime,
  wanted: readonly Wanted[],
  stamp: string,
  ways = waysToRead(),
): Promise<Found[]> {
  const found: Found[] = [];
  let stale = [...wanted.keys()];
  const isComplete = async (read: (asked: Wanted[]) => Promise<Found[]>) => {
    const results = await read(stale.map((index) => wanted[index]!));
    for (const [at, result] of results.entries()) found[stale[at]!] = result;
    stale = stale.filter((index) => entryOf(found[index]!)?.[0] !== stamp);
    return stale.length === 0;
  };
  // A server's gets from one peer share a request, and the first that these meet may be older than the fence.
  for (const way of [...ways, ...ways])
    if (await isComplete((asked) => runtime.part(Gets).many(asked, way))) return found;
  // Another collective can have put an earlier round back, until its owner restores this one (undone-commit.c).
  const mayBeSetBack = (index: number) => {
    const [nspace, rank] = wanted[index]!.proc;
    const isEarlier = parseInt(entryOf(found[index]!)?.[0] ?? '') < parseInt(stamp);
    return isEarlier && !runtime.part(Neighbours).known(nspace)?.places.has(rank);
  };
  const askOwners = (asked: Wanted[]) => Promise.all(asked.map((one) => fetchFromOwner(runtime, one)));
  const isSettled = async () => !stale.every(mayBeSetBack) || (await isComplete(askOwners));
  await poll(isSettled, delays.restoredCommit, false);
  if (stale.length === 0) return found;
  throw mismatch(wanted[stale[0]!]!, found[stale[0]!]!, stamp);
}

/** Above this, a round's values are not worth storing a second time. */
const maxRelayedBytes = 2 ** 20;

/**
 * One member on each node reads all values and puts them as one, so the server answers two gets for each
 * member instead of one for each pair. A relay of another length tells the others to read for themselves.
 */
async function readThrough(
  runtime: Runtime,
  reader: WireProc,
  wanted: readonly Wanted[],
  stamp: string,
  meet: () => Promise<unknown>,
): Promise<Found[]> {
  const { puts, self } = runtime;
  const attribute = { ...wanted[0]!.attribute, key: `${wanted[0]!.attribute.key}.all` };
  const share = (values: readonly Found[]) => {
    const all = infoArray(values.map((value) => ['value', 0, value as WireValue]));
    puts.put(scopes.PMIX_LOCAL, attribute.key, infoArray([[stamp, 0, all]]));
  };
  if (reader[1] !== self.rank) {
    await meet();
    const [relay] = await readRound(runtime, [{ proc: reader, attribute }], stamp, [
      pastTheCache('PMIX_LOCAL'),
    ]);
    const entries = entriesOf(entryOf(relay!)![2]) ?? [];
    return entries.length === wanted.length
      ? entries.map((entry) => entry[2])
      : readRound(runtime, wanted, stamp);
  }
  let shared = false;
  try {
    const found = await readRound(runtime, wanted, stamp);
    if (sizeOnWire(found) <= maxRelayedBytes) {
      share(found);
      shared = true;
    }
    return found;
  } finally {
    if (!shared) share([infoArray([])]);
    await puts.commit('allgather');
    await meet();
  }
}

/** Undefined on all ranks if the values have to go through the server. */
async function gatherOnBoard(
  { runtime, party, members }: Gathering,
  board: Board,
  [key, own]: [string, Uint8Array | undefined],
  info: readonly WireInfo[],
  deadline: Deadline | undefined,
): Promise<Value[] | undefined> {
  await runtime.puts.commitIfNeeded('allgather');
  let read!: ReturnType<Board['post']>;
  const onEntry = (sheet: Sheet) => void (read = board.post(sheet, own));
  const { status } = await startFence(runtime, party, info, deadline, onEntry);
  if (status !== 0) throw collectiveFailure(runtime, party.procs, status, 'allgather');
  return read()?.map((note, rank) => {
    if (note?.[0] === key) return decodeValue(note[2]);
    throw outOfStep(`the key ${show(key)}`, note ? show(note[0]) : 'another call', members[rank]!);
  });
}

/** One round, for a caller whose turn it is in the party's lane. */
export async function gatherRound(
  gathering: Gathering,
  key: string,
  value: WireValue,
  info: readonly WireInfo[],
  deadline?: Deadline,
): Promise<Value[]> {
  const { runtime, party, members, series, reader, board } = gathering;
  // The process counts, through all its threads and inits, since the other members go on counting.
  const round = native.count(series, 0);
  const slot = `node.allgather.${series}.${losesResizedValues() ? round : round % 2}`;
  const stamp = `${round} ${key.length > 100 ? digest(key) : key}`;
  const entries: WireInfo[] = [[stamp, 0, value]];
  const spansJobs = party.procs.some(([nspace]) => nspace !== runtime.self.nspace);
  const collects = directive(info, 'PMIX_COLLECT_DATA') ?? !collectingCanOverflow();
  const needsFetching =
    !collects || launcherHas('dropsCollectedData') || (spansJobs && launcherHas('collectsOneJob'));
  if (needsFetching) entries.push(textEntry('node', hostname()));
  const put = () => runtime.puts.put(scopes.PMIX_GLOBAL, slot, infoArray(entries));
  // Any refusal comes before the first fence, so that the call can be made again.
  const note = board && noteOf(key, value);
  if (note) runtime.puts.checkRoom(scopes.PMIX_GLOBAL, slot, infoArray(entries));
  else put();
  const values = board && (await gatherOnBoard(gathering, board, [key, note], info, deadline));
  if (values) return values;
  if (note) put();
  await runtime.puts.commitIfNeeded('allgather');

  const attribute = { name: key, key: slot, types: undefined };
  const wanted = members.map((member) => ({ proc: encodeProc(member), attribute }));
  const meet = async (directives: readonly WireInfo[] = [], until?: Deadline) => {
    const { status } = await startFence(runtime, party, directives, until);
    if (status !== 0) throw collectiveFailure(runtime, party.procs, status, 'allgather');
  };
  native.count(series, 1);
  await meet(replacing(info, { PMIX_COLLECT_DATA: collects }), deadline);

  const read = (part: readonly Wanted[]) => readRound(runtime, part, stamp);
  let found: Found[];
  if (reader) found = await readThrough(runtime, reader, wanted, stamp, meet);
  else if (spansJobs && launcherHas('fetchesFromOtherNodes') && serverHas('sharedFetchDoublesSession')) {
    // The members of each job fetch each other's values before other jobs ask for them.
    const isOwn = ({ proc }: Wanted) => proc[0] === runtime.self.nspace;
    found = await readApart(wanted, isOwn, (part, own) => (own ? read(part).finally(meet) : read(part)));
  } else found = await read(wanted);
  // Nobody may end while another node has yet to fetch its value.
  if (!reader && new Set(found.map((result) => nodeOf(result)?.[2][1])).size > 1) await meet();
  return found.map((result) => decodeValue(entryOf(result)![2]));
}

/** `allgather` with a user's arguments. */
export async function checkedAllgather<V extends Input>(
  client: Member,
  gathering: Gathering,
  [key, value, directives, options]: [string, V, Directives | undefined, CallOptions | undefined],
): Promise<Gathered<V>[]> {
  const encoded = new Encoder().value(value, `The value of '${checkKey(key)}'`);
  const info = encodeDirectives(directives);
  const deadline = client.begin('allgather', info, options, key);
  const round = () => gatherRound(gathering, key, encoded, info, deadline);
  return (await client.runtime.lanes.collective(gathering.party.lane, deadline, round)) as Gathered<V>[];
}

/** Below this many ranks, the relay's second fence costs more than it saves. */
const fewestToRelay = 8;

/** All ranks of the client's job. */
export function gatheringOfJob(client: Member, members: readonly Proc[]): Gathering {
  const { runtime, self, job } = client;
  const here = runtime.part(Neighbours).known(job.nspace);
  const board =
    here && here.size > 1 && here.places.size === here.size ? new Board(here, self.rank) : undefined;
  const relays = members.length >= fewestToRelay && !losesResizedValues();
  const [first = self.rank] = here?.places.keys() ?? [];
  const reader = relays ? ([self.nspace, first] as const) : undefined;
  return { runtime, party: partyOf(runtime, [encodeProc(job)]), members, series: 'job', board, reader };
}
