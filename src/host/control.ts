// Requests to signal, end or sample processes, and to write to their input.
import { constants } from 'node:os';
import { PmixError } from '../base/errors.js';
import { procStates } from '../base/generated/constants.js';
import { show } from '../base/show.js';
import { exitStatusOf } from '../base/signals.js';
import type { Info } from '../codec/attributes.js';
import type {
  AbortRequest,
  JobControlRequest,
  MonitorRequest,
  PushStdinRequest,
} from '../server/handlers.js';
import type { ProcessSets } from './psets.js';
import type { HostRank } from './rank.js';
import type { ProcessTable } from './table.js';

const { SIGKILL, SIGTERM, SIGSTOP, SIGCONT } = constants.signals;

function byJob(table: ProcessTable, ranks: readonly HostRank[]) {
  return [...new Set(ranks.map(({ proc }) => table.jobs.get(proc.nspace)!))].map((job) => {
    const own = ranks.filter(({ proc }) => job.proc.covers(proc));
    return { job, ranks: own, isWhole: own.length === job.ranks.length };
  });
}

export async function abortJobs(request: AbortRequest, table: ProcessTable): Promise<void> {
  const { proc, status, message, targets } = request;
  const [caller, victims] = [table.rank(proc), table.ranksOf(targets)];
  const what = `aborted with status ${status}${message ? `: ${JSON.stringify(message.trim())}` : ''}`;
  for (const { job, ranks, isWhole } of byJob(table, victims)) {
    if (isWhole || !job.options.recoverable) {
      if (caller && job.proc.covers(proc)) caller.state = procStates.PMIX_PROC_STATE_CALLED_ABORT;
      const who = caller ? job.describe(caller) : `the tool ${show(String(proc))}`;
      job.fail(proc, exitStatusOf(status), 'PMIX_ERR_JOB_ABORTED', `${who} ${what}`);
    } else job.signalRanks(ranks, SIGKILL);
  }
  // A caller that is among the targets must not run on.
  if (caller && victims.includes(caller)) await caller.exited;
}

function signalOf(directives: Info): number | undefined {
  if (directives.PMIX_JOB_CTRL_KILL) return SIGKILL;
  if (directives.PMIX_JOB_CTRL_TERMINATE) return SIGTERM;
  if (directives.PMIX_JOB_CTRL_PAUSE) return SIGSTOP;
  return directives.PMIX_JOB_CTRL_RESUME ? SIGCONT : directives.PMIX_JOB_CTRL_SIGNAL;
}

export async function controlJobs(request: JobControlRequest, table: ProcessTable, psets: ProcessSets) {
  const { proc, directives } = request;
  const own = table.jobs.get(proc.nspace);
  const targets =
    request.targets.length > 0 ? request.targets : (own ? [own] : table.runningJobs()).map((job) => job.proc);
  const pset = directives.PMIX_JOB_CTRL_DEFINE_PSET;
  if (pset !== undefined) {
    if (!/^[^,]{1,255}$/.test(pset)) throw new PmixError('PMIX_ERR_BAD_PARAM');
    await psets.define(pset, targets);
    return {};
  }
  const signal = signalOf(directives);
  // libpmix itself sees to the files that are registered for clean-up.
  if (signal === undefined && (directives.PMIX_REGISTER_CLEANUP ?? directives.PMIX_REGISTER_CLEANUP_DIR))
    return {};
  if (signal === undefined) throw new PmixError('PMIX_ERR_NOT_SUPPORTED');
  if (signal < 0 || signal > 64) throw new PmixError('PMIX_ERR_BAD_PARAM');
  const isEnd = directives.PMIX_JOB_CTRL_KILL || directives.PMIX_JOB_CTRL_TERMINATE;
  for (const { job, ranks, isWhole } of byJob(table, table.ranksOf(targets))) {
    // Whoever ends a job that it spawned does not mean to fail by that.
    if (isWhole && isEnd && job.options.parent === own) job.options.failsParent = false;
    if (isWhole && isEnd) job.kill(signal);
    else job.signalRanks(ranks, signal);
  }
  return {};
}

/**
 * libpmix takes the targets for remote unless each covers all its clients, and then insists on asking the host. It adds
 * the answer to its own samples, which on one node are all that there are.
 */
export function checkMonitor({ monitor, directives }: MonitorRequest, table: ProcessTable): void {
  if (!Object.keys(monitor).some((name) => name.endsWith('_RESOURCE_USAGE')))
    throw new PmixError('PMIX_ERR_NOT_SUPPORTED');
  table.ranksOf(directives.PMIX_MONITOR_TARGET_PROCS ?? []);
}

export async function pushStdin({ targets, data, directives }: PushStdinRequest, table: ProcessTable) {
  const readers = (targets.length > 0 ? table.ranksOf(targets) : table.liveRanks()).filter(
    ({ stdin }) => stdin,
  );
  if (readers.length === 0) throw new PmixError('PMIX_ERR_NOT_FOUND');
  const write = (bytes: Uint8Array) => Promise.all(readers.map((rank) => rank.writeInput(bytes)));
  await write(data);
  if (directives.PMIX_IOF_COMPLETE) await write(new Uint8Array());
}
