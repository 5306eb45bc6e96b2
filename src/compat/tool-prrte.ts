// What a tool has to know about PRRTE, which is also the mpirun of Open MPI 5 and later.
import type { ProcLike } from '../base/proc.js';
import { prrteHas, serverHas, type Peer } from '../quirks/index.js';
import { isPersistent, isPrrte } from '../quirks/prrte.js';

/** prun writes a rendezvous file too, but is itself a tool of the DVM that has the jobs. */
export const isPrun = (nspace: string): boolean => /^prun\..*\.\d+$/.test(nspace);

const endsWithLastJob = (server: Peer) => isPrrte(server) && !isPersistent(server);

/** Some releases of prterun count a tool as a job, unless it is in the daemons' namespace. */
export const waitsForTool = (server: Peer, tool: ProcLike): boolean =>
  endsWithLastJob(server) && prrteHas('countsToolsAsJobs', server) && tool.nspace !== server.nspace;

/** Before libpmix 6.1, a server that gets a query while it finalizes never ends. */
export const hangsOnLateQuery = (server: Peer, tool: ProcLike): boolean =>
  endsWithLastJob(server) && !waitsForTool(server, tool) && serverHas('lateQueryHangs', server);

/** Who gets a signal that is asked for some processes: PRRTE 5 sends it to their job, and 3 and 4 to every job. */
export function reachOfSignals(server: Peer | undefined): 'targets' | 'job' | 'server' {
  if (!server || !isPrrte(server)) return 'targets';
  return prrteHas('signalsEveryJob', server) ? 'server' : 'job';
}

/** PRRTE 3 copies each piece of input into a buffer of fixed size, without looking at its length. */
export const maxInputPiece = 4096;

/** PRRTE answers a spawn with the job's own failure if a process has exited before all were reported running. */
export const mayBeJobFailure = (status: number): boolean => status === -1 || status > 0;

/** PRRTE leaves the keys by which it steers an event among the event's own. */
export const isPrrteRouting = (key: string): boolean => key.startsWith('prte.notify.');
