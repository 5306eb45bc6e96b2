// The output of a job that a tool spawns goes to output handler 0, which prints it and has no callback. Pulling
// it after the spawn instead lets new output overtake what the server has cached. So handler 0 is removed, and
// the next pull takes its number. No real server may hear of that: it would remove its own pull 0, whoever's it is.
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { limits } from '../base/generated/constants.js';
import { encodeProc, type Proc, type WireProc } from '../base/proc.js';
import { encodeDirectives } from '../codec/encode.js';
import { libraryHas } from '../quirks/index.js';
import type { Calls } from '../runtime/calls.js';
import type { Runtime } from '../runtime/runtime.js';

const sink: WireProc = ['node-pmix-sink', 0];

/** All that a server says to a tool that has a name: success, its own name and rank, and success again. */
function greeting(): Buffer {
  const bytes = Buffer.alloc(4 + limits.PMIX_MAX_NSLEN + 1 + 4 + 4);
  bytes.write(sink[0], 4);
  return bytes;
}

/** Connects libpmix to a listener in this process that discards all it gets. */
async function attachToSink(calls: Calls): Promise<boolean> {
  const listener = createServer((socket) =>
    socket
      .on('error', () => {})
      .unref()
      .resume()
      .write(greeting()),
  );
  try {
    await once(listener.listen(0, '127.0.0.1'), 'listening');
    const uri = `${sink[0]}.0;tcp4://127.0.0.1:${(listener.address() as AddressInfo).port}`;
    return (
      (await calls.start('toolAttachToServer', [encodeDirectives({ PMIX_SERVER_URI: uri })])).status === 0
    );
  } finally {
    listener.close();
  }
}

/** `server` is the one that calls go to, before and after. */
export async function freeDefaultOutputHandler(
  { calls, self }: Runtime,
  server: Proc | undefined,
): Promise<void> {
  const usesSink = libraryHas('ownServerIsUnconnected') && (await attachToSink(calls));
  const { status } = await calls.start('toolSetServer', [usesSink ? sink : encodeProc(self), []]);
  if (status === 0) await calls.start('iofDeregisterDefault', []);
  if (usesSink) await calls.start('toolDisconnect', [sink]);
  await (server
    ? calls.start('toolSetServer', [encodeProc(server), []])
    : calls.start('toolDisconnect', [null]));
}
