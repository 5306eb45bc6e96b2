// The addon, and the positional form in which data crosses to it. A struct is an array in field order.
import type { WireProc } from '../base/proc.js';
import { addon } from './addon-file.js';

export type WireValue = readonly [type: number, payload: unknown];
export type WireArray = readonly [elementType: number, items: readonly unknown[] | null];
export type WireInfo = readonly [key: string, flags: number, value: WireValue];

export type WireCpuset = readonly [source: string, cpus: string];
export type WireFabric = readonly [index: number, info: WireInfo[] | null];
export type WireQuery = readonly [keys: string[], qualifiers: WireInfo[]];
export type WirePublished = readonly [proc: WireProc, key: string, value: WireValue];
export type WireApp = readonly [
  command: string | null,
  argv: string[],
  env: string[],
  cwd: string | null,
  count: number,
  info: WireInfo[],
];

export type RoleName = 'client' | 'tool' | 'server';

export type Kind =
  | 'nothing'
  | 'bool'
  | 'signed'
  | 'unsigned'
  | 'bigSigned'
  | 'bigUnsigned'
  | 'float'
  | 'string'
  | 'fixedString'
  | 'argv'
  | 'bytes'
  | 'value'
  | 'dataArray'
  | 'struct';

export type WireField = readonly [name: string, type: number, isArray: boolean];
export type WireLayout = readonly [type: number, kind: Kind, size: number, fitsInValue: boolean, WireField[]];

interface Addon {
  /** Names the function that runs when results arrive in an empty queue. Once for each thread. */
  open(wake: () => void): void;
  /** The waiting results, flat: target, status, payload. Sleeps up to `patience` microseconds if there are none. */
  take(patience: number): unknown[] | null;
  /** Sleeps likewise, and takes the next result if it is a success for `target`. Returns whether it did. */
  takeSuccess(target: number, patience: number): boolean;
  /** A client that has slept for a result may have libpmix's loop for a moment: see native/progress.h. */
  giveBackLoop(): void;
  /** A value from libpmix's cache, if it is there and this thread has the loop. */
  getCached(nspace: string, rank: number, key: string): WireValue | null;
  keepAlive(on: boolean): void;
  load(name: string): [path: string, version: string];
  loaded(): [path: string, version: string] | null;
  roleStatus(): [active: RoleName | null, finalized: RoleName[]];
  layouts(): WireLayout[];
  finalizeNow(): void;
  /** Sets a variable where libpmix reads it. A worker's `process.env` is only a copy. */
  setVariable(name: string, value: string): void;
  /** Adds to a counter that all threads share, and returns its value. */
  count(name: string, step: number): number;
  /** A short name for a text, the same throughout this node. Loading `node:crypto` would take 3 ms. */
  digest(text: string): string;
  /** The memory of a file that this user's processes share, made if need be. Null if that fails. */
  shareFile(path: string, bytes: number): ArrayBuffer | null;
  /** Wakes the operations `awaitChange` on this cell, in all processes. */
  announceChange(cells: Int32Array, index: number): void;
  /** Bytes from which an entry reads as libpmix would hand it out. */
  makeNote(entry: WireInfo): Uint8Array;
  /** The entry at the start of each `width` bytes. */
  readNotes(slots: Uint8Array, width: number): Array<WireInfo | null>;
  /** How much the kernel has yet to send on a TCP socket. */
  unsentBytes(descriptor: number): number;
  /** Whether every connection that libpmix made to a server has been closed since. */
  connectionsAreClosed(): boolean;
  /** The read end and the write end, or -errno. */
  openPipe(isTwoWay: boolean): [number, number] | number;
  /**
   * The pid, or -errno. Each string ends in a NUL, and `words` starts with the file and the folder. `descriptors` has
   * pairs of the child's number and this process's.
   */
  startChild(
    words: Buffer,
    env: Buffer,
    descriptors: Int32Array,
    leadsSession: boolean,
    cpus: Int32Array,
    ignoredSignals: Int32Array,
    openFiles: number,
  ): number;
  /** The status of waitpid, or -errno. Null while the child runs. */
  reapChild(pid: number): number | null;
  canStartThreads(count: number): boolean;
  /** Keeps glibc from reserving 64 MiB of address space for each further thread. */
  shareOneHeap(): void;
  /** Of a server's connection to a tool: the bytes that the tool's socket has taken, and those that wait for it. */
  trafficTo(nspace: string): [taken: number, waiting: number] | null;
  /** Ends a server's connections to a namespace. */
  hangUpOn(nspace: string): boolean;
  /** Each starts a libpmix call, whose result is queued for `target`. operations.ts has their types. */
  operations: Record<string, (target: number, ...args: readonly unknown[]) => void>;
}

export const native = addon as Addon;
