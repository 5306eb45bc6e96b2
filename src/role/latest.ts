// libpmix keeps what it has read for good, in the client and in the server. So the first read of a peer after a
// collective fetches that peer's values again.
import { entryFor } from '../base/collections.js';
import type { Deadline } from '../base/deadline.js';
import { delays } from '../base/delays.js';
import { ranks } from '../base/generated/constants.js';
import { statusTable } from '../base/generated/statuses.js';
import { Mutex } from '../base/mutex.js';
import { decodeProc, nameOf, type WireProc } from '../base/proc.js';
import { atMost, poll } from '../base/timers.js';
import { native, type WireInfo, type WireValue } from '../binding/addon.js';
import { attributeKey } from '../codec/attributes.js';
import { directive, filledIn, without, withTimeLeft } from '../codec/directives.js';
import { encodeDirectives } from '../codec/encode.js';
import { launcherHas, libraryHas } from '../quirks/index.js';
import { isOfferedDs21, sharesStore } from '../quirks/stores.js';
import type { Groups } from '../runtime/groups.js';
import type { Runtime } from '../runtime/runtime.js';
import { needsCare, readAttribute } from './attributes.js';
import { Editions } from './editions.js';
import {
  fromOwnStore,
  Gets,
  isAboutLibrary,
  pastTheCache,
  readApart,
  type Found,
  type Wanted,
} from './get.js';
import { fetchFromOwner, Neighbours } from './neighbours.js';

/** Whether this is a value that a process puts, as opposed to an attribute. */
const isPut = ({ proc, attribute }: Wanted) =>
  proc[1] <= ranks.PMIX_RANK_VALID && !attribute.key.startsWith('pmix');

const isMissing = (found: Found) =>
  found === statusTable.PMIX_ERR_NOT_FOUND || found === statusTable.PMIX_ERR_TIMEOUT;

const wantsNoWait = (info: readonly WireInfo[]) =>
  !!(directive(info, 'PMIX_OPTIONAL') || directive(info, 'PMIX_IMMEDIATE'));

const mayWait = (info: readonly WireInfo[], deadline: Deadline) =>
  deadline.millisecondsLeft < Infinity && !wantsNoWait(info);

const localCid = attributeKey('PMIX_GROUP_LOCAL_CID');

/** For a get of what a member gave for a group: the one that the get names, or else the only one that both are in. */
function groupReaderFor(groups: Groups, wanted: Wanted, info: readonly WireInfo[], deadline: Deadline) {
  const contextId = directive(info, 'PMIX_GROUP_CONTEXT_ID');
  if (contextId === undefined && wanted.attribute.key !== localCid) return undefined;
  const member = decodeProc(wanted.proc);
  const fitting = [...groups.infos].filter(
    ([id, group]) =>
      (contextId === undefined ? id === (wanted.group ?? id) : contextId === group.contextId) &&
      groups.members.get(id)!.some((other) => other.equals(member)),
  );
  if (fitting.length <= 1) return fitting[0]?.[1].read;
  const detail = `${String(member)} is in ${fitting.length} groups with this process. Ask one with group.localCid.`;
  throw deadline.error('PMIX_ERR_BAD_PARAM', detail);
}

/** A collective. Those of one series follow each other on all members. */
export interface Meeting {
  series: string;
  /** How many the process had completed before it. */
  began: number;
}

export const beginMeeting = (series: string): Meeting => ({ series, began: native.count('meetings', 0) });

export class Latest {
  /** How many collectives the process's threads had completed when this one last looked. */
  #meetings = 0;
  /** The peers whose values have been fetched since. */
  readonly #current = new Set<string>();
  /** The members of that collective, if it brought their values to this node. */
  #collected: ReadonlySet<string> | readonly WireProc[] | undefined;
  /** Its series, if no other completed while it was under way. */
  #series: string | undefined;
  #hasCollected = false;
  readonly #fetches = new Map<string, Mutex>();
  readonly #gets: Gets;
  readonly #editions: Editions;
  readonly #hasPeers: boolean;
  readonly #sharesStore = sharesStore();

