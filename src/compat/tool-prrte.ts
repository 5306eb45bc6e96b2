// What a tool has to know about PRRTE, which is also the mpirun of Open MPI 5 and later.
import { randomInt } from 'node:crypto';
import type { ProcLike } from '../core/proc.js';
import { libraryMajor, majorOf } from './version.js';

interface Server extends ProcLike {
  readonly version?: string | undefined;
}

/** PRRTE names itself PROGRAM-HOST-PID@0. */
export const isPrrte = (server: Server | undefined): boolean =>
  server !== undefined && !server.nspace.startsWith('pmix-') && /-\d+@0$/.test(server.nspace);

/** prun writes a rendezvous file too, but is itself a tool of the DVM that has the jobs. */
export const isPrun = (nspace: string): boolean => /^prun\..*\.\d+$/.test(nspace);

const majorOfServer = (server: Server) => majorOf(server.version) ?? libraryMajor();

/** prterun ends with its last job. `prte` runs until it is told to end. */
const endsWithLastJob = (server: Server) => isPrrte(server) && !server.nspace.startsWith('prte-');

/** prterun counts a tool as a job, unless it is in the daemons' namespace. */
export const waitsForTool = (server: Server, tool: ProcLike): boolean =>
  endsWithLastJob(server) && tool.nspace !== server.nspace;

/** Before libpmix 6, a server that gets a query while it finalizes never ends. */
export const hangsOnLateQuery = (server: Server, tool: ProcLike): boolean =>
  endsWithLastJob(server) && !waitsForTool(server, tool) && majorOfServer(server) < 6;

export const toolPrefix = 'pmix-tool-';

/**
 * The name under which to attach. Without one, a tool that is run inside a job takes the rank's own.
 *
 * libpmix merges the connections lost within a second into one event, PRRTE notices only the first of them,
 * and prterun then waits for ever for the other tool to leave. A tool in the daemons' namespace is no job, so
 * nothing waits for it. From libpmix 6 on that name is refused.
 */
export function toolName(server: Server): ProcLike {
  if (isPrrte(server) && majorOfServer(server) < 6) {
    return { nspace: server.nspace, rank: 2 ** 30 + process.pid };
  }
  return { nspace: `${toolPrefix}${process.pid}-${randomInt(2 ** 32).toString(36)}`, rank: 0 };
}

/** Who gets a signal that is asked for some processes: PRRTE 5 sends it to their job, and PRRTE 3 to every job. */
export function reachOfSignals(server: Server | undefined): 'targets' | 'job' | 'server' {
  if (!server || !isPrrte(server)) return 'targets';
  return majorOfServer(server) >= 7 ? 'job' : 'server';
}

/** PRRTE 3 copies each piece of input into a buffer of fixed size, without looking at its length. */
export const maxInputPiece = 4096;

/** PRRTE answers a spawn with the job's own failure if a process has exited before all were reported running. */
export const mayBeJobFailure = (status: number): boolean => status === -1 || status > 0;

/** PRRTE leaves the keys by which it steers an event among the event's own. */
export const isPrrteRouting = (key: string): boolean => key.startsWith('prte.notify.');
