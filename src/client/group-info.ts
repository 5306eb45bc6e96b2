// Reading what a member gave for a group.
import type { CallOptions } from '../base/deadline.js';
import { absent } from '../base/errors.js';
import { scopes } from '../base/generated/constants.js';
import { Mutex } from '../base/mutex.js';
import type { Proc } from '../base/proc.js';
import { native, type WireInfo } from '../binding/addon.js';
import { attributeOf, type Directives, type Info } from '../codec/attributes.js';
import { infoArray, typeCodes } from '../codec/types.js';
import { qualifier, type Value } from '../codec/values.js';
import { eitherHas, serverHas } from '../quirks/index.js';
import { losesResizedValues } from '../quirks/stores.js';
import type { Runtime } from '../runtime/runtime.js';
import { groupInfoOf } from './group-directives.js';
import type { Member } from './members.js';

export type InfoReader = (member: Proc, key: string, options: CallOptions | undefined) => Promise<Value>;

const key = 'node.pmix.groups.1';
const entryKey = (id: string) => `group ${id}`;

function valueIn(values: Partial<Info> | undefined, nameOrKey: string): Value {
  const { name } = attributeOf(nameOrKey);
  return values && Object.hasOwn(values, name) ? values[name] : undefined;
}

/** Where libpmix mixes up the values of different groups, each member also puts its own under one ordinary key. */
export class GroupInfo {
  readonly #given = new Map<string, WireInfo[]>();
  /** The groups that the latest put named; undefined before the first. */
  #shared: Set<string> | undefined;
  readonly #qualifiedGets = new Mutex();

  constructor(private readonly runtime: Pick<Runtime, 'puts'>) {}

  /** Puts this process's values for a group that it is about to construct. */
  share(id: string, info: readonly WireInfo[]): void {
    if (!eitherHas('groupInfoIsUnreliable')) return;
    const own = groupInfoOf(info);
    if (own.length > 0) this.#given.set(id, own);
    else if (this.#shared && !this.#shared.has(id)) return;
    this.#shared = new Set(this.#given.keys());
    const groups = Array.from(this.#given, ([name, entries]): WireInfo => [
      entryKey(name),
      0,
      infoArray(entries),
    ]);
    // libpmix ignores a put that it takes for unchanged, and it compares some types wrongly.
    const edition = native.count(key, 1);
    const value = infoArray([['edition', 0, [typeCodes.double, edition]], ...groups]);
    const { puts } = this.runtime;
    if (!losesResizedValues()) return puts.put(scopes.PMIX_GLOBAL, key, value);
    // There the key holds only the name of a new one, which is always of one size.
    const editionKey = `${key}.${String(edition).padStart(10, '0')}`;
    puts.put(scopes.PMIX_GLOBAL, editionKey, value);
    puts.put(scopes.PMIX_GLOBAL, key, [typeCodes.string, editionKey]);
  }

  forget(id: string): void {
    this.#given.delete(id);
  }

  /** `isCollected` says whether the construct has brought the members' values to this node. */
  reader(client: Member, id: string, contextId: bigint, isCollected = true): InfoReader {
    const known = new Map<string, Partial<Info> | undefined>();
    return async (member, name, options) => {
      const get = (wanted: string, directives: Directives) => client.get(member, wanted, directives, options);
      const qualified = { PMIX_GROUP_CONTEXT_ID: qualifier(contextId) };
      if (!eitherHas('groupInfoIsUnreliable'))
        return get(name, { ...qualified, PMIX_OPTIONAL: true }).catch(absent);

      if (!known.has(String(member))) {
        const fresh: Directives = {
          PMIX_GET_REFRESH_CACHE: !member.equals(client.self) || undefined,
          // Only with a scope does the server ask the other node again.
          ...(isCollected ? { PMIX_IMMEDIATE: true } : { PMIX_DATA_SCOPE: 'PMIX_REMOTE' }),
        };
        const found = await get(key, fresh).catch(absent);
        const groups = (typeof found === 'string' ? await get(found, fresh) : found) as Info | undefined;
        known.set(String(member), groups && ((groups[entryKey(id)] as Info | undefined) ?? {}));
      }
      const values = known.get(String(member));
      if (values) return valueIn(values, name);
      // The member is written in another language.
      return this.#qualifiedGets.run(async () => {
        const value = await get(name, qualified).catch(absent);
        // libpmix 6.0 gives the value together with its qualifier.
        const parts = value as Partial<Info> | undefined;
        if (parts?.PMIX_GROUP_CONTEXT_ID === contextId) return valueIn(parts, name);
        const isLeftOver = value === undefined && serverHas('stripsQualifiers');
        return isLeftOver ? get(name, { PMIX_GROUP_CONTEXT_ID: contextId }).catch(absent) : value;
      });
    };
  }
}

/** The entries that a member brings to an allgather of group info, from the directives of its construct. */
export function infoToGather(directives: readonly WireInfo[]): WireInfo[] {
  const own = groupInfoOf(directives);
  return own.length > 0 ? [['info', 0, infoArray(own)]] : [];
}

/** Reads the `answers` of that allgather, which are in the order of `members`. */
export function gatheredInfo(client: Member, members: readonly Proc[], answers: readonly Info[]): InfoReader {
  const given = new Map(
    members.map((member, at) => [String(member), answers[at]!['info'] as Info | undefined]),
  );
  return async (member, name, options) => {
    client.begin('info', [], options);
    return valueIn(given.get(String(member)), name);
  };
}
