// Signals for exactly the chosen processes, also under a launcher that would send them to more.
import { encodeProcs, jobsOf, Proc } from '../base/proc.js';
import { statusOf } from '../base/procfs.js';
import { encodeDirectives } from '../codec/encode.js';
import { launcherHas } from '../quirks/index.js';
import type { Peer } from '../quirks/table.js';
import { isHere, isInEndState, type Inspection, type ProcessInfo } from './inspect.js';

const isLive = (row: ProcessInfo) => !isInEndState(row);

/** Whether the server started this process here. A pid that has another parent is somebody else's. */
function isChildOf(server: Peer, { host, pid }: ProcessInfo): boolean {
  if (server.pid === undefined || pid === null || !isHere(host)) return false;
  return (statusOf(pid)?.parent ?? server.pid) === server.pid;
}

/** PRRTE signals a rank's whole process group. */
function signalHere(pid: number, signal: number): void {
  const status = statusOf(pid);
  if (!status) return;
  try {
    process.kill(status.group === pid ? -pid : pid, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

export async function sendSignal(inspection: Inspection, procs: Proc[], signal: number): Promise<void> {
  const { asker, server, deadline } = inspection;
  const info = encodeDirectives({ PMIX_JOB_CTRL_SIGNAL: signal });
  const ask = (targets: readonly Proc[]) =>
    asker.runtime.calls.run('jobControl', [encodeProcs(targets), info], deadline);
  const chosen = (await inspection.rows(procs)).filter(isLive);
  if (chosen.length === 0) return;
  if (!launcherHas('signalsWholeJob', server)) return void (await ask(procs));
  if (chosen.every((row) => isChildOf(server, row)))
    return chosen.forEach(({ pid }) => signalHere(pid!, signal));

  const jobs = jobsOf(chosen).map((nspace) => new Proc(nspace));
  const reachesAll = launcherHas('signalsEveryJob', server);
  const reached = await (reachesAll ? inspection.applicationProcesses() : inspection.rows(jobs));
  if (reached.filter(isLive).length > chosen.length) {
    const whom = reachesAll ? 'all of its jobs' : 'the whole job';
    const detail = `Some of these processes are on other nodes, and this PRRTE would send the signal to ${whom}. Nothing was sent. Choose ${whom}, or only ranks on this node.`;
    throw deadline.error('PMIX_ERR_NOT_SUPPORTED', detail);
  }
  for (const job of reachesAll ? jobs.slice(0, 1) : jobs) await ask([job]);
}
