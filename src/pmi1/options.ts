import type { Pmi1Spawn } from './spawn.js';

/** Why a job has to end. */
export interface Pmi1Abort {
  /** The rank that asked for it or caused it. */
  rank: number;
  /** The exit status for the job, from 0 to 255. It is 0 only when a rank aborted with the code 0. */
  status: number;
  /** A sentence that names the rank, and is safe to print. */
  message: string;
}

/** One line on the wire, without its newline. */
export interface Pmi1Trace {
  rank: number;
  direction: 'request' | 'reply';
  line: string;
}

/**
 * The job that a server serves, and what its launcher does for it. Where `spawn`, `publish`, `lookup` or
 * `unpublish` is left out or throws, the rank gets an error and the job goes on.
 */
export interface Pmi1ServerOptions {
  /** The name of the job's store: one word, which no other job of the launcher has. */
  name: string;
  /** How many ranks the job has. */
  size: number;
  /** Ends the job, because a rank aborted, broke the protocol or left too soon. Called at most once. */
  abort(reason: Pmi1Abort): void;
  /** The node of each rank, numbered from 0. By default all are on one node. */
  nodes?: readonly number[] | undefined;
  /** `MPI_UNIVERSE_SIZE`. The default is `size`. */
  universeSize?: number | undefined;
  /** The number of the program that a rank runs. The default is 0. */
  appnum?: ((rank: number) => number) | undefined;
  /** What the store holds from the start. */
  values?: Readonly<Record<string, string>> | undefined;
  /** Lets a rank end without finalizing. The job is still ended when a barrier waits for that rank. */
  recoverable?: boolean | undefined;
  /** For a job that has several servers: how many ranks this one has. The default is `size`. */
  localSize?: number | undefined;
  /**
   * For a job that has several servers: called when all ranks of this one are in a barrier, with what they have put
   * since the last. Resolves, once all servers have called, to what all have put. A rejection ends the job.
   */
  exchange?: ((values: [string, string][]) => Promise<Iterable<readonly [string, string]>>) | undefined;
  /** Starts a job. */
  spawn?: ((request: Pmi1Spawn, rank: number) => unknown) | undefined;
  /** Makes a port known to other jobs. It should throw when the service is taken. */
  publish?: ((service: string, port: string, rank: number) => unknown) | undefined;
  /** The port of a service; undefined when none is published. */
  lookup?: ((service: string, rank: number) => string | undefined | Promise<string | undefined>) | undefined;
  /** Takes a service back. It should throw when there is none. */
  unpublish?: ((service: string, rank: number) => unknown) | undefined;
  /** Called when a rank initialises, and again only after it has finalized. */
  initialized?: ((rank: number) => void) | undefined;
  /** Called when a rank finalizes. */
  finalized?: ((rank: number) => void) | undefined;
  /** Sees every line. */
  trace?: ((trace: Pmi1Trace) => void) | undefined;
}
