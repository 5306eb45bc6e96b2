// The requests of a getMany. V8 has not compiled these loops when they run, so there are as few as possible.
import { checkList } from '../base/checks.js';
import type { Deadline } from '../base/deadline.js';
import { ranks } from '../base/generated/constants.js';
import { show } from '../base/show.js';
import type { WireInfo } from '../binding/addon.js';
import { attributeOf } from '../codec/attributes.js';
import { decodeValue } from '../codec/decode.js';
import type { Value } from '../codec/values.js';
import { losesResizedValues } from '../quirks/stores.js';
import type { Groups } from '../runtime/groups.js';
import { encodeWanted, valueOrThrow, type Wanted } from './get.js';
import type { Latest } from './latest.js';

/** A key that is no attribute, and needs no closer look. 170 characters are within 511 bytes. */
const ownKey = /^(?!pmix|PMIX_)[^\0\ud800-\udfff]{1,170}$/;

/** libpmix searches a process's keys one by one. From this many on, reading them all at once is quicker. */
const fewestToSelect = 100;

/** What is wanted of one process under such keys, and the places of those requests. */
interface Owner {
  first: Wanted;
  keys: string[];
  places: number[];
}

export class Requests {
  readonly #owners = new Map<unknown, Owner>();
  /** By place, those that are read key by key. */
  readonly #singles: Array<[place: number, Wanted]> = [];
  readonly #values: Value[];

  constructor(groups: Groups, given: unknown) {
    const requests = checkList(given, 'getMany', '[proc, key] pairs');
    const { length } = requests;
    for (let place = 0; place < length; place++) {
      const request = requests[place];
      if (!Array.isArray(request))
        throw new TypeError(`getMany takes [proc, key] pairs; got ${show(request)}`);
      const { 0: proc, 1: key } = request as unknown[];
      const owner = this.#owners.get(proc) ?? this.#add(proc, encodeWanted(groups, proc, key));
      if (typeof key === 'string' && ownKey.test(key)) {
        owner.keys.push(key);
        owner.places.push(place);
      } else this.#addSingle(owner, place, key);
    }
    this.#values = new Array<Value>(length);
  }

  /** Rejects for the first that is missing. */
  async read(latest: Latest, info: readonly WireInfo[], deadline: Deadline): Promise<Value[]> {
    const selections: Promise<void>[] = [];
    for (const owner of this.#owners.values()) {
      const isLarge = owner.keys.length >= fewestToSelect && owner.first.proc[1] <= ranks.PMIX_RANK_VALID;
      if (isLarge && info.length === 0 && !losesResizedValues())
        selections.push(this.#select(latest, owner, deadline));
      else this.#take(owner, []);
    }
    if (selections.length > 0) await Promise.all(selections);
    const singles = this.#singles.sort((a, b) => a[0] - b[0]);
    const found =
      singles.length > 0
        ? await latest.many(
            singles.map((single) => single[1]),
            info,
            deadline,
          )
        : [];
    singles.forEach(({ 0: place, 1: wanted }, at) => {
      this.#values[place] = decodeValue(valueOrThrow(found[at]!, wanted, 'getMany'), wanted.attribute);
    });
    return this.#values;
  }

  async #select(latest: Latest, owner: Owner, deadline: Deadline): Promise<void> {
    const first = { ...owner.first, attribute: attributeOf(owner.keys[0]) };
    this.#take(owner, await latest.select(first, owner.keys, deadline));
  }

  #take(owner: Owner, selected: Awaited<ReturnType<Latest['select']>>): void {
    const { keys, places } = owner;
    for (let at = 0; at < keys.length; at++) {
      const value = selected[at];
      if (value) this.#values[places[at]!] = decodeValue(value);
      else this.#addSingle(owner, places[at]!, keys[at]);
    }
  }

  #add(proc: unknown, first: Wanted): Owner {
    const owner = { first, keys: [], places: [] };
    this.#owners.set(proc, owner);
    return owner;
  }

  #addSingle({ first: { proc, group } }: Owner, place: number, key: unknown): void {
    this.#singles.push([place, { proc, group, attribute: attributeOf(key) }]);
  }
}
