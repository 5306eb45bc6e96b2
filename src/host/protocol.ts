// The messages between a LocalHost and the child process that runs its server.
import { PmixError } from '../base/errors.js';
import type { ProcLike } from '../base/proc.js';
import type { HostApp, LocalLaunchOptions, LocalOutputChunk } from './types.js';

/** What the child can be asked. `job` is the number that the parent gave at launch. */
export interface Calls {
  start(tmpdir: string): Promise<{ uri: string; nspace: string }>;
  launch(
    job: number,
    apps: HostApp[],
    options: LocalLaunchOptions,
  ): Promise<{ nspace: string; pids: number[] }>;
  wait(job: number): Promise<{
    status: number;
    failures: ReadonlyArray<{ proc: ProcLike; status: number; message: string }>;
  }>;
  kill(job: number, signal: number): Promise<void>;
  writeInput(job: number, data: Uint8Array): Promise<void>;
  /** The parent has room for more of this job's output. */
  resume(job: number, bytes: number): Promise<void>;
  defineProcessSet(name: string, members: ProcLike[]): Promise<void>;
  deleteProcessSet(name: string): Promise<void>;
}

export interface Call {
  id: number;
  name: keyof Calls;
  args: unknown[];
}

export interface SentError {
  message: string;
  status?: number;
  operation?: string;
}

export type Reply =
  | { id: number; value: unknown }
  | { id: number; error: SentError }
  | { job: number; chunk: LocalOutputChunk };

/** How many bytes of a job's output may be on their way to the parent. */
export const outputWindow = 2 ** 20;

export function packError(error: unknown): SentError {
  const { message } = error as Error;
  return error instanceof PmixError
    ? { message, status: error.status, operation: error.operation }
    : { message };
}

export function unpackError({ message, status, operation }: SentError): Error {
  if (status === undefined) return new Error(message);
  return Object.assign(new PmixError(status, { operation }), { message });
}
