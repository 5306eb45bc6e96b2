// The server's side of the conversation with one rank.
import { exitStatusOf } from '../base/signals.js';
import { reasonOf, type Pmi1Job } from './job.js';
import { SpawnReader, spawnStart } from './spawn.js';
import {
  BadLine,
  checkString,
  formatLine,
  limits,
  LineReader,
  parseLine,
  quote,
  type Fields,
  type Parts,
} from './wire.js';

/** One rank's line to its server. */
export interface Pmi1Connection {
  /** Takes what the rank has written, cut anywhere. */
  receive(bytes: Uint8Array): void;
  /** Says that the rank's process has ended. If that is too soon, the job is aborted with `status`, or else 1. */
  close(status?: number): void;
}

/** MPICH 4 cannot read a reply with a space in a field. */
const failure = (reason: string): Parts => ({
  rc: -1,
  msg: reason.slice(0, 200).replace(/[^!-<>-[\]-~]+/g, '_') || 'failed',
});

/** A PMI-2 message starts with its length and has no newline, so waiting for one would be a hang. */
const pmi2Frame = /^(?= *\d)[ \d]{6}cmd=/;

const unsupported = (what: string) => {
  throw new Error(`the launcher does not support ${what}`);
};

export class RankConnection implements Pmi1Connection {
  readonly #lines = new LineReader();
  #state: 'new' | 'initialized' | 'finalized' | 'closed' = 'new';
  #unanswered = false;
  #spawn: SpawnReader | undefined;

  constructor(
    private readonly job: Pmi1Job,
    private readonly rank: number,
    private readonly send: (text: string) => void,
  ) {}

