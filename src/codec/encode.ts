// From users' values to the addon's positional form. All checking of values happens here.
import { types as valueKinds } from 'node:util';
import { checkCpuList, checkList, checkText, maxElements } from '../base/checks.js';
import { encodeProc, Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import type { WireArray, WireCpuset, WireInfo, WireValue } from '../binding/addon.js';
import { attributeOf, repeatsKey, unknownAttribute, type Attribute } from './attributes.js';
import { checkCarried, checkRegex } from './carried-types.js';
import { lastingFlags, originOf } from './decode.js';
import { encodeNumber, wrongType } from './scalars.js';
import { checkUnrounded, forTransport, nullTextIn } from './transport.js';
import { formOf, isNumeric, layoutOfCode, typeCodes, type Form, type Layout } from './types.js';
import { Flagged, Typed } from './values.js';

const maxDepth = 32;
export const maxBytes = 2 ** 30;

/** In the addon's form an element has several parts: a directive has six, and a struct one for each field. */
const maxParts = maxElements * 8;
const partsPerLevel = 4;

const tooDeep = (what: string) =>
  new RangeError(`${what} is nested more than ${maxDepth} deep, or contains itself`);

const tooManyElements = (what: string) =>
  new RangeError(`${what} takes the call past its limit of ${maxElements} elements`);

const typedArrayTypes: Partial<Record<string, string>> = {
  Int8Array: 'int8[]',
  Uint8ClampedArray: 'uint8[]',
  Int16Array: 'int16[]',
  Uint16Array: 'uint16[]',
  Int32Array: 'int32[]',
  Uint32Array: 'uint32[]',
  Float32Array: 'float[]',
  Float64Array: 'double[]',
  BigInt64Array: 'int64[]',
  BigUint64Array: 'uint64[]',
};

const primitiveTypes: Partial<Record<string, string>> = {
  boolean: 'bool',
  number: 'double',
  bigint: 'int64',
  string: 'string',
};

function scalarTypeOf(value: unknown): string | undefined {
  if (typeof value !== 'object') return primitiveTypes[typeof value];
  return valueKinds.isUint8Array(value) ? 'bytes' : value instanceof Proc ? 'proc' : undefined;
}

/** The type of a value that names none. Nothing is guessed from an object's fields. */
export function inferType(value: unknown, what: string): string {
  const scalar = scalarTypeOf(value);
  if (scalar) return scalar;
  if (originOf(value)) return 'info[]';
  if (Array.isArray(value)) {
    const items = checkList(value, what, 'values');
    if (items.length === 0) {
      throw new TypeError(`${what} is an empty array, whose type has to be named: typed('string[]', [])`);
    }
    const first = scalarTypeOf(items[0]);
    return first && items.every((item) => scalarTypeOf(item) === first) ? `${first}[]` : 'value[]';
  }
  const array = valueKinds.isTypedArray(value) && typedArrayTypes[value[Symbol.toStringTag]];
  if (array) return array;
  throw new TypeError(
    `${what} takes a boolean, number, bigint, string, Uint8Array, Proc, typed(…) or an array of these; ` +
      `got ${show(value)}`,
  );
}

const typedArrayLength = Object.getOwnPropertyDescriptor(
  Object.getPrototypeOf(Int8Array.prototype),
  'length',
)!;

/** The true length, whatever a subclass says. An array whose memory has been transferred is not an empty one. */
function lengthOf(array: NodeJS.TypedArray, what: string): number {
  const length = typedArrayLength.get!.call(array) as number;
  try {
    if (length === 0) Int8Array.prototype.at.call(array, 0);
    return length;
  } catch {
    throw new TypeError(`${what} has lost its memory: its ArrayBuffer was transferred or has shrunk`);
  }
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !ArrayBuffer.isView(value);

/** Whether `value` is of the right sort for a type, whatever it holds. */
function resembles({ layout, isArray }: Form, value: unknown): boolean {
  if (isArray) return Array.isArray(value) || (layout.code === typeCodes.info && isRecord(value));
  if (typeof value === 'number' || typeof value === 'bigint') return isNumeric(layout);
  if (typeof value === 'string')
    return layout.kind === 'string' || layout.code === typeCodes.status || !!layout.names;
  if (typeof value === 'boolean') return layout.kind === 'bool';
  return valueKinds.isUint8Array(value)
    ? layout.kind === 'bytes'
    : layout.kind === 'struct' && isRecord(value);
}

/** Encodes the arguments of one call, which share the limits on size. */
export class Encoder {
  #depth = 0;
  #elements = 0;
  #parts = 0;
  #bytes = 0;
  readonly #copyBytes: boolean;
  readonly #travels: boolean;

  /**
   * A byte array that is the whole value needs no copy of its own when the native call follows at once. A value that
   * `travels` to another process has its numbers rounded by libpmix.
   */
  constructor({ copyBytes = true, travels = true } = {}) {
    this.#copyBytes = copyBytes;
    this.#travels = travels;
  }

  /** A value for `attribute`, of one of the types that it takes. */
  attribute({ name, key, types }: Attribute, value: unknown): WireValue {
    if (value instanceof Typed && value.received) return this.#again(value.received, name);
    if (!types) {
      if (name === key && key.startsWith('pmix.') && !(value instanceof Typed)) {
        throw new TypeError(`The type of ${show(key)} is not known here. Name it with typed(…)`);
      }
      return this.value(value, name);
    }
    const forms = types.map((type) => formOf(type)!);
    if (value instanceof Typed) {
      const { layout, isArray } = formOf(value.type as string)!;
      const fits = (form: Form) =>
        form.isArray === isArray && (form.layout === layout || (isNumeric(form.layout) && isNumeric(layout)));
      if (!forms.some(fits)) throw wrongType(name, forms, value);
      return this.#exact(this.#as({ layout, isArray }, value.value, name), name);
    }
    const form = forms.find((candidate) => resembles(candidate, value));
    if (!form) throw wrongType(name, forms, value);
    return this.#exact(this.#as(form, value, name), name);
  }

  /** A value of whatever type it has. */
  value(value: unknown, what: string): WireValue {
    if (!(value instanceof Typed))
      return forTransport(this.#as(formOf(inferType(value, what))!, value, what));
    // What has arrived can travel on, but a regex may have been made here.
    if (!value.received || value.type === 'regex') checkCarried(value.type as string, what);
    if (value.received) return this.#again(value.received, what);
    return this.#exact(this.#as(formOf(value.type as string)!, value.value, what), what);
  }

  directives(directives: unknown, what = 'The directives'): WireInfo[] {
    const origin = originOf(directives);
    if (origin) {
      this.#again([typeCodes.array, [typeCodes.info, origin]], what);
      return origin.map(([key, flags, value]) => [key, flags & lastingFlags, value]);
    }
    const byName = !Array.isArray(directives);
    if (
      byName &&
      (!isRecord(directives) || Symbol.iterator in directives || directives instanceof AbortSignal)
    ) {
      throw new TypeError(
        `${what} are an object or an array of [name, value] pairs; got ${show(directives)}`,
      );
    }
    const entries = checkList(byName ? Object.entries(directives as object) : directives, what, 'pairs');
    this.#descend(entries.length, what);
    const encoded: WireInfo[] = [];
    for (const entry of entries) {
      if (!Array.isArray(entry) || entry.length !== 2) {
        throw new TypeError(`${what} hold ${show(entry)}, which is not a [name, value] pair`);
      }
      const [name, given] = entry as [string, unknown];
      const attribute = attributeOf(name);
      if (byName && attribute.name === attribute.key && !name.includes('.')) {
        const hint =
          name === 'signal' ? ' Options come after the directives.' : ' A key of your own needs a dot.';
        throw unknownAttribute(name, hint);
      }
      const value: unknown = given instanceof Flagged ? given.value : given;
      // A copy of an `Info` has the entry for repeats, which is not one of PMIx's.
      if (value === undefined || name === repeatsKey) continue;
      const flags = (given instanceof Flagged ? given.flags : 0) | (value instanceof Typed ? value.flags : 0);
      // The elements of a list of pairs are arrays.
      if (attribute.isListed && Array.isArray(value) && value.length > 0 && !value.some(Array.isArray)) {
        for (const one of checkList(value, name, 'objects'))
          encoded.push([attribute.key, flags, this.attribute(attribute, one)]);
      } else encoded.push([attribute.key, flags, this.attribute(attribute, value)]);
    }
    this.#depth--;
    return encoded;
  }

  text(value: unknown, what: string, limit = maxBytes): string {
    const text = checkText(value, what, limit);
    this.#count(text.length, what);
    return text;
  }

  texts(value: unknown, what: string): string[] {
    return this.#items(formOf('string')!.layout, value, what) as string[];
  }

  bytes(value: unknown, what: string): Uint8Array {
    if (!valueKinds.isUint8Array(value)) throw wrongType(what, [formOf('bytes')!], value);
    const [claimed, length] = [value.length, lengthOf(value, what)];
    this.#count(length, what);
    return this.#copyBytes || this.#depth > 0 || claimed !== length ? new Uint8Array(value) : value;
  }

  /** One value of a named type without its type code, as the arguments of some calls are. */
  bare(type: 'bool', value: unknown, what: string): boolean;
  bare(type: 'cpuset', value: unknown, what: string): WireCpuset;
  bare(type: 'topology' | 'regex2' | `${string}[]`, value: unknown, what: string): unknown[];
  bare(type: string, value: unknown, what: string): unknown;
  bare(type: string, value: unknown, what: string): unknown {
    const { layout, isArray } = formOf(type)!;
    return isArray ? this.#items(layout, value, what) : this.#payload(layout, value, what);
  }

  #exact(wire: WireValue, what: string): WireValue {
    return this.#travels ? checkUnrounded(wire, what) : wire;
  }

  #as({ layout, isArray }: Form, value: unknown, what: string): WireValue {
    if (isArray)
      return [typeCodes.array, [layout.code, this.#items(layout, value, what)] satisfies WireArray];
    if (!layout.fitsInValue) throw new TypeError(`${what}: PMIx has '${layout.name}' only in arrays`);
    return [layout.code, this.#payload(layout, value, what)];
  }

  #items(layout: Layout, value: unknown, what: string): unknown[] {
    if (layout.code === typeCodes.info) return this.directives(value, `The directives in ${what}`);
    const items = (valueKinds.isTypedArray(value) ? value : checkList(value, what, layout.name)) as unknown[];
    const length = valueKinds.isTypedArray(items) ? lengthOf(items, what) : items.length;
    this.#descend(length, what);
    // Deep paths would make long messages out of cyclic data.
    const path = (index: number) => (this.#depth > 4 ? what : `${what}[${index}]`);
    const encoded = Array.from({ length }, (_, index) => this.#payload(layout, items[index], path(index)));
    this.#depth--;
    return encoded;
  }

  #payload(layout: Layout, value: unknown, what: string): unknown {
    switch (layout.kind) {
      case 'nothing':
        if (layout.code === typeCodes.undefined && value === undefined) return null;
        break;
      case 'bool':
        if (typeof value === 'boolean') return value;
        break;
      case 'string':
        return this.text(value, what);
      case 'fixedString':
        return this.text(value, what, Math.max(layout.size - 1, 1));
      case 'argv':
        return this.texts(value, what);
      case 'bytes': {
        const bytes = this.bytes(value, what);
        if (layout.code === typeCodes.regex) checkRegex(bytes, what);
        return bytes;
      }
      case 'value':
        return this.value(value, what);
      case 'dataArray': {
        const [code, payload] = this.value(value, what);
        if (code === typeCodes.array) return payload;
        break;
      }
      case 'struct':
        if (layout.code === typeCodes.proc) return encodeProc(value, what);
        if (isRecord(value)) return this.#struct(layout, value, what);
        break;
      default:
        return encodeNumber(layout, value, what);
    }
    throw wrongType(what, [{ layout, isArray: false }], value);
  }

  #struct(layout: Layout, value: Record<string, unknown>, what: string): unknown[] {
    this.#descend(0, what);
    const encoded = layout.fields.map(([name, code, isArray]) => {
      const field = layoutOfCode(code)!;
      const given = value[name];
      // libpmix copies a cpuset or topology only if it is whole and comes from hwloc.
      if (name === 'source') return this.text(given ?? 'hwloc', `${what}.${name}`);
      if (name === 'cpus') return checkCpuList(given, `${what}.${name}`);
      // Launchers read the name of a variable without looking for a null pointer.
      const nullable =
        (isArray || field.kind === 'argv' || field.kind === 'string') && name !== 'name' && name !== 'xml';
      if (given == null && nullable) return nullTextIn(layout.code);
      if (given === undefined && field.kind === 'fixedString' && field.size === 1) return '';
      const path = `${what}.${name}`;
      return isArray
        ? this.#items(field, given, path)
        : this.#exact([code, this.#payload(field, given, path)], path)[1];
    });
    this.#depth--;
    return encoded;
  }

  /** What came from libpmix goes back as it is, but counts towards the limits each time that it is used. */
  #again(wire: WireValue, what: string): WireValue {
    const weigh = (part: unknown, depth: number): void => {
      if (typeof part === 'string' || part instanceof Uint8Array) this.#count(part.length, what);
      else if (Array.isArray(part)) {
        if ((this.#parts += part.length) > maxParts) throw tooManyElements(what);
        if (depth > (maxDepth + 2) * partsPerLevel) throw tooDeep(what);
        for (const inner of part) weigh(inner, depth + 1);
      }
    };
    weigh(wire, this.#depth * partsPerLevel);
    return wire;
  }

  #descend(elements: number, what: string): void {
    if (++this.#depth > maxDepth) throw tooDeep(what);
    if ((this.#elements += elements) > maxElements) throw tooManyElements(what);
  }

  #count(bytes: number, what: string): void {
    if ((this.#bytes += bytes) > maxBytes)
      throw new RangeError(`${what} takes the call past its limit of 1 GiB`);
  }
}

export const encodeDirectives = (directives: unknown): WireInfo[] =>
  directives === undefined ? [] : new Encoder().directives(directives);
