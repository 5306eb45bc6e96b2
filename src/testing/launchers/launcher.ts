import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { shellStatus } from '../../base/signals.js';

export interface LauncherSettings {
  tmpdir: string;
  env: Readonly<Record<string, string>>;
  hosts: readonly string[];
  args: readonly string[];
  /** Milliseconds for the start. */
  timeout: number;
}

export interface Command {
  command: string;
  args: readonly string[];
  env: Readonly<Record<string, string>>;
  cwd: string;
}

export interface LaunchProgram extends Command {
  count: number;
  pset: string | undefined;
}

export interface LaunchRequest {
  programs: readonly LaunchProgram[];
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

export interface TestLauncher {
  pid?: number | undefined;
  uri?: string | undefined;
  launch(request: LaunchRequest): Promise<Launch>;
  /** What the server has printed. */
  log?(): string;
}

/** Runs a command such as `prun`, which lasts as long as its job. */
export async function launchWith(
  { command, args, env, cwd }: Command,
  request: LaunchRequest,
): Promise<Launch> {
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
