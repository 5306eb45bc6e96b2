import { Writable } from 'node:stream';
import { checkNspace, checkText } from '../base/checks.js';
import { namesIn } from '../base/collections.js';
import { checkOptions, Deadline, type CallOptions } from '../base/deadline.js';
import { delays } from '../base/delays.js';
import { hasCode } from '../base/errors.js';
import { statusTable } from '../base/generated/statuses.js';
import { copyProcs, decodeProc, encodeProc, encodeProcs, Proc, type ProcLike } from '../base/proc.js';
import { show } from '../base/show.js';
import { signalNumber } from '../base/signals.js';
import { asInput } from '../base/stream.js';
import type { WireInfo } from '../binding/addon.js';
import type { App } from '../codec/apps.js';
import type { Directives } from '../codec/attributes.js';
import { decodeInfo } from '../codec/decode.js';
import { deadlineOf, directive, filledIn, without } from '../codec/directives.js';
import { encodeDirectives } from '../codec/encode.js';
import { libraryHas } from '../quirks/index.js';
import { requireCall } from '../quirks/support.js';
import { askAbout, Inspection, type JobInfo, type ProcessInfo } from '../role/inspect.js';
import { sendSignal } from '../role/job-control.js';
import { JobEvents } from '../role/job-events.js';
import { listIn, queryOne, type QueryGuard } from '../role/queries.js';
import { Requester } from '../role/requester.js';
import type { Runtime } from '../runtime/runtime.js';
import { waitFor } from '../runtime/waits.js';
import { refuseJobControlForOthers } from '../server/admission.js';
import { Dispatcher } from '../server/dispatcher.js';
import type { Handlers } from '../server/handlers.js';
import { lacksServer, type Connection, type Ending } from './connection.js';
import { toolChanges, type Connections } from './connections.js';
import { survey, type LocalServer, type ServerInfo } from './discover.js';
import { pushInput } from './input.js';
import type { SpawnedJob } from './job.js';
import { Leaving } from './leave.js';
import { locate, serverAt, type AttachTarget } from './locate.js';
import {
  encodeChannels,
  limitOf,
  Outputs,
  type OutputChannel,
  type OutputOptions,
  type OutputStream,
} from './output.js';
import { spawnFromTool } from './spawn.js';
import { attach, openHandle } from './start.js';

/** What `Tool.discover` takes. */
export interface DiscoverOptions {
  /** Where to look, in place of TMPDIR, PMIX_SERVER_TMPDIR and PMIX_SYSTEM_TMPDIR. */
  tmpdir?: string | undefined;
}

/** The directives of an attach, and how long it may take. */
function attachRequest(
  operation: string,
  directives?: Directives,
  options?: CallOptions,
): [WireInfo[], Deadline] {
  const info = encodeDirectives(directives);
  const seconds = directive(info, 'PMIX_TIMEOUT') ?? delays.serverAnswer / 1000;
  return [without(info, 'PMIX_TIMEOUT'), new Deadline(operation, options, undefined, seconds)];
}

function someProcs(procs: unknown, operation: string): Proc[] {
  const list = copyProcs(procs);
  // PMIx takes an empty list, or an empty name, for everybody.
  if (list.length === 0) throw new TypeError(`${operation} takes at least one process`);
  for (const { nspace } of list) checkNspace(nspace);
  return list;
}

/** A process outside the job that is attached to its launcher: a debugger, a monitor or a command. */
export class Tool extends Requester {
  /** @internal */
  readonly runtime: Runtime;
  readonly #connections: Connections;
  readonly #leaving: Leaving;
  /** The connection that this handle had when it was closed. */
  #last: Connection | undefined;

  private constructor(connections: Connections) {
    super(connections.runtime.self);
    this.runtime = connections.runtime;
    this.#connections = connections;
    this.#leaving = this.runtime.part(Leaving);
    this.#leaving.handles.add(this);
    const close = async () => {
      this.#last = connections.primary;
      this.#leaving.handles.delete(this);
      // The other resources of this handle start to close first, and may still need the server.
      await Promise.resolve();
      await toolChanges.run(() => connections.closeHandle());
    };
    this.own({ close });
  }

