import type { Socket } from 'node:net';
import {
  hasBodyAt,
  headBytes,
  readHead,
  viewOf,
  writeHead,
  type Arrival,
  type Head,
  type Reader,
  type Sent,
  type Wire,
} from './frame.js';

/** Up to here, copying a body behind its head is cheaper than writing the two apart. */
const largestCopied = 4000;

const nothing = new Uint8Array(0);

/** Frames on one of Node's sockets. */
export class SocketWire implements Wire {
  readonly transport = 'tcp';
  readonly #outgoing = new Uint8Array(headBytes);
  readonly #outgoingView = viewOf(this.#outgoing);
  readonly #incoming = new Uint8Array(headBytes);
  readonly #incomingView = viewOf(this.#incoming);
  /** What is being filled: the next head, a body, or nothing for a body that is dropped. */
  #target: Uint8Array | undefined = this.#incoming;
  #arrival: Arrival | undefined;
  #wanted = headBytes;
  #filled = 0;

  /** Node would close the socket when a write to a peer that has ended fails, and drop what that peer had sent. */
  constructor(private readonly socket: Socket) {
    const [write, writeAll] = [socket._write.bind(socket), socket._writev!.bind(socket)];
    socket._write = (chunk, encoding, done) => write(chunk, encoding, () => done());
    socket._writev = (chunks, done) => writeAll(chunks, () => done());
  }

  send(head: Head, body?: Uint8Array): Sent {
    const { socket } = this;
    const copied = body && body.length <= largestCopied ? body : nothing;
    const start = Buffer.allocUnsafe(headBytes + copied.length);
    writeHead(this.#outgoingView, head, body !== undefined);
    start.set(this.#outgoing);
    start.set(copied, headBytes);
    if (body && body !== copied) {
      return new Promise((resolve) => {
        socket.cork();
        socket.write(start);
        socket.write(body, () => resolve());
        socket.uncork();
      });
    }
    socket.write(start);
    if (socket.writableLength > 0) return new Promise((resolve) => socket.write(nothing, () => resolve()));
    return undefined;
  }

  start(read: Reader, onEnd: (cause?: unknown) => void): void {
    const { socket } = this;
    const take = (chunk: Buffer | null) => {
      try {
        if (chunk) this.#take(chunk, read);
      } catch (error) {
        onEnd(error);
      }
    };
    socket.on('data', take).resume();
    // A socket that has been reset keeps what it had not yet passed on.
    const end = () => {
      take(socket.off('data', take).read() as Buffer | null);
      onEnd(socket.errored);
    };
    if (socket.closed) process.nextTick(end);
    else socket.once('close', end);
  }

  #take(chunk: Buffer, read: Reader): void {
    for (let at = 0; at < chunk.length || this.#filled === this.#wanted;) {
      const count = Math.min(this.#wanted - this.#filled, chunk.length - at);
      this.#target?.set(new Uint8Array(chunk.buffer, chunk.byteOffset + at, count), this.#filled);
      at += count;
      if ((this.#filled += count) < this.#wanted) return;
      this.#filled = 0;
      if (this.#target === this.#incoming) this.#beginFrame(read);
      else this.#endBody();
    }
  }

  #beginFrame(read: Reader): void {
    const head = readHead(this.#incomingView, 0);
    const hasBody = hasBodyAt(this.#incomingView, 0);
    this.#arrival = read(head, hasBody);
    if (!hasBody) return;
    this.#target = this.#arrival?.bytes;
    this.#wanted = head.size;
  }

  #endBody(): void {
    const arrival = this.#arrival;
    this.#arrival = undefined;
    this.#target = this.#incoming;
    this.#wanted = headBytes;
    arrival?.complete();
  }
}
