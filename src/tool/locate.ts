// From what the user names to one server, or to the reason why there is none. Nothing here connects.
import { checkNspace, checkText } from '../base/checks.js';
import { Deadline } from '../base/deadline.js';
import { delays } from '../base/delays.js';
import type { ProcLike } from '../base/proc.js';
import {
  ageOf,
  allPids,
  holderOf,
  isOurs,
  listeningSockets,
  ownerOf,
  statusOf,
  variableOf,
} from '../base/procfs.js';
import { show } from '../base/show.js';
import { isThisNode } from '../base/this-node.js';
import { poll } from '../base/timers.js';
import { closedToTools, kindOfProcess } from '../quirks/launchers.js';
import { waitFor } from '../runtime/waits.js';
import {
  defaultFolders,
  foldersOf,
  parseUri,
  readHead,
  survey,
  type LocalServer,
  type ServerInfo,
} from './discover.js';

/** Which server to attach to: one of these fields, or a result of `Tool.discover`. None means the only one. */
export interface AttachTarget {
  pid?: number | undefined;
  uri?: string | undefined;
  /** The server's namespace, or that of one of its jobs. */
  nspace?: string | undefined;
  /** A file whose first line is the URI, as `--report-uri` writes it. */
  file?: string | undefined;
}

const whatWorks = "Tools can attach to `pmix run`, prterun, prte and Open MPI 5's mpirun.";

const describe = (servers: LocalServer[]) =>
  servers.map(({ pid, program, nspace }) => `pid ${pid} (${show(program)}, ${show(nspace)})`).join(', ');

/** The servers in the usual folders. While there is none, it waits for launchers that are about to be there. */
async function surveyWhenReady(call: Deadline): ReturnType<typeof survey> {
  let found = await survey();
  if (found.live.length > 0) return found;
  const usesOurFolder = (pid: number) =>
    foldersOf((name) => variableOf(pid, name)).some((folder) => defaultFolders().includes(folder));
  const starting = allPids().filter((pid) => isServerToBe(pid) && usesOurFolder(pid));
  const isSettled = async () =>
    call.signal?.aborted || !starting.some(isServerToBe) || (found = await survey()).live.length > 0;
  await waitFor(poll(isSettled, call.millisecondsLeft), call);
  return found;
}

async function theOnlyOne(call: Deadline, nspace?: string): Promise<ServerInfo> {
  const { folders, live, stale, foreign } = await surveyWhenReady(call);
  // A launcher numbers its jobs after an @, and is number 0 itself.
  const stem = (name: string) => name.replace(/@\d+$/, '');
  const servers = live.filter((server) => nspace === undefined || stem(server.nspace) === stem(nspace));
  if (servers.length === 1) return servers[0]!;
  if (servers.length > 1) {
    throw call.error(
      'PMIX_ERR_BAD_PARAM',
      `There are ${servers.length} servers: ${describe(servers)}. Choose one by its pid.`,
    );
  }
  const wanted = nspace === undefined ? 'of this user' : `for the namespace ${show(nspace)}`;
  const words = [
    `No PMIx server ${wanted} has a rendezvous file in ${folders.join(' or ')}.`,
    live.length > 0 && `There is ${describe(live)}.`,
    stale.length > 0 && 'Some files there are left by servers that have ended.',
    foreign.length > 0 && `Another user runs pid ${foreign.join(', ')}.`,
    live.length === 0 && `${whatWorks} srun and Open MPI 4's mpirun take none.`,
    'Name a server that has another TMPDIR by its pid.',
  ];
  throw call.error('PMIX_ERR_NOT_FOUND', words.filter(Boolean).join(' '));
}

export async function serverWithPid(pid: number): Promise<LocalServer | undefined> {
  const folders = new Set([...foldersOf((name) => variableOf(pid, name)), ...defaultFolders()]);
  return (await survey([...folders])).live.find((server) => server.pid === pid);
}

const isYoungerThan = (pid: number, milliseconds: number) => (ageOf(pid) ?? Infinity) < milliseconds;

const isServerToBe = (pid: number) =>
  isOurs(ownerOf(pid)) && isYoungerThan(pid, delays.serverAnswer) && kindOfProcess(pid) === 'server';

/** The server of a process, once it has one. A launcher that has just been started may still be the shell's fork. */
async function whenReady(pid: number, call: Deadline): Promise<LocalServer | undefined> {
  let server: LocalServer | undefined;
  const mayCome = () =>
    !call.signal?.aborted &&
    (isServerToBe(pid) || (!kindOfProcess(pid) && isYoungerThan(pid, delays.launcherExec)));
  await waitFor(
    poll(async () => (server = await serverWithPid(pid)) !== undefined || !mayCome(), call.millisecondsLeft),
    call,
  );
  return server;
}

