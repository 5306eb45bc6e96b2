// When a spawned job ends, PRRTE 3 and 4 answer its spawn once more. The spawner's daemon takes that for the answer
// to whichever request now has the same place in its table, such as a get from another node, which then hangs.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { PmixError } from '../base/errors.js';
import { native } from '../binding/addon.js';
import { encodeDirectives, Encoder } from '../codec/encode.js';
import { currentServer, prrteHas } from '../quirks/index.js';
import { isPersistent } from '../quirks/prrte.js';
import { start, type Outcome } from '../runtime/calls.js';

/** A daemon fills its table from the start, so only one with this many requests at once gets that far. */
const fewestPlaces = 32;
const releaseMilliseconds = 2000;
let spawns = 0;

function checkDvmSurvives(): void {
  if (
    !isPersistent(currentServer()) ||
    !prrteHas('freesEndedChildren') ||
    native.roleStatus()[0] !== 'client'
  )
    return;
  const detail =
    'A DVM of PRRTE 3.0.5 (Open MPI 5.0.3) crashes, with all its jobs, when a job outlives one that it has ' +
    'spawned. Start that job with prun, run under prterun, or use another release.';
  throw new PmixError('PMIX_ERR_NOT_SUPPORTED', { operation: 'spawn', detail });
}

/**
 * Starts a spawn. Where it would be answered twice (test/upstream/repeated-spawn-answer.c), waiting lookups fill the
 * front of the daemon's table meanwhile, so that it gets a place that other requests hardly reach.
 */
export async function startSpawn(args: readonly unknown[]): Promise<Outcome<string>> {
  checkDvmSurvives();
  if (currentServer().rank === 0 || !prrteHas('answersSpawnTwice')) return start('spawn', args);
  const range = encodeDirectives({ PMIX_RANGE: 'PMIX_RANGE_LOCAL' });
  const waiting = [...range, ...encodeDirectives({ PMIX_WAIT: 1 })];
  // The place varies, or the end of one job could answer the spawn of the next.
  const keys = Array.from({ length: fewestPlaces + (spawns++ % 16) }, () => `node.spawn.${randomUUID()}`);
  const lookups = keys.map((key) => start('lookup', [[key], waiting]));
  // One at a time, for the reason in answer-turns.ts.
  const release = async (index: number) => {
    const { status } = await start('publish', [[[keys[index], 0, new Encoder().value(true, '')], ...range]]);
    if (status === 0) await lookups[index];
  };
  const releaseRest = async (first: Promise<void>) => {
    await first;
    for (let index = 1; index < keys.length; index++) await release(index);
    await start('unpublish', [keys, range]);
  };
  const spawned = Promise.resolve().then(() => start<string>('spawn', args));
  // The first goes while the spawn still has its place, and the others then take the one that this frees.
  const first = Promise.resolve().then(() => start('catchUp', []).then(() => release(0)));
  return spawned.finally(() =>
    Promise.race([releaseRest(first), sleep(releaseMilliseconds, undefined, { ref: false })]),
  );
}
