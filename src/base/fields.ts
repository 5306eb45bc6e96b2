import { show } from './show.js';

/** Refuses what is no object, or has a field that is not listed: usually a misspelt one. */
export function checkFields(value: unknown, fields: readonly string[], what: string): void {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw new TypeError(`${what} takes an object { ${fields.join(', ')} }; got ${show(value)}`);
  }
  const stray = Object.keys(value).find((name) => !fields.includes(name));
  if (stray !== undefined)
    throw new TypeError(`${what} has no field ${show(stray)}. It takes ${fields.join(', ')}`);
}