  constructor(private readonly runtime: Runtime) {
    this.#gets = runtime.part(Gets);
    this.#editions = runtime.part(Editions);
    this.#hasPeers = runtime.role === 'client' && !runtime.isAlone;
  }

  /** A collective has completed, and has brought the values of `collected` to this node. */
  met(meeting?: Meeting, collected?: readonly WireProc[]): void {
    const before = this.#series;
    const isNext = meeting?.began === this.#meetings;
    this.#catchUp(1);
    if (meeting && this.#meetings === meeting.began + 1) {
      this.#series = meeting.series;
      // A peer can have entered this one before one of another series, which has promised later values.
      if (meeting.began === 0 || (isNext && before === meeting.series)) this.#collected = collected;
    }
    this.#hasCollected ||= collected !== undefined;
  }

  /** The same, for a fence that was asked to collect. */
  fenced(meeting: Meeting, asked?: readonly WireProc[]): void {
    const arrives = ([job]: WireProc) => job === this.runtime.self.nspace || !launcherHas('collectsOneJob');
    this.met(meeting, asked && !launcherHas('dropsCollectedData') ? asked.filter(arrives) : undefined);
  }

  /** What a peer has put, which is there by now. */
  ofPeer(wanted: Wanted): Promise<Found> {
    this.#catchUp();
    return this.#read(wanted, []);
  }

  /** What `one` would give without directives, if libpmix has that at hand. */
  cached(wanted: Wanted): WireValue | null {
    const { proc } = wanted;
    if (this.runtime.puts.arePending || !(isPut(wanted) ? this.#isCurrent(wanted) : this.#isPlain(wanted)))
      return null;
    return native.getCached(proc[0], proc[1], wanted.attribute.key);
  }

  #isCurrent(wanted: Wanted): boolean {
    this.#catchUp();
    return (
      !this.#isOutdated(wanted.proc, []) &&
      !this.#editions.canBeSetBack(wanted.proc) &&
      !this.#isHidden(wanted)
    );
  }

  #isPlain(wanted: Wanted): boolean {
    return (
      wanted.attribute.key !== localCid && !needsCare(this.runtime, wanted, []) && !isAboutLibrary(wanted)
    );
  }

  async one(wanted: Wanted, given: readonly WireInfo[], deadline: Deadline): Promise<Found> {
    const read = groupReaderFor(this.runtime.groups, wanted, given, deadline);
    const inGroup = read && (await read(decodeProc(wanted.proc), wanted.attribute));
    if (inGroup !== undefined && (inGroup !== statusTable.PMIX_ERR_NOT_FOUND || !isPut(wanted)))
      return inGroup;
    if (!isPut(wanted))
      return needsCare(this.runtime, wanted, given)
        ? readAttribute(this.runtime, wanted, given)
        : this.#gets.one(wanted, given);
    this.#catchUp();
    if (mayWait(given, deadline)) return this.#whenPut(wanted, given, deadline);
    return this.#read(wanted, given);
  }

