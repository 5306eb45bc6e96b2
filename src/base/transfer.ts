// A structured clone turns a Proc into a plain object and drops an error's fields. These copies keep both.
import { types } from 'node:util';
import { PmixError } from './errors.js';
import { Proc } from './proc.js';

const tag = '\0class';
const ownClasses = { Proc, PmixError, TypeError, RangeError, ReferenceError, Error };
type Classes = Record<string, { prototype: object; [Symbol.hasInstance](value: unknown): boolean }>;
type Copy = (value: unknown) => unknown;

/** Under jest, what Node deserializes has other prototypes than this code. */
const isPlain = (value: object) => Object.getPrototypeOf(Object.getPrototypeOf(value) ?? []) === null;

/** Gives `target` a copy of each field. An assignment would take one named `__proto__` for the prototype. */
function define(target: object, fields: object, copy: Copy, enumerable: boolean): object {
  for (const [key, inner] of Object.entries(fields)) {
    Object.defineProperty(target, key, {
      value: copy(inner),
      enumerable,
      writable: true,
      configurable: true,
    });
  }
  return target;
}

/** Copies containers, and lets `convert` replace any other object or an object with the tag. */
function copyWith(root: unknown, convert: (value: object, copy: Copy) => unknown): unknown {
  const seen = new Map<object, unknown>();
  const copy = (value: unknown): unknown => {
    if (typeof value !== 'object' || value === null) return value;
    if (seen.has(value)) return seen.get(value);
    if (types.isMap(value)) {
      const map = new Map<unknown, unknown>();
      seen.set(value, map);
      for (const [key, inner] of value) map.set(copy(key), copy(inner));
      return map;
    }
    if (types.isSet(value)) {
      const set = new Set<unknown>();
      seen.set(value, set);
      for (const inner of value) set.add(copy(inner));
      return set;
    }
    if (!Array.isArray(value) && (!isPlain(value) || tag in value)) return convert(value, copy);
    const result = Array.isArray(value) ? new Array<unknown>(value.length) : {};
    seen.set(value, result);
    return define(result, value, copy, true);
  };
  return copy(root);
}

/** Carries values between processes. `more` are further classes to keep, and `makers` build those that need it. */
export function transferOf(more: Classes = {}, makers: Record<string, (fields: never) => unknown> = {}) {
  const classes: Classes = { ...more, ...ownClasses };
  function pack(value: object, copy: Copy): unknown {
    const [name] = Object.entries(classes).find(([, type]) => value instanceof type) ?? [];
    if (!name) return value;
    const hidden = types.isNativeError(value) && {
      name: value.name,
      message: value.message,
      stack: value.stack,
    };
    const cause = types.isNativeError(value) && 'cause' in value && { cause: value.cause };
    return { [tag]: name, fields: copy({ ...value }), hidden: copy({ ...hidden, ...cause }) };
  }
  function unpack(value: object, copy: Copy): unknown {
    if (!(tag in value)) return value;
    const { [tag]: name, fields, hidden } = value as { [tag]: string; fields: object; hidden: object };
    if (makers[name]) return makers[name](copy(fields) as never);
    const result = define('message' in hidden ? new Error() : {}, hidden, copy, false);
    return Object.setPrototypeOf(Object.assign(result, copy(fields)), classes[name]!.prototype);
  }
  return { pack: (root: unknown) => copyWith(root, pack), unpack: (root: unknown) => copyWith(root, unpack) };
}
