// What a rank learns about its session, job, application, node and itself.
import { availableParallelism, totalmem } from 'node:os';
import { join } from 'node:path';
import type { DirectiveObject, DirectivePairs } from '../codec/attributes.js';
import { typed } from '../codec/values.js';
import { encodeProcessMapping } from '../pmi1/mapping.js';
import { forOpenMpi4 } from '../quirks/open-mpi.js';
import type { Host } from './host.js';
import type { Job } from './job.js';
import type { Rank } from './rank.js';

export const jobDirectory = (host: Host, job: Job): string => join(host.directory, job.nspace);
export const rankDirectory = (host: Host, job: Job, { proc }: Rank): string =>
  join(jobDirectory(host, job), String(proc.rank));

/** The size of the universe. */
export const slotsOf = (host: Host): number => Math.max(availableParallelism(), host.liveRanks().length);

export function rankEnvironment(job: Job, rank: Rank): Record<string, string> {
  return {
    ...forOpenMpi4,
    // Ranks that spin while they wait would starve those that have work.
    ...(job.ranks.length > availableParallelism() && { OMPI_MCA_mpi_yield_when_idle: '1' }),
    ...rank.program.env,
  };
}

function appData(job: Job, appNumber: number): DirectiveObject {
  const { count, cwd, command, args, pset } = job.programs[appNumber]!;
  return {
    PMIX_APPNUM: appNumber,
    PMIX_APP_SIZE: count,
    PMIX_APPLDR: job.ranks.findIndex((rank) => rank.appNumber === appNumber),
    PMIX_WDIR: cwd,
    PMIX_APP_ARGV: [command, ...args].join(' '),
    PMIX_PSET_NAME: pset[0],
  };
}

function rankData(host: Host, job: Job, rank: Rank, offset: number): DirectiveObject {
  const { proc, program } = rank;
  const { spawner } = job.options;
  return {
    PMIX_RANK: proc.rank,
    PMIX_GLOBAL_RANK: offset + proc.rank,
    PMIX_APPNUM: rank.appNumber,
    PMIX_APP_RANK: rank.appRank,
    PMIX_LOCAL_RANK: proc.rank,
    PMIX_NODE_RANK: rank.nodeRank,
    PMIX_NODEID: 0,
    PMIX_HOSTNAME: host.hostname,
    PMIX_REINCARNATION: 0,
    PMIX_PROCDIR: rankDirectory(host, job, rank),
    PMIX_PSET_NAMES: program.pset.length > 0 ? typed('string[]', program.pset) : undefined,
    PMIX_SPAWNED: Boolean(spawner),
    // An MPI library that finds a parent waits to connect to it, which a tool never does.
    PMIX_PARENT_ID: job.options.parent && spawner,
  };
}

/** `offset` is the global rank of the job's rank 0. */
export async function jobData(host: Host, job: Job, offset: number): Promise<DirectivePairs> {
  const { server, hostname } = host;
  const size = job.ranks.length;
  const peers = job.ranks.map(({ proc }) => proc.rank).join(',');
  const onNode = host.liveRanks().map(({ proc }) => proc);
  const slots = slotsOf(host);
  const session: DirectiveObject = {
    PMIX_SESSION_ID: host.sessionId,
    PMIX_UNIV_SIZE: slots,
    PMIX_MAX_PROCS: slots,
    PMIX_NUM_NODES: 1,
    PMIX_NUM_ALLOCATED_NODES: 1,
    PMIX_ALLOCATED_NODELIST: hostname,
    PMIX_RM_NAME: 'pmix run',
    PMIX_TMPDIR: host.directory,
    PMIX_TDIR_RMCLEAN: true,
  };
  const node: DirectiveObject = {
    PMIX_HOSTNAME: hostname,
    PMIX_NODEID: 0,
    PMIX_NODE_SIZE: onNode.length,
    PMIX_LOCAL_SIZE: size,
    PMIX_LOCALLDR: 0,
    PMIX_LOCAL_PEERS: peers,
    PMIX_NODE_OVERSUBSCRIBED: onNode.length > availableParallelism(),
    PMIX_AVAIL_PHYS_MEMORY: totalmem(),
  };
  const own: DirectiveObject = {
    PMIX_JOBID: job.nspace,
    PMIX_JOB_SIZE: size,
    PMIX_JOB_NUM_APPS: job.programs.length,
    PMIX_NPROC_OFFSET: offset,
    PMIX_NSDIR: jobDirectory(host, job),
    PMIX_JOB_RECOVERABLE: job.options.recoverable ?? false,
    PMIX_SERVER_NSPACE: server.self.nspace,
    PMIX_SERVER_RANK: server.self.rank,
    PMIX_LOCAL_PROCS: onNode,
    PMIX_NODE_MAP: await server.generateRegex(hostname),
    PMIX_ANL_MAP: encodeProcessMapping(job.ranks.map(() => 0)),
    PMIX_PROC_MAP: await server.generatePpn(peers),
  };
  return [
    ['PMIX_SESSION_INFO_ARRAY', session],
    // Programs ask their job for the session's values too.
    ...Object.entries(session),
    ['PMIX_NODE_INFO_ARRAY', node],
    ...Object.entries(own),
    ...job.programs.map((_, appNumber) => ['PMIX_APP_INFO_ARRAY', appData(job, appNumber)] as const),
    ...job.ranks.map((rank) => ['PMIX_PROC_INFO_ARRAY', rankData(host, job, rank, offset)] as const),
  ];
}
