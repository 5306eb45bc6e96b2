// The attributes of PMIx by name and by key, and the types of the objects that hold them.
import { checkKey } from '../base/checks.js';
import { memoized } from '../base/collections.js';
import { attributeTable, olderKeys } from '../base/generated/attributes.js';
import { show } from '../base/show.js';
import { olderNames } from '../base/statuses.js';
import type { Attributes } from './attribute-types.js';
import type { AttributeName } from './names/all.js';
import type { Flagged, Input, InputOfType, Typed, Value } from './values.js';

type Table = typeof attributeTable;

export type { AttributeName };

/** What an attribute is read as. */
export type AttributeValue<Name extends AttributeName> = Attributes[Name];

/** What may be given for an attribute. */
export type AttributeInput<Name extends AttributeName> = InputOfType<Table[Name][1]> | Typed;

/** What is read under a key: the attribute's type for an attribute's name, and `Own` for a key of your own. */
export type ValueOfKey<Key, Own = Value> = Key extends AttributeName ? AttributeValue<Key> : Own;

/** An attribute's name or a key of your own. A name that starts with `PMIX_` has to be an attribute. */
export type CheckedKey<Key extends string> = Key extends AttributeName
  ? Key
  : Key extends `PMIX_${string}`
    ? AttributeName
    : Key;

declare const received: unique symbol;

/** Marks an `Info` that came from PMIx, which can be passed on as it is. */
export interface Received {
  readonly [received]: true;
}

/** These come once for each process, node or device, so an `Info` has a list of them however many there are. */
const listedNames = [
  'PMIX_PROC_RESOURCE_USAGE',
  'PMIX_NODE_RESOURCE_USAGE',
  'PMIX_DISK_RESOURCE_USAGE',
  'PMIX_NETWORK_RESOURCE_USAGE',
] as const;

type ListedName = (typeof listedNames)[number];

export const repeatsKey = 'node.pmix.repeats';

// A type that is mapped over `keyof Attributes` keeps their descriptions.
type KnownValues = {
  readonly [Name in keyof Attributes]?: Name extends ListedName ? readonly Info[] : Attributes[Name];
};

/** Attributes that came from PMIx, by name; other keys as they are. Of a repeated key, the last. */
export interface Info extends KnownValues, Received {
  /** All values of each key that came with several different ones. See `allValues`. */
  readonly 'node.pmix.repeats'?: { readonly [key: string]: readonly Value[] };
  readonly [key: string]: Value;
}

/** A directive's value: plain, with its C type named, or with flags. `undefined` leaves the directive out. */
export type Directive<Plain> = Plain | Typed | Flagged<Plain | Typed> | undefined;

type KnownDirectives = {
  readonly [Name in keyof Attributes]?: Name extends ListedName
    ? Directive<Directives> | ReadonlyArray<DirectiveObject | Received>
    : Directive<InputOfType<Table[Name][1]>>;
};

interface OwnDirectives {
  readonly [key: `${string}.${string}`]: Directive<Input>;
}

/** Any attributes, by name. A key of your own needs a dot here, which tells it from a misspelt name. */
export interface DirectiveObject extends KnownDirectives, OwnDirectives {}

/** TypeScript overlooks a stray name in a variable or a spread, so each call infers the `Given` ones. */
type NoOthers<Names, Given extends string> = {
  readonly [Key in Given]?: Key extends Names | keyof OwnDirectives
    ? unknown
    : AttributeName extends Given
      ? unknown
      : { [Fault in `${Key} is ${Key extends AttributeName ? 'not for this call' : 'no attribute'}`]: never };
};

/** These attributes, and keys of your own. `Given` is inferred in a call. */
export type DirectiveObjectOf<Names extends AttributeName, Given extends string = never> = Pick<
  KnownDirectives,
  Names
> &
  OwnDirectives &
  NoOthers<Names, Given>;

/** Directives in order, where keys may repeat or be any text. Their types are checked when the call is made. */
export type DirectivePairs = ReadonlyArray<readonly [key: string, value: unknown]>;

/** What steers a call. A directive whose value is `undefined` is left out. */
export type Directives = DirectiveObject | Pairs | Received;

/** `DirectivePairs` as no array type, beside which TypeScript would not say what is wrong with an object. */
interface Pairs extends Iterable<DirectivePairs[number]> {
  readonly [index: number]: DirectivePairs[number];
}

/** What steers a call that reads these attributes. Pairs and an `Info` can have any. */
export type DirectivesOf<Names extends AttributeName, Given extends string = never> =
  DirectiveObjectOf<Names, Given> | Pairs | Received;

export interface Attribute {
  /** The attribute's name, or the key itself for one that PMIx does not define. */
  name: string;
  key: string;
  /** The types that it may have, the usual one first; undefined when any will do. */
  types: readonly string[] | undefined;
  /** Whether an `Info` has a list of its values. */
  isListed?: boolean;
}

const namesByKey = memoized(
  () =>
    new Map([
      ...Object.entries(olderKeys).map(([name, older]) => [older.key, name]),
      ...Object.entries(attributeTable)
        .map(([name, [key]]) => [key, name])
        .reverse(),
    ] as [string, AttributeName][]),
);

/** The attribute that a key stands for: `'PMIX_JOB_SIZE'` for `'pmix.job.size'`. Undefined for any other key. */
export function attributeName(key: string): AttributeName | undefined {
  return key.startsWith('pmix') ? namesByKey().get(key) : undefined;
}

export const attributeNamed = memoized((name: AttributeName): Attribute => {
  const [key, type] = attributeTable[name];
  return {
    name,
    get key() {
      return olderNames.keys.get(name) ?? key;
    },
    types: type === 'any' ? undefined : type.split('|'),
    isListed: (listedNames as readonly string[]).includes(name),
  };
});

export const isAttributeName = (name: unknown): name is AttributeName =>
  typeof name === 'string' && Object.hasOwn(attributeTable, name);

function likeliestName(wrong: string): string | undefined {
  const pairs = (text: string) => new Set(Array.from(text.slice(1), (_, at) => text.slice(at, at + 2)));
  const wanted = pairs(wrong.toUpperCase().replace(/^PMIX_/, ''));
  let best: { name?: string; score: number } = { score: 0.55 };
  for (const name of Object.keys(attributeTable)) {
    const own = pairs(name.slice('PMIX_'.length));
    const score = (2 * [...own].filter((pair) => wanted.has(pair)).length) / (own.size + wanted.size);
    if (score > best.score) best = { name, score };
  }
  return best.name;
}

export function unknownAttribute(name: string, otherwise = ''): TypeError {
  const likeliest = likeliestName(name);
  return new TypeError(
    `There is no attribute ${show(name)}.${likeliest ? ` Did you mean ${likeliest}?` : ''}${otherwise}`,
  );
}

/** Looks up an attribute's name, an attribute's key, or a key of the user's own. */
export function attributeOf(nameOrKey: unknown): Attribute {
  if (isAttributeName(nameOrKey)) return attributeNamed(nameOrKey);
  const key = checkKey(nameOrKey);
  if (key.startsWith('PMIX_')) throw unknownAttribute(key);
  const name = attributeName(key);
  return name ? attributeNamed(name) : { name: key, key, types: undefined };
}

/** The string that stands for an attribute in C and on the wire: `'pmix.job.size'` for `'PMIX_JOB_SIZE'`. */
export function attributeKey(name: AttributeName): string {
  if (!isAttributeName(name)) throw unknownAttribute(String(name));
  return attributeNamed(name).key;
}
