// Accepts the connections of ranks' processes, and hands each line to its job.
import { once } from 'node:events';
import { createServer, type ListenOptions, type Server, type Socket } from 'node:net';
import type { Job } from './job.js';
import type { RankLine } from './rank.js';
import { greetingLength, keyLength, Line, toRank } from './wire.js';

/** @internal */
export class Switchboard {
  readonly #servers: Server[] = [];
  /** The socket that came first, by the name of its line. */
  readonly #unpaired = new Map<string, Socket>();

  /** `jobs` are by key. */
  constructor(private readonly jobs: ReadonlyMap<string, Job>) {}

  async listen(options: ListenOptions): Promise<ReturnType<Server['address']>> {
    const server = createServer((socket) => this.#greet(socket)).unref();
    this.#servers.push(server);
    await once(server.listen({ ...options, backlog: 4096 }), 'listening');
    return server.address();
  }

  /** Takes no more calls. Lines that a job has stay open. */
  close(): void {
    for (const server of this.#servers) server.close();
    for (const socket of this.#unpaired.values()) socket.destroy();
    this.#unpaired.clear();
  }

  #greet(socket: Socket): void {
    socket.unref().on('error', () => {});
    const readGreeting = () => {
      const greeting = socket.read(greetingLength) as Buffer | null;
      if (!greeting) return;
      socket.off('readable', readGreeting);
      this.#pair(socket, greeting.toString());
    };
    socket.on('readable', readGreeting);
  }

  /** Nothing that a caller sends is decoded before it has given a job's key. */
  #pair(socket: Socket, greeting: string): void {
    const job = this.jobs.get(greeting.slice(0, keyLength));
    if (!job) return void socket.destroy();
    const name = greeting.slice(0, -1);
    const first = this.#unpaired.get(name);
    if (!first) return void this.#unpaired.set(name, socket);
    this.#unpaired.delete(name);
    const [input, output] = greeting.endsWith(toRank) ? [first, socket] : [socket, first];
    const line: RankLine = new Line(input.ref(), output);
    line.onMessage = (hello) => void (hello.type === 'hello' && job.attach(line, hello));
  }
}
