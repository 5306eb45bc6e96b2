// Exchanges large messages with the other rank's worker until that has gone.
import { parentPort } from 'node:worker_threads';
import { openWorld } from '../support/communicators.js';

const { session, world } = await openWorld('workers');
const [large, other] = [new Uint8Array(4 << 20), 1 - world.rank];
await world.barrier();
parentPort.postMessage('streaming');
try {
  for (;;) await world.sendrecv(large, other, { source: other });
} catch ({ code }) {
  parentPort.postMessage(code);
}
await session.finalize();
