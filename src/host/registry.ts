import { mkdirSync, rm } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import { promisify } from 'node:util';
import type { DirectiveObject, DirectivePairs } from '../codec/attributes.js';
import { encodeProcessMapping } from '../pmi1/mapping.js';
import type { HostJob } from './job.js';
import type { HostNode } from './node.js';
import type { HostRank } from './rank.js';
import type { HostServer } from './server.js';
import type { ProcessTable } from './table.js';

/** How many ended jobs stay known, so that others can still read their data and exit status. */
const keptJobs = 64;

function appData(job: HostJob, appNumber: number): DirectiveObject {
  const { count, cwd, command, args, pset } = job.programs[appNumber]!;
  return {
    PMIX_APPNUM: appNumber,
    PMIX_APP_SIZE: count,
    PMIX_APPLDR: job.ranks.findIndex((rank) => rank.appNumber === appNumber),
    PMIX_WDIR: cwd.toWellFormed(),
    PMIX_APP_ARGV: [command, ...args].join(' ').toWellFormed(),
    PMIX_PSET_NAME: pset[0],
  };
}

function rankData(node: HostNode, job: HostJob, rank: HostRank, offset: number): DirectiveObject {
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
    PMIX_HOSTNAME: node.hostname,
    PMIX_REINCARNATION: 0,
    PMIX_PROCDIR: node.directoryOf(proc),
    // The Standard has an array, but libpmix answers with commas under PRRTE, and C programs read it so.
    PMIX_PSET_NAMES: program.pset.join(',') || undefined,
    PMIX_SPAWNED: Boolean(spawner),
    // An MPI library that finds a parent waits to connect to it, which a tool never does.
    PMIX_PARENT_ID: job.options.parent && spawner,
  };
}

/** Gives libpmix each job's data and makes its folders, and decides when those of an ended job go. */
export class JobRegistry {
  readonly #registered = new Set<HostJob>();
  readonly #ended: HostJob[] = [];
  #ranksRegistered = 0;

  constructor(
    private readonly table: ProcessTable,
    private readonly server: HostServer,
    private readonly node: HostNode,
  ) {}

  async register(job: HostJob): Promise<void> {
    const { pmix } = this.server;
    const offset = this.#ranksRegistered;
    this.#ranksRegistered += job.ranks.length;
    for (const { proc } of job.ranks) mkdirSync(this.node.directoryOf(proc), { recursive: true });
    this.#registered.add(job);
    await pmix.registerNspace(job.nspace, job.ranks.length, await this.#dataOf(job, offset));
    await Promise.all(job.ranks.map(({ proc }) => pmix.registerClient(proc)));
  }

  jobEnded(job: HostJob): void {
    // A job stands for those that it has spawned, for as long as they run.
    const oldest =
      this.#ended.push(job) > keptJobs && this.#ended.find(({ children }) => children.size === 0);
    if (oldest) {
      this.#ended.splice(this.#ended.indexOf(oldest), 1);
      this.table.jobs.delete(oldest.nspace);
      this.#release(oldest);
    }
    this.releaseIfUnread();
  }

  /** With nobody left to read the data of ended jobs, that can go, and with it the files that they registered. */
  releaseIfUnread(): void {
    if (this.table.runningJobs().length > 0 || this.table.tools.size > 0) return;
    for (const job of this.#ended) this.#release(job);
  }

  close(): void {
    for (const job of this.#ended.splice(0)) this.#release(job);
  }

  /** What a rank learns about its session, job, application, node and itself. `offset` is rank 0's global rank. */
  async #dataOf(job: HostJob, offset: number): Promise<DirectivePairs> {
    const { table, node } = this;
    const { pmix } = this.server;
    const { hostname } = node;
    const size = job.ranks.length;
    const peers = job.ranks.map(({ proc }) => proc.rank).join(',');
    const onNode = table.liveRanks().map(({ proc }) => proc);
    const slots = table.universeSize();
    const session: DirectiveObject = {
      PMIX_SESSION_ID: process.pid,
      PMIX_UNIV_SIZE: slots,
      PMIX_MAX_PROCS: slots,
      PMIX_NUM_NODES: 1,
      PMIX_NUM_ALLOCATED_NODES: 1,
      PMIX_ALLOCATED_NODELIST: hostname,
      PMIX_RM_NAME: 'pmix run',
      PMIX_TMPDIR: node.directory,
      PMIX_TDIR_RMCLEAN: true,
    };
    const nodeData: DirectiveObject = {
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
      PMIX_NSDIR: node.directoryOf(job.proc),
      PMIX_JOB_RECOVERABLE: job.options.recoverable ?? false,
      PMIX_SERVER_NSPACE: pmix.self.nspace,
      PMIX_SERVER_RANK: pmix.self.rank,
      PMIX_LOCAL_PROCS: onNode,
      PMIX_NODE_MAP: await pmix.generateRegex(hostname),
      PMIX_ANL_MAP: encodeProcessMapping(job.ranks.map(() => 0)),
      PMIX_PROC_MAP: await pmix.generatePpn(peers),
    };
    const bindings = await Promise.all(job.options.cpus?.map((cpus) => this.#bindingData(cpus)) ?? []);
    return [
      ['PMIX_SESSION_INFO_ARRAY', session],
      // Programs ask their job for the session's values too.
      ...Object.entries(session),
      ['PMIX_NODE_INFO_ARRAY', nodeData],
      ...Object.entries(own),
      ...job.programs.map((_, appNumber) => ['PMIX_APP_INFO_ARRAY', appData(job, appNumber)] as const),
      ...job.ranks.map(
        (rank) =>
          [
            'PMIX_PROC_INFO_ARRAY',
            { ...rankData(node, job, rank, offset), ...bindings[rank.proc.rank] },
          ] as const,
      ),
    ];
  }

  /** Open MPI tells by these which ranks share a core, a cache or a package. */
  async #bindingData(cpus: readonly number[]): Promise<DirectiveObject> {
    const cpuset = { source: 'hwloc', cpus: cpus.join(',') };
    return {
      PMIX_CPUSET: await this.server.pmix.generateCpusetString(cpuset),
      PMIX_LOCALITY_STRING: (await this.server.pmix.generateLocalityString(cpuset)) ?? undefined,
    };
  }

  #release(job: HostJob): void {
    if (!this.#registered.delete(job)) return;
    const release = async () => {
      await this.server.pmix.deregisterNspace(job.nspace);
      await promisify(rm)(this.node.directoryOf(job.proc), { recursive: true, force: true });
    };
    this.server.inBackground(release());
  }
}