async function byPid(call: Deadline, pid: number): Promise<ServerInfo> {
  const ours = isOurs(ownerOf(pid));
  const server = ours && (await whenReady(pid, call));
  if (server) return server;
  const status = statusOf(pid);
  if (!status) throw call.error('PMIX_ERR_NOT_FOUND', `There is no process ${pid} on this node.`);
  const name = `Process ${pid} (${show(status.program)})`;
  if (ours && kindOfProcess(pid) === 'server')
    throw call.error(
      'PMIX_ERR_UNREACH',
      `${name} has written no rendezvous file. It is still starting, or was told to take no tools.`,
    );
  const reason = closedToTools(status.program, ours);
  if (!ours && !reason) {
    throw call.error(
      'PMIX_ERR_NO_PERMISSIONS',
      `${name} belongs to another user. Run the tool as that user.`,
    );
  }
  if (reason) throw call.error('PMIX_ERR_NOT_SUPPORTED', `${name} ${reason}`);
  const job = variableOf(pid, 'PMIX_NAMESPACE');
  const hint = job ? `It belongs to the job ${show(job)}: name its launcher, or that namespace.` : whatWorks;
  throw call.error('PMIX_ERR_NOT_FOUND', `${name} is not a PMIx server that takes tools. ${hint}`);
}

async function byUri(call: Deadline, uri: string, version?: string): Promise<ServerInfo> {
  const address = parseUri(uri);
  if (!address) {
    throw new TypeError(`A server's URI looks like 'name.0;tcp4://127.0.0.1:4000'; got ${show(uri)}`);
  }
  const { nspace, rank, host, port } = address;
  const known = { pid: undefined, program: undefined, version, nspace, rank, uri, file: undefined };
  if (!isThisNode(host)) return Object.freeze(known);
  const sockets = listeningSockets().filter((socket) => socket.port === port);
  if (sockets.length === 0) {
    throw call.error(
      'PMIX_ERR_UNREACH',
      `Nothing listens at ${show(uri)}: that server has ended, or is on another node.`,
    );
  }
  const socket = sockets.find(({ uid }) => isOurs(uid));
  if (!socket) {
    throw call.error(
      'PMIX_ERR_NO_PERMISSIONS',
      `${show(uri)} belongs to another user. Run the tool as that user.`,
    );
  }
  const pid = holderOf(socket);
  const server = pid === undefined ? undefined : await serverWithPid(pid);
  return (
    server ?? Object.freeze({ ...known, pid, program: pid === undefined ? pid : statusOf(pid)?.program })
  );
}

function byFile(call: Deadline, file: string): Promise<ServerInfo> {
  let lines: string[];
  try {
    lines = readHead(file).lines;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw call.error(code === 'EACCES' ? 'PMIX_ERR_NO_PERMISSIONS' : 'PMIX_ERR_NOT_FOUND', `${message}.`);
  }
  const [uri = '', version] = lines;
  if (!parseUri(uri))
    throw call.error('PMIX_ERR_BAD_PARAM', `${show(file)} does not start with a server's URI.`);
  return byUri(call, uri, version?.replace(/^v/, '') || undefined);
}

const fields = ['pid', 'uri', 'nspace', 'file'];

function find(call: Deadline, target: AttachTarget): Promise<ServerInfo> {
  if (typeof target !== 'object' || target === null || Array.isArray(target)) {
    throw new TypeError(
      `The server is named by { pid }, { uri }, { nspace } or { file }; got ${show(target)}`,
    );
  }
  const { pid, uri, nspace, file } = target;
  const given = Object.keys(target).filter((name) => target[name as keyof AttachTarget] !== undefined);
  const isServerInfo = uri !== undefined && 'program' in target;
  if (!isServerInfo && (given.length > 1 || given.some((name) => !fields.includes(name)))) {
    throw new TypeError(`The server is named by one of ${fields.join(', ')}; got ${show(target)}`);
  }
  if (uri !== undefined) return byUri(call, checkText(uri, 'The URI'));
  if (file !== undefined) return byFile(call, checkText(file, 'The file'));
  if (pid === undefined) return theOnlyOne(call, nspace === undefined ? undefined : checkNspace(nspace));
  if (!Number.isInteger(pid) || pid <= 0)
    throw new TypeError(`The pid is a whole number above 0; got ${show(pid)}`);
  return byPid(call, pid);
}

export async function locate(target: AttachTarget, call: Deadline): Promise<ServerInfo> {
  const server = await find(call, target);
  const { pid } = server;
  if (pid === undefined || (await poll(() => !statusOf(pid)?.stopped, delays.tracerStop))) return server;
  throw call.error('PMIX_ERR_UNREACH', `The server, pid ${pid}, is stopped. Continue it with SIGCONT first.`);
}

/** The server at a URI; only its name where no more can be found out, as on another node. */
export function serverAt(uri: string, { nspace, rank }: ProcLike): Promise<ServerInfo> {
  const unknown = { pid: undefined, program: undefined, version: undefined, file: undefined };
  return byUri(new Deadline('attach'), uri).catch(() => ({ nspace, rank, uri, ...unknown }));
}
