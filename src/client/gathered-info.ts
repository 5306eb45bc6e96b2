// Group info that has come by an allgather among the members, and not through libpmix's construct.
import type { Proc } from '../base/proc.js';
import type { WireInfo } from '../binding/addon.js';
import { attributeOf, type Info } from '../codec/attributes.js';
import { infoArray } from '../codec/directives.js';
import type { Client } from './client.js';
import { groupInfoOf } from './group-directives.js';
import type { InfoReader } from './group.js';

/** The entries that a member brings to the allgather, from the directives of its construct. */
export function infoToGather(directives: readonly WireInfo[]): WireInfo[] {
  const own = groupInfoOf(directives);
  return own.length > 0 ? [['info', 0, infoArray(own)]] : [];
}

/** `answers` are in the order of `members`. */
export function gatheredInfo(client: Client, members: readonly Proc[], answers: readonly Info[]): InfoReader {
  const given = new Map(
    members.map((member, at) => [String(member), answers[at]!['info'] as Info | undefined]),
  );
  return {
    read(member, key, options) {
      client.begin('info', [], options);
      const [values, { name }] = [given.get(String(member)), attributeOf(key)];
      return Promise.resolve(values && Object.hasOwn(values, name) ? values[name] : undefined);
    },
  };
}
