// Moves a new link from its socket to UCX, if a trial shows that UCX works between the two.
import type { Socket } from 'node:net';
import { delays } from '../base/delays.js';
import { atMost } from '../base/timers.js';
import { hear, say } from './handshake.js';
import type { UcxWire } from './ucx-wire.js';

/** Null if the sender could not open a wire. */
type Offer = { id: number; address: string } | null;

async function tryOut(socket: Socket, wire: UcxWire, patience: number): Promise<void> {
  say(socket, { id: wire.id, address: wire.address.toString('base64') } satisfies Offer);
  const offer = await hear<Offer>(socket);
  if (!offer) throw new Error('the other end could not start UCX');
  const verdict = hear<boolean>(socket);
  const refusal = verdict.then((works) => (works ? new Promise<never>(() => {}) : false));
  const trial = wire.connect(Buffer.from(offer.address, 'base64'), offer.id).then(() => true);
  const works = await atMost(patience, Promise.race([trial, refusal])).catch(() => false);
  say(socket, works === true);
  if (!(await verdict) || !works) throw new Error('UCX failed its trial');
}

/** Both ends resolve, or both reject and can go on with the socket. */
export async function upgrade(socket: Socket, open: () => UcxWire, isForced: boolean): Promise<UcxWire> {
  let wire: UcxWire | undefined;
  try {
    wire = open();
    await tryOut(socket, wire, isForced ? Infinity : delays.ucxTrial);
    return wire;
  } catch (error) {
    if (wire) wire.close();
    else {
      say(socket, null);
      await hear<Offer>(socket);
    }
    throw error;
  }
}
