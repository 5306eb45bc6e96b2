// This process as a tool, and its connections to servers. All handles share them.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Deadline } from '../base/deadline.js';
import { delays } from '../base/delays.js';
import { PmixError } from '../base/errors.js';
import { statusTable } from '../base/generated/statuses.js';
import { Mutex } from '../base/mutex.js';
import { decodeProc, encodeProc, type Proc, type ProcLike } from '../base/proc.js';
import { statusOf } from '../base/procfs.js';
import { show } from '../base/show.js';
import { after, poll } from '../base/timers.js';
import type { WireInfo } from '../binding/addon.js';
import { library } from '../binding/loader.js';
import { encodeDirectives } from '../codec/encode.js';
import { goByServer, libraryHas, noServer } from '../quirks/index.js';
import { versionGap } from '../quirks/support.js';
import { latestRuntime, type Runtime } from '../runtime/runtime.js';
import { waitFor } from '../runtime/waits.js';
import { Connection, type Ending } from './connection.js';
import { parseUri, type ServerInfo } from './discover.js';
import { appointExecutor, introduce } from './name.js';

/** Handles and connections change one at a time, from before the first init. */
export const toolChanges = new Mutex();

/** A server removes its rendezvous file when it ends in good order. */
async function fateOf({ pid, file }: ServerInfo): Promise<Ending> {
  if (!pid || !file) return 'died';
  await poll(() => !existsSync(file) || !statusOf(pid), delays.serverExit);
  if (!existsSync(file)) return 'finished';
  return statusOf(pid) ? 'dropped' : 'died';
}

function explainRefusal(server: ServerInfo): string {
  const { version, pid } = server;
  const { path, major, source } = library();
  const refused = `The server${pid ? `, pid ${pid},` : ''} did not accept this tool, which uses ${path}.`;
  if (versionGap(server) !== 'major') return `${refused} Check that it is still running.`;
  const fix =
    source === 'NODE_PMIX_LIBRARY'
      ? 'Unset NODE_PMIX_LIBRARY.'
      : "Attach from a process that has loaded no other, or set NODE_PMIX_LIBRARY to the server's libpmix.";
  return `${refused} That is libpmix ${major}, and the server runs ${version}. ${fix}`;
}

export class Connections {
  /** The server that calls go to. It stays so after it has ended, so that calls can say what became of it. */
  primary: Connection | undefined;
  /** From the first handle until libpmix is to be finalized. */
  isTool = false;
  /** Whether this process, as a launcher, admits other users' tools or remote ones. */
  servesOthers = false;
  handles = 0;
  readonly #all = new Set<Connection>();
  /**
   * Where a tool keeps its name for life, a server that learns late that it has gone would drop its next
   * connection. So the last one stays open for a moment, and an attach after that waits for the server to catch up.
   */
  #lingering: { connection: Connection; timer: NodeJS.Timeout } | undefined;
  readonly #noticedAt = new Map<string, number>();

  constructor(readonly runtime: Runtime) {
    runtime.events.observe(({ status, source }) => {
      if (status !== statusTable.PMIX_ERR_LOST_CONNECTION || !source) return;
      const lost = this.open.find(({ name }) => name.equals(decodeProc(source)));
      if (lost && lost === this.primary) runtime.calls.failAll(status);
      if (lost) void fateOf(lost.server).then((fate) => lost.end(fate));
    });
  }

