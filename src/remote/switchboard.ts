// Accepts the connections of helper programs, and pairs them into lines.
import { once } from 'node:events';
import { createServer, type ListenOptions, type Server, type Socket } from 'node:net';
import { greetingLength, keyLength, Line, toCaller } from './line.js';

export class Switchboard<In, Out> {
  readonly #servers: Server[] = [];
  /** The socket that came first, by the name of its line. */
  readonly #unpaired = new Map<string, Socket>();

  /** `takerOf` gives the function that takes the lines of a key, if the key is good. */
  constructor(private readonly takerOf: (key: string) => ((line: Line<In, Out>) => void) | undefined) {}

  async listen(options: ListenOptions): Promise<ReturnType<Server['address']>> {
    const server = createServer((socket) => this.#greet(socket)).unref();
    this.#servers.push(server);
    await once(server.listen({ ...options, backlog: 4096 }), 'listening');
    return server.address();
  }

  /** Takes no more calls. Lines that have been taken stay open. */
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

  /** Nothing that a caller sends is decoded before it has given a key. */
  #pair(socket: Socket, greeting: string): void {
    const take = this.takerOf(greeting.slice(0, keyLength));
    if (!take) return void socket.destroy();
    const name = greeting.slice(0, -1);
    const first = this.#unpaired.get(name);
    if (!first) return void this.#unpaired.set(name, socket);
    this.#unpaired.delete(name);
    const [input, output] = greeting.endsWith(toCaller) ? [first, socket] : [socket, first];
    take(new Line(input, output));
  }
}
