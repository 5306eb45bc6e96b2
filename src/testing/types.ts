import type { Client } from '../client/client.js';

/** What starts the jobs: a private PRRTE, this package's own host, or `srun`. */
export type LauncherName = 'prrte' | 'local' | 'slurm';

/** What `Harness.start` takes. */
export interface HarnessOptions {
  /** The default is `'prrte'`. */
  launcher?: LauncherName | undefined;
  /** Variables for the launcher and all ranks, on top of this process's. */
  env?: Readonly<Record<string, string>> | undefined;
  /** PRRTE only: the nodes with their slots, such as `['n1:2', 'n2:2']`. The default is this one, oversubscribed. */
  hosts?: readonly string[] | undefined;
  /** PRRTE only: more arguments for `prte`. */
  launcherArgs?: readonly string[] | undefined;
  /** Milliseconds for the start, and for each job that names no other limit. The default is 30,000. */
  timeout?: number | undefined;
}

/** What a function has on its rank, besides PMIx. */
export interface RankContext {
  readonly rank: number;
  /** How many ranks the job has. */
  readonly size: number;
  /** Sends a value to the test, which reads it with `receive`. */
  readonly send: (message?: unknown) => void;
  /** The next value that the test has sent to this rank. */
  readonly receive: () => Promise<unknown>;
  /** Waits, without PMIx, until each rank of the job that is still in its function has called this. */
  readonly barrier: () => Promise<void>;
}

/** A function that runs on a rank, between `Client.init` and `finalize`. */
export type RankFunction<Result = unknown> = (pmix: Client, context: RankContext) => Result | Promise<Result>;

/** A module's function, in JavaScript or TypeScript. It gets what an inline one does, and then `args`. */
export interface RankModule {
  /** A file URL, or a path. A relative one starts at the calling file. */
  module: string | URL;
  /** The default is the default export. */
  export?: string | undefined;
  /** Structured clones of these. */
  args?: readonly unknown[] | undefined;
}

/** What all kinds of application can set. */
export interface AppSettings {
  /** How many ranks. The default is 1. */
  count?: number | undefined;
  /** The process set that they belong to. */
  pset?: string | undefined;
  env?: Readonly<Record<string, string>> | undefined;
  /** The default is this process's working directory. */
  cwd?: string | undefined;
}

/** A `command`, a function to `run` with a client, or a `main` function that does its own init and finalize. */
export type TestApp<Result = unknown> = AppSettings &
  (
    | {
        /** A path, or a name in PATH. No shell reads it. */
        command: string;
        args?: readonly string[] | undefined;
      }
    | {
        /** Runs between `Client.init` and `finalize`. */
        run: RankFunction<Result> | RankModule;
      }
    | {
        /** Runs with no client open. */
        main: ((context: RankContext) => Result | Promise<Result>) | RankModule;
      }
  );

/** What a launch takes last. */
export interface JobOptions {
  /** Values and functions that the ranks' functions can use by name. They have no other way to outer variables. */
  scope?: Readonly<Record<string, unknown>> | undefined;
  /** Variables for all applications. */
  env?: Readonly<Record<string, string>> | undefined;
  /** Milliseconds from the launch until the job is killed. */
  timeout?: number | undefined;
  /** Lets the other ranks go on when one fails. */
  recoverable?: boolean | undefined;
  /** Milliseconds by which ranks start late, by rank. */
  delays?: Readonly<Record<number, number>> | undefined;
  /**
   * Leaves out the process that watches each rank, so that the launcher knows the rank's own pid and program.
   * Output is then known for the whole job only, and so is a command's exit status.
   */
  direct?: boolean | undefined;
  /** More options for `node` on the ranks that run a function, such as `--expose-gc`. */
  execArgv?: readonly string[] | undefined;
  /** More arguments for `prun` or `srun`. */
  launcherArgs?: readonly string[] | undefined;
}

/** How a rank ended. */
export interface RankOutcome<Result = unknown> {
  rank: number;
  /**
   * The exit status. Null after a signal, or when the launcher killed the watching process too. A real-time signal has
   * no name in Node, and shows here as 128 plus its number.
   */
  status: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
  /** What its function returned. */
  value: Result | undefined;
  /** What its function threw. */
  error: unknown;
}

/** How a job ended. */
export interface JobOutcome<Result = unknown> {
  /** The launcher's status for the job, or that of the first rank to fail if the launcher gives 0. */
  status: number;
  /** What the launcher printed: its own messages and the output of all ranks. */
  stdout: string;
  stderr: string;
  ranks: RankOutcome<Result>[];
}