  get open(): Connection[] {
    return [...this.#all].filter(({ ending }) => !ending);
  }

  find(server: ProcLike, operation: string): Connection {
    const found = [...this.#all].findLast(
      (one) => one.name.equals(server) || one.server.nspace === server.nspace,
    );
    if (found) return found;
    const detail = `This tool is not attached to ${show(server.nspace)}. getServers() lists its servers.`;
    throw new PmixError('PMIX_ERR_NOT_FOUND', { operation, detail });
  }

  /** The servers that libpmix is connected to, the primary first. */
  async listServers(): Promise<Proc[]> {
    const { payload } = await waitFor(
      this.runtime.calls.start('toolGetServers', []),
      new Deadline('getServers'),
    );
    // A tool that started unconnected lists itself.
    return (payload ?? [])
      .map(decodeProc)
      .filter((name) => name.nspace !== '' && !name.equals(this.runtime.self));
  }

  /** Records a connection that libpmix has made. */
  adopt(server: ServerInfo, name: Proc, isPrimary: boolean): Connection {
    const connection = new Connection(server, name);
    this.#all.add(connection);
    if (isPrimary) this.#setPrimary(connection);
    return connection;
  }

  async connect(
    server: ServerInfo,
    directives: readonly WireInfo[],
    deadline: Deadline,
  ): Promise<Connection> {
    const { calls, self } = this.runtime;
    const existing = this.open.find((connection) => connection.server.uri === server.uri);
    if (existing) return existing;
    if (this.#lingering?.connection.server.uri === server.uri)
      return this.adopt(server, this.#takeLingering()!.name, true);
    const unnoticed = (this.#noticedAt.get(server.uri) ?? 0) - performance.now();
    if (unnoticed > 0) await waitFor(sleep(unnoticed), deadline);
    if (!(await introduce(self, server, deadline)))
      throw deadline.error('PMIX_ERR_UNREACH', explainRefusal(server));
    const isPrimary = !this.primary || this.primary.ending !== undefined;
    const info = [
      ...encodeDirectives({ PMIX_SERVER_URI: server.uri, PMIX_PRIMARY_SERVER: isPrimary }),
      ...directives,
    ];
    const dismiss = appointExecutor(self, server);
    const attaching = calls.start('toolAttachToServer', [info]);
    const { status, payload } = await waitFor(attaching, deadline).catch((error: unknown) => {
      void attaching.then(
        (late) => void (late.status === 0 && calls.start('toolDisconnect', [late.payload])),
      );
      dismiss();
      throw error;
    });
    if (status !== 0) {
      dismiss();
      throw deadline.error(status, explainRefusal(server));
    }
    const connection = this.adopt(server, decodeProc(payload), isPrimary);
    connection.onEnd(dismiss);
    if (isPrimary) await waitFor(this.#announceHandlers(connection), deadline);
    return connection;
  }

  async makePrimary(connection: Connection, info: readonly WireInfo[], deadline: Deadline): Promise<void> {
    if (connection.ending) throw connection.error(deadline.operation);
    if (connection === this.primary) return;
    await this.runtime.calls.run('toolSetServer', [encodeProc(connection.name), info], deadline);
    this.#setPrimary(connection);
    await waitFor(this.#announceHandlers(connection), deadline);
  }

  /** libpmix never completes the calls that were under way, so they get `status`. */
  async disconnect(connection: Connection, ending: Ending, status: number): Promise<void> {
    connection.end(ending);
    if (!this.#all.delete(connection)) return;
    await this.#hangUp(connection);
    if (connection === this.primary) this.runtime.calls.failAll(status);
  }

  /** Leaves the servers with the last handle. */
  async closeHandle(): Promise<void> {
    if (--this.handles > 0) return;
    this.isTool = libraryHas('onlyClientRestarts');
    if (this.isTool) {
      const kept = this.primary?.ending ? undefined : this.primary;
      for (const other of [...this.#all])
        if (other !== kept) await this.disconnect(other, 'detached', statusTable.PMIX_ERR_INIT);
      const stop = () => void toolChanges.run(() => this.stopLingering());
      if (kept) this.#lingering = { connection: kept, timer: after(delays.linger, stop).unref() };
      // As a finalize would.
      this.runtime.calls.failAll(statusTable.PMIX_ERR_INIT);
    }
    // Finalizing says goodbye to the server, which a disconnect does not.
    for (const connection of this.#all) connection.end('detached');
    this.#all.clear();
    this.#setPrimary(undefined);
  }

  /** Closes the lingering connection, unless it is to the server at `uri`. */
  async stopLingering(uri?: string): Promise<void> {
    if (this.#lingering && this.#lingering.connection.server.uri !== uri)
      await this.#hangUp(this.#takeLingering()!);
  }

  #takeLingering(): Connection | undefined {
    const { connection, timer } = this.#lingering ?? {};
    clearTimeout(timer);
    this.#lingering = undefined;
    return connection;
  }

  #setPrimary(connection: Connection | undefined): void {
    this.primary = connection;
    goByServer(connection?.server ?? noServer);
  }

  async #hangUp({ name, server: { uri } }: Connection): Promise<void> {
    const [{ calls }, address] = [this.runtime, parseUri(uri)];
    const left = calls.start('toolDisconnect', [encodeProc(name)]);
    // A disconnect leaves the socket open if the server came from tool_init or has been through set_server.
    const closed = address && calls.start('toolHangUp', [address.host, String(address.port)]);
    await waitFor(Promise.all([left, closed]), new Deadline('disconnect'));
    for (const [other, time] of this.#noticedAt) if (time < performance.now()) this.#noticedAt.delete(other);
    this.#noticedAt.set(uri, performance.now() + delays.lossNotice);
  }

  /** libpmix tells only the current server which events it wants. A second registration tells a new one. */
  async #announceHandlers({ announced }: Connection): Promise<void> {
    const { events } = this.runtime;
    const info = encodeDirectives({ 'node-pmix.announce': true });
    const announce = async (codes: number[]) => {
      if (announced.has(String(codes))) return;
      announced.add(String(codes));
      const close = await events.open(codes, info, (delivery) => delivery.finish(0));
      if (!libraryHas('countsHandlersAcrossServers')) await close();
    };
    await Promise.allSettled(events.codes.map(announce));
  }
}

/** Closes at once a connection that `detach` has left open for a moment. */
export async function stopLingering(): Promise<void> {
  const runtime = latestRuntime();
  if (runtime?.role === 'tool') await toolChanges.run(() => runtime.part(Connections).stopLingering());
}
