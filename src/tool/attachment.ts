import { Deadline, type CallOptions } from '../base/deadline.js';
import { delays } from '../base/delays.js';
import { statusTable } from '../base/generated/statuses.js';
import { decodeProc, encodeProc, type ProcLike } from '../base/proc.js';
import type { WireInfo } from '../binding/addon.js';
import type { Directives } from '../codec/attributes.js';
import type { AttachToServerDirectives, SetServerDirectives } from '../codec/call-directives.js';
import { deadlineOf, directive, without } from '../codec/directives.js';
import { encodeDirectives } from '../codec/encode.js';
import { libraryHas } from '../quirks/index.js';
import { requireCall } from '../quirks/support.js';
import { Inspection } from '../role/inspect.js';
import type { QueryGuard } from '../role/queries.js';
import { Requester } from '../role/requester.js';
import type { Runtime } from '../runtime/runtime.js';
import { waitFor } from '../runtime/waits.js';
import { refuseJobControlForOthers } from '../server/admission.js';
import { Dispatcher } from '../server/dispatcher.js';
import type { Handlers } from '../server/handlers.js';
import { lacksServer, type Connection, type Ending } from './connection.js';
import { toolChanges, type Connections } from './connections.js';
import type { ServerInfo } from './discover.js';
import { Leaving } from './leave.js';
import { locate, type AttachTarget } from './locate.js';
import { untilLaunched } from './start.js';

/** @internal The directives of an attach, and how long it may take. */
export function attachRequest(
  operation: string,
  directives?: Directives,
  options?: CallOptions,
): [WireInfo[], Deadline] {
  const info = encodeDirectives(directives);
  const seconds = directive(info, 'PMIX_TIMEOUT') ?? delays.serverAnswer / 1000;
  return [without(info, 'PMIX_TIMEOUT'), new Deadline(operation, options, undefined, seconds)];
}

/** The calls of a `Tool` that are about its servers. */
export abstract class Attachment extends Requester {
  /** @internal */
  readonly runtime: Runtime;
  readonly #connections: Connections;
  readonly #leaving: Leaving;
  /** The connection that this handle had when it was closed. */
  #last: Connection | undefined;

  /** @internal */
  protected constructor(connections: Connections) {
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
    const ending = ended && (await waitFor(ended, deadline));
    if (ending === 'died' || ending === 'dropped') throw connection!.error('wait');
  }

  /** Attaches to one more server. Calls go to it if the tool had none, or after `setServer`. */
  async attachToServer<Given extends string = never>(
    target: AttachTarget = {},
    directives?: AttachToServerDirectives<Given>,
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
    await this.settleIn(deadline);
    return connection.server;
  }

  /** Sends the calls of all handles to another of `getServers` from now on. */
  async setServer<Given extends string = never>(
    server: ProcLike,
    directives?: SetServerDirectives<Given>,
    options?: CallOptions,
  ): Promise<void> {
    const [name, info] = [decodeProc(encodeProc(server, 'The server')), encodeDirectives(directives)];
    const deadline = deadlineOf('setServer', info, options);
    this.checkOpen(deadline.operation);
    await toolChanges.run(() =>
      this.#connections.makePrimary(this.#connections.find(name, deadline.operation), info, deadline),
    );
    await this.settleIn(deadline);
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

  /** @internal */
  connection(operation: string): Connection {
    this.begin(operation, []);
    const connection = this.#connections.primary;
    if (connection?.ending) throw connection.error(operation);
    if (connection) return connection;
    throw lacksServer(operation);
  }

  /** @internal */
  inspect(deadline: Deadline): Inspection {
    return new Inspection(this, this.connection(deadline.operation).server, deadline);
  }

  /** @internal Comes after each change of the server that calls go to. */
  protected async settleIn(deadline: Deadline): Promise<void> {
    await this.#leaving.watch(deadline);
    if (this.server && !this.#connections.primary?.ending) await untilLaunched(this.inspect(deadline));
  }
}
