// Other processes' output as streams.
import type { CallOptions } from '../base/deadline.js';
import { PmixError } from '../base/errors.js';
import { iofChannels } from '../base/generated/constants.js';
import { encodeProc, type Proc, type ProcLike } from '../base/proc.js';
import { show } from '../base/show.js';
import { Stream } from '../base/stream.js';
import type { WireInfo, WireProc } from '../binding/addon.js';
import { forget, KeepAlive, listen } from '../binding/queue.js';
import { call, start, waitFor, type Wait } from '../runtime/calls.js';
import { onRestart } from '../runtime/runtime.js';
import { inTurn, primaryConnection, type Connection } from './connections.js';

/** Standard output, standard error, or the launcher's remarks about a process. */
export type OutputChannel = 'stdout' | 'stderr' | 'stddiag';

/** Some bytes that one process wrote. They can end anywhere, also within a line or a character. */
export interface OutputChunk extends ProcLike {
  readonly stream: OutputChannel;
  readonly data: Uint8Array;
}

/** Output for `for await`, in order for each rank and stream. It keeps Node alive only while it is being read. */
export interface OutputStream extends AsyncIterableIterator<OutputChunk>, AsyncDisposable {
  /** Stops the output, as leaving the loop does. */
  close(): Promise<void>;
}

/** What the calls that give output take last. */
export interface OutputOptions extends CallOptions {
  /** How many bytes may wait to be read before the stream fails. The default is 64 MiB. */
  limit?: number | undefined;
}

const channelBits: Record<OutputChannel, number> = {
  stdout: iofChannels.PMIX_FWD_STDOUT_CHANNEL,
  stderr: iofChannels.PMIX_FWD_STDERR_CHANNEL,
  stddiag: iofChannels.PMIX_FWD_STDDIAG_CHANNEL,
};

export function encodeChannels(channels: readonly OutputChannel[]): number {
  const names: unknown[] = Array.isArray(channels) ? Array.from(channels) : [];
  if (
    names.length === 0 ||
    names.some((name) => typeof name !== 'string' || !Object.hasOwn(channelBits, name))
  ) {
    throw new TypeError(
      `The channels are an array of 'stdout', 'stderr' or 'stddiag'; got ${show(channels)}`,
    );
  }
  return channels.reduce((mask, name) => mask | channelBits[name], 0);
}

export function limitOf(options: OutputOptions | undefined): number {
  const limit = options?.limit ?? 64 * 2 ** 20;
  if (typeof limit === 'number' && limit >= 1) return limit;
  throw new RangeError(`The option limit takes a number of bytes, at least 1; got ${show(limit)}`);
}

function decodeChunk(payload: unknown): OutputChunk {
  const [[nspace, rank], channel, data] = payload as [WireProc, number, Uint8Array];
  const stream =
    channel & channelBits.stdout ? 'stdout' : channel & channelBits.stderr ? 'stderr' : 'stddiag';
  return { nspace, rank, stream, data };
}

export class Output extends Stream<OutputChunk> implements OutputStream {
  readonly #keepAlive = new KeepAlive();
  readonly #limit: number;
  #unread = 0;
  #readers = 0;

  constructor(limit: number, onEnd: () => void | Promise<void>) {
    super({ onEnd });
    this.#limit = limit;
  }

  override push(chunk: OutputChunk): void {
    if (this.#unread <= this.#limit) {
      this.#unread += chunk.data.length;
      return super.push(chunk);
    }
    const detail = `More than ${this.#limit} bytes were waiting to be read, and later ones are lost. PMIx cannot slow a job down.`;
    this.fail(new PmixError('PMIX_ERR_OUT_OF_RESOURCE', { operation: 'output', detail }));
  }

  override async next(): Promise<IteratorResult<OutputChunk>> {
    this.#keepAlive.set(++this.#readers > 0);
    try {
      const result = await super.next();
      if (!result.done) this.#unread -= result.value.data.length;
      return result;
    } finally {
      this.#keepAlive.set(--this.#readers > 0);
    }
  }

  /** Ends with `jobsEnded`, or with the connection. Only a server that dies is a failure. */
  endWith(jobsEnded: Promise<unknown>, connection: Connection): void {
    const ended = connection.race(
      jobsEnded,
      (how) => how === 'died' && this.fail(connection.error('output')),
    );
    void ended.then(() => this.end());
  }
}

/** The readers of the jobs that this tool has spawned. */
const spawned = new Map<string, Output>();
/** Output can overtake the answer that names its job. */
let unclaimed: OutputChunk[] = [];
let spawnsUnderWay = 0;
let defaultHandler: Promise<unknown> | undefined;
onRestart(() => void (defaultHandler = undefined));

export const isSpawning = (): boolean => spawnsUnderWay > 0;

function receiveSpawned(chunk: OutputChunk): void {
  const output = spawned.get(chunk.nspace);
  if (output) output.push(chunk);
  else if (spawnsUnderWay > 0) unclaimed.push(chunk);
}

/** The first pull gets the number that servers send a spawned job's output to. It asks for nothing itself. */
function claimDefaultHandler(self: Proc): Promise<unknown> {
  const pull = async () => {
    const target = listen((_, payload) => receiveSpawned(decodeChunk(payload)));
    await start('iofPull', [target, [encodeProc(self)], channelBits.stddiag, []]);
  };
  return (defaultHandler ??= pull());
}

/** Runs `spawn`, and returns its job's namespace with all that the job writes. */
export async function withOutput(
  self: Proc,
  limit: number,
  wait: Wait,
  spawn: () => Promise<string>,
): Promise<[string, Output]> {
  await waitFor(claimDefaultHandler(self), wait);
  spawnsUnderWay++;
  try {
    const nspace = await spawn();
    const output = new Output(limit, () => void spawned.delete(nspace));
    spawned.set(nspace, output);
    unclaimed.splice(0).forEach(receiveSpawned);
    return [nspace, output];
  } finally {
    if (--spawnsUnderWay === 0) unclaimed = [];
  }
}

/** Pulls and deregistrations take turns, because libpmix gives a freed number to the next pull. */
export async function pull(
  self: Proc,
  connection: Connection,
  request: [procs: WireProc[], channels: number, info: WireInfo[]],
  limit: number,
  wait: Wait,
  onEnd: () => void,
): Promise<Output> {
  let id: number | undefined;
  const deregister = async () => {
    // Another server would take the number for one of its own pulls.
    if (id === undefined || connection.ending || connection !== primaryConnection()) return;
    await waitFor(start('iofDeregister', [id]), { operation: 'iofDeregister', timeout: 5 }).catch(() => {});
  };
  const target = listen((_, payload) => output.push(decodeChunk(payload)));
  const output = new Output(limit, () => {
    forget(target);
    onEnd();
    return inTurn(deregister);
  });
  const register = async () => {
    await claimDefaultHandler(self);
    id = await call<number>('iofPull', [target, ...request], { operation: wait.operation, timeout: 30 });
  };
  try {
    await waitFor(inTurn(register), wait);
    return output;
  } catch (error) {
    output.end();
    throw error;
  }
}
