// Finding servers by the rendezvous files that they write. libpmix's own search walks the whole of TMPDIR,
// and takes the file of a dead server for a server.
import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { ProcLike } from '../base/proc.js';
import { attempt, holds, isOurs, listeningSockets, ownerOf, statusOf } from '../base/procfs.js';
import { hasNoJobs } from '../quirks/launchers.js';

/** A PMIx server. What cannot be learnt about it from this node is undefined. */
export interface ServerInfo extends ProcLike {
  readonly uri: string;
  readonly pid: number | undefined;
  /** The name of its process, such as `prterun`. */
  readonly program: string | undefined;
  /** The version of its libpmix, such as `5.0.8`. */
  readonly version: string | undefined;
  /** Its rendezvous file. */
  readonly file: string | undefined;
}

/** A live server of this user on this node. */
export interface LocalServer extends ServerInfo {
  readonly pid: number;
  readonly program: string;
  readonly version: string;
  readonly file: string;
}

export interface Address extends ProcLike {
  host: string;
  port: number;
}

export function parseUri(uri: string): Address | undefined {
  const [, nspace, rank, host, port] =
    /^([^;\0]{1,255})\.(\d{1,9});tcp[46]:\/\/([^\0\s]+):(\d{1,5})$/.exec(uri) ?? [];
  return nspace ? { nspace, rank: Number(rank), host: host!, port: Number(port) } : undefined;
}

/** The first lines of a file. A pipe or a huge file under that name does not hold the caller up. */
export function readHead(file: string): { lines: string[]; uid: number } {
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const head = Buffer.alloc(4096);
    const text = head.toString('utf8', 0, readSync(descriptor, head));
    return { lines: text.split('\n').map((line) => line.trim()), uid: fstatSync(descriptor).uid };
  } finally {
    closeSync(descriptor);
  }
}

const rendezvousFile = /^pmix\.(.+\.tool(\.|$)|(sys|sched|sysctrlr)\.)/;
const launcherFolder = /^(pmix|prte|prtrn|dvm|ompi|mpirun|mpiexec)/;

async function filesIn(folder: string, depth = 0): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const found = entries.flatMap((entry) => {
    if (entry.isFile())
      return rendezvousFile.test(entry.name) ? Promise.resolve([join(folder, entry.name)]) : [];
    const promising = depth < 2 && entry.isDirectory() && launcherFolder.test(entry.name);
    return promising ? filesIn(join(folder, entry.name), depth + 1) : [];
  });
  return (await Promise.all(found)).flat();
}

/** Where a process with these variables puts its rendezvous files. */
export function foldersOf(variable: (name: string) => string | undefined, otherwise = '/tmp'): string[] {
  const general = variable('TMPDIR') ?? variable('TEMP') ?? variable('TMP') ?? otherwise;
  const folders = [general, variable('PMIX_SERVER_TMPDIR'), variable('PMIX_SYSTEM_TMPDIR')];
  return [...new Set(folders.flatMap((folder) => (folder ? resolve(folder) : [])))];
}

export const defaultFolders = (): string[] => foldersOf((name) => process.env[name], tmpdir());

export interface Survey {
  folders: string[];
  live: LocalServer[];
  /** This user's files whose server has ended. */
  stale: string[];
  /** The process ids of other users' servers. */
  foreign: number[];
}

export async function survey(folders = defaultFolders()): Promise<Survey> {
  const files = new Set((await Promise.all(folders.map((folder) => filesIn(folder)))).flat().sort());
  const sockets = files.size > 0 ? listeningSockets() : [];
  const [live, stale, foreign] = [new Map<string, LocalServer>(), [] as string[], new Set<number>()];
  for (const file of files) {
    const head = attempt(() => readHead(file));
    const [uri = '', version = '', pidText] = head?.lines ?? [];
    const [address, pid] = [parseUri(uri), Number(pidText)];
    if (!head || !address || !Number.isInteger(pid) || live.has(`${pid} ${uri}`)) continue;
    if (hasNoJobs(address)) continue;
    const [status, candidates] = [statusOf(pid), sockets.filter(({ port }) => port === address.port)];
    if (!isOurs(head.uid)) {
      if (status && candidates.some(({ uid }) => uid === head.uid)) foreign.add(pid);
    } else if (status && isOurs(ownerOf(pid)) && candidates.some((socket) => holds(pid, socket))) {
      const { nspace, rank } = address;
      live.set(
        `${pid} ${uri}`,
        Object.freeze({ pid, program: status.program, version, nspace, rank, uri, file }),
      );
    } else {
      stale.push(file);
    }
  }
  return { folders, live: [...live.values()].sort((a, b) => a.pid - b.pid), stale, foreign: [...foreign] };
}
