// From the addon's positional form to the values that users see.
import { isDeepStrictEqual } from 'node:util';
import { entryFor } from '../base/collections.js';
import { infoFlags } from '../base/generated/constants.js';
import { decodeProc, type WireProc } from '../base/proc.js';
import { show } from '../base/show.js';
import type { WireArray, WireInfo, WireValue } from '../binding/addon.js';
import {
  attributeName,
  attributeNamed,
  attributeOf,
  repeatsKey,
  type Attribute,
  type CheckedKey,
  type Info,
  type ValueOfKey,
} from './attributes.js';
import type { Structs } from './structs.js';
import { asSent, withoutInterim } from './transport.js';
import { formOf, layoutOfCode, typeCodes } from './types.js';
import { Typed, type TypeName, type Value } from './values.js';

const origins = new WeakMap<object, readonly WireInfo[]>();

/** What `info` was decoded from, if it was. */
export const originOf = (info: unknown): readonly WireInfo[] | undefined => origins.get(info as object);

export function decodeItems(code: number, items: readonly unknown[] | null): Value {
  if (code === typeCodes.info) return decodeInfo(items as WireInfo[] | null);
  return (items ?? []).map((item) => decodePayload(code, item));
}

export function decodePayload(code: number, payload: unknown): Value {
  const layout = layoutOfCode(code);
  if (!layout || layout.kind === 'nothing') return undefined;
  if (payload === null) return layout.kind === 'bytes' ? new Uint8Array() : null;
  switch (layout.kind) {
    case 'value':
      return decodeValue(payload as WireValue);
    case 'dataArray': {
      const [sentCode, sent] = asSent([code, payload]);
      if (sentCode !== code) return decodePayload(sentCode, sent);
      const [elementCode, items] = sent as WireArray;
      return items ? decodeItems(elementCode, items) : undefined;
    }
    case 'struct': {
      if (code === typeCodes.proc) return decodeProc(payload as WireProc);
      const parts = payload as unknown[];
      return Object.fromEntries(
        layout.fields.map(([name, type, isArray], index) => [
          name,
          isArray ? decodeItems(type, parts[index] as unknown[] | null) : decodePayload(type, parts[index]),
        ]),
      );
    }
    default:
      return payload as Value;
  }
}

/** A struct that an operation gives without its type code. */
export const decodeStruct = <Type extends keyof Structs>(type: Type, payload: unknown) =>
  decodePayload(typeCodes[type], payload) as Structs[Type];

/** Launchers are loose about integer widths, and an attribute must still read as its TypeScript type. */
function asDeclared(value: Value, code: number, types: readonly string[]): Value {
  // PMIx takes a flag without a value for true.
  if (code === typeCodes.undefined) return types[0] === 'bool' ? true : value;
  if (typeof value !== 'number' && typeof value !== 'bigint') return value;
  const kind = types[0] === 'count' ? 'unsigned' : formOf(types[0]!)?.layout.kind;
  if (kind !== 'bigSigned' && kind !== 'bigUnsigned')
    return typeof value === 'bigint' && !Number.isSafeInteger(Number(value)) ? value : Number(value);
  return Number.isInteger(value) ? BigInt(value) : value;
}

export function decodeValue(wire: WireValue, attribute?: Attribute): Value {
  if (typeof wire[1] !== 'object' && !attribute?.types) return wire[1] as Value;
  const [code, payload] = asSent(wire);
  const value = decodePayload(code, payload);
  return attribute?.types ? asDeclared(value, code, attribute.types) : value;
}

export function decodeTyped(received: WireValue, attribute?: Attribute, flags = 0): Typed {
  const wire = asSent(received);
  const [code, payload] = wire;
  const nameOf = (type: number) => layoutOfCode(type)?.name ?? 'undefined';
  const type = code === typeCodes.array && payload ? `${nameOf((payload as WireArray)[0])}[]` : nameOf(code);
  return Typed.of(type as TypeName, decodeValue(wire, attribute), withoutInterim(received), flags);
}

function attributeOfKey(key: string): Attribute | undefined {
  const name = attributeName(key);
  return name && attributeNamed(name);
}

/** Also for a key such as `__proto__`. */
const define = (object: object, key: string, value: Value) =>
  Object.defineProperty(object, key, { value, enumerable: true, writable: true });

/** libpmix repeats entries as they are in events and in a group's results, which says nothing new. */
function namesThatDiffer(wire: readonly WireInfo[]): Set<string> {
  const firsts = new Map<string, WireValue>();
  const names = new Set<string>();
  for (const [key, , value] of wire) {
    const name = attributeName(key) ?? key;
    if (
      !isDeepStrictEqual(
        value,
        entryFor(firsts, name, () => value),
      )
    )
      names.add(name);
  }
  return names;
}

/**
 * A repeated key keeps its type and has its last value, which among a client's directives is the one that libpmix
 * vouches for. All its values stand beside it under `repeatsKey`.
 */
export function decodeInfo(received: readonly WireInfo[] | null): Info {
  const wire = received ?? [];
  const info: Record<string, Value> = {};
  let lists: Map<string, Value[]> | undefined;
  for (const [key, , sent] of wire) {
    const attribute = attributeOfKey(key);
    const name = attribute?.name ?? key;
    const value = decodeValue(sent, attribute);
    if (!(name in info) && !attribute?.isListed) info[name] = value;
    else {
      const list = entryFor((lists ??= new Map<string, Value[]>()), name, () =>
        Object.hasOwn(info, name) ? [info[name]] : [],
      );
      list.push(value);
      define(info, name, attribute?.isListed ? list : value);
    }
  }
  if (lists) {
    const differing = namesThatDiffer(wire);
    const repeats = [...lists].filter(([name, list]) => info[name] !== list && differing.has(name));
    if (repeats.length > 0) info[repeatsKey] = Object.fromEntries(repeats);
  }
  origins.set(info, wire);
  return Object.freeze(info) as Info;
}

/** The flags that mean something to the next receiver. The others describe the sender's memory. */
export const lastingFlags = infoFlags.PMIX_INFO_REQD | infoFlags.PMIX_INFO_QUALIFIER;

/** The entries of an `Info` in order, with repeats, C types and flags. They can be passed on as directives. */
export function typedEntries(info: Info): Array<[key: string, value: Typed]> {
  const wire = originOf(info);
  if (!wire) throw new TypeError(`typedEntries takes an Info that came from PMIx; got ${show(info)}`);
  return wire.map(([key, flags, value]) => {
    const attribute = attributeOfKey(key);
    return [attribute?.name ?? key, decodeTyped(value, attribute, flags & lastingFlags)];
  });
}

/** Every value that came under a key, in order: none, one or many. */
export function allValues<Key extends string>(info: Info, key: CheckedKey<Key>): Array<ValueOfKey<Key>> {
  const wire = originOf(info);
  if (!wire) throw new TypeError(`allValues takes an Info that came from PMIx; got ${show(info)}`);
  const attribute = attributeOf(key);
  // Some keys have two names, and some names two keys.
  const name = attributeName(attribute.key) ?? attribute.key;
  const entries = wire.filter(([one]) => (attributeName(one) ?? one) === name);
  return entries.map((entry) => decodeValue(entry[2], attribute) as ValueOfKey<Key>);
}
