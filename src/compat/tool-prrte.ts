// What a tool has to know about PRRTE, which is also the mpirun of Open MPI 5 and later.
import { randomInt } from 'node:crypto';
import { call } from '../core/calls.js';
import { encodeDirectives } from '../core/encode.js';
import { statusTable } from '../core/generated/statuses.js';
import { encodeProc, Proc, type ProcLike } from '../core/proc.js';
import { encodeNamed } from '../core/scalars.js';
import { libraryMajor, majorOf } from './version.js';

interface Server extends ProcLike {
  readonly version?: string | undefined;
}

/** PRRTE names itself PROGRAM-HOST-PID@0. */
export const isPrrte = (server: Server | undefined): boolean =>
  server !== undefined && !server.nspace.startsWith('pmix-') && /-\d+@0$/.test(server.nspace);

const majorOfServer = (server: Server) => majorOf(server.version) ?? libraryMajor();

/** prterun ends with its last job, and counts each tool as a job. `prte` runs until it is told to end. */
export const endsWithItsJobs = (server: Server): boolean =>
  isPrrte(server) && !server.nspace.startsWith('prte-');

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

/** For the same reason a tool that has a job in PRRTE reports its own departure, to the server alone. */
export async function sayGoodbye(self: ProcLike, server: ProcLike): Promise<void> {
  if (!isPrrte(server) || self.nspace === server.nspace) return;
  const info = encodeDirectives({
    PMIX_EVENT_CUSTOM_RANGE: new Proc(server.nspace, server.rank),
    PMIX_EVENT_NON_DEFAULT: true,
    PMIX_EVENT_DO_NOT_CACHE: true,
  });
  const args = [
    statusTable.PMIX_ERR_LOST_CONNECTION,
    encodeProc(self),
    encodeNamed('range', 'PMIX_RANGE_CUSTOM', ''),
    info,
  ];
  await call('notifyEvent', args, { operation: 'disconnect', timeout: 2 }).catch(() => {});
}

/** Who gets a signal that is asked for some processes: PRRTE 5 sends it to their job, and PRRTE 3 to every job. */
export function reachOfSignals(server: Server | undefined): 'targets' | 'job' | 'server' {
  if (!server || !isPrrte(server)) return 'targets';
  return majorOfServer(server) >= 7 ? 'job' : 'server';
}

/** PRRTE 3 copies each piece of input into a buffer of fixed size, without looking at its length. */
export const maxInputPiece = 4096;
