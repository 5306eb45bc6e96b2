// A group call made of allgathers. Fences are matched by their members alone, so each member says which call
// it is making, and all compare. Calls take their turns in the order in which they were made.
import { PmixError } from '../base/errors.js';
import type { WireInfo } from '../binding/addon.js';
import type { Info } from '../codec/attributes.js';
import { infoArray } from '../codec/directives.js';
import { typeCodes } from '../codec/types.js';
import { waitFor, type Wait } from '../runtime/calls.js';
import { collective } from '../runtime/lanes.js';
import { gatherRound, type Circle } from './allgather.js';
import { partyOf } from './fence.js';

/** Names the rounds, and the version of what they carry. */
const key = 'node.pmix.group-call.1';
const givenUp = 'given up';

/** By lane, the call that is no longer waited for but whose fence is still open. */
const abandoned = new Map<string, { call: string; settled: Promise<unknown> }>();

function disagreement({ members }: Circle, calls: readonly string[], operation: string): PmixError {
  const first = calls.findIndex((call) => call !== givenUp);
  const second = calls.findIndex((call) => call !== givenUp && call !== calls[first]);
  const detail =
    `${String(members[first])} called ${calls[first]}, but ${String(members[second])} called ${calls[second]}. ` +
    'Under this launcher, the same members have to make their group calls in the same order.';
  return new PmixError('PMIX_ERR_BAD_PARAM', { operation, detail });
}

/** Resolves to what each member brought, once all make `call`. It sends nothing if it is given up before its turn. */
export async function rollCall(
  circle: Circle,
  call: string,
  brought: WireInfo[],
  wait: Wait,
): Promise<Info[]> {
  const party = partyOf(circle.procs);
  const say = async (said: string, entries: WireInfo[] = []) => {
    const value = infoArray([['call', 0, [typeCodes.string, said]], ...entries]);
    return (await gatherRound(circle, party, key, value, [])) as Info[];
  };
  let isWanted = true;
  const meet = async () => {
    do {
      const answers = await say(call, brought);
      if (answers.every((answer) => answer['call'] === call)) return answers;
      // A call that timed out is still in its fence. All find out, and the others wait for that member's next.
      const calls = (await say(isWanted ? call : givenUp)).map((answer) => answer['call'] as string);
      if (new Set([givenUp, ...calls]).size > 2) throw disagreement(circle, calls, wait.operation);
    } while (isWanted);
    return [];
  };

  let meeting: Promise<Info[]> | undefined;
  const takeTurn = () => collective(party.lane, wait, () => (meeting = meet().finally(end)));
  const end = () => {
    meeting = undefined;
    abandoned.delete(party.lane);
  };
  const earlier = abandoned.get(party.lane);
  try {
    // The same call again is refused as busy, since the others may yet complete the earlier one.
    if (!earlier || earlier.call === call) return await takeTurn();
    const later = earlier.settled.then(() => (isWanted ? takeTurn() : []));
    return await waitFor(later, wait);
  } finally {
    isWanted = false;
    if (meeting) abandoned.set(party.lane, { call, settled: Promise.allSettled([meeting]) });
  }
}
