import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import type { Command } from '../wire.js';

export interface LauncherSettings {
  tmpdir: string;
  env: Readonly<Record<string, string>>;
  hosts: readonly string[];
  args: readonly string[];
  signal: AbortSignal;
}

export interface Program extends Command {
  count: number;
  pset: string | undefined;
}

export interface Request {
  programs: readonly Program[];
  /** For all programs. It holds a secret, so it stays off command lines. */
  env: Readonly<Record<string, string>>;
  recoverable: boolean;
  args: readonly string[];
  onOutput: (stream: 'stdout' | 'stderr', data: Uint8Array) => void;
}

export interface Launch {
  nspace?: string;
  /** The job's status, as a shell would give it. */
  ended: Promise<number>;
  /** Asks the launcher to end the job. */
  cancel(): void;
  /** Whether `cancel` ends the ranks in a way that the server survives. */
  endsRanksSafely?: true;
}

export interface Launcher {
  pid?: number | undefined;
  uri?: string | undefined;
  launch(request: Request): Promise<Launch>;
  /** What the server has printed. */
  log?(): string;
}

export const shellStatus = (status: number | null, signal: NodeJS.Signals): number =>
  status ?? 128 + constants.signals[signal];

/** Runs a command such as `prun`, which lasts as long as its job. */
export async function launchWith({ command, args, env, cwd }: Command, request: Request): Promise<Launch> {
  const child = spawn(command, args, { env, cwd, stdio: ['ignore', 'pipe', 'pipe'] });
  await once(child, 'spawn');
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].on('data', (data: Buffer) => request.onOutput(stream, data));
  }
  const closed = once(child, 'close') as Promise<[number | null, NodeJS.Signals]>;
  return {
    ended: closed.then(([status, signal]) => shellStatus(status, signal)),
    cancel: () => void child.kill('SIGTERM'),
  };
}
