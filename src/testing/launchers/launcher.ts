import { Child } from '../../binding/child.js';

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
  /** The job's namespace once a rank has told it, and until then empty. */
  nspace: () => string;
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
export function launchWith(command: Command, onOutput: LaunchRequest['onOutput']): Launch {
  const child = new Child({ ...command, input: 'none', output: onOutput });
  return { ended: child.ended().then(({ status }) => status), cancel: () => child.kill('SIGTERM') };
}
