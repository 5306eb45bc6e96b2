// Sends and receives a protocol's messages, whichever handles are open.
import { ranges } from '../base/generated/constants.js';
import { encodeProc, type Proc } from '../base/proc.js';
import { decodeValue } from '../codec/decode.js';
import { encodeDirectives } from '../codec/encode.js';
import type { Runtime } from '../runtime/runtime.js';
import type { Protocol } from './protocol.js';

/** To the session, or to one process. The promise never rejects. */
export function send<Message>(
  { calls, self }: Runtime,
  protocol: Protocol<Message>,
  message: Message,
  to?: Proc,
): Promise<unknown> {
  const info = encodeDirectives({ ...protocol.write(message), PMIX_EVENT_CUSTOM_RANGE: to && [to] });
  const range = to ? ranges.PMIX_RANGE_CUSTOM : ranges.PMIX_RANGE_SESSION;
  return calls.start('notifyEvent', [protocol.code, encodeProc(self), range, info]);
}

/** For as long as the runtime lasts. Only the first receiver counts. */
export function listen<Message>(
  { events }: Runtime,
  protocol: Protocol<Message>,
  receiver: (message: Message) => void,
): Promise<unknown> {
  return events.listen([protocol.code], ({ info }) => {
    const entry = info.findLast((one) => one[0] === protocol.key);
    const message = entry && protocol.parse(decodeValue(entry[2]));
    if (message) receiver(message);
  });
}
