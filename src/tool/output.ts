// Other processes' output as streams.
import { memoized } from '../base/collections.js';
import { Deadline, type CallOptions } from '../base/deadline.js';
import { delays } from '../base/delays.js';
import { PmixError } from '../base/errors.js';
import { encodeProc, type ProcLike, type WireProc } from '../base/proc.js';
import { show } from '../base/show.js';
import { Stream } from '../base/stream.js';
import { atMost } from '../base/timers.js';
import type { WireInfo } from '../binding/addon.js';
import { payloadOf } from '../binding/operations.js';
import { queue } from '../binding/queue.js';
import { encodeDirectives } from '../codec/encode.js';
import { announcesEveryEnd, readsPullSignature } from '../quirks/launchers.js';
import type { Role } from '../role/role.js';
import type { Runtime } from '../runtime/runtime.js';
import { waitFor } from '../runtime/waits.js';
import { channelsOf, encodeChannel } from '../server/channels.js';
import type { Connection } from './connection.js';
import { Connections, toolChanges } from './connections.js';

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

export function encodeChannels(channels: readonly OutputChannel[]): number {
  const names: unknown[] = Array.isArray(channels) ? Array.from(channels) : [];
  if (names.length > 0 && names.every((name) => name === 'stdout' || name === 'stderr' || name === 'stddiag'))
    return channels.reduce((mask, name) => mask | encodeChannel(name), 0);
  throw new TypeError(`The channels are an array of 'stdout', 'stderr' or 'stddiag'; got ${show(channels)}`);
}

export function limitOf(options: OutputOptions | undefined): number {
  const limit = options?.limit ?? 64 * 2 ** 20;
  if (typeof limit === 'number' && limit >= 1) return limit;
  throw new RangeError(`The option limit takes a number of bytes, at least 1; got ${show(limit)}`);
}

/** Tells this package's host whose a pull is, which libpmix does not. */
export const signatureOnPull = (tool: ProcLike, server: ProcLike | undefined): WireInfo[] =>
  server && readsPullSignature(server) ? encodeDirectives({ 'node-pmix.reader': tool.nspace }) : [];

/** Returns the target to which the addon sends the output for `receive`. */
const listenForOutput = (receive: (chunk: OutputChunk) => void, lose: (error: PmixError) => void) =>
  queue.listen((status, chunk: [WireProc, number, Uint8Array]) => {
    if (status !== 0) {
      const detail = 'More than 256 MiB came while this thread was held up, and later output is lost.';
      return lose(new PmixError(status, { operation: 'output', detail }));
    }
    const [[nspace, rank], mask, data] = chunk;
    const stream = channelsOf(mask).find((name) => name !== 'stdin') ?? 'stddiag';
    receive({ nspace, rank, stream, data });
  });

/** @internal */
export class PulledOutput extends Stream<OutputChunk> implements OutputStream {
  constructor(most: number, onEnd: () => unknown, signal?: AbortSignal) {
    const [sizeOf, advice] = [({ data }: OutputChunk) => data.length, 'PMIx cannot slow a job down.'];
    super({ limit: { operation: 'output', most, unit: 'bytes', sizeOf, advice }, onEnd, signal });
  }

  override next(): Promise<IteratorResult<OutputChunk>> {
    queue.hold(true);
    return super.next().finally(() => queue.hold(false));
  }

  /** Ends with `jobsEnded`, or with the connection. That is a failure if it may have cost output. */
  endWith(jobsEnded: Promise<unknown>, connection: Connection): void {
    const ended = connection.race(jobsEnded, (how) => {
      const isCut = how === 'finished' && announcesEveryEnd(connection.server);
      if (isCut || how === 'died' || how === 'dropped')
        this.fail(connection.error('output', isCut ? 'dropped' : how));
    });
    void ended.then(() => this.end());
  }
}

/** @internal Where the output goes that this tool is sent. */
export class Outputs {
  /** The readers of the jobs that this tool has spawned. */
  readonly #spawned = new Map<string, PulledOutput>();
  /** Output can overtake the answer that names its job. */
  #unclaimed: OutputChunk[] = [];
  #spawnsUnderWay = 0;

  constructor(private readonly runtime: Runtime) {}

  get isSpawning(): boolean {
    return this.#spawnsUnderWay > 0;
  }

  /** Runs `spawn`, and returns its job's namespace with all that the job writes. */
  async ofSpawn(
    limit: number,
    deadline: Deadline,
    spawn: () => Promise<string>,
  ): Promise<[string, PulledOutput]> {
    await waitFor(this.#claimDefaultHandler(), deadline);
    this.#spawnsUnderWay++;
    try {
      const nspace = await spawn();
      const output = new PulledOutput(limit, () => this.#spawned.delete(nspace));
      this.#spawned.set(nspace, output);
      this.#unclaimed.splice(0).forEach(this.#receiveSpawned);
      return [nspace, output];
    } finally {
      if (--this.#spawnsUnderWay === 0) this.#unclaimed = [];
    }
  }

  /** Pulls and deregistrations take turns, because libpmix gives a freed number to the next pull. */
  async pull(
    owner: Pick<Role, 'own'>,
    connection: Connection,
    request: [procs: WireProc[], channels: number, info: WireInfo[]],
    limit: number,
    deadline: Deadline,
  ): Promise<PulledOutput> {
    const { calls } = this.runtime;
    let id: number | undefined;
    const deregister = async () => {
      // Another server would take the number for one of its own pulls.
      if (id === undefined || connection.ending || connection !== this.runtime.part(Connections).primary)
        return;
      await waitFor(
        atMost(delays.goodbye, calls.start('iofDeregister', [id])),
        new Deadline('iofDeregister'),
      );
    };
    const target = listenForOutput(
      (chunk) => output.push(chunk),
      (error) => output.fail(error),
    );
    const onEnd = () => {
      queue.forget(target);
      disown();
      return toolChanges.run(deregister);
    };
    const output = new PulledOutput(limit, onEnd, deadline.signal);
    const disown = owner.own(output);
    const register = async () => {
      await this.#claimDefaultHandler();
      const answer = await atMost(delays.serverAnswer, calls.start('iofPull', [target, ...request]));
      if (!answer) throw deadline.error('PMIX_ERR_TIMEOUT');
      id = payloadOf(answer, deadline.operation);
    };
    try {
      await waitFor(toolChanges.run(register), deadline);
      return output;
    } catch (error) {
      output.end();
      throw error;
    }
  }

  readonly #receiveSpawned = (chunk: OutputChunk): void => {
    const output = this.#spawned.get(chunk.nspace);
    if (output) output.push(chunk);
    else if (this.isSpawning) this.#unclaimed.push(chunk);
  };

  /** The first pull gets the number that servers send a spawned job's output to. It asks for nothing itself. */
  readonly #claimDefaultHandler = memoized(() => {
    const { calls, self } = this.runtime;
    return calls.start('iofPull', [
      listenForOutput(this.#receiveSpawned, (error) => this.#spawned.forEach((output) => output.fail(error))),
      [encodeProc(self)],
      encodeChannel('stddiag'),
      [],
    ]);
  });
}
