// PRRTE leaves a call waiting for ever when a process that it needs has died on another node. Calls that
// have stalled are looked at twice a second, which costs quick ones nothing.
import { statusTable } from '../base/generated/statuses.js';
import { unfinishedCalls, whenCallsNeedPeers, type Unfinished } from '../runtime/calls.js';
import { deathNumbers, hasDied } from '../runtime/deaths.js';
import { Registration } from '../runtime/events.js';

const stalled = new WeakSet<Unfinished>();
/** These get one more round, since the process may have done its part before it ended. */
const doomed = new WeakSet<Unfinished>();
let timer: NodeJS.Timeout | undefined;
let listening = false;

/** A new handler also gets the events that the server has kept. */
function listen(): void {
  if (listening) return;
  listening = true;
  Registration.listen([...deathNumbers]).catch(() => {});
}

function patrol(): void {
  timer = undefined;
  for (const call of unfinishedCalls()) {
    if (!call.needs) continue;
    arm();
    if (doomed.has(call)) call.settle(statusTable.PMIX_ERR_PROC_ABORTED, null);
    else if (!stalled.has(call)) stalled.add(call);
    else if (call.needs().some(hasDied)) doomed.add(call);
    else listen();
  }
}

function arm(): void {
  timer ??= setTimeout(patrol, 500).unref();
}

/** From now on, a call fails once a process that it needs is known to have ended. */
export function watchStalls(): void {
  listening = false;
  whenCallsNeedPeers(arm);
}
