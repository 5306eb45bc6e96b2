// Both ends of a new socket prove that they have the listener's key, without sending it. Nothing that a caller
// sends is parsed before that.
import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { delays } from '../base/delays.js';
import { afterReadyInput } from '../base/timers.js';
import type { Address } from './address.js';

const nonceBytes = 16;
const proofBytes = 32;

/** The version is part of each proof, so another version's processes are strangers. */
const proof = (key: string, step: string, nonce: Uint8Array) =>
  createHmac('sha256', key).update(`node.pmix.link.1 ${step}`).update(nonce).digest();

function readBytes(socket: Socket, count: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const look = () => {
      const bytes = socket.read(count) as Buffer | null;
      if (!bytes && !socket.destroyed) return;
      socket.off('readable', look).off('close', look);
      if (bytes?.length === count) resolve(bytes);
      else reject(socket.errored ?? new Error('the other end has closed the connection'));
    };
    socket.on('readable', look).on('close', look);
    look();
  });
}

async function expectProof(socket: Socket, expected: Buffer): Promise<void> {
  if (!timingSafeEqual(await readBytes(socket, proofBytes), expected))
    throw new Error('the other end does not have the key');
}

/** The socket keeps nothing alive, and notices a node that has gone. Its users watch for its close. */
export const prepare = (socket: Socket): Socket =>
  socket
    .on('error', () => {})
    .setNoDelay(true)
    .setKeepAlive(true, delays.linkProbe)
    .unref();

/** `onKnown` runs once the caller has shown the key, which does not yet prove that this is no replay. */
export async function admit(socket: Socket, key: string, onKnown: () => void): Promise<void> {
  const theirs = await readBytes(socket, nonceBytes);
  await expectProof(socket, proof(key, 'call', theirs));
  onKnown();
  const ours = randomBytes(nonceBytes);
  socket.write(Buffer.concat([ours, proof(key, 'answer', theirs)]));
  await expectProof(socket, proof(key, 'confirm', ours));
}

/** Resolves to the confirmation, which only one of several calls may send. */
async function call(socket: Socket, key: string): Promise<Buffer> {
  // A listener whose thread is busy may take any time to answer, but its kernel accepts at once.
  const silence = () => Object.assign(new Error('no answer from its node'), { code: 'ETIMEDOUT' });
  const giveUp = () => void (socket.connecting && socket.destroy(silence()));
  const timer = setTimeout(() => void afterReadyInput().then(giveUp), delays.linkConnect).unref();
  const ours = randomBytes(nonceBytes);
  socket.write(Buffer.concat([ours, proof(key, 'call', ours)]));
  const theirs = await readBytes(socket, nonceBytes).finally(() => clearTimeout(timer));
  await expectProof(socket, proof(key, 'answer', ours));
  return proof(key, 'confirm', theirs);
}

/** Tries the hosts in order, each without waiting long for those before it. */
export async function dial({ hosts, port, key }: Address, isNear: boolean): Promise<Socket> {
  const sockets: Socket[] = [];
  let isOver = false;
  const attempts = (isNear ? hosts.slice(0, 1) : hosts.slice(1)).map(async (host, place) => {
    if (place > 0) await sleep(place * delays.nextInterface, undefined, { ref: false });
    if (isOver) throw new Error('not needed');
    const socket = prepare(connect({ host, port }));
    sockets.push(socket);
    return { socket, confirmation: await call(socket, key) };
  });
  try {
    const { socket, confirmation } = await Promise.any(attempts);
    sockets.splice(sockets.indexOf(socket), 1);
    socket.write(confirmation);
    return socket;
  } catch (error) {
    throw (error as AggregateError).errors[0];
  } finally {
    isOver = true;
    for (const socket of sockets) socket.destroy();
  }
}

/** What admitted ends say to each other before the first frame. */
export function say(socket: Socket, message: unknown): void {
  const text = Buffer.from(`0000${JSON.stringify(message)}`);
  text.writeUint32LE(text.length - 4);
  socket.write(text);
}

export async function hear<Message>(socket: Socket): Promise<Message> {
  const text = await readBytes(socket, (await readBytes(socket, 4)).readUint32LE());
  return JSON.parse(text.toString()) as Message;
}
