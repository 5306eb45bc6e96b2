// What a user of the local host gives and gets.
import type { Proc } from '../base/proc.js';

/** Environment variables. One whose value is `undefined` is removed. */
export type Environment = Readonly<Record<string, string | undefined>>;

/** One program of a job. No shell reads any of it. */
export interface HostApp {
  /** A path, or a name that is looked for in `PATH` and then in `cwd`. */
  command: string;
  /** The arguments, without the program's name. */
  args?: readonly string[] | undefined;
  /** How many processes. The default is 1. */
  count?: number | undefined;
  /** The process sets that they belong to, for as long as the job runs. */
  pset?: string | readonly string[] | undefined;
  /** Variables on top of the host's. */
  env?: Environment | undefined;
  /** The default is this process's working directory. */
  cwd?: string | undefined;
}

/** How a job is run. */
export interface LocalLaunchOptions {
  /** Lets the other ranks go on when one fails. */
  recoverable?: boolean | undefined;
  /** Who reads the job's standard input. The others, by default all, read an empty one. */
  stdin?: number | 'all' | 'none' | undefined;
  /** What the ranks are offered: PMIx, PMI-1 or, by default, both. */
  pmi?: 'auto' | 'pmix' | 'pmi1' | undefined;
  /** Seconds between the signal that ends the job and SIGKILL. The default is 3. */
  grace?: number | undefined;
  /** Seconds after which the job is ended with status 124. */
  timeout?: number | undefined;
}

/** Bytes that a rank has written, in the order in which it wrote them to that stream. */
export interface LocalOutputChunk {
  /** The job's own, or that of a job which it spawned. */
  readonly nspace: string;
  readonly rank: number;
  readonly stream: 'stdout' | 'stderr';
  readonly data: Buffer;
}

/** Something that went wrong in a job. */
export interface JobFailure {
  /** The rank at fault, or the wildcard if it is the whole job. */
  readonly proc: Proc;
  readonly status: number;
  /** One line that names the rank and says what happened. */
  readonly message: string;
}

/** How a job and the jobs that it spawned have ended. */
export interface LocalJobResult {
  /** That of the first failure, as a shell would give it: 128 plus the number for a signal. Otherwise 0. */
  readonly status: number;
  /** In order. Ranks that were ended because another had failed are not among them. */
  readonly failures: readonly JobFailure[];
}
