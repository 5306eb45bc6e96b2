// The line on which a helper program calls back the process that had it started. It is independent of PMIx.
import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect, type NetConnectOpts, type Socket } from 'node:net';
import { deserialize, serialize } from 'node:v8';

export const keyLength = 32;

/** A key names those who may call, and is the secret that lets them in. */
export const newKey = (): string => randomBytes(keyLength / 2).toString('hex');

/** Each socket of a line starts with the key, a UUID for the line and the direction of its messages. */
export const greetingLength = keyLength + 36 + 1;
export const [toCaller, fromCaller] = ['<', '>'];

/** Launchers treat some punctuation in a variable as their own. A key stays readable, to find processes by. */
export const asVariable = (value: object): string => encodeURIComponent(JSON.stringify(value));

export const fromVariable = (name: string): unknown =>
  JSON.parse(decodeURIComponent(process.env[name] ?? ''));

/**
 * Structured clones, each after its length. Each direction has a socket of its own, because a write to a process
 * that has just ended breaks the socket, and with it the process's last messages.
 */
export class Line<In, Out> {
  readonly input: Socket;
  readonly #output: Socket;
  onMessage: (message: In) => void = () => {};
  #chunks: Buffer[] = [];
  #buffered = 0;
  #wanted: number | undefined;

  /** Destroying `input` ends the line, and its 'close' says that the line has ended. */
  constructor(input: Socket, output: Socket) {
    this.input = input;
    this.#output = output.setNoDelay().unref();
    // Either end can be killed at any time, and 'close' follows.
    for (const socket of [input, output]) socket.on('error', () => {});
    input.on('data', (chunk: Buffer) => this.#read(chunk)).on('close', () => output.destroy());
  }

  /** Resolves when the message has left this process, or never will. */
  send(message: Out): Promise<void> {
    const body = serialize(message);
    const head = Buffer.alloc(4);
    head.writeUInt32LE(body.length);
    return new Promise((resolve) => this.#output.write(Buffer.concat([head, body]), () => resolve()));
  }

  #read(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#buffered += chunk.length;
    for (let size; this.#buffered >= (size = this.#wanted ?? 4);) {
      const all = this.#chunks.length === 1 ? this.#chunks[0]! : Buffer.concat(this.#chunks);
      this.#chunks = [all.subarray(size)];
      this.#buffered -= size;
      const isBody = this.#wanted !== undefined;
      this.#wanted = isBody ? undefined : all.readUInt32LE();
      if (isBody) this.onMessage(deserialize(all.subarray(0, size)) as In);
    }
  }
}

export async function connected(place: NetConnectOpts): Promise<Socket> {
  const socket = connect(place);
  await once(socket, 'connect');
  return socket;
}

/** Calls a `Switchboard`, to which `reach` connects. */
export async function dial<In, Out>(key: string, reach: () => Promise<Socket>): Promise<Line<In, Out>> {
  const [input, output] = await Promise.all([reach(), reach()]);
  const name = key + randomUUID();
  input.write(name + toCaller);
  output.write(name + fromCaller);
  return new Line(input, output);
}
