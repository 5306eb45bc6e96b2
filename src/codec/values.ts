// How PMIx's types look in TypeScript, and the wrappers that say what a plain value cannot.
import { infoFlags } from '../base/generated/constants.js';
import type { Proc, ProcLike } from '../base/proc.js';
import { show } from '../base/show.js';
import type { Status } from '../base/statuses.js';
import type { WireValue } from '../binding/addon.js';
import type { Directives, Info, Received } from './attributes.js';
import type { Structs } from './structs.js';
import { formOf, type namedNumbers } from './types.js';

/** Anything that PMIx can hand back. */
export type Value =
  | undefined
  | null
  | boolean
  | number
  | bigint
  | string
  | Uint8Array
  | Proc
  | Info
  | readonly Value[]
  | { readonly [field: string]: Value };

/** What can be stored under a key of your own. Any other type needs `typed`. */
export type Input =
  boolean | number | bigint | string | Proc | Received | Typed | NodeJS.TypedArray | readonly Input[];

type Small =
  'byte' | 'pid' | 'time' | 'command' | 'float' | 'double' | `${'int' | 'uint'}${'' | 8 | 16 | 32}`;
type Big = 'size' | 'int64' | 'uint64';
type Binary = 'bytes' | 'regex' | 'dataBuffer' | 'compressedBytes' | 'compressedString';
type NamedNumbers = typeof namedNumbers;

/** The name of a C type, such as `'uint32'`. */
export type ElementType =
  | Small
  | Big
  | Binary
  | keyof NamedNumbers
  | keyof Structs
  | ('undefined' | 'bool' | 'string' | 'nspace' | 'status' | 'proc' | 'info' | 'value' | 'array' | 'pointer');

/** The name of a C type, or of a data array of it, such as `'uint32'` or `'proc[]'`. */
export type TypeName = ElementType | `${ElementType}[]`;

/** What a value of the named type is read as. */
// prettier-ignore
export type ValueOfType<Type> =
  Type extends `${infer First}|${infer Rest}` ? ValueOfType<First> | ValueOfType<Rest>
  : Type extends 'info[]' ? Info
  : Type extends `${infer Element}[]` ? ReadonlyArray<ValueOfType<Element>>
  : Type extends Small | keyof NamedNumbers | 'status' | 'count' ? number
  : Type extends Big ? bigint
  : Type extends Binary ? Uint8Array
  : Type extends 'bool' ? boolean
  : Type extends 'string' | 'nspace' ? string
  : Type extends 'proc' ? Proc
  : Type extends keyof Structs ? Structs[Type]
  : Value;

/** What may be given for the named type. */
// prettier-ignore
export type InputOfType<Type> =
  Type extends `${infer First}|${infer Rest}` ? InputOfType<First> | InputOfType<Rest>
  : Type extends 'info[]' ? Directives
  : Type extends `${infer Element}[]` ? ReadonlyArray<InputOfType<Element>>
  : Type extends Small | Big | 'count' ? number | bigint
  : Type extends keyof NamedNumbers ? number | keyof NamedNumbers[Type]
  : Type extends 'status' ? Status
  : Type extends 'proc' ? ProcLike
  : Type extends 'undefined' ? undefined
  : Type extends 'pointer' | 'info' ? never
  : Type extends 'any' | 'value' | 'array' ? Input
  : ValueOfType<Type>;

/** A value together with its C type. Make one with `typed`. */
export class Typed<Type extends TypeName = TypeName> {
  /** The C type. */
  readonly type: Type;
  /** The value as it was given or read. */
  readonly value: Value;
  /** Bits of `constants.infoFlags`, on a directive that was received. */
  readonly flags: number;
  readonly #received: WireValue | undefined;

  /** @internal */
  static of<Type extends TypeName>(type: Type, value: unknown, received?: WireValue, flags = 0): Typed<Type> {
    return new Typed(type, value, received, flags);
  }

  private constructor(type: Type, value: unknown, received: WireValue | undefined, flags: number) {
    this.type = type;
    this.value = value as Value;
    this.flags = flags;
    this.#received = received;
    Object.freeze(this);
  }

  /** Whether the sender of this directive marked it with `required`. */
  get required(): boolean {
    return (this.flags & infoFlags.PMIX_INFO_REQD) !== 0;
  }

  /** @internal What libpmix gave, which goes back to it unchanged. */
  get received(): WireValue | undefined {
    return this.#received;
  }
}

/** Names the C type of a value, for a peer that expects exactly that: `typed('uint32', 7)`. */
export function typed<Type extends TypeName>(type: Type, value: InputOfType<Type>): Typed<Type> {
  if (typeof type !== 'string' || !formOf(type) || type.startsWith('count')) {
    throw new TypeError(
      `typed takes the name of a type first, such as 'uint32' or 'string[]'; got ${show(type)}`,
    );
  }
  return Typed.of(type, value);
}

/** A directive's value with flags. Make one with `required` or `qualifier`. */
export class Flagged<V> {
  /** The directive's value. */
  readonly value: V;
  /** Bits of `constants.infoFlags`. */
  readonly flags: number;

  /** @internal */
  constructor(value: V | Flagged<V>, flags: number) {
    this.value = value instanceof Flagged ? value.value : value;
    this.flags = value instanceof Flagged ? value.flags | flags : flags;
    Object.freeze(this);
  }
}

/** Marks a directive that may not be ignored: a launcher that cannot honour it fails the call. */
export const required = <const V>(value: V | Flagged<V>): Flagged<V> =>
  new Flagged(value, infoFlags.PMIX_INFO_REQD);

/** Marks a directive of `get` that chooses among several values stored under the key. */
export const qualifier = <const V>(value: V | Flagged<V>): Flagged<V> =>
  new Flagged(value, infoFlags.PMIX_INFO_QUALIFIER);
