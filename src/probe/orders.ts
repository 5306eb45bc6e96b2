// What a tool and its daemons say to each other.
import type { Question, Sighting } from './probe.js';

/** A debugger's daemon, as `spawnDaemons` was given it. */
export interface DaemonProgram {
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
}

export interface Task {
  /** The jobs with whose ranks on its node the daemon ends. */
  jobs?: string[];
  /** What the daemon runs in place of answering questions. */
  program?: DaemonProgram;
}

/** In the daemon's environment, which other users cannot read. Nothing that comes over the line is run. */
export interface Orders extends Task {
  key: string;
  port: number;
  /** The tool's node, and its addresses: the first for that node itself, and the others for the rest. */
  node: string;
  hosts: string[];
}

export type ToDaemon =
  | { type: 'question'; question: Question }
  | { type: 'start' | 'cancel' }
  | { type: 'signal'; signal: number };

export type FromDaemon =
  | { type: 'hello'; host: string; rank: number }
  | { type: 'started'; failure?: string }
  | { type: 'busy' | 'vacated' }
  | { type: 'answer'; sightings: Sighting[] }
  | { type: 'output'; stream: 'stdout' | 'stderr'; data: Uint8Array }
  | { type: 'exit'; status: number };
