// A structured clone turns a Proc into a plain object and drops an error's fields. These copies keep both.
import { AssertionError } from 'node:assert';
import { PmixError } from '../base/errors.js';
import { Proc } from '../base/proc.js';
import { Typed } from '../codec/values.js';

const tag = '\0class';
const classes = { Proc, Typed, PmixError, AssertionError, TypeError, RangeError, ReferenceError, Error };
type Fields = Record<string, unknown>;
type Convert = (value: object, copy: (inner: unknown) => unknown) => unknown;

const isPlain = (value: object) => Object.getPrototypeOf(value) === Object.prototype;

/** Copies containers, and lets `convert` replace any other object or an object with the tag. */
function copyWith(convert: Convert, root: unknown): unknown {
  const seen = new Map<object, unknown>();
  const copy = (value: unknown): unknown => {
    if (typeof value !== 'object' || value === null) return value;
    if (seen.has(value)) return seen.get(value);
    if (value instanceof Map) return new Map(copy([...value]) as Array<[unknown, unknown]>);
    if (value instanceof Set) return new Set(copy([...value]) as unknown[]);
    if (!Array.isArray(value) && (!isPlain(value) || tag in value)) return convert(value, copy);
    const result = Array.isArray(value) ? new Array<unknown>(value.length) : {};
    seen.set(value, result);
    for (const [key, inner] of Object.entries(value)) {
      Object.defineProperty(result, key, {
        value: copy(inner),
        enumerable: true,
        writable: true,
        configurable: true,
      });
    }
    return result;
  };
  return copy(root);
}

export const pack = (root: unknown): unknown =>
  copyWith((value, copy) => {
    const [name] = Object.entries(classes).find(([, type]) => value instanceof type) ?? [];
    if (!name) return value;
    const hidden = value instanceof Error && { name: value.name, message: value.message, stack: value.stack };
    const cause = value instanceof Error && 'cause' in value && { cause: value.cause };
    return { [tag]: name, fields: copy({ ...value }), hidden: copy({ ...hidden, ...cause }) };
  }, root);

export const unpack = (root: unknown): unknown =>
  copyWith((value, copy) => {
    if (!(tag in value)) return value;
    const packed = value as { [tag]: keyof typeof classes; fields: Fields; hidden: Fields };
    if (packed[tag] === 'Typed') {
      const { type, value: inner, flags } = copy(packed.fields) as Typed;
      return Typed.of(type, inner, undefined, flags);
    }
    const result = 'message' in packed.hidden ? new Error() : {};
    for (const [key, inner] of Object.entries(packed.hidden)) {
      Object.defineProperty(result, key, { value: copy(inner), writable: true, configurable: true });
    }
    Object.assign(result, copy(packed.fields));
    return Object.setPrototypeOf(result, classes[packed[tag]].prototype) as unknown;
  }, root);
