// What members give for a group. libpmix keeps that for ever, sends all of it with each get, and before 6.1 mixes up
// the groups. So this package's members put theirs under one ordinary key, and give it to libpmix only for others.
import { deserialize, serialize } from 'node:v8';
import { dropOldest } from '../base/collections.js';
import { scopes } from '../base/generated/constants.js';
import { statusTable } from '../base/generated/statuses.js';
import { Mutex } from '../base/mutex.js';
import { encodeProc, type Proc } from '../base/proc.js';
import { native, type WireInfo, type WireValue } from '../binding/addon.js';
import { attributeOf, type Attribute, type Info } from '../codec/attributes.js';
import { originOf } from '../codec/decode.js';
import { directive } from '../codec/directives.js';
import { encodeDirectives } from '../codec/encode.js';
import { entriesOf, infoArray, typeCodes } from '../codec/types.js';
import { qualifier } from '../codec/values.js';
import { eitherHas, serverHas } from '../quirks/index.js';
import { losesResizedValues } from '../quirks/stores.js';
import { fromOtherNode, Gets, pastTheCache, type Found } from '../role/get.js';
import { Latest } from '../role/latest.js';
import { Neighbours } from '../role/neighbours.js';
import type { InfoReader } from '../runtime/groups.js';
import type { Runtime } from '../runtime/runtime.js';
import { groupInfoOf } from './group-directives.js';

/** By group id. */
type Given = Map<string, readonly WireInfo[]>;

const key = 'node.pmix.groups.2';
const notFound = statusTable.PMIX_ERR_NOT_FOUND;

const valueIn = (entries: readonly WireInfo[] | undefined, attribute: Attribute): Found =>
  entries?.findLast((entry) => entry[0] === attribute.key)?.[2] ?? notFound;

/** Finding out which members use this package takes a get for each, which a few groups are not worth. */
const groupsBeforeSurvey = 8;
const mostMembers = 65_536;

export class GroupInfo {
  readonly #given: Given = new Map();
  /** The groups that the latest put named; undefined before the first. */
  #shared: Set<string> | undefined;
  #isOutdated = false;
  #groupsFormed = 0;
  /** By member, its key as it was fetched after that many groups had formed. */
  readonly #fetched = new Map<string, { groupsFormed: number; given: Promise<Given | number> }>();
  readonly #usesPackage = new Map<string, boolean>();
  readonly #qualifiedGets = new Mutex();

  constructor(private readonly runtime: Runtime) {}