  async many(wanted: readonly Wanted[], given: readonly WireInfo[], deadline: Deadline): Promise<Found[]> {
    const isSpecial = (one: Wanted) =>
      groupReaderFor(this.runtime.groups, one, given, deadline) ??
      (!isPut(one) && needsCare(this.runtime, one, given));
    if (wanted.some(isSpecial)) return Promise.all(wanted.map((one) => this.one(one, given, deadline)));
    this.#catchUp();
    const waits = mayWait(given, deadline);
    const outdated = new Map<WireProc, Wanted>();
    for (const one of wanted) {
      if (!outdated.has(one.proc) && isPut(one) && this.#isOutdated(one.proc, given))
        outdated.set(one.proc, one);
    }
    await Promise.all(Array.from(outdated.values(), (one) => this.#fetch(one, given)));
    const info = this.#hasPeers ? without(given, 'PMIX_GET_REFRESH_CACHE') : given;
    const found = await readApart(
      wanted,
      (one) => this.#isHidden(one),
      (part, hidden) => this.#gets.many(part, hidden ? fromOwnStore(info) : waits ? atOnce(info) : info),
    );
    for (const [at, one] of wanted.entries()) {
      const result = found[at]!;
      if (typeof result !== 'number') {
        // Its owner's first key was not there to fetch.
        const isUnfetched = outdated.has(one.proc) && this.#isOutdated(one.proc, info);
        if (isUnfetched || (isPut(one) && this.#editions.canBeSetBack(one.proc)))
          found[at] = await this.#read(one, info);
      } else if (isMissing(result) && (waits || isOfferedDs21()))
        found[at] = await this.one(one, info, deadline);
      // The call fails on this one.
      if (typeof found[at] === 'number') break;
    }
    return found;
  }

  /** Many values that one process has put, as far as one look at all of them gives them. `first` has the first key. */
  async select(first: Wanted, keys: string[], deadline: Deadline): Promise<Array<WireValue | null>> {
    // The answer to one get brings all of a process's values into the cache.
    if (typeof (await this.one(first, [], deadline)) === 'number') return [];
    const mayHide = this.#hasCollected && this.#sharesStore;
    return mayHide || !this.#isCurrent(first) ? [] : this.#gets.select(first.proc, keys);
  }

  #catchUp(more = 0): void {
    const meetings = native.count('meetings', more);
    if (meetings === this.#meetings) return;
    this.#meetings = meetings;
    this.#current.clear();
    this.#collected = this.#series = undefined;
  }

  #isOutdated(proc: WireProc, info: readonly WireInfo[]): boolean {
    if (!this.#hasPeers || this.#isSelf(proc)) return false;
    return (
      !!directive(info, 'PMIX_GET_REFRESH_CACHE') || (this.#meetings > 0 && !this.#current.has(nameOf(proc)))
    );
  }

  #isSelf([nspace, rank]: WireProc): boolean {
    return rank === this.runtime.self.rank && nspace === this.runtime.self.nspace;
  }

  /** Whether what a fence once collected into shared memory may hide the later value in this process's store. */
  #isHidden(wanted: Wanted): boolean {
    if (!this.#hasCollected || !isPut(wanted) || !this.#sharesStore) return false;
    return this.#isSelf(wanted.proc)
      ? this.runtime.puts.wasReplaced(wanted.attribute.key) && libraryHas('collectedHidesOwnPut')
      : this.#current.has(nameOf(wanted.proc));
  }

  async #read(wanted: Wanted, given: readonly WireInfo[]): Promise<Found> {
    if (!this.#hasPeers) return this.#gets.one(wanted, given);
    let info = given;
    if (this.#isOutdated(wanted.proc, given)) {
      const fetched = await this.#fetch(wanted, given);
      info = without(given, 'PMIX_GET_REFRESH_CACHE');
      if (typeof fetched === 'object' && info.length === 0) return fetched;
    }
    if (this.#editions.canBeSetBack(wanted.proc)) {
      const restored = await this.#editions.restored(wanted);
      if (!isMissing(restored)) return restored;
    }
    if (this.#isHidden(wanted)) {
      const own = await this.#gets.one(wanted, fromOwnStore(info));
      if (typeof own !== 'number') return own;
    }
    const found = await this.#gets.one(wanted, info);
    // With PMIX_OPTIONAL, that is libpmix's word for a job of which it has read nothing yet.
    if (found === statusTable.PMIX_ERR_INVALID_NAMESPACE && wantsNoWait(info))
      return statusTable.PMIX_ERR_NOT_FOUND;
    return isMissing(found) ? this.#besideDs21(wanted, found) : found;
  }

  /** The server would wake a get at any commit, and hold up this process's other gets from that peer meanwhile. */
  async #whenPut(wanted: Wanted, given: readonly WireInfo[], deadline: Deadline): Promise<Found> {
    const owner = decodeProc(wanted.proc);
    let found: Found = statusTable.PMIX_ERR_TIMEOUT;
    let hasEnded = false;
    const look = async () => {
      const wasOver = hasEnded;
      found = await this.#read(wanted, this.#hasPeers ? atOnce(given) : withTimeLeft(given, deadline));
      if (isMissing(found) && this.#hasPeers && !(await this.#isNeighbour(wanted.proc)))
        found = (await this.#fetch(wanted, encodeDirectives({ PMIX_GET_REFRESH_CACHE: true })))!;
      if (!isMissing(found)) return true;
      found = wasOver ? statusTable.PMIX_ERR_PROC_ABORTED : statusTable.PMIX_ERR_TIMEOUT;
      return wasOver || !!deadline.signal?.aborted;
    };
    if (await look()) return found;
    const stopWatching = this.#hasPeers
      ? this.runtime.deaths.watch(
          () => [owner],
          () => (hasEnded = true),
        )
      : undefined;
    // The caller's wait keeps Node alive.
    await poll(look, deadline.millisecondsLeft, false).finally(stopWatching);
    return found;
  }

  async #isNeighbour([nspace, rank]: WireProc): Promise<boolean> {
    return (await this.runtime.part(Neighbours).of(nspace))?.places.has(rank) ?? false;
  }

  /** Replaces this process's copy of all that the owner has put. Gets from one peer share a request, so these take turns. */
  #fetch(wanted: Wanted, info: readonly WireInfo[]): Promise<Found | undefined> {
    const name = nameOf(wanted.proc);
    const turns = entryFor(this.#fetches, name, () => new Mutex(() => this.#fetches.delete(name)));
    return turns.run(async () => {
      if (!this.#isOutdated(wanted.proc, info)) return undefined;
      const meetings = this.#meetings;
      const found = (await this.#isNeighbour(wanted.proc))
        ? await this.#fromHere(wanted)
        : await this.#editions.unlessSetBack(wanted, await this.#fromAfar(wanted, info));
      if (typeof found !== 'number' && meetings === this.#meetings) this.#current.add(name);
      return found;
    });
  }

  async #fromServer(wanted: Wanted, scope: 'PMIX_LOCAL' | 'PMIX_REMOTE'): Promise<Found> {
    const found = await this.#gets.one(wanted, pastTheCache(scope));
    // That is the end of an earlier get from the same peer, whose request this one had to share.
    return found === statusTable.PMIX_ERR_TIMEOUT ? this.#gets.one(wanted, pastTheCache(scope)) : found;
  }

  async #fromHere(wanted: Wanted): Promise<Found> {
    const found = await this.#fromServer(wanted, 'PMIX_LOCAL');
    return isMissing(found) ? this.#besideDs21(wanted, found) : found;
  }

  async #fromAfar(wanted: Wanted, info: readonly WireInfo[]): Promise<Found> {
    const copy = await this.#fromServer(wanted, 'PMIX_REMOTE');
    const isThere = typeof copy !== 'number';
    const isTrusted =
      !directive(info, 'PMIX_GET_REFRESH_CACHE') && !this.#sharesStore && this.#wasCollected(wanted.proc);
    if (isThere ? isTrusted : wantsNoWait(info) && !(this.#hasCollected && this.#sharesStore)) return copy;
    const patience = isThere && launcherHas('endedNodeIsSilent') ? delays.slurmSilence : Infinity;
    const later = await atMost(patience, fetchFromOwner(this.runtime, wanted));
    // A launcher can forget a node's values once its processes have ended. The copy here is then all there is.
    return later !== undefined && typeof later !== 'number' ? later : copy;
  }

  #wasCollected([nspace, rank]: WireProc): boolean {
    const given = this.#collected ?? [];
    const names = (this.#collected = 'has' in given ? given : new Set(given.map(nameOf)));
    return names.has(nameOf([nspace, rank])) || names.has(nameOf([nspace, ranks.PMIX_RANK_WILDCARD]));
  }

  /** A neighbour in another language moves its job to ds21, and only the copy for other nodes stays in reach. */
  async #besideDs21(wanted: Wanted, miss: Found): Promise<Found> {
    const job = isOfferedDs21() ? this.runtime.part(Neighbours).known(wanted.proc[0]) : undefined;
    if (!job?.places.has(wanted.proc[1]) || job.handles?.every((count) => count > 0)) return miss;
    const found = await this.#gets.one(wanted, pastTheCache('PMIX_REMOTE'));
    return typeof found === 'number' ? miss : found;
  }
}

const atOnce = (info: readonly WireInfo[]) => filledIn(info, { PMIX_IMMEDIATE: true });
