// The line between the test and the processes of its ranks. It is independent of PMIx, so it outlives a server.
import type { Trace } from '../probe/frames.js';
import { connected, dial, fromVariable, type Line } from '../remote/line.js';
import type { Command } from './launchers/launcher.js';

/** The variable that holds a job's `HarnessAddress`. */
export const addressVariable = 'NODE_PMIX_HARNESS';

export interface HarnessAddress {
  path: string;
  /** For ranks on other nodes. */
  tcp: { host: string; port: number } | undefined;
  /** Names the job, and is the secret that lets a process in. */
  key: string;
}

/** By their local names. Without `name` one stands for its whole module. */
export type Imports = Record<string, { from: string; name: string | undefined }>;

/** A function as text. */
export interface Source {
  /** Leaves the function in `$rank`. */
  code: string;
  /** Where it was written. */
  file: string;
  imports: Imports;
  /** Where `code` starts in the file, or if it was compiled its source map. */
  offset?: { line: number; column: number };
  map?: string;
}

/** A function that the rank loads from a module. */
export interface Export {
  file: string;
  name: string;
  args: unknown;
}

export interface Task {
  source: Source | Export;
  init: boolean;
  values: unknown;
  functions: Record<string, Source>;
  size: number;
}

export interface Hello {
  type: 'hello';
  part: 'watcher' | 'agent';
  nspace: string;
  rank: number;
  pid: number;
}

export type FromRank =
  | Hello
  | { type: 'started'; pid: number }
  | { type: 'output'; stream: 'stdout' | 'stderr'; data: Buffer }
  | { type: 'exit'; status: number | null; signal: NodeJS.Signals | null }
  | { type: 'message' | 'returned' | 'threw'; value: unknown }
  | { type: 'barrier' }
  | { type: 'state'; text: string }
  | { type: 'trace'; trace: Trace };

export type ToRank =
  | { type: 'command'; command: Command; delay: number }
  | { type: 'task'; task: Task; delay: number }
  | { type: 'signal'; signal: NodeJS.Signals }
  | { type: 'message'; value: unknown }
  | { type: 'barrier' | 'state' | 'trace' };

/** Connects a rank's process to the test. */
export async function connectToTest(part: Hello['part']): Promise<Line<ToRank, FromRank>> {
  const { PMIX_NAMESPACE: nspace = '', PMIX_RANK: rank } = process.env;
  const { key, path, tcp } = fromVariable(addressVariable) as HarnessAddress;
  const reach = () =>
    connected({ path }).catch((error: unknown) => (tcp ? connected(tcp) : Promise.reject(error)));
  const line = await dial<ToRank, FromRank>(key, reach);
  void line.send({ type: 'hello', part, nspace, rank: Number(rank), pid: process.pid });
  return line;
}
