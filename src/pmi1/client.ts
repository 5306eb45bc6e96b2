import { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { PmixError } from '../base/errors.js';
import { show } from '../base/show.js';
import { decodeProcessMapping, mappingKey } from './mapping.js';
import type { Pmi1Trace } from './options.js';
import { Pmi1Requester } from './requester.js';
import { formatSpawn, type Pmi1App } from './spawn.js';
import { checkString, checkWord, formatLine, limits, quote, type Fields } from './wire.js';

/** What `Pmi1Client.init` takes. */
export interface Pmi1ClientOptions {
  /** A line to a server, in place of `PMI_FD`, `PMI_RANK` and `PMI_SIZE`. */
  connection?: { stream: Duplex; rank: number; size: number } | undefined;
  /** Sees every line. */
  trace?: ((trace: Pmi1Trace) => void) | undefined;
}

function inherited(name: string): number {
  const text = process.env[name];
  if (text !== undefined && /^\d{1,9}$/.test(text)) return Number(text);
  const detail =
    `${name} is ${text === undefined ? 'not set' : show(text)}, so no PMI-1 launcher started this process. ` +
    "Start it with `pmix run` or MPICH's mpiexec, or as `pmix pmi1 PROGRAM` under a PMIx launcher.";
  throw new PmixError('PMIX_ERR_UNREACH', { operation: 'init', detail });
}

let inheritedTaken = false;

function inheritedConnection() {
  const [fd, rank, size] = [inherited('PMI_FD'), inherited('PMI_RANK'), inherited('PMI_SIZE')];
  if (inheritedTaken) {
    const detail = 'A process has one PMI-1 connection, and it has been opened. Share that client.';
    throw new PmixError('PMIX_ERR_INIT', { operation: 'init', detail });
  }
  try {
    const stream = new Socket({ fd, readable: true, writable: true });
    inheritedTaken = true;
    return { stream, rank, size };
  } catch (cause) {
    const detail = `PMI_FD is ${fd}, which is not a socket. A program between the launcher and this one has closed it.`;
    throw new PmixError('PMIX_ERR_UNREACH', { operation: 'init', detail, cause });
  }
}

const succeeded = (reply: Fields) => reply.integer('rc', 0) === 0;

/** A rank of a job under a PMI-1 launcher. It needs no libpmix. Calls are sent one at a time, in order. */
export class Pmi1Client implements AsyncDisposable {
  readonly rank: number;
  /** How many ranks the job has. */
  readonly size: number;
  readonly #requester: Pmi1Requester;
  #name = '';
  #most = { key: 0, value: 0 };
  #finalizing: Promise<void> | undefined;

  private constructor({ connection = inheritedConnection(), trace }: Pmi1ClientOptions) {
    const { stream, rank, size } = connection;
    this.rank = rank;
    this.size = size;
    this.#requester = new Pmi1Requester(stream, (direction, line) => trace?.({ rank, direction, line }));
  }

  /** Connects to the launcher. */
  static async init(options: Pmi1ClientOptions = {}): Promise<Pmi1Client> {
    const client = new Pmi1Client(options);
    await client.#call('init', formatLine('init', { pmi_version: 1, pmi_subversion: 1 }), 'response_to_init');
    const maxes = await client.#call('init', formatLine('get_maxes'), 'maxes');
    // The launcher's limits count C's NUL.
    client.#most = {
      key: Math.min(maxes.integer('keylen_max'), limits.name) - 1,
      value: Math.min(maxes.integer('vallen_max'), limits.line / 2) - 1,
    };
    client.#name = (await client.#call('init', formatLine('get_my_kvsname'), 'my_kvsname')).text('kvsname');
    return client;
  }

  /** The name of the job's store. */
  get name(): string {
    return this.#name;
  }

  /** How many processes there is room for in all; undefined when the launcher does not say. */
  async universeSize(): Promise<number | undefined> {
    const reply = await this.#call('universeSize', formatLine('get_universe_size'), 'universe_size');
    return reply.integer('size') > 0 ? reply.integer('size') : undefined;
  }

  /** The number of this rank's program among those of the job. */
  async appnum(): Promise<number> {
    return (await this.#call('appnum', formatLine('get_appnum'), 'appnum')).integer('appnum');
  }

  /** The node of each rank, numbered from 0; undefined when the launcher does not say. */
  async nodes(): Promise<number[] | undefined> {
    return decodeProcessMapping((await this.get(mappingKey)) ?? '', this.size);
  }

  /** Stores a value, which every rank can read after the next barrier. The whole job shares one set of keys. */
  async put(key: string, value: string): Promise<void> {
    const line = formatLine('put', {
      kvsname: this.#name,
      key: checkWord(key, 'A key', this.#most.key),
      value: checkString(value, 'A value', this.#most.value),
    });
    await this.#call('put', line, 'put_result');
  }

  /** The value under a key; undefined when there is none. */
  async get(key: string): Promise<string | undefined> {
    const line = formatLine('get', { kvsname: this.#name, key: checkWord(key, 'A key', this.#most.key) });
    const reply = await this.#requester.ask('get', line, 'get_result');
    return succeeded(reply) ? (reply.get('value') ?? '') : undefined;
  }

  /** Waits until every rank has called. */
  async barrier(): Promise<void> {
    await this.#call('barrier', formatLine('barrier_in'), 'barrier_out');
  }

  /** Makes a port known to the launcher's other jobs. */
  async publish(service: string, port: string): Promise<void> {
    const parts = { service: checkService(service), port: checkWord(port, 'A port', limits.value) };
    await this.#call('publish', formatLine('publish_name', parts), 'publish_result');
  }

  /** The port of a service; undefined when the launcher gives none. */
  async lookup(service: string): Promise<string | undefined> {
    const line = formatLine('lookup_name', { service: checkService(service) });
    const reply = await this.#requester.ask('lookup', line, 'lookup_result');
    return succeeded(reply) ? reply.get('port') : undefined;
  }

  /** Takes a service back. */
  async unpublish(service: string): Promise<void> {
    const line = formatLine('unpublish_name', { service: checkService(service) });
    await this.#call('unpublish', line, 'unpublish_result');
  }

  /** Starts a job, whose store holds `values` from the start. Each app is one process unless it gives a count. */
  async spawn(
    apps: ReadonlyArray<Pick<Pmi1App, 'command'> & Partial<Pmi1App>>,
    values: Readonly<Record<string, string>> = {},
  ): Promise<void> {
    const complete = apps.map(({ command, args = [], count = 1, info = {} }) => ({
      command,
      args,
      count,
      info,
    }));
    await this.#call('spawn', formatSpawn({ apps: complete, values }).join('\n'), 'spawn_result');
  }

  /** Asks the launcher to end the job with `status`, even during another call. Resolves if it hangs up first. */
  async abort(status = 1, message = ''): Promise<void> {
    if (status !== (status | 0)) throw new RangeError(`The status takes an integer; got ${show(status)}`);
    const words = checkString(message, 'The message', limits.value);
    await this.#requester.sendLast(
      formatLine('abort', { exitcode: status, ...(words && { message: words }) }),
    );
  }

  /** Tells the launcher that this rank is done, and closes the connection. Calling it again does nothing more. */
  finalize(): Promise<void> {
    return (this.#finalizing ??= this.#call('finalize', formatLine('finalize'), 'finalize_ack').then(() =>
      this.#requester.close(),
    ));
  }

  /** Finalizes, for `await using`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.finalize();
  }

  async #call(operation: string, request: string, expected: string): Promise<Fields> {
    const reply = await this.#requester.ask(operation, request, expected);
    if (succeeded(reply)) return reply;
    throw new PmixError('PMIX_ERROR', {
      operation,
      detail: `The launcher answered ${quote(reply.line, 300)}`,
    });
  }
}

const checkService = (service: unknown) => checkWord(service, 'A service', limits.value);
