// A group call made of allgathers. Fences are matched by their members alone, so each member says which call
// it is making, and all compare. Calls take their turns in the order in which they were made.
import type { Deadline } from '../base/deadline.js';
import { PmixError } from '../base/errors.js';
import type { WireInfo } from '../binding/addon.js';
import type { Info } from '../codec/attributes.js';
import { infoArray, textEntry } from '../codec/types.js';
import { waitFor } from '../runtime/waits.js';
import { gatherRound, type Gathering } from './allgather.js';

/** Names the rounds, and the version of what they carry. */
const key = 'node.pmix.group-call.1';
const givenUp = 'given up';

function disagreement({ members }: Gathering, calls: readonly string[], operation: string): PmixError {
  const first = calls.findIndex((call) => call !== givenUp);
  const second = calls.findIndex((call) => call !== givenUp && call !== calls[first]);
  const detail =
    `${String(members[first])} called ${calls[first]}, but ${String(members[second])} called ${calls[second]}. ` +
    'Under this launcher, the same members have to make their group calls in the same order.';
  return new PmixError('PMIX_ERR_BAD_PARAM', { operation, detail });
}

export class RollCalls {
  /** By lane, the call that is no longer waited for but whose fence is still open. */
  readonly #abandoned = new Map<string, { call: string; settled: Promise<unknown> }>();

  /** Resolves to what each member brought, once all make `call`. It sends nothing if it is given up before its turn. */
  async make(gathering: Gathering, call: string, brought: WireInfo[], deadline: Deadline): Promise<Info[]> {
    const { runtime, party } = gathering;
    const say = async (said: string, entries: WireInfo[] = []) => {
      const value = infoArray([textEntry('call', said), ...entries]);
      return (await gatherRound(gathering, key, value, [])) as Info[];
    };
    let isWanted = true;
    const meet = async () => {
      do {
        const answers = await say(call, brought);
        if (answers.every((answer) => answer['call'] === call)) return answers;
        // A call that timed out is still in its fence. All find out, and the others wait for that member's next.
        const calls = (await say(isWanted ? call : givenUp)).map((answer) => answer['call'] as string);
        if (new Set([givenUp, ...calls]).size > 2) throw disagreement(gathering, calls, deadline.operation);
      } while (isWanted);
      return [];
    };

    let meeting: Promise<Info[]> | undefined;
    const takeTurn = () =>
      runtime.lanes.collective(party.lane, deadline, () => (meeting = meet().finally(end)));
    const end = () => {
      meeting = undefined;
      this.#abandoned.delete(party.lane);
    };
    const earlier = this.#abandoned.get(party.lane);
    try {
      // The same call again is refused as busy, since the others may yet complete the earlier one.
      if (!earlier || earlier.call === call) return await takeTurn();
      const later = earlier.settled.then(() => (isWanted ? takeTurn() : []));
      return await waitFor(later, deadline);
    } finally {
      isWanted = false;
      if (meeting) this.#abandoned.set(party.lane, { call, settled: Promise.allSettled([meeting]) });
    }
  }
}
