import { inspect } from 'node:util';

/** A short, escaped picture of any value for an error message. Runs none of the value's own code. */
export function show(value: unknown): string {
  return inspect(value, {
    depth: 1,
    maxArrayLength: 4,
    maxStringLength: 60,
    breakLength: Infinity,
    customInspect: false,
  }).slice(0, 200);
}
