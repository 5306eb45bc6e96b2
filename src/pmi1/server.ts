import type { Duplex } from 'node:stream';
import { checkWhole } from '../base/checks.js';
import { afterReadyInput } from '../base/timers.js';
import { RankConnection, type Pmi1Connection } from './connection.js';
import { Pmi1Job } from './job.js';
import type { Pmi1ServerOptions } from './options.js';
import { checkWord, limits } from './wire.js';

/** The PMI-1.1 server of one job. It takes bytes and gives text, and knows nothing of sockets or processes. */
export class Pmi1Server {
  readonly #job: Pmi1Job;
  readonly #connected = new Set<number>();

  constructor(options: Pmi1ServerOptions) {
    const { name, size, nodes, localSize = size, universeSize = size } = options;
    checkWord(name, 'The name', limits.name - 1);
    checkWhole(size, 'The size', 1);
    checkWhole(universeSize, 'universeSize', 1);
    checkWhole(localSize, 'localSize', 1, size);
    if (typeof options.abort !== 'function') throw new TypeError('The option abort takes a function');
    if (localSize < size && !options.exchange) {
      throw new TypeError('A server that has only some ranks of its job needs the option exchange');
    }
    if (nodes && nodes.length !== size) {
      throw new RangeError(`nodes takes the node of each of the ${size} ranks; got ${nodes.length}`);
    }
    this.#job = new Pmi1Job(options);
  }

  /** Opens the line to a rank. `send` gets each reply, with its newline. */
  connect(rank: number, send: (text: string) => void): Pmi1Connection {
    checkWhole(rank, 'The rank', 0, this.#job.options.size - 1);
    if (this.#connected.has(rank)) throw new RangeError(`Rank ${rank} is already connected`);
    this.#connected.add(rank);
    return new RankConnection(this.#job, rank, send);
  }
}

/**
 * Serves a rank over a stream, such as one of a child's `stdio`. Call the result with the exit status when the
 * process has ended: the end of the stream comes sooner, and would hide the status.
 */
export function serveStream(
  server: Pmi1Server,
  rank: number,
  stream: Duplex,
): (status?: number) => Promise<void> {
  // A rank that asks without reading the replies is held up, so they cannot pile up here.
  const connection = server.connect(rank, (text) => void (stream.write(text) || stream.pause()));
  stream.on('drain', () => stream.resume());
  stream.on('data', (bytes: Buffer) => connection.receive(bytes));
  // A write fails when the rank has gone, which its exit reports better.
  stream.on('error', () => {});
  return async (status) => {
    // The last words, such as an abort, can still be unread. The end of the stream may never come, because the
    // rank's children share it.
    await afterReadyInput();
    stream.destroy();
    connection.close(status);
  };
}
