// When a spawned job ends, PRRTE 3 answers its spawn once more. The spawner's daemon takes that for the answer
// to whichever request now has the same place in its table, such as a get from another node, which then hangs.
import { randomUUID } from 'node:crypto';
import { start, type Outcome } from '../core/calls.js';
import { encodeDirectives, Encoder } from '../core/encode.js';
import type { WireInfo } from '../native.js';
import { onLaterPrrte3Node } from './launchers.js';

/** A daemon fills its table from the start, so only one with this many requests at once gets that far. */
const fewestPlaces = 64;
let spawns = 0;

/** Starts a spawn, far back in that table: lookups hold the places before it while it is entered. */
export function startSpawn(args: readonly unknown[]): Promise<Outcome<string>> {
  if (!onLaterPrrte3Node()) return start('spawn', args);
  const key = `node.spawn.${randomUUID()}`;
  const range = encodeDirectives({ PMIX_RANGE: 'PMIX_RANGE_LOCAL' });
  const waiting = [...range, ...encodeDirectives({ PMIX_WAIT: 1 })];
  // The place varies, or the end of one job could answer the spawn of the next.
  const places = fewestPlaces + (spawns++ % fewestPlaces);
  const lookups = Array.from({ length: places }, () => start('lookup', [[key], waiting]));
  const release = async () => {
    await start('catchUp', []);
    const entry: WireInfo = [key, 0, new Encoder().value(true, key)];
    if ((await start('publish', [[entry, ...range]])).status !== 0) return;
    await Promise.all(lookups);
    await start('unpublish', [[key], range]);
  };
  try {
    return start('spawn', args);
  } finally {
    void release();
  }
}
