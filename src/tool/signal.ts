// Signals for exactly the chosen processes, also under a launcher that would send them to more.
import { PmixError } from '../base/errors.js';
import { encodeProcs, Proc, type ProcLike } from '../base/proc.js';
import { statusOf } from '../base/procfs.js';
import { encodeDirectives } from '../codec/encode.js';
import { reachOfSignals } from '../compat/tool-prrte.js';
import { call, type Wait } from '../runtime/calls.js';
import type { ServerInfo } from './discover.js';
import { applicationProcesses, hasEnded, isHere, rowsOf, type ProcessInfo } from './inspect.js';

const isLive = (row: ProcessInfo) => !hasEnded(row);

/** Whether the server started this process here. A pid that has another parent is somebody else's. */
function isChildOf(server: ServerInfo, { host, pid }: ProcessInfo): boolean {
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

export async function sendSignal(
  procs: Proc[],
  signal: number,
  server: ServerInfo,
  wait: Wait,
): Promise<void> {
  const ask = (targets: readonly ProcLike[]) =>
    call('jobControl', [encodeProcs(targets), encodeDirectives({ PMIX_JOB_CTRL_SIGNAL: signal })], wait);
  const chosen = (await rowsOf(procs, server, wait)).filter(isLive);
  if (chosen.length === 0) return;
  const reach = reachOfSignals(server);
  if (reach === 'targets') return void (await ask(procs));

  if (chosen.every((row) => isChildOf(server, row)))
    return chosen.forEach(({ pid }) => signalHere(pid!, signal));

  const jobs = [...new Set(chosen.map(({ nspace }) => nspace))].map((nspace) => new Proc(nspace));
  const reached = await (reach === 'job' ? rowsOf(jobs, server, wait) : applicationProcesses(server, wait));
  if (reached.filter(isLive).length > chosen.length) {
    const whom = reach === 'job' ? 'the whole job' : 'all of its jobs';
    const detail = `Some of these processes are on other nodes, and this PRRTE would send the signal to ${whom}. Nothing was sent. Choose ${whom}, or only ranks on this node.`;
    throw new PmixError('PMIX_ERR_NOT_SUPPORTED', { operation: wait.operation, detail });
  }
  for (const job of reach === 'job' ? jobs : jobs.slice(0, 1)) await ask([job]);
}
