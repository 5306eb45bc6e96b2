// Before PMIx 6.1, PRRTE's thread queues some answers without a lock while libpmix's sends earlier ones to the same
// process. That loses one, or hangs the daemon. A process that has one such request at a time avoids most of it.
import { native } from '../binding/addon.js';
import { inQueue } from '../core/turns.js';
import { serverHas, underPrrte } from '../quirks/index.js';
import type { Wait } from '../runtime/calls.js';

/** Makes a request that is answered at once; where needed, once the earlier ones are no longer waited for. */
export function inAnswerTurn<T>(wait: Wait, request: () => Promise<T>): Promise<T> {
  if (!serverHas('answersAreNotThreadSafe') || !(underPrrte() || native.roleStatus()[0] === 'tool'))
    return request();
  return inQueue('answers', wait, request);
}
