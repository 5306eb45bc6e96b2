// This process as a tool, and its connections to servers. All handles share them.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isMainThread } from 'node:worker_threads';
import { PmixError } from '../base/errors.js';
import { statusTable } from '../base/generated/statuses.js';
import { decodeProc, encodeProc, type Proc, type ProcLike } from '../base/proc.js';
import { statusOf } from '../base/procfs.js';
import { majorOf } from '../base/release.js';
import { show } from '../base/show.js';
import { native, type WireInfo, type WireProc } from '../binding/addon.js';
import { library, loadLibrary } from '../binding/loader.js';
import { encodeDirectives } from '../codec/encode.js';
import { announceHandlers, hangUp, overReleasesServer, survivesRestart } from '../compat/tool-library.js';
import { goByServer, noServer, serverRelease } from '../quirks/index.js';
import { call, failUnfinished, start, waitFor, type Wait } from '../runtime/calls.js';
import { Registration } from '../runtime/events.js';
import { acquireRole, onRestart, releaseRole } from '../runtime/runtime.js';
import { admissionPolicy, admitsOthers, explainUnguarded, toolListens } from '../server/admission.js';
import { sparingFolders } from '../server/folders.js';
import { avoidAllocationPlugins } from '../server/start.js';
import { freeDefaultOutputHandler } from './default-output.js';
import { parseUri, type ServerInfo } from './discover.js';
import { isLingering, linger, noteLeft, resume, stopLingering } from './linger.js';
import { introduce, toolName } from './name.js';

/** `finished` is a server that ended in good order. */
export type Ending = 'finished' | 'died' | 'detached';

export class Connection {
  readonly server: ServerInfo;
  /** The server by the name that libpmix has for it. */
  readonly name: Proc;
  readonly told = new Set<string>();
  ending: Ending | undefined;
  readonly #listeners = new Set<(ending: Ending) => void>();

  constructor(server: ServerInfo, name: Proc) {
    this.server = server;
    this.name = name;
  }