  /** Puts this process's values for a group that it is about to construct. Calls that are made together share a put. */
  async share(id: string, info: readonly WireInfo[], isBootstrap: boolean): Promise<void> {
    const own = groupInfoOf(info);
    if (own.length > 0) this.#given.set(id, own);
    else this.#given.delete(id);
    const isRead = !isBootstrap || eitherHas('groupInfoIsUnreliable');
    this.#isOutdated ||= isRead && (own.length > 0 || !this.#shared || this.#shared.has(id));
    await Promise.resolve();
    if (!this.#isOutdated) return;
    this.#isOutdated = false;
    this.#shared = new Set(this.#given.keys());
    const { puts } = this.runtime;
    const value: WireValue = [typeCodes.bytes, serialize(this.#given)];
    if (!losesResizedValues()) return puts.replace(scopes.PMIX_GLOBAL, key, value);
    // There the key holds only the name of a new one, which is always of one size.
    const nextKey = `${key}.${String(native.count(key, 1)).padStart(10, '0')}`;
    puts.put(scopes.PMIX_GLOBAL, nextKey, value);
    puts.replace(scopes.PMIX_GLOBAL, key, [typeCodes.string, nextKey]);
  }

  /** The function that drops this process's values for a group, unless a later one has its id by then. */
  forgetterOf(id: string): () => void {
    const own = this.#given.get(id);
    return () => void (this.#given.get(id) === own && this.#given.delete(id));
  }

  /** Whether none of `members` needs libpmix to have this process's values. */
  allUsePackage(members: readonly Proc[]): boolean {
    return members.every(
      (member) => member.equals(this.runtime.self) || this.#usesPackage.get(String(member)),
    );
  }

  /** Finds out for the next group which members of this one use this package. */
  async survey(members: readonly Proc[]): Promise<void> {
    if (this.#groupsFormed < groupsBeforeSurvey) return;
    const unknown = members.filter(
      (one) => !one.equals(this.runtime.self) && !this.#usesPackage.has(String(one)),
    );
    await Promise.all(unknown.map((member) => this.#givenBy(member, this.#groupsFormed, true)));
  }

  /** For a group that has just formed. `isCollected` says whether its construct brought the values to this node. */
  reader(id: string, contextId: bigint, isCollected = true): InfoReader {
    const groupsFormed = ++this.#groupsFormed;
    const qualified = encodeDirectives({ PMIX_GROUP_CONTEXT_ID: qualifier(contextId) });
    return async (member, attribute) => {
      if (member.equals(this.runtime.self)) return valueIn(this.#given.get(id), attribute);
      const get = (info: readonly WireInfo[]) =>
        this.runtime.part(Gets).one({ proc: encodeProc(member), attribute }, info);
      const isReliable = !eitherHas('groupInfoIsUnreliable');
      const stored = isReliable
        ? await get([...qualified, ...encodeDirectives({ PMIX_OPTIONAL: true })])
        : notFound;
      if (stored !== notFound) return stored;
      const given = await this.#givenBy(member, groupsFormed, isCollected);
      if (typeof given !== 'number') return valueIn(given.get(id), attribute);
      if (given !== notFound || isReliable) return given;
      // The member is written in another language.
      return this.#qualifiedGets.run(async () => {
        const found = await get(qualified);
        if (found === notFound && serverHas('stripsQualifiers'))
          return get(encodeDirectives({ PMIX_GROUP_CONTEXT_ID: contextId }));
        // libpmix 6.0 gives the value together with its qualifier.
        const parts = typeof found === 'number' ? undefined : entriesOf(found);
        return parts && directive(parts, 'PMIX_GROUP_CONTEXT_ID') === contextId
          ? valueIn(parts, attribute)
          : found;
      });
    };
  }

  /** One fetch serves all the groups that had formed before it. */
  #givenBy(member: Proc, groupsFormed: number, isCollected: boolean): Promise<Given | number> {
    const name = String(member);
    const earlier = this.#fetched.get(name);
    if (earlier && earlier.groupsFormed >= groupsFormed) return earlier.given;
    const given = this.#fetch(member, isCollected).then((result) => {
      const isAnswer = typeof result !== 'number' || result === notFound;
      if (isAnswer) dropOldest(this.#usesPackage.set(name, result !== notFound), mostMembers);
      else this.#fetched.delete(name);
      return result;
    });
    dropOldest(this.#fetched.set(name, { groupsFormed: this.#groupsFormed, given }), mostMembers);
    return given;
  }

  async #fetch(member: Proc, isCollected: boolean): Promise<Given | number> {
    const isHere = (await this.runtime.part(Neighbours).of(member.nspace))?.places.has(member.rank);
    const collected = () => encodeDirectives({ PMIX_GET_REFRESH_CACHE: true, PMIX_IMMEDIATE: true });
    const get = async (name: string) => {
      const wanted = { proc: encodeProc(member), attribute: attributeOf(name) };
      const ask = (info: WireInfo[]) => this.runtime.part(Gets).one(wanted, info);
      const near = isHere ? await ask(pastTheCache('PMIX_LOCAL')) : notFound;
      if (near !== notFound) return near;
      const found = await ask(isCollected || isHere ? collected() : fromOtherNode());
      // That has shown that there is a value to wait for, but may be an earlier one.
      return isHere || typeof found === 'number' ? found : this.runtime.part(Latest).ofPeer(wanted);
    };
    let found = await get(key);
    if (typeof found !== 'number' && typeof found[1] === 'string') found = await get(found[1]);
    return typeof found === 'number' ? found : (deserialize(found[1] as Uint8Array) as Given);
  }
}

/** The entries that a member brings to an allgather of group info, from the directives of its construct. */
export function infoToGather(directives: readonly WireInfo[]): WireInfo[] {
  const own = groupInfoOf(directives);
  return own.length > 0 ? [['info', 0, infoArray(own)]] : [];
}

/** Reads the `answers` of that allgather, which are in the order of `members`. */
export function gatheredInfo(members: readonly Proc[], answers: readonly Info[]): InfoReader {
  const given = new Map(members.map((member, at) => [String(member), originOf(answers[at]!['info'])]));
  return async (member, attribute) => valueIn(given.get(String(member)), attribute);
}