  /** This user's live servers on this node, by pid. It loads no libpmix and connects to nothing. */
  static async discover(options?: DiscoverOptions): Promise<LocalServer[]> {
    checkOptions(options as CallOptions | undefined);
    const tmpdir = options?.tmpdir;
    return (await survey(tmpdir === undefined ? undefined : [checkText(tmpdir, 'The option tmpdir')])).live;
  }

  /** Attaches to a server, with the libpmix that it runs. Without `PMIX_TIMEOUT` the server has 30 seconds. */
  static async attach(
    target: AttachTarget = {},
    directives?: Directives,
    options?: CallOptions,
  ): Promise<Tool> {
    const [info, deadline] = attachRequest('attach', directives, options);
    const server = await locate(target, deadline);
    const tool = new Tool(await toolChanges.run(() => attach(server, info, deadline)));
    await tool.#leaving.watch(deadline);
    return tool;
  }

  /**
   * Starts as libpmix itself would with these directives: as the daemon that a debugger spawned, or with
   * `PMIX_TOOL_DO_NOT_CONNECT`. To reach a running job, use `attach`.
   */
  static async init(directives?: Directives, options?: CallOptions): Promise<Tool> {
    const [info, deadline] = attachRequest('init', directives, options);
    const pid = directive(info, 'PMIX_SERVER_PIDINFO');
    const connections = await toolChanges.run(() => openHandle(info, deadline, { pid }));
    const tool = new Tool(connections);
    const [name] = connections.primary ? [] : await connections.listServers();
    if (name) {
      const uri = await tool.get(tool.self, 'PMIX_SERVER_URI', { PMIX_OPTIONAL: true }).catch(() => '');
      connections.adopt(await serverAt(uri, name), name, true);
      await tool.#leaving.watch(deadline);
    }
    return tool;
  }

  /** The server that calls go to; undefined when there is none. */
  get server(): ServerInfo | undefined {
    const connection = this.#connections.primary;
    return connection?.ending === 'detached' ? undefined : connection?.server;
  }

  /** The same as `finalize`. The server's jobs go on, also those that this tool spawned. */
  detach(options?: CallOptions): Promise<void> {
    return this.finalize(options);
  }

  /** Resolves when the server has ended in good order or the tool has left it, and rejects if it dies. */
  async wait(options?: CallOptions): Promise<void> {
    const deadline = new Deadline('wait', options);
    const connection = this.#last ?? this.#connections.primary;
    const ended = connection?.race(new Promise<Ending>(() => {}), (ending): Ending => ending);
    if (ended && (await waitFor(ended, deadline)) === 'died') throw connection!.error('wait');
  }

