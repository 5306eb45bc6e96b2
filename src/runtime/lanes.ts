// PMIx matches collectives by their members or group id alone and cannot cancel one. So those that share a
// lane run one at a time, and one that is no longer waited for closes its lane until it has settled.
import { PmixError } from '../base/errors.js';
import type { WireProc } from '../binding/addon.js';
import { waitFor, type Wait } from './calls.js';

interface Lane {
  last: Promise<unknown>;
  abandoned: string | undefined;
}

const lanes = new Map<string, Lane>();

/** Sorted and without repeats, as all members have to give them to libpmix 4. */
export function canonicalProcs(procs: readonly WireProc[]): WireProc[] {
  return procs
    .toSorted((a, b) => (a[0] === b[0] ? a[1] - b[1] : a[0] < b[0] ? -1 : 1))
    .filter((proc, at, all) => at === 0 || proc[0] !== all[at - 1]![0] || proc[1] !== all[at - 1]![1]);
}

/** Takes canonical procs. */
export const laneOfProcs = (procs: readonly WireProc[]): string => `procs\0${procs.flat().join('\0')}`;

export const laneOfGroup = (id: string): string => `group\0${id}`;

export function checkLane(name: string, operation: string): void {
  const earlier = lanes.get(name)?.abandoned;
  if (!earlier) return;
  const detail =
    `An earlier ${earlier} on the same members was given up, but PMIx cannot cancel it and the others may ` +
    'still join it. Wait until they have, or use other members or another group id.';
  throw new PmixError('PMIX_ERR_RESOURCE_BUSY', { operation, detail });
}

export async function collective<T>(name: string, wait: Wait, run: () => Promise<T>): Promise<T> {
  checkLane(name, wait.operation);
  const earlier = lanes.get(name);
  const turn = { givenUp: false, running: false };
  const take = async () => {
    if (turn.givenUp) return undefined as T;
    turn.running = true;
    try {
      return await run();
    } finally {
      turn.running = false;
      if (turn.givenUp) lane.abandoned = undefined;
    }
  };
  const lane: Lane = earlier ?? { last: Promise.resolve(), abandoned: undefined };
  const work = earlier ? earlier.last.then(take, take) : take();
  lane.last = work;
  lanes.set(name, lane);
  const leave = () => void (lane.last === work && lanes.delete(name));
  work.then(leave, leave);
  try {
    return await waitFor(work, wait);
  } finally {
    turn.givenUp = true;
    if (turn.running) lane.abandoned = wait.operation;
  }
}
