// libpmix tells a host of a collective construct only once it is complete, and not who gave which directive. So a
// caller that wants failure events tells this package's host itself.
import { delays } from '../base/delays.js';
import { encodeProcs, type Proc, type WireProc } from '../base/proc.js';
import { after } from '../base/timers.js';
import type { WireInfo } from '../binding/addon.js';
import { directive } from '../codec/directives.js';
import { isUnderOwnHost } from '../quirks/launchers.js';
import { send } from '../role/messaging.js';
import { isProc, isText, listOf, Protocol, withFields } from '../role/protocol.js';
import type { Runtime } from '../runtime/runtime.js';

export interface Interest {
  id: string;
  /** Whether the sender has declared itself a leader, asks for events without that, or has left the construct. */
  role: 'leader' | 'listener' | 'none';
  /** Those that the sender knows of. */
  members: WireProc[];
}

export const interests = new Protocol<Interest>(
  -1_886_218_620,
  'node.pmix.interest.1',
  withFields({ id: isText, role: isText, members: listOf(isProc) }),
);

/** Returns the function that takes the interest back. */
export function declareInterest(
  runtime: Runtime,
  id: string,
  info: readonly WireInfo[],
  members: readonly Proc[],
) {
  const leads = directive(info, 'PMIX_GROUP_LEADER');
  if (!(leads || directive(info, 'PMIX_GROUP_NOTIFY_TERMINATION')) || !isUnderOwnHost()) return undefined;
  void send(runtime, interests, { id, role: leads ? 'leader' : 'listener', members: encodeProcs(members) });
  const withdraw = () => {
    const { forming, members: formed } = runtime.groups;
    if (!forming.has(id) && !formed.has(id)) void send(runtime, interests, { id, role: 'none', members: [] });
  };
  // The construct can fail before the host knows of the death that is the cause.
  return (): void => void after(delays.answerAfterDeath, withdraw).unref();
}