  /** Attaches to one more server. Calls go to it if the tool had none, or after `setServer`. */
  async attachToServer(
    target: AttachTarget = {},
    directives?: Directives,
    options?: CallOptions,
  ): Promise<ServerInfo> {
    this.checkOpen('attachToServer');
    const [info, deadline] = attachRequest('attachToServer', directives, options);
    const server = await locate(target, deadline);
    const connection = await toolChanges.run(() =>
      this.#connections.connect(server, without(info, 'PMIX_PRIMARY_SERVER'), deadline),
    );
    if (directive(info, 'PMIX_PRIMARY_SERVER'))
      await toolChanges.run(() => this.#connections.makePrimary(connection, [], deadline));
    await this.#leaving.watch(deadline);
    return connection.server;
  }

  /** Sends the calls of all handles to another of `getServers` from now on. */
  async setServer(server: ProcLike, directives?: Directives, options?: CallOptions): Promise<void> {
    const [name, info] = [decodeProc(encodeProc(server, 'The server')), encodeDirectives(directives)];
    const deadline = deadlineOf('setServer', info, options);
    this.checkOpen(deadline.operation);
    await toolChanges.run(() =>
      this.#connections.makePrimary(this.#connections.find(name, deadline.operation), info, deadline),
    );
    await this.#leaving.watch(deadline);
  }

  /** The servers that this tool is attached to, starting with the one that calls go to. */
  async getServers(): Promise<ServerInfo[]> {
    this.checkOpen('getServers');
    const names = await this.#connections.listServers();
    const open = this.#connections.open;
    return names.flatMap((name) => open.find((connection) => connection.name.equals(name))?.server ?? []);
  }

  /** Leaves one server, and stays a tool. */
  async disconnect(server: ProcLike): Promise<void> {
    const name = decodeProc(encodeProc(server, 'The server'));
    this.checkOpen('disconnect');
    const connection = this.#connections.find(name, 'disconnect');
    await toolChanges.run(() =>
      this.#connections.disconnect(connection, 'detached', statusTable.PMIX_ERR_UNREACH),
    );
  }

  /** Whether there is a server for calls to go to. */
  async isConnected(): Promise<boolean> {
    this.checkOpen('isConnected');
    const connection = this.#connections.primary;
    if (!connection || connection.ending) return false;
    return (
      libraryHas('lacksIsConnected') ||
      this.runtime.calls.run('toolIsConnected', [], new Deadline('isConnected'))
    );
  }

  /** Has a tool that was started with `PMIX_LAUNCHER` answer other tools as a `Server` does. Needs libpmix 5. */
  async setServerModule(handlers: Handlers): Promise<void> {
    this.checkOpen('setServerModule');
    requireCall('setServerModule');
    const dispatcher = new Dispatcher(handlers);
    this.own(dispatcher);
    if (dispatcher.handles('jobControl') && this.#connections.servesOthers)
      refuseJobControlForOthers('setServerModule');
    await this.runtime.calls.run('toolSetServerModule', dispatcher.module, new Deadline('setServerModule'));
  }

  /** The server's namespaces with their processes, tools included. */
  async jobs(options?: CallOptions): Promise<JobInfo[]> {
    return this.#inspect('jobs', options).jobs();
  }

  /** The process table of one job, or of all applications, by rank. */
  async processes(job?: string | ProcLike | null, options?: CallOptions): Promise<ProcessInfo[]> {
    if (job === undefined || job === null) return this.#inspect('processes', options).applicationProcesses();
    const procs = someProcs([typeof job === 'string' ? new Proc(job) : job], 'processes');
    return this.#inspect('processes', options).rows(procs);
  }

  /** The ids of the groups that the server knows. */
  async groups(options?: CallOptions): Promise<string[]> {
    return namesIn(await queryOne(this, this.begin('groups', [], options), 'PMIX_QUERY_GROUP_NAMES'));
  }

  /** The members of a group, as the server lists them. */
  async groupMembers(id: string, options?: CallOptions): Promise<Proc[]> {
    const deadline = this.begin('groupMembers', [], options, checkNspace(id, 'A group id'));
    const members = listIn(
      await askAbout(this, deadline, 'PMIX_QUERY_GROUP_MEMBERSHIP', { PMIX_GROUP_ID: id }),
    );
    if (members.length > 0) return members;
    throw deadline.error(
      'PMIX_ERR_NOT_FOUND',
      `There is no group ${show(id)}. groups() lists those that exist.`,
    );
  }

  /** Sends a signal to these processes and no others, or rejects where the launcher cannot. */
  async signal(
    procs: readonly ProcLike[],
    signal: NodeJS.Signals | number,
    options?: CallOptions,
  ): Promise<void> {
    const [targets, number] = [someProcs(procs, 'signal'), signalNumber(signal)];
    await sendSignal(this.#inspect('signal', options), targets, number);
  }

  /** A copy of what these processes write from now on. The stream ends when their jobs have. */
  async iofPull(
    procs: readonly ProcLike[],
    channels: readonly OutputChannel[] = ['stdout', 'stderr'],
    directives?: Directives,
    options?: OutputOptions,
  ): Promise<OutputStream> {
    const [sources, mask, limit] = [someProcs(procs, 'iofPull'), encodeChannels(channels), limitOf(options)];
    const info = encodeDirectives(directives);
    const [connection, deadline] = [this.#connection('iofPull'), this.begin('iofPull', info, options)];
    const [jobEvents, outputs] = [this.runtime.part(JobEvents), this.runtime.part(Outputs)];
    await waitFor(jobEvents.listen(), deadline);
    await this.#rowsIfKnown(sources, deadline);
    const output = await outputs.pull(this, connection, [encodeProcs(sources), mask, info], limit, deadline);
    // What the server had cached follows its answer, so a job that has just ended needs one more round trip.
    const cached = this.#rowsIfKnown(sources, deadline.lifted()).catch(() => {});
    output.endWith(
      Promise.all([cached, ...sources.map(({ nspace }) => jobEvents.ended.of(nspace))]),
      connection,
    );
    return output;
  }

  /** Writes to the standard input of these processes. No bytes close it. */
  async iofPush(
    targets: readonly ProcLike[],
    data: Uint8Array | string,
    directives?: Directives,
    options?: CallOptions,
  ): Promise<void> {
    if (typeof data !== 'string' && !(data instanceof Uint8Array)) {
      throw new TypeError(`iofPush takes a Uint8Array or a string second; got ${show(data)}`);
    }
    const [procs, bytes] = [someProcs(targets, 'iofPush'), Buffer.from(data)];
    const info = encodeDirectives(directives);
    const deadline = this.begin('iofPush', info, options);
    await pushInput(this.runtime.calls, await this.#rowsIfKnown(procs, deadline), bytes, info, deadline);
  }

  /** The standard input of these processes. A launcher connects only rank 0's unless it is told otherwise. */
  stdin(targets: readonly ProcLike[]): Writable {
    const procs = someProcs(targets, 'stdin');
    let ranks: Promise<ProcLike[]> | undefined;
    const write = async (data: Uint8Array) => {
      const deadline = this.begin('stdin', []);
      ranks ??= this.#rowsIfKnown(procs, deadline);
      await pushInput(this.runtime.calls, await ranks, data, [], deadline);
    };
    return new Writable(asInput(write));
  }

  /** Starts a job, and resolves to a handle with its output and exit status. */
  override async spawn(
    apps: readonly App[],
    directives?: Directives,
    options?: OutputOptions,
  ): Promise<SpawnedJob> {
    return spawnFromTool(this, this.#connection('spawn'), apps, directives, options);
  }

  /** Starts a debugger's daemon on each node of `target`, or as `PMIX_DEBUG_DAEMONS_PER_PROC` says. */
  async spawnDaemons(
    target: ProcLike,
    app: App,
    directives?: Directives,
    options?: OutputOptions,
  ): Promise<SpawnedJob> {
    const given = encodeDirectives(directives);
    const info = filledIn(given, {
      PMIX_DEBUGGER_DAEMONS: true,
      PMIX_DEBUG_TARGET: new Proc(someProcs([target], 'spawnDaemons')[0]!.nspace),
      PMIX_DEBUG_DAEMONS_PER_NODE:
        directive(given, 'PMIX_DEBUG_DAEMONS_PER_PROC') === undefined ? 1 : undefined,
    });
    return this.spawn([{ count: 0, ...app }], decodeInfo(info), options);
  }

  /** @internal Says what became of the server, where libpmix would only say that it cannot be reached. */
  override begin(
    operation: string,
    info: readonly WireInfo[],
    options?: CallOptions,
    subject?: string,
  ): Deadline {
    const connection = this.#last ?? this.#connections.primary;
    if (connection?.ending && connection.ending !== 'detached') throw connection.error(operation);
    return super.begin(operation, info, options, subject);
  }

  /** @internal */
  queryGuard(): QueryGuard | undefined {
    return this.#leaving.queryGuard();
  }

  #connection(operation: string): Connection {
    this.begin(operation, []);
    const connection = this.#connections.primary;
    if (connection?.ending) throw connection.error(operation);
    if (connection) return connection;
    throw lacksServer(operation);
  }

  #inspect(operation: string, options: CallOptions | undefined): Inspection {
    return this.inspect(this.begin(operation, [], options));
  }

  /** @internal */
  inspect(deadline: Deadline): Inspection {
    return new Inspection(this, this.#connection(deadline.operation).server, deadline);
  }

  /** The ranks that `procs` name, checked; or `procs`, under a server that has no process table. */
  async #rowsIfKnown(procs: Proc[], deadline: Deadline): Promise<ProcLike[]> {
    try {
      return await this.inspect(deadline).rows(procs);
    } catch (error) {
      if (hasCode(error, 'PMIX_ERR_NOT_SUPPORTED')) return procs;
      throw error;
    }
  }
}
