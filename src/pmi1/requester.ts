// The client's side of the conversation: requests and replies in lock-step.
import { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { PmixError } from '../base/errors.js';
import { Mutex } from '../base/mutex.js';
import type { StatusName } from '../base/statuses.js';
import type { Pmi1Trace } from './options.js';
import { BadLine, LineReader, parseLine, type Fields } from './wire.js';

type Tracer = (direction: Pmi1Trace['direction'], line: string) => void;

export class Pmi1Requester {
  readonly #lines = new LineReader();
  readonly #closed: Promise<void>;
  readonly #turns = new Mutex();
  #asked: { expected: string; settle(reply?: Fields): void } | undefined;
  #ending: { code: StatusName; detail: string } | undefined;

  constructor(
    private readonly stream: Duplex,
    private readonly trace: Tracer,
  ) {
    this.#closed = new Promise((resolve) => stream.once('close', resolve));
    stream.on('data', (bytes: Buffer) => this.#receive(bytes));
    for (const event of ['end', 'close', 'error']) {
      stream.on(event, () =>
        this.#end('PMIX_ERR_LOST_CONNECTION', 'The launcher has closed the PMI-1 connection.'),
      );
    }
  }

  /** Sends a request when its turn has come, and resolves to the reply, whatever its `rc`. */
  async ask(operation: string, request: string, expected: string): Promise<Fields> {
    const reply = await this.#turns.run(
      () =>
        new Promise<Fields | undefined>((settle) => {
          if (this.#ending) return settle(undefined);
          this.#asked = { expected, settle };
          this.#write(request);
        }),
    );
    if (reply) return reply;
    throw new PmixError(this.#ending!.code, { operation, detail: this.#ending!.detail });
  }

  /** Sends a line that has no reply, out of turn, and waits for the connection to end. */
  async sendLast(line: string): Promise<void> {
    if (this.#ending)
      throw new PmixError(this.#ending.code, { operation: 'abort', detail: this.#ending.detail });
    this.#write(line);
    await this.#closed;
  }

  close(): void {
    this.#end('PMIX_ERR_INIT', 'This client has been finalized.');
  }

  #write(request: string): void {
    for (const line of request.split('\n')) this.trace('request', line);
    if (this.stream instanceof Socket) this.stream.ref();
    this.stream.write(`${request}\n`);
  }

  #receive(bytes: Buffer): void {
    try {
      for (const line of this.#lines.read(bytes)) {
        this.trace('reply', line);
        const [reply, asked] = [parseLine(line), this.#asked];
        if (reply.text('cmd') !== asked?.expected) throw new BadLine('a reply to something else', line);
        this.#asked = undefined;
        // An idle client does not keep Node alive.
        if (this.stream instanceof Socket) this.stream.unref();
        asked.settle(reply);
      }
    } catch (error) {
      if (!(error instanceof BadLine)) throw error;
      this.#end('PMIX_ERR_COMM_FAILURE', `The launcher broke the PMI-1 protocol. It sent ${error.message}`);
    }
  }

  #end(code: StatusName, detail: string): void {
    this.#ending ??= { code, detail };
    this.#asked?.settle();
    this.stream.destroy();
  }
}
