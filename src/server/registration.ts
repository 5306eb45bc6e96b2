// Checks on the data that a host registers. libpmix reads its arrays and maps without looking at their size.
import type { WireInfo } from '../binding/addon.js';
import { attributeKey, attributeName, type AttributeName, type Directives } from '../codec/attributes.js';
import { encodeDirectives } from '../codec/encode.js';
import { entriesOf, typeCodes } from '../codec/types.js';

/** The arrays whose first entries libpmix takes for granted. */
const leadingEntries: Partial<Record<AttributeName, readonly AttributeName[]>> = {
  PMIX_GROUP_INFO: ['PMIX_PROCID'],
  PMIX_GROUP_ENDPT_DATA: ['PMIX_PROCID', 'PMIX_DATA_SCOPE'],
};

/** A map is text with a final NUL, or compressed bytes after a header that gives their number. */
function isWholeMap(map: Uint8Array): boolean {
  const head = Buffer.from(map.subarray(0, 64)).toString('latin1');
  if (!head.startsWith('blob')) return map.at(-1) === 0;
  const [header, size] = /^blob:\0component=\w+:\0size=(\d+):\0/.exec(head) ?? [];
  return header !== undefined && header.length + Number(size) <= map.length;
}

function check(info: readonly WireInfo[]): void {
  for (const [key, , value] of info) {
    const name = attributeName(key);
    if (!name) continue;
    if (value[0] === typeCodes.regex && !isWholeMap(value[1] as Uint8Array)) {
      throw new TypeError(`${name} takes a string, or a whole map from generateRegex or generatePpn`);
    }
    const entries = entriesOf(value);
    if (!entries) continue;
    if (entries.length === 0) throw new TypeError(`${name} cannot be empty. Leave it out instead`);
    const leading = leadingEntries[name] ?? [];
    if (leading.some((wanted, at) => entries[at]?.[0] !== attributeKey(wanted))) {
      throw new TypeError(`${name} has to start with ${leading.join(' and ')}`);
    }
    check(entries);
  }
}

export function encodeRegistration(directives: Directives | undefined): WireInfo[] {
  const info = encodeDirectives(directives);
  check(info);
  return info;
}
