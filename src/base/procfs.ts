// What Linux says about processes and their sockets. Reading it disturbs nobody, as connecting would.
import { existsSync, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';

/** Undefined when the file is gone or not ours to read. */
export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** The text of a file under /proc. */
export const read = (path: string): string | undefined =>
  attempt(() => readFileSync(`/proc/${path}`, 'utf8'));

export const allPids = (): number[] => readdirSync('/proc').map(Number).filter(Number.isInteger);

export const ownerOf = (pid: number): number | undefined => attempt(() => statSync(`/proc/${pid}`).uid);

export const isOurs = (uid: number | undefined): boolean => uid === process.geteuid?.();

export interface ProcessStatus {
  program: string;
  /** By a signal or by a tracer. */
  stopped: boolean;
  parent: number;
  group: number;
  /** The group that may read the process's terminal; -1 without a terminal. */
  foreground: number;
  /** Seconds on a processor, with those of the children that it has waited for. */
  cpuTime: number;
  /** Seconds after the boot. */
  startedAt: number;
}

const ticksPerSecond = 100;

/** Undefined for a process that has ended, whether or not its parent has noticed. */
export function statusOf(pid: number): ProcessStatus | undefined {
  const [, program, state, rest] = /^\d+ \((.*)\) (\S) (.*)/s.exec(read(`${pid}/stat`) ?? '') ?? [];
  if (program === undefined || state === undefined || 'ZX'.includes(state)) return undefined;
  const fields = rest!.split(' ', 19);
  /** As proc(5) numbers them. */
  const field = (number: number) => Number(fields[number - 4]);
  return {
    program,
    stopped: 'Tt'.includes(state),
    parent: field(4),
    group: field(5),
    foreground: field(8),
    cpuTime: (field(14) + field(15) + field(16) + field(17)) / ticksPerSecond,
    startedAt: field(22) / ticksPerSecond,
  };
}

/** In milliseconds; undefined for a process that has ended. */
export function ageOf(pid: number): number | undefined {
  const status = statusOf(pid);
  return status && (parseFloat(read('uptime')!) - status.startedAt) * 1000;
}

/** A number in the process's `status` file, such as TracerPid. */
export const figureOf = (pid: number, name: string): number =>
  Number(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(read(`${pid}/status`) ?? '')?.[1] ?? 0);

export const programFileOf = (pid: number): string | undefined =>
  attempt(() => readlinkSync(`/proc/${pid}/exe`));

export const commandLineOf = (pid: number): string[] => read(`${pid}/cmdline`)?.split('\0') ?? [];

/** This process's parent, then that one's, and so on. */
export function* ancestors(): Generator<number> {
  for (let pid = process.ppid; pid > 0; pid = statusOf(pid)?.parent ?? 0) yield pid;
}

export const childrenOf = (pid: number): number[] =>
  (attempt(() => readdirSync(`/proc/${pid}/task`)) ?? []).flatMap((thread) =>
    Array.from(read(`${pid}/task/${thread}/children`)?.match(/\d+/g) ?? [], Number),
  );

/** A process, and all that descend from it. */
export function* family(pid: number): Generator<number> {
  yield pid;
  for (const child of childrenOf(pid)) yield* family(child);
}

/** Empty for a process that has ended, also midway through the reading. The stack comes after all files. */
export function mapsOf(pid: number): string {
  const maps = read(`${pid}/maps`) ?? '';
  return maps.includes('[stack]') ? maps : '';
}

/** The file of a shared library that a process has loaded. */
export function mappedLibrary(pid: number, name: string): { path: string; inode: bigint } | undefined {
  const row = new RegExp(`^(?:\\S+ ){4}(\\d+) +(/.*/${name}\\.so[.\\d]*)$`, 'm');
  const [, inode, path] = row.exec(read(`${pid}/maps`) ?? '') ?? [];
  return path ? { path, inode: BigInt(inode!) } : undefined;
}

/** Looks up the variables that a process was started with. */
export function environmentOf(pid: number): (name: string) => string | undefined {
  const entries = read(`${pid}/environ`)?.split('\0');
  return (name) => entries?.find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1);
}

export const variableOf = (pid: number, name: string): string | undefined => environmentOf(pid)(name);

export const pidsWithInEnvironment = (text: string): number[] =>
  allPids().filter((pid) => read(`${pid}/environ`)?.includes(text));

/** False as soon as a process starts to exit: before its sockets close, and so before `statusOf` shows it. */
export const hasProgram = (pid: number): boolean => existsSync(`/proc/${pid}/exe`);

export interface ListeningSocket {
  port: number;
  uid: number;
  inode: string;
}

export function listeningSockets(): ListeningSocket[] {
  const rows = `${read('net/tcp') ?? ''}${read('net/tcp6') ?? ''}`;
  return Array.from(rows.matchAll(/^ *\d+: \w+:(\w+) \S+ 0A (?:\S+ +){3}(\d+) +\d+ (\d+)/gm), (row) => ({
    port: parseInt(row[1]!, 16),
    uid: Number(row[2]),
    inode: row[3]!,
  }));
}

/** The descriptors of a process, as paths that can be opened, each with what it refers to. */
export const openFilesOf = (pid: number): Array<{ path: string; target: string | undefined }> =>
  (attempt(() => readdirSync(`/proc/${pid}/fd`)) ?? []).map((fd) => {
    const path = `/proc/${pid}/fd/${fd}`;
    return { path, target: attempt(() => readlinkSync(path)) };
  });

export const holds = (pid: number, { inode }: ListeningSocket): boolean =>
  openFilesOf(pid).some(({ target }) => target === `socket:[${inode}]`);

/** The process that opened a socket: its children may have inherited it. */
export function holderOf(socket: ListeningSocket): number | undefined {
  const holders = allPids().filter((pid) => isOurs(ownerOf(pid)) && holds(pid, socket));
  return holders.find((pid) => !holders.includes(statusOf(pid)?.parent ?? 0));
}
