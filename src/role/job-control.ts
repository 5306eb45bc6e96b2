// Signals for exactly the chosen processes, also under a launcher that would send them to more.
import { constants } from 'node:os';
import type { Deadline } from '../base/deadline.js';
import { encodeProcs, jobsOf, Proc } from '../base/proc.js';
import { statusOf } from '../base/procfs.js';
import type { WireInfo } from '../binding/addon.js';
import { payloadOf } from '../binding/operations.js';
import { directive, without } from '../codec/directives.js';
import { encodeDirectives } from '../codec/encode.js';
import { launcherHas } from '../quirks/index.js';
import type { Peer } from '../quirks/table.js';
import type { Runtime } from '../runtime/runtime.js';
import { isHere, isInEndState, type Inspection, type ProcessInfo } from './inspect.js';
import { inAnswerTurn } from './queries.js';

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

const flags = ['PMIX_JOB_CTRL_KILL', 'PMIX_JOB_CTRL_TERMINATE'] as const;

/** `targets` is null for the caller's job. `inspect` is asked only under a launcher that needs watching. */
export async function controlJobs(
  runtime: Runtime,
  targets: Proc[] | null,
  given: readonly WireInfo[],
  deadline: Deadline,
  inspect: () => Inspection,
): Promise<WireInfo[] | null> {
  // PRRTE acts on these whatever their value.
  const info = without(given, ...flags.filter((flag) => !directive(given, flag)));
  const [kills, terminates] = flags.map((flag) => directive(info, flag));
  const signal =
    directive(info, 'PMIX_JOB_CTRL_SIGNAL') ?? (terminates ? constants.signals.SIGTERM : undefined);
  const ask = async (procs: Proc[] | null) => {
    const send = () => runtime.calls.start('jobControl', [procs && encodeProcs(procs), info]);
    return payloadOf(
      await inAnswerTurn(runtime, deadline, send, { isRepeatable: false }),
      deadline.operation,
    );
  };
  if (!kills && signal === undefined) return ask(targets);
  // Launchers take an empty list for none, and PRRTE takes none for all jobs. Only a tool can mean that.
  if (targets?.length === 0) return null;
  const named = targets ?? (runtime.role === 'client' ? [new Proc(runtime.self.nspace)] : null);
  if (!named || !launcherHas('signalsWholeJob')) return ask(targets);
  if (!kills) return sendSignal(inspect(), named, signal!).then(() => null);
  // PRRTE drops the processes that it does not know from the list, which can leave that empty.
  await inspect().rows(named);
  return ask(named);
}
