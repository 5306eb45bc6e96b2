import type { Writable } from 'node:stream';
import { checkOptions, type CallOptions } from '../base/deadline.js';
import { hasCode, PmixError } from '../base/errors.js';
import { statusTable } from '../base/generated/statuses.js';
import { copyProcs, decodeProc, encodeProc, encodeProcs, Proc, type ProcLike } from '../base/proc.js';
import { show } from '../base/show.js';
import { signalNumber } from '../base/signals.js';
import { checkNspace, checkText } from '../base/text.js';
import type { WireInfo } from '../binding/addon.js';
import type { App } from '../codec/apps.js';
import type { Directives } from '../codec/attributes.js';
import { decodeInfo } from '../codec/decode.js';
import { directive, waitOf, without } from '../codec/directives.js';
import { encodeDirectives } from '../codec/encode.js';
import { knowsWhetherConnected } from '../compat/tool-library.js';
import { requireCall } from '../quirks/support.js';
import { jobEnd, watchJobs } from '../role/job-events.js';
import { Requester } from '../role/requester.js';
import { call, waitFor, type Wait } from '../runtime/calls.js';
import { refuseJobControlForOthers } from '../server/admission.js';
import { Dispatcher } from '../server/dispatcher.js';
import type { Handlers } from '../server/handlers.js';
import * as connections from './connections.js';
import { inTurn, primaryConnection, type Connection, type Ending } from './connections.js';
import { survey, type LocalServer, type ServerInfo } from './discover.js';
import { inputStream, pushInput } from './input.js';
import * as inspect from './inspect.js';
import type { JobInfo, ProcessInfo } from './inspect.js';
import type { SpawnedJob } from './job.js';
import { leaveWithLastJob, openHandles } from './leave.js';
import { locate, serverAt, type AttachTarget } from './locate.js';
import {
  encodeChannels,
  limitOf,
  pull,
  type OutputChannel,
  type OutputOptions,
  type OutputStream,
} from './output.js';
import { sendSignal } from './signal.js';
import { spawnJob } from './spawn.js';

/** What `Tool.discover` takes. */
export interface DiscoverOptions {
  /** Where to look, in place of TMPDIR, PMIX_SERVER_TMPDIR and PMIX_SYSTEM_TMPDIR. */
  tmpdir?: string | undefined;
}

const attachSeconds = 30;

