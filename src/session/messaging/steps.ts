// What members send each other in one step of a collective.
import { allocate, viewOf } from '../../links/frame.js';
import type { Claim } from './errors.js';
import type { Payload } from './values.js';

/** For an item that goes to every member. */
export const everyone = -1;

/** A value on its way. One that is large and has a single destination goes there directly, and has no bytes until then. */
export interface Item extends Payload {
  source: number;
  dest: number;
  isDirect: boolean;
}

/** What has shown so far that the members are not all in the same call. */
export interface Discord {
  claims: [Claim, Claim];
  /** One that is in `free`. */
  leaver?: number | undefined;
}

/** A larger item travels as a frame of its own, which needs no copy. */
export const largestInline = 16 * 1024;

const itemHeadBytes = 16;

/** The first is the step itself, and the others are the bytes of its large items. */
export function writeStep(said: string | Discord, items: readonly Item[]): Uint8Array[] {
  const text = typeof said === 'string' ? said : JSON.stringify(said);
  const textBytes = Buffer.byteLength(text);
  let size = 5 + textBytes;
  for (const { bytes, isDirect } of items)
    size += itemHeadBytes + (isDirect || bytes.length > largestInline ? 0 : bytes.length);
  const step = Buffer.allocUnsafe(size);
  const [view, bodies] = [viewOf(step), [step as Uint8Array]];
  view.setUint8(0, typeof said === 'string' ? 0 : 1);
  view.setUint32(1, textBytes, true);
  let at = 5 + step.write(text, 5);
  for (const { source, dest, format, bytes, isDirect } of items) {
    view.setInt32(at, source, true);
    view.setInt32(at + 4, dest, true);
    view.setUint32(at + 8, isDirect ? 0 : bytes.length, true);
    view.setUint16(at + 12, format, true);
    view.setUint16(at + 14, isDirect ? 1 : 0, true);
    at += itemHeadBytes;
    if (isDirect) continue;
    if (bytes.length > largestInline) bodies.push(bytes);
    else {
      step.set(bytes, at);
      at += bytes.length;
    }
  }
  return bodies;
}

/** The bytes of the `large` items are the next frames. */
export function readStep(step: Buffer): { said: string | Discord; items: Item[]; large: Item[] } {
  const view = viewOf(step);
  let at = 5 + view.getUint32(1, true);
  const text = step.toString('utf8', 5, at);
  const [items, large] = [[] as Item[], [] as Item[]];
  while (at < step.length) {
    const size = view.getUint32(at + 8, true);
    const end = at + itemHeadBytes + (size > largestInline ? 0 : size);
    const item = {
      source: view.getInt32(at, true),
      dest: view.getInt32(at + 4, true),
      format: view.getUint16(at + 12, true),
      isDirect: view.getUint16(at + 14, true) === 1,
      bytes: step.subarray(at + itemHeadBytes, end),
    };
    items.push(item);
    if (size > largestInline) large.push(item);
    at = end;
  }
  return { said: view.getUint8(0) === 0 ? text : (JSON.parse(text) as Discord), items, large };
}

/** A large item becomes its receiver's array, so it gets a buffer of its own. */
export const placeForStep = (size: number): Buffer =>
  size > largestInline ? (allocate(size) as Buffer) : Buffer.allocUnsafe(size);