  get #over(): boolean {
    return this.job.aborted || this.#state === 'closed';
  }

  receive(bytes: Uint8Array): void {
    if (this.#over) return;
    try {
      for (const line of this.#lines.read(bytes)) {
        this.#take(line);
        if (this.#over) return;
      }
      const { unfinished } = this.#lines;
      if (pmi2Frame.test(unfinished)) throw new BadLine('PMI-2, but only PMI-1.1 is served', unfinished);
    } catch (error) {
      if (!(error instanceof BadLine)) throw error;
      this.job.abort(this.rank, 1, `broke the PMI-1 protocol. It sent ${error.message}`);
    }
  }

  close(status = 0): void {
    if (this.#over) return;
    const [state, { unfinished }] = [this.#state, this.#lines];
    this.#state = 'closed';
    const abort = (what: string) => this.job.abort(this.rank, exitStatusOf(status) || 1, what);
    if (unfinished) abort(`ended in the middle of a PMI-1 line: ${quote(unfinished)}`);
    else if (state === 'initialized' && !this.job.options.recoverable)
      abort('ended without finalizing PMI-1, as MPI_Finalize does');
    else this.job.rankEnded(this.rank);
  }

  #take(line: string): void {
    this.job.options.trace?.({ rank: this.rank, direction: 'request', line });
    if (this.#spawn || line.trim() === spawnStart) return this.#takeSpawn(line);
    const request = parseLine(line);
    const command = request.text('cmd');
    // Another thread, or a signal handler, may abort at any time.
    if (command === 'abort') return this.#abort(request);
    this.#checkTurn(command, line);
    this.#unanswered = true;
    this.#serve(command, request);
  }

  #checkTurn(command: string, line: string): void {
    if (this.#unanswered) throw new BadLine('a request before the reply to its last one', line);
    // Init may come again: MPI sessions repeat it, and a script may run one program after another.
    if (command === 'init' || this.#state === 'initialized') return;
    throw new BadLine(this.#state === 'new' ? 'a request before init' : 'a request after finalize', line);
  }

  #serve(command: string, request: Fields): void {
    const { options } = this.job;
    const rank = this.rank;
    switch (command) {
      case 'init':
        if (request.integer('pmi_version') < 1) throw new BadLine('a version before 1', request.line);
        if (this.#state !== 'initialized') options.initialized?.(rank);
        this.#state = 'initialized';
        return this.#reply('response_to_init', { pmi_version: 1, pmi_subversion: 1 });
      case 'get_maxes':
        return this.#reply('maxes', {
          kvsname_max: limits.name,
          keylen_max: limits.key,
          vallen_max: limits.value,
        });
      case 'get_universe_size':
        return this.#reply('universe_size', { size: options.universeSize ?? options.size });
      case 'get_appnum':
        return this.#reply('appnum', { appnum: options.appnum?.(rank) ?? 0 });
      case 'get_my_kvsname':
        return this.#reply('my_kvsname', { kvsname: options.name });
      case 'put':
        return this.#reply('put_result', this.#put(request));
      case 'get':
        return this.#reply('get_result', this.#get(request));
      case 'barrier_in':
        if (request.has('group'))
          throw new BadLine('a barrier over a group, which needs PMI-1.2', request.line);
        return this.job.enterBarrier(rank, () => this.#reply('barrier_out'));
      case 'finalize':
        this.#state = 'finalized';
        options.finalized?.(rank);
        return this.#reply('finalize_ack');
      case 'publish_name': {
        const [service, port] = [request.text('service'), request.text('port')];
        return this.#replyAfter('publish_result', async () => {
          await (options.publish ?? unsupported('publish'))(service, port, rank);
        });
      }
      case 'unpublish_name': {
        const service = request.text('service');
        return this.#replyAfter('unpublish_result', async () => {
          await (options.unpublish ?? unsupported('unpublish'))(service, rank);
        });
      }
      case 'lookup_name': {
        const service = request.text('service');
        return this.#replyAfter('lookup_result', async () => {
          const port = await (options.lookup ?? unsupported('lookup'))(service, rank);
          return port === undefined
            ? failure('service not found')
            : { port: checkString(port, 'A port', limits.value) };
        });
      }
      default:
        throw new BadLine('an unknown command', request.line);
    }
  }

  #takeSpawn(line: string): void {
    this.#checkTurn('spawn', line);
    const request = (this.#spawn ??= new SpawnReader()).add(line);
    if (!request) return;
    this.#spawn = undefined;
    this.#unanswered = true;
    // No errcodes: they would all be 0, which is the default, and could overflow the client's line.
    this.#replyAfter('spawn_result', async () => {
      await (this.job.options.spawn ?? unsupported('spawn'))(request, this.rank);
    });
  }

  #abort(request: Fields): void {
    const code = request.integer('exitcode', 1);
    const words = request.get('message') ?? request.get('error_msg') ?? request.get('msg');
    // MPICH 5 sends the word "abort" whatever the cause.
    const reason = words && words !== 'abort' ? `: ${quote(words, limits.line)}` : '';
    this.job.abort(this.rank, exitStatusOf(code), `aborted with code ${code}${reason}`);
  }

  #isOtherStore(request: Fields): boolean {
    const { name } = this.job.options;
    return (request.get('kvsname') ?? name) !== name;
  }

  #put(request: Fields): Parts {
    const [key, value] = [request.text('key'), request.text('value')];
    if (this.#isOtherStore(request)) return failure('unknown kvsname');
    if (key === '' || Buffer.byteLength(key) > limits.key)
      return failure(`a key has 1 to ${limits.key} bytes`);
    if (Buffer.byteLength(value) > limits.value) return failure(`a value has at most ${limits.value} bytes`);
    if (this.job.put(this.rank, key, value)) return {};
    return failure(`a rank may store at most ${limits.storedPerRank} bytes`);
  }

  #get(request: Fields): Parts {
    const value = this.job.get(request.text('key'));
    if (this.#isOtherStore(request)) return failure('unknown kvsname');
    return value === undefined ? failure('key not found') : { value };
  }

  #replyAfter(command: string, work: () => Promise<Parts | void>): void {
    work().then(
      (parts) => this.#reply(command, parts ?? {}),
      (error: unknown) => this.#reply(command, failure(reasonOf(error))),
    );
  }

  #reply(command: string, parts: Parts = {}): void {
    if (this.#over) return;
    const line = formatLine(command, { rc: 0, ...parts });
    this.#unanswered = false;
    this.job.options.trace?.({ rank: this.rank, direction: 'reply', line });
    this.send(`${line}\n`);
  }
}