/** The directives of an attach, and how long it may take. */
function attachRequest(
  operation: string,
  directives?: Directives,
  options?: CallOptions,
): [WireInfo[], Wait] {
  const info = encodeDirectives(directives);
  const wait = waitOf(operation, info, options);
  return [without(info, 'PMIX_TIMEOUT'), { ...wait, timeout: wait.timeout ?? attachSeconds }];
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
  /** The connection that this handle had when it was closed. */
  #last: Connection | undefined;

  private constructor(self: Proc) {
    super(self);
    openHandles.add(this);
    const close = async () => {
      this.#last = primaryConnection();
      openHandles.delete(this);
      // The other resources of this handle start to close first, and may still need the server.
      await Promise.resolve();
      await inTurn(connections.closeHandle);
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
    const [info, wait] = attachRequest('attach', directives, options);
    const server = await locate(target, 'attach');
    const tool = new Tool(await inTurn(() => connections.attach(server, info, wait)));
    await leaveWithLastJob(tool.self);
    return tool;
  }

  /**
   * Starts as libpmix itself would with these directives: as the daemon that a debugger spawned, or with
   * `PMIX_TOOL_DO_NOT_CONNECT`. To reach a running job, use `attach`.
   */
  static async init(directives?: Directives, options?: CallOptions): Promise<Tool> {
    const [info, wait] = attachRequest('init', directives, options);
    const pid = directive(info, 'PMIX_SERVER_PIDINFO');
    const tool = new Tool(await inTurn(() => connections.openHandle(info, wait, { pid })));
    const [name] = primaryConnection() ? [] : await connections.connectedServers(tool.self);
    if (name) {
      const uri = await tool.get(tool.self, 'PMIX_SERVER_URI', { PMIX_OPTIONAL: true }).catch(() => '');
      connections.adopt(await serverAt(uri, name), name, true);
      await leaveWithLastJob(tool.self);
    }
    return tool;
  }

  /** The server that calls go to; undefined when there is none. */
  get server(): ServerInfo | undefined {
    const connection = primaryConnection();
    return connection?.ending === 'detached' ? undefined : connection?.server;
  }

  /** The same as `finalize`. The server's jobs go on, also those that this tool spawned. */
  detach(options?: CallOptions): Promise<void> {
    return this.finalize(options);
  }

  /** Resolves when the server has ended in good order or the tool has left it, and rejects if it dies. */
  async wait(options?: CallOptions): Promise<void> {
    const wait = { operation: 'wait', signal: checkOptions(options) };
    const connection = this.#last ?? primaryConnection();
    const ended = connection?.race(new Promise<Ending>(() => {}), (ending): Ending => ending);
    if (ended && (await waitFor(ended, wait)) === 'died') throw connection!.error('wait');
  }

  /** Attaches to one more server. Calls go to it if the tool had none, or after `setServer`. */
  async attachToServer(
    target: AttachTarget = {},
    directives?: Directives,
    options?: CallOptions,
  ): Promise<ServerInfo> {
    this.checkOpen('attachToServer');
    const [info, wait] = attachRequest('attachToServer', directives, options);
    const server = await locate(target, wait.operation);
    const connection = await inTurn(() =>
      connections.connect(server, without(info, 'PMIX_PRIMARY_SERVER'), wait),
    );
    if (directive(info, 'PMIX_PRIMARY_SERVER')) await this.setServer(connection.name, undefined, options);
    await leaveWithLastJob(this.self);
    return connection.server;
  }

  /** Sends the calls of all handles to another of `getServers` from now on. */
  async setServer(server: ProcLike, directives?: Directives, options?: CallOptions): Promise<void> {
    const [name, info] = [decodeProc(encodeProc(server, 'The server')), encodeDirectives(directives)];
    const wait = waitOf('setServer', info, options);
    this.checkOpen(wait.operation);
    await inTurn(() => connections.makePrimary(connections.connectionTo(name, wait.operation), info, wait));
    await leaveWithLastJob(this.self);
  }

  /** The servers that this tool is attached to, starting with the one that calls go to. */
  async getServers(): Promise<ServerInfo[]> {
    this.checkOpen('getServers');
    const names = await connections.connectedServers(this.self);
    const open = connections.openConnections();
    return names.flatMap((name) => open.find((connection) => connection.name.equals(name))?.server ?? []);
  }

  /** Leaves one server, and stays a tool. */
  async disconnect(server: ProcLike): Promise<void> {
    const name = decodeProc(encodeProc(server, 'The server'));
    this.checkOpen('disconnect');
    const connection = connections.connectionTo(name, 'disconnect');
    await inTurn(() => connections.disconnect(connection, 'detached', statusTable.PMIX_ERR_UNREACH));
  }

  /** Whether there is a server for calls to go to. */
  async isConnected(): Promise<boolean> {
    this.checkOpen('isConnected');
    const connection = primaryConnection();
    return (
      !!connection && !connection.ending && (!knowsWhetherConnected() || call<boolean>('toolIsConnected', []))
    );
  }

  /** Has a tool that was started with `PMIX_LAUNCHER` answer other tools as a `Server` does. Needs libpmix 5. */
  async setServerModule(handlers: Handlers): Promise<void> {
    this.checkOpen('setServerModule');
    requireCall('setServerModule');
    const dispatcher = new Dispatcher(handlers);
    this.own(dispatcher);
    if (dispatcher.handles('jobControl') && connections.servesOthers())
      refuseJobControlForOthers('setServerModule');
    await call('toolSetServerModule', dispatcher.module, { operation: 'setServerModule' });
  }

  /** The server's namespaces with their processes, tools included. */
  async jobs(options?: CallOptions): Promise<JobInfo[]> {
    return inspect.listJobs(...this.#about('jobs', options));
  }

  /** The process table of one job, or of all applications, by rank. */
  async processes(job?: string | ProcLike | null, options?: CallOptions): Promise<ProcessInfo[]> {
    if (job === undefined || job === null)
      return inspect.applicationProcesses(...this.#about('processes', options));
    const procs = someProcs([typeof job === 'string' ? new Proc(job) : job], 'processes');
    return inspect.rowsOf(procs, ...this.#about('processes', options));
  }

  /** The ids of the groups that the server knows. */
  async groups(options?: CallOptions): Promise<string[]> {
    return inspect.groupNames(this.begin('groups', [], options));
  }

  /** The members of a group, as the server lists them. */
  async groupMembers(id: string, options?: CallOptions): Promise<Proc[]> {
    return inspect.groupMembers(checkNspace(id, 'A group id'), this.begin('groupMembers', [], options, id));
  }

  /** Sends a signal to these processes and no others, or rejects where the launcher cannot. */
  async signal(
    procs: readonly ProcLike[],
    signal: NodeJS.Signals | number,
    options?: CallOptions,
  ): Promise<void> {
    await sendSignal(someProcs(procs, 'signal'), signalNumber(signal), ...this.#about('signal', options));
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
    const [connection, wait] = [this.#connection('iofPull'), this.begin('iofPull', info, options)];
    await waitFor(watchJobs(), wait);
    await this.#rowsIfKnown(sources, wait);
    const abort = () => output.fail(wait.signal?.reason);
    let disown = () => {};
    const output = await pull(this.self, connection, [encodeProcs(sources), mask, info], limit, wait, () => {
      wait.signal?.removeEventListener('abort', abort);
      disown();
    });
    disown = this.own(output);
    wait.signal?.addEventListener('abort', abort);
    // What the server had cached follows its answer, so a job that has just ended needs one more round trip.
    const cached = this.#rowsIfKnown(sources, { operation: 'iofPull' }).catch(() => {});
    output.endWith(Promise.all([cached, ...sources.map(({ nspace }) => jobEnd.of(nspace))]), connection);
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
    const [procs, bytes, info] = [
      someProcs(targets, 'iofPush'),
      Buffer.from(data),
      encodeDirectives(directives),
    ];
    const wait = this.begin('iofPush', info, options);
    await pushInput(encodeProcs(await this.#rowsIfKnown(procs, wait)), bytes, info, wait);
  }

  /** The standard input of these processes. A launcher connects only rank 0's unless it is told otherwise. */
  stdin(targets: readonly ProcLike[]): Writable {
    const procs = someProcs(targets, 'stdin');
    let ranks: Promise<ProcLike[]> | undefined;
    return inputStream(async (data) => {
      const wait = this.begin('stdin', []);
      await pushInput(encodeProcs(await (ranks ??= this.#rowsIfKnown(procs, wait))), data, [], wait);
    });
  }

  /** Starts a job, and resolves to a handle with its output and exit status. */
  override async spawn(
    apps: readonly App[],
    directives?: Directives,
    options?: OutputOptions,
  ): Promise<SpawnedJob> {
    return spawnJob(this, this.#connection('spawn'), apps, directives, options);
  }

  /** Starts a debugger's daemon on each node of `target`, or as `PMIX_DEBUG_DAEMONS_PER_PROC` says. */
  async spawnDaemons(
    target: ProcLike,
    app: App,
    directives?: Directives,
    options?: OutputOptions,
  ): Promise<SpawnedJob> {
    const given = encodeDirectives(directives);
    const placed =
      directive(given, 'PMIX_DEBUG_DAEMONS_PER_PROC') ?? directive(given, 'PMIX_DEBUG_DAEMONS_PER_NODE');
    const own = encodeDirectives({
      PMIX_DEBUGGER_DAEMONS: true,
      PMIX_DEBUG_TARGET: new Proc(someProcs([target], 'spawnDaemons')[0]!.nspace),
      PMIX_DEBUG_DAEMONS_PER_NODE: placed === undefined ? 1 : undefined,
    });
    return this.spawn([{ count: 0, ...app }], decodeInfo([...own, ...given]), options);
  }

  /** @internal Says what became of the server, where libpmix would only say that it cannot be reached. */
  override begin(
    operation: string,
    info: readonly WireInfo[],
    options?: CallOptions,
    subject?: string,
  ): Wait {
    const connection = this.#last ?? primaryConnection();
    if (connection?.ending && connection.ending !== 'detached') throw connection.error(operation);
    return super.begin(operation, info, options, subject);
  }

  #connection(operation: string): Connection {
    this.begin(operation, []);
    const connection = primaryConnection();
    if (connection?.ending) throw connection.error(operation);
    if (connection) return connection;
    throw new PmixError('PMIX_ERR_UNREACH', {
      operation,
      detail: 'This tool has no server. Call attachToServer.',
    });
  }

  #about(operation: string, options: CallOptions | undefined): [ServerInfo, Wait] {
    return [this.#connection(operation).server, this.begin(operation, [], options)];
  }

  /** The ranks that `procs` name, checked; or `procs`, under a server that has no process table. */
  async #rowsIfKnown(procs: Proc[], wait: Wait): Promise<ProcLike[]> {
    try {
      return await inspect.rowsOf(procs, this.#connection(wait.operation).server, wait);
    } catch (error) {
      if (hasCode(error, 'PMIX_ERR_NOT_SUPPORTED')) return procs;
      throw error;
    }
  }
}
