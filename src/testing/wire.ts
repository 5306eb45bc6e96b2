// The line between the test and the processes of its ranks. It is independent of PMIx, so it outlives a server.
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { deserialize, serialize } from 'node:v8';
import type { Command } from './launchers/launcher.js';

/** The variable that holds a job's `HarnessAddress`. */
export const addressVariable = 'NODE_PMIX_HARNESS';

export interface HarnessAddress {
  path: string;
  /** For ranks on other nodes. */
  tcp: { host: string; port: number } | undefined;
  /** Names the job, and is the secret that lets a process in. */
  key: string;
}

export const keyLength = 32;

/** Each socket of a line starts with the job's key, a UUID for the line and the direction of its messages. */
export const greetingLength = keyLength + 36 + 1;
export const [toRank, fromRank] = ['<', '>'];

/** Launchers treat some punctuation in a variable as their own. The key stays readable, to find processes by. */
export const writeAddress = (address: HarnessAddress): string => encodeURIComponent(JSON.stringify(address));

/** A function as text, with its place in the test's file. */
export interface Source {
  text: string;
  file: string;
  line: number;
  column: number;
}

export interface Task {
  source: Source;
  init: boolean;
  values: unknown;
  functions: Record<string, Source>;
  size: number;
}

export interface Hello {
  type: 'hello';
  part: 'watcher' | 'agent';
  nspace: string;
  rank: number;
  pid: number;
}

export type FromRank =
  | Hello
  | { type: 'started'; pid: number }
  | { type: 'output'; stream: 'stdout' | 'stderr'; data: Buffer }
  | { type: 'exit'; status: number | null; signal: NodeJS.Signals | null }
  | { type: 'message' | 'returned' | 'threw'; value: unknown }
  | { type: 'barrier' }
  | { type: 'state'; text: string };

export type ToRank =
  | { type: 'command'; command: Command; delay: number }
  | { type: 'task'; task: Task; delay: number }
  | { type: 'signal'; signal: NodeJS.Signals }
  | { type: 'message'; value: unknown }
  | { type: 'barrier' | 'state' };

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

async function reach({ path, tcp }: HarnessAddress): Promise<Socket> {
  const connected = (socket: Socket) => once(socket, 'connect').then(() => socket);
  try {
    return await connected(connect(path));
  } catch (error) {
    if (!tcp) throw error;
    return connected(connect(tcp));
  }
}

/** Connects a rank's process to the test. */
export async function connectToTest(part: Hello['part']): Promise<Line<ToRank, FromRank>> {
  const { [addressVariable]: text = '', PMIX_NAMESPACE: nspace = '', PMIX_RANK: rank } = process.env;
  const address = JSON.parse(decodeURIComponent(text)) as HarnessAddress;
  const [input, output] = await Promise.all([reach(address), reach(address)]);
  const line = new Line<ToRank, FromRank>(input, output);
  const name = address.key + crypto.randomUUID();
  input.write(name + toRank);
  output.write(name + fromRank);
  void line.send({ type: 'hello', part, nspace, rank: Number(rank), pid: process.pid });
  return line;
}
