/** The value under `key`, which `make` gives if there is none yet. */
export function entryFor<Key, Value>(map: Map<Key, Value>, key: Key, make: (key: Key) => Value): Value {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make(key)));
  return value;
}

/** Drops the oldest entry of a map that has grown past `most`. */
export function dropOldest(map: Map<unknown, unknown>, most: number): void {
  if (map.size > most) map.delete(map.keys().next().value);
}

/** Computes a pure function once for each argument. */
export function memoized<Value, Key = void>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => known.get(key) ?? entryFor(known, key, compute);
}

/** The distinct names in an answer. The Standard says an array, and launchers give one string with commas. */
export const namesIn = (answer: string | readonly string[] | null | undefined): string[] =>
  [...new Set([answer ?? []].flat().flatMap((text) => text.split(',')))].filter(Boolean);
