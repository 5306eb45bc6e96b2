import { randomUUID } from 'node:crypto';
import { delays } from '../base/delays.js';
import { PmixError } from '../base/errors.js';
import { atMost } from '../base/timers.js';
import { native } from '../binding/addon.js';
import type { ArgumentsOf, Outcome } from '../binding/operations.js';
import { replacing } from '../codec/directives.js';
import { encodeDirectives } from '../codec/encode.js';
import { typeCodes } from '../codec/types.js';
import { launcherHas } from '../quirks/index.js';
import type { Runtime } from '../runtime/runtime.js';

/** A daemon fills its table of requests from the start, so only one with this many at once gets that far. */
const fewestPlaces = 32;

/**
 * Where a spawn is answered twice, waiting lookups fill the front of the daemon's table of requests meanwhile. So the
 * spawn gets a place that other requests hardly reach, and the second answer drops none of them.
 */
export async function startSpawn({ calls }: Runtime, args: ArgumentsOf<'spawn'>): Promise<Outcome<string>> {
  if (launcherHas('freesEndedChildren')) {
    const detail =
      'A DVM of PRRTE 3.0.5 (Open MPI 5.0.3) crashes, with all its jobs, when a job outlives one that it has ' +
      'spawned. Start that job with prun, run under prterun, or use another release.';
    throw new PmixError('PMIX_ERR_NOT_SUPPORTED', { operation: 'spawn', detail });
  }
  if (!launcherHas('answersSpawnTwice')) return calls.start('spawn', args);
  const range = encodeDirectives({ PMIX_RANGE: 'PMIX_RANGE_LOCAL' });
  const waiting = replacing(range, { PMIX_WAIT: 1 });
  // The place varies, or the end of one job could answer the spawn of the next.
  const length = fewestPlaces + ((native.count('spawns', 1) - 1) % 16);
  const keys = Array.from({ length }, () => `node.spawn.${randomUUID()}`);
  const lookups = keys.map((key) => calls.start('lookup', [[key], waiting]));
  // One at a time, since answers can collide.
  const release = async (index: number) => {
    const { status } = await calls.start('publish', [[[keys[index]!, 0, [typeCodes.bool, true]], ...range]]);
    if (status === 0) await lookups[index];
  };
  const releaseRest = async (first: Promise<void>) => {
    await first;
    for (let index = 1; index < keys.length; index++) await release(index);
    await calls.start('unpublish', [keys, range]);
  };
  const spawned = Promise.resolve().then(() => calls.start('spawn', args));
  // The first goes while the spawn still has its place, and the others then take the one that this frees.
  const first = Promise.resolve().then(() => calls.start('catchUp', []).then(() => release(0)));
  return spawned.finally(() => atMost(delays.spawnLookups, releaseRest(first)));
}

/** Without these, launchers end the spawner's job when the new one fails, or do not say when that ends. */
export const apart = { PMIX_NOTIFY_COMPLETION: true, PMIX_SPAWN_CHILD_SEP: true } as const;
