import { entryFor } from '../base/collections.js';
import type { Deadline } from '../base/deadline.js';
import { Mutex } from '../base/mutex.js';
import type { WireProc } from '../base/proc.js';
import { waitFor } from './waits.js';

interface Lane {
  mutex: Mutex;
  /** The collective that is no longer waited for, but has not settled. */
  abandoned?: string | undefined;
}

/** Takes canonical procs. */
export const laneOfProcs = (procs: readonly WireProc[]): string => `procs\0${procs.flat().join('\0')}`;

export const laneOfGroup = (id: string): string => `group\0${id}`;

/** Calls that share a lane run one at a time. */
export class Lanes {
  readonly #lanes = new Map<string, Lane>();

  /** Runs `call`, which ends at the deadline by itself, once the earlier ones have ended. */
  inTurn<T>(name: string, deadline: Deadline, call: () => Promise<T>): Promise<T> {
    return this.#lane(name).mutex.run(call, (turn) => waitFor(turn, deadline));
  }

  /**
   * PMIx matches collectives by their members or group id alone, and cannot cancel one. So one that is no longer
   * waited for closes its lane until it has settled.
   */
  async collective<T>(name: string, deadline: Deadline, run: () => Promise<T>): Promise<T> {
    this.checkOpen(name, deadline);
    const lane = this.#lane(name);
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
    try {
      return await waitFor(lane.mutex.run(take), deadline);
    } finally {
      turn.givenUp = true;
      if (turn.running) lane.abandoned = deadline.operation;
    }
  }

  isBusy(name: string): boolean {
    return this.#lanes.has(name);
  }

  checkOpen(name: string, deadline: Deadline): void {
    const earlier = this.#lanes.get(name)?.abandoned;
    if (!earlier) return;
    const detail =
      `An earlier ${earlier} on the same members was given up, but PMIx cannot cancel it and the others may ` +
      'still join it. Wait until they have, or use other members or another group id.';
    throw deadline.error('PMIX_ERR_RESOURCE_BUSY', detail);
  }

  #lane(name: string): Lane {
    return entryFor(this.#lanes, name, () => ({ mutex: new Mutex(() => this.#lanes.delete(name)) }));
  }
}
