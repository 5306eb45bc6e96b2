// Requests to signal or end processes.
import { constants } from 'node:os';
import { PmixError } from '../base/errors.js';
import type { Directives, Info } from '../codec/attributes.js';
import type { AbortRequest, JobControlRequest } from '../server/requests.js';
import type { Host } from './host.js';
import type { Job } from './job.js';
import type { Rank } from './rank.js';

const { SIGKILL, SIGTERM, SIGSTOP, SIGCONT } = constants.signals;

function byJob(host: Host, ranks: readonly Rank[]): Array<{ job: Job; ranks: Rank[]; isWhole: boolean }> {
  return [...new Set(ranks.map(({ proc }) => host.jobs.get(proc.nspace)!))].map((job) => {
    const own = ranks.filter(({ proc }) => job.proc.covers(proc));
    return { job, ranks: own, isWhole: own.length === job.ranks.length };
  });
}

export async function abort(host: Host, { proc, status, message, targets }: AbortRequest): Promise<void> {
  const victims = host.ranksOf(targets);
  const jobs = byJob(host, victims);
  for (const { job, ranks, isWhole } of jobs) {
    if (isWhole || !job.options.recoverable) job.abort(proc, status, message);
    else void host.terminator.send(ranks, SIGKILL);
  }
  // A caller that is among the targets must not run on.
  const caller = host.rank(proc);
  if (caller && victims.includes(caller)) await caller.exited;
}

function signalOf(directives: Info): number | undefined {
  if (directives.PMIX_JOB_CTRL_KILL) return SIGKILL;
  if (directives.PMIX_JOB_CTRL_TERMINATE) return SIGTERM;
  if (directives.PMIX_JOB_CTRL_PAUSE) return SIGSTOP;
  return directives.PMIX_JOB_CTRL_RESUME ? SIGCONT : directives.PMIX_JOB_CTRL_SIGNAL;
}

export async function controlJobs(host: Host, request: JobControlRequest): Promise<Directives> {
  const { proc, directives } = request;
  // libpmix 7 gets the context id of a group that forms by invitation this way.
  if (directives.PMIX_GROUP_ASSIGN_CONTEXT_ID) return { PMIX_GROUP_CONTEXT_ID: host.groups.newContextId() };
  const own = host.jobs.get(proc.nspace);
  const targets =
    request.targets.length > 0 ? request.targets : (own ? [own] : host.runningJobs()).map((job) => job.proc);
  const pset = directives.PMIX_JOB_CTRL_DEFINE_PSET;
  if (pset !== undefined) {
    if (!/^[^,]{1,255}$/.test(pset)) throw new PmixError('PMIX_ERR_BAD_PARAM');
    await host.psets.define(pset, targets);
    return {};
  }
  const signal = signalOf(directives);
  // libpmix itself sees to the files that are registered for clean-up.
  if (signal === undefined && (directives.PMIX_REGISTER_CLEANUP ?? directives.PMIX_REGISTER_CLEANUP_DIR))
    return {};
  if (signal === undefined) throw new PmixError('PMIX_ERR_NOT_SUPPORTED');
  if (signal < 0 || signal > 64) throw new PmixError('PMIX_ERR_BAD_PARAM');
  const isEnd = directives.PMIX_JOB_CTRL_KILL || directives.PMIX_JOB_CTRL_TERMINATE;
  for (const { job, ranks, isWhole } of byJob(host, host.ranksOf(targets))) {
    // Whoever ends a job that it spawned does not mean to fail by that.
    if (isWhole && isEnd && job.options.parent === own) job.options.failsParent = false;
    if (isWhole && isEnd) job.kill(signal);
    else if (signal === SIGKILL || signal === SIGTERM) void host.terminator.send(ranks, signal);
    else for (const rank of ranks) rank.signal(signal);
  }
  return {};
}
