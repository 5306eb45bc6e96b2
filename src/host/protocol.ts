// The messages between a LocalHost and the child process that runs its server.
import { Proc, type ProcLike } from '../base/proc.js';
import { transferOf } from '../base/transfer.js';
import type { HostApp, LocalJobResult, LocalLaunchOptions, LocalOutputChunk } from './types.js';

export interface StartedJob {
  nspace: string;
  pids: number[];
}

/** What the child can be asked. `job` is the number that the parent gave at launch. */
export interface HostCalls {
  start(tmpdir: string): Promise<{ uri: string; nspace: string }>;
  launch(job: number, apps: HostApp[], options: LocalLaunchOptions): Promise<StartedJob>;
  wait(job: number): Promise<LocalJobResult>;
  kill(job: number, signal: number): Promise<void>;
  writeInput(job: number, data: Uint8Array): Promise<void>;
  /** The parent has room for more of this job's output. */
  resume(job: number, bytes: number): Promise<void>;
  defineProcessSet(name: string, members: ProcLike[]): Promise<void>;
  deleteProcessSet(name: string): Promise<void>;
}

export interface Call {
  id: number;
  name: keyof HostCalls;
  args: unknown[];
}

export type HostReply =
  { id: number; value: unknown } | { id: number; error: unknown } | { job: number; chunk: LocalOutputChunk };

/** How many bytes of a job's output may be on their way to the parent. */
export const outputWindow = 2 ** 20;

/** For results and errors. */
export const hostTransfer = transferOf({}, { Proc: ({ nspace, rank }: Proc) => new Proc(nspace, rank) });
