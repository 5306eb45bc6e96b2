// Values as bytes. A typed array is its own bytes, and anything else is copied as `structuredClone` would.
import { types } from 'node:util';
import { DefaultDeserializer, serialize } from 'node:v8';
import { show } from '../../base/show.js';
import { transferOf } from '../../base/transfer.js';
import { allocate, copyOf } from '../../links/frame.js';

/** An array of numbers or bigints over a buffer. */
export type TypedArray = NodeJS.TypedArray;

export interface Payload {
  format: number;
  bytes: Uint8Array;
}

interface ArrayKind {
  readonly name: string;
  readonly BYTES_PER_ELEMENT: number;
  new (buffer: ArrayBuffer, offset: number, length: number): TypedArray;
}

// prettier-ignore
const arrayKinds: readonly ArrayKind[] = [
  Uint8Array, Int8Array, Uint8ClampedArray, Uint16Array, Int16Array, Uint32Array, Int32Array,
  Float32Array, Float64Array, BigInt64Array, BigUint64Array,
];

/** The formats before these are the places in `arrayKinds`. */
const formats = { buffer: 16, undefined: 17, number: 18, text: 19, clone: 20, cloneWithClasses: 21 };

const formatsByKind = new Map(arrayKinds.map(({ name }, format) => [name, format]));
const classes = transferOf();
const noBytes = new Uint8Array(0);

const asBuffer = (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

export const bytesOf = (array: TypedArray, length = array.byteLength): Uint8Array =>
  new Uint8Array(array.buffer, array.byteOffset, length);

/** Undefined for what is no typed array. */
export function formatOf(value: unknown): number | undefined {
  if (!ArrayBuffer.isView(value)) return undefined;
  return value instanceof Buffer
    ? formats.buffer
    : formatsByKind.get((value as TypedArray)[Symbol.toStringTag]);
}

/** A Buffer counts as the Uint8Array that it is. */
export const kindOf = (format: number): ArrayKind | undefined =>
  arrayKinds[format === formats.buffer ? 0 : format];

/** Up to here, a frame's length fits in the 32 bits that collectives have for it, and in a Buffer of Node 20. */
const mostBytes = 2 ** 32 - 1;

function encodeAny(value: unknown): Payload {
  const format = formatOf(value);
  if (format !== undefined) return { format, bytes: bytesOf(value as TypedArray) };
  if (value === undefined) return { format: formats.undefined, bytes: noBytes };
  if (typeof value === 'string' && value.isWellFormed())
    return { format: formats.text, bytes: Buffer.from(value) };
  if (typeof value === 'number') {
    const bytes = Buffer.allocUnsafe(8);
    bytes.writeDoubleLE(value);
    return { format: formats.number, bytes };
  }
  const bytes = serialize(value);
  // Looking for a Proc in every value would cost more than the rest of a message.
  if (!bytes.includes('nspace')) return { format: formats.clone, bytes };
  return { format: formats.cloneWithClasses, bytes: serialize(classes.pack(value)) };
}

/** A typed array's bytes are still its own. */
export function encode(value: unknown, operation: string): Payload {
  let payload: Payload;
  try {
    payload = encodeAny(value);
  } catch (cause) {
    throw new TypeError(`${operation} takes what structuredClone can copy; got ${show(value)}`, { cause });
  }
  if (payload.bytes.length <= mostBytes) return payload;
  throw new RangeError(`${operation} takes at most ${mostBytes} bytes; got ${payload.bytes.length}`);
}

/** Safe from later changes to the value. */
export function encodeCopy(value: unknown, operation: string): Payload {
  const { format, bytes } = encode(value, operation);
  return { format, bytes: kindOf(format) ? copyOf(bytes) : bytes };
}

/** Takes over `bytes` if they are a whole buffer. */
function arrayOf(format: number, bytes: Uint8Array): TypedArray {
  const buffer = (bytes.length === bytes.buffer.byteLength ? bytes : copyOf(bytes)).buffer as ArrayBuffer;
  if (format === formats.buffer) return Buffer.from(buffer);
  const Kind = kindOf(format)!;
  return new Kind(buffer, 0, bytes.length / Kind.BYTES_PER_ELEMENT);
}

/** Node's own leaves typed arrays as views of the message. */
class Deserializer extends DefaultDeserializer {
  _readHostObject(): unknown {
    const read = DefaultDeserializer.prototype as unknown as { _readHostObject(): ArrayBufferView };
    const view = read._readHostObject.call(this);
    const bytes = copyOf(new Uint8Array(view.buffer, view.byteOffset, view.byteLength));
    const format = formatOf(view);
    if (format !== undefined) return arrayOf(format, bytes);
    return types.isDataView(view) ? new DataView(bytes.buffer) : view;
  }
}

export function decode({ format, bytes }: Payload): unknown {
  if (kindOf(format)) return arrayOf(format, bytes);
  if (format === formats.undefined) return undefined;
  if (format === formats.number) return asBuffer(bytes).readDoubleLE();
  if (format === formats.text) return asBuffer(bytes).toString();
  const reader = new Deserializer(bytes);
  reader.readHeader();
  const value: unknown = reader.readValue();
  return format === formats.clone ? value : classes.unpack(value);
}

/** Where a message of this format is put when the receiver gives no array. */
export const placeFor = (format: number, size: number): Uint8Array =>
  kindOf(format) ? allocate(size) : Buffer.allocUnsafe(size);