  end(ending: Ending): void {
    this.ending ??= ending;
    for (const listener of this.#listeners) listener(this.ending);
    this.#listeners.clear();
  }

  /** Settles as `work` does, or as `otherwise` if the connection ends first. It keeps neither afterwards. */
  race<T>(work: Promise<T>, otherwise: (ending: Ending) => T): Promise<T> {
    let listener!: (ending: Ending) => void;
    const ended = new Promise<Ending>((resolve) => (listener = resolve));
    if (this.ending) listener(this.ending);
    else this.#listeners.add(listener);
    return Promise.race([work, ended.then(otherwise)]).finally(() => this.#listeners.delete(listener));
  }

  /** Why a call cannot be made any more. */
  error(operation: string): PmixError {
    if (this.ending === 'detached') {
      return new PmixError('PMIX_ERR_UNREACH', { operation, detail: 'The tool has left that server.' });
    }
    const { pid, nspace } = this.server;
    const fate = this.ending === 'finished' ? 'has ended, with its jobs' : 'died while the tool was attached';
    const detail = `The server ${show(nspace)}${pid ? ` (pid ${pid})` : ''} ${fate}.`;
    return new PmixError('PMIX_ERR_LOST_CONNECTION', { operation, detail });
  }
}

const connections = new Set<Connection>();
let primary: Connection | undefined;
let handles = 0;
/** This process, while libpmix is a tool. */
let identity: Proc | undefined;
let isOpenToOthers = false;
let lastChange: Promise<unknown> = Promise.resolve();

onRestart(() => void (identity = undefined));

// Unlike a rank's, a tool's failure is no news to the launcher, and PRRTE can miss that it has gone.
process.on('exit', () => void (identity && isMainThread && native.finalizeNow()));

/** The server that calls go to. It stays so after it has ended, so that calls can say what became of it. */
export const primaryConnection = (): Connection | undefined => primary;

function setPrimary(connection: Connection | undefined): void {
  primary = connection;
  goByServer(connection?.server ?? noServer);
}

/** Whether this process, as a launcher, admits other users' tools or remote ones. */
export const servesOthers = (): boolean => isOpenToOthers;

export const openConnections = (): Connection[] => [...connections].filter(({ ending }) => !ending);

/** Changes happen one at a time. */
export function inTurn<T>(change: () => Promise<T>): Promise<T> {
  const done = lastChange.then(change);
  lastChange = done.catch(() => {});
  return done;
}

/** A server removes its rendezvous file when it ends in good order. */
async function fateOf({ pid, file }: ServerInfo): Promise<Ending> {
  if (!pid || !file) return 'died';
  for (let tries = 0; tries < 100 && existsSync(file) && statusOf(pid); tries++) await sleep(20);
  return existsSync(file) ? 'died' : 'finished';
}

async function onLost(source: WireProc | null): Promise<void> {
  const lost = openConnections().find(({ name }) => source && name.equals(decodeProc(source)));
  if (!lost) return;
  if (lost === primary) failUnfinished(statusTable.PMIX_ERR_LOST_CONNECTION);
  lost.end(await fateOf(lost.server));
}

/** Makes this process a tool, or adds a handle. Each success needs one `closeHandle`, then `releaseRole`. */
export async function openHandle(
  info: readonly WireInfo[],
  wait: Wait,
  server: { pid?: number | undefined; uri?: string },
): Promise<Proc> {
  loadLibrary(server.pid);
  if (!isLingering(server.uri)) await stopLingering();
  if (!identity && native.roleStatus()[0] === 'tool') {
    const detail = 'Another thread of this process is a tool, and only one thread can be.';
    throw new PmixError('PMIX_ERR_EXISTS', { operation: wait.operation, detail });
  }
  // Output that nobody has asked for would appear on this process's own.
  const quiet = [...encodeDirectives({ PMIX_IOF_LOCAL_OUTPUT: false }), ...info];
  if (toolListens(info)) avoidAllocationPlugins();
  const acquire = (directives: WireInfo[], until = wait) => {
    const args = [directives, overReleasesServer(), toolListens(info), ...admissionPolicy(info)];
    return acquireRole('tool', args, until, toolListens(info) ? explainUnguarded : undefined);
  };
  const self = await (toolListens(info) && !identity
    ? sparingFolders(quiet, wait.operation, acquire)
    : acquire(quiet));
  handles++;
  if (identity) return self;
  identity = self;
  isOpenToOthers = admitsOthers(info);
  if (!survivesRestart()) await acquire(quiet, { operation: wait.operation });
  const setUp = async () => {
    await freeDefaultOutputHandler(self, (await connectedServers(self)).map((name) => encodeProc(name))[0]);
    await Registration.watchLoss((server) => void onLost(server));
  };
  await waitFor(setUp(), { operation: wait.operation });
  return self;
}

/** Leaves the servers with the last handle, and gives the role up where libpmix can take it again. */
export async function closeHandle(): Promise<void> {
  if (--handles > 0) return;
  if (survivesRestart()) {
    // Finalizing says goodbye to the server, which a disconnect does not.
    for (const connection of connections) connection.end('detached');
    connections.clear();
    identity = undefined;
  } else {
    const kept = primary?.ending ? undefined : primary;
    for (const connection of [...connections]) {
      if (connection !== kept) await disconnect(connection, 'detached', statusTable.PMIX_ERR_INIT);
    }
    kept?.end('detached');
    connections.clear();
    if (kept) linger(kept.server.uri, kept.name, () => closeConnection(kept), inTurn);
    // As a finalize would.
    failUnfinished(statusTable.PMIX_ERR_INIT);
  }
  setPrimary(undefined);
}

/** The servers that libpmix is connected to, the primary first. */
export async function connectedServers(self: Proc): Promise<Proc[]> {
  const { payload } = await waitFor(start<WireProc[] | null>('toolGetServers', []), {
    operation: 'getServers',
  });
  // A tool that started unconnected lists itself.
  return (payload ?? []).map(decodeProc).filter((name) => name.nspace !== '' && !name.equals(self));
}

function explainRefusal(server: ServerInfo): string {
  const { version, pid } = server;
  const { path, major, source } = library();
  const refused = `The server${pid ? `, pid ${pid},` : ''} did not accept this tool, which uses ${path}.`;
  if (majorOf(serverRelease(server)) === major) return `${refused} Check that it is still running.`;
  const fix =
    source === 'NODE_PMIX_LIBRARY'
      ? 'Unset NODE_PMIX_LIBRARY.'
      : "Attach from a process that has loaded no other, or set NODE_PMIX_LIBRARY to the server's libpmix.";
  return `${refused} That is libpmix ${major}, and the server runs ${version}. ${fix}`;
}

/** Records a connection that libpmix has made. */
export function adopt(server: ServerInfo, name: Proc, isPrimary: boolean): Connection {
  const connection = new Connection(server, name);
  connections.add(connection);
  if (isPrimary) setPrimary(connection);
  return connection;
}

export async function connect(
  server: ServerInfo,
  directives: readonly WireInfo[],
  wait: Wait,
): Promise<Connection> {
  const existing = openConnections().find((connection) => connection.server.uri === server.uri);
  if (existing) return existing;
  const resumed = await resume(server.uri);
  if (resumed) return adopt(server, resumed, true);
  if (!(await introduce(identity!, server, wait))) {
    throw new PmixError('PMIX_ERR_UNREACH', { operation: wait.operation, detail: explainRefusal(server) });
  }
  const isPrimary = !primary || primary.ending !== undefined;
  const info = [
    ...encodeDirectives({ PMIX_SERVER_URI: server.uri, PMIX_PRIMARY_SERVER: isPrimary }),
    ...directives,
  ];
  const attaching = start<WireProc>('toolAttachToServer', [info]);
  const { status, payload } = await waitFor(attaching, wait).catch((error: unknown) => {
    void attaching.then((late) => void (late.status === 0 && start('toolDisconnect', [late.payload])));
    throw error;
  });
  if (status !== 0)
    throw new PmixError(status, { operation: wait.operation, detail: explainRefusal(server) });
  const connection = adopt(server, decodeProc(payload), isPrimary);
  if (isPrimary) await waitFor(announceHandlers(connection.told), wait);
  return connection;
}

/** Opens a handle whose calls go to `server`. */
export async function attach(server: ServerInfo, info: readonly WireInfo[], wait: Wait): Promise<Proc> {
  if (primary && !primary.ending && primary.server.uri !== server.uri) {
    const detail = `This process is attached to ${show(primary.server.nspace)}. Detach first, or use attachToServer and setServer.`;
    throw new PmixError('PMIX_ERR_EXISTS', { operation: wait.operation, detail });
  }
  loadLibrary(server.pid);
  const { nspace, rank } = toolName(server);
  // A connection that fails in tool_init leaves libpmix half initialised, so it is made afterwards.
  const own = encodeDirectives({
    PMIX_TOOL_DO_NOT_CONNECT: true,
    PMIX_TOOL_NSPACE: nspace,
    PMIX_TOOL_RANK: rank,
  });
  const isOwn = ([key]: WireInfo) => own.some((entry) => entry[0] === key);
  const kept = own.filter(([key]) => !info.some((entry) => entry[0] === key));
  const self = await openHandle([...kept, ...info], wait, server);
  try {
    await makePrimary(
      await connect(
        server,
        info.filter((entry) => !isOwn(entry)),
        wait,
      ),
      [],
      wait,
    );
    return self;
  } catch (error) {
    await closeHandle();
    // After a time-out libpmix's thread is still waiting for the server.
    void releaseRole({ operation: wait.operation, timeout: 1 }).catch(() => {});
    throw error;
  }
}

export function connectionTo(server: ProcLike, operation: string): Connection {
  const found = [...connections].findLast(
    (one) => one.name.equals(server) || one.server.nspace === server.nspace,
  );
  if (found) return found;
  const detail = `This tool is not attached to ${show(server.nspace)}. getServers() lists its servers.`;
  throw new PmixError('PMIX_ERR_NOT_FOUND', { operation, detail });
}

export async function makePrimary(
  connection: Connection,
  info: readonly WireInfo[],
  wait: Wait,
): Promise<void> {
  if (connection.ending) throw connection.error(wait.operation);
  if (connection === primary) return;
  await call('toolSetServer', [encodeProc(connection.name), info], wait);
  setPrimary(connection);
  await waitFor(announceHandlers(connection.told), wait);
}

async function closeConnection({ name, server }: Connection): Promise<void> {
  const left = start('toolDisconnect', [encodeProc(name)]);
  await waitFor(Promise.all([left, hangUp(parseUri(server.uri))]), { operation: 'disconnect' });
  noteLeft(server.uri);
}

/** libpmix never completes the calls that were under way, so they get `status`. */
export async function disconnect(connection: Connection, ending: Ending, status: number): Promise<void> {
  connection.end(ending);
  if (!connections.delete(connection)) return;
  await closeConnection(connection);
  if (connection === primary) failUnfinished(status);
}
