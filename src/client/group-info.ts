// Reading what a member gave for a group. Before 6.1 libpmix mixes up the values of different groups, or
// loses them, so there each member also puts its values for all its groups under one ordinary key.
import type { CallOptions } from '../base/deadline.js';
import { absent } from '../base/errors.js';
import { scopes } from '../base/generated/constants.js';
import type { Proc } from '../base/proc.js';
import { native, type WireInfo } from '../binding/addon.js';
import { attributeOf, type Info } from '../codec/attributes.js';
import { infoArray } from '../codec/directives.js';
import { typeCodes } from '../codec/types.js';
import { qualifier, type Value } from '../codec/values.js';
import { losesResizedValues } from '../compat/ds21.js';
import { eitherHas, serverHas } from '../quirks/index.js';
import { put } from '../runtime/puts.js';
import { onRestart } from '../runtime/runtime.js';
import type { Client } from './client.js';
import { groupInfoOf } from './group-directives.js';

const key = 'node.pmix.groups.1';
const entryKey = (id: string) => `group ${id}`;

const given = new Map<string, WireInfo[]>();
/** The groups that the latest put named; undefined before the first. */
let shared: Set<string> | undefined;
onRestart(() => {
  given.clear();
  shared = undefined;
});

/** Puts this process's values for a group that it is about to construct. */
export function shareGroupInfo(id: string, info: readonly WireInfo[]): void {
  if (!eitherHas('groupInfoIsUnreliable')) return;
  const own = groupInfoOf(info);
  if (own.length > 0) given.set(id, own);
  else if (shared && !shared.has(id)) return;
  shared = new Set(given.keys());
  const groups = Array.from(given, ([name, entries]): WireInfo => [entryKey(name), 0, infoArray(entries)]);
  // libpmix ignores a put that it takes for unchanged, and it compares some types wrongly.
  const edition = native.count(key, 1);
  const value = infoArray([['edition', 0, [typeCodes.double, edition]], ...groups]);
  if (!losesResizedValues()) return put(scopes.PMIX_GLOBAL, key, value);
  // There the key holds only the name of a new one, which is always of one size.
  const editionKey = `${key}.${String(edition).padStart(10, '0')}`;
  put(scopes.PMIX_GLOBAL, editionKey, value);
  put(scopes.PMIX_GLOBAL, key, [typeCodes.string, editionKey]);
}

export const forgetGroupInfo = (id: string): void => void given.delete(id);

let lastRead: Promise<unknown> = Promise.resolve();

/** The values of one group's members. */
export class GroupInfo {
  readonly #shared = new Map<string, Partial<Info> | undefined>();

  constructor(
    private readonly client: Client,
    private readonly id: string,
    private readonly contextId: bigint,
    /** False if the construct has not brought the members' values to this node. */
    private readonly isCollected = true,
  ) {}

  async read(member: Proc, name: string, options: CallOptions | undefined): Promise<Value> {
    const get = (id: bigint | ReturnType<typeof qualifier<bigint>>, optional?: true) =>
      this.client
        .get(member, name, { PMIX_GROUP_CONTEXT_ID: id, PMIX_OPTIONAL: optional }, options)
        .catch(absent);
    if (!eitherHas('groupInfoIsUnreliable')) return get(qualifier(this.contextId), true);

    const values = await this.#sharedBy(member, options);
    const { name: entry } = attributeOf(name);
    if (values) return Object.hasOwn(values, entry) ? values[entry] : undefined;
    // A member in another language. On 5 the qualified get fails, but leaves the value for the next plain one.
    const read = lastRead.then(async () => {
      const value = await get(qualifier(this.contextId));
      // libpmix 6.0 gives the value together with its qualifier.
      const parts = value as Partial<Info> | undefined;
      if (parts?.PMIX_GROUP_CONTEXT_ID === this.contextId) return parts[entry];
      return value === undefined && serverHas('stripsQualifiers') ? get(this.contextId) : value;
    });
    lastRead = read.catch(() => {});
    return read;
  }

  async #sharedBy(member: Proc, options: CallOptions | undefined): Promise<Partial<Info> | undefined> {
    if (!this.#shared.has(String(member))) {
      const fresh = {
        PMIX_GET_REFRESH_CACHE: !member.equals(this.client.self) || undefined,
        PMIX_IMMEDIATE: this.isCollected || undefined,
        // Only with a scope does the server ask the other node again.
        PMIX_DATA_SCOPE: this.isCollected ? undefined : ('PMIX_REMOTE' as const),
      };
      const get = (name: string) => this.client.get(member, name, fresh, options);
      const found = await get(key).catch(absent);
      const groups = (typeof found === 'string' ? await get(found) : found) as Info | undefined;
      this.#shared.set(String(member), groups && ((groups[entryKey(this.id)] as Info | undefined) ?? {}));
    }
    return this.#shared.get(String(member));
  }
}
