// The host itself, in the process that has the server role: `pmix run`, or the child of a LocalHost.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { isIP } from 'node:net';
import { constants, hostname, tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PmixError } from '../base/errors.js';
import { ranks as specialRanks } from '../base/generated/constants.js';
import type { Proc, ProcLike } from '../base/proc.js';
import { show } from '../base/show.js';
import { Server } from '../server/server.js';
import { announceJob } from './announcements.js';
import { checkApps, checkLaunchOptions, sizeOf } from './checks.js';
import { Groups } from './groups.js';
import { handlersOf } from './handlers.js';
import { Janitor } from './janitor.js';
import { jobData, jobDirectory, rankDirectory } from './job-data.js';
import { Job, type JobOptions } from './job.js';
import { LibraryWatch, loadHostLibrary } from './library.js';
import { findProgram } from './programs.js';
import { ProcessSets } from './psets.js';
import { Published } from './published.js';
import type { Rank } from './rank.js';
import { Terminator } from './terminator.js';
import { Tools } from './tools.js';
import { lossMilliseconds, tuneServer } from './tuning.js';
import type { HostApp, LocalLaunchOptions } from './types.js';

/** How many ended jobs stay known, so that others can still read their data and exit status. */
const keptJobs = 64;
const finalizeMilliseconds = 3000;

const wholeJob: readonly number[] = [
  specialRanks.PMIX_RANK_WILDCARD,
  specialRanks.PMIX_RANK_LOCAL_PEERS,
  specialRanks.PMIX_RANK_LOCAL_NODE,
];

export class Host {
  /** Holds every file of the host and its jobs. Only this user can enter it. */
  readonly directory: string;
  /** Without its domain, as libpmix has it. */
  readonly hostname = isIP(hostname()) ? hostname() : hostname().split('.')[0]!;
  readonly sessionId = process.pid;
  /** What the namespaces of this host start with. */
  readonly name: string;
  readonly jobs = new Map<string, Job>();
  readonly groups = new Groups(this);
  readonly psets = new ProcessSets(this);
  readonly published = new Published(this);
  readonly tools = new Tools(this);
  readonly terminator = new Terminator(this);
  readonly libraries = new LibraryWatch();
  readonly janitor: Janitor;
  server!: Server;
  readonly #registered = new Set<Job>();
  readonly #ended: Job[] = [];
  readonly #background = new Set<Promise<unknown>>();
  #noteJobsStopped!: () => void;
  readonly #jobsStopped = new Promise<void>((resolve) => (this.#noteJobsStopped = resolve));
  #jobsLaunched = 0;
  #ranksLaunched = 0;
  #stopping: Promise<void> | undefined;

  private constructor(parentDirectory: string) {
    this.directory = mkdtempSync(join(resolve(parentDirectory), 'pmix-run-'));
    this.name = `${basename(this.directory)}-${process.pid}`;
    this.janitor = new Janitor(this.directory);
  }

  /**
   * A host that `survivesRanks` may have recoverable jobs, and looks at every fence for members that have gone.
   * It runs the libpmix that `apps` link.
   */
  static async start(
    survivesRanks: boolean,
    apps: readonly HostApp[],
    parentDirectory = tmpdir(),
  ): Promise<Host> {
    loadHostLibrary(apps);
    tuneServer(survivesRanks);
    const host = new Host(parentDirectory);
    try {
      host.server = await Server.start(handlersOf(host), {
        PMIX_SERVER_NSPACE: `${host.name}@0`,
        PMIX_SERVER_RANK: 0,
        PMIX_HOSTNAME: host.hostname,
        PMIX_NODEID: 0,
        PMIX_SERVER_TMPDIR: host.directory,
        PMIX_SYSTEM_TMPDIR: host.directory,
        PMIX_SERVER_TOOL_SUPPORT: true,
        PMIX_SERVER_SHARE_TOPOLOGY: true,
        PMIX_SERVER_ENABLE_MONITORING: true,
        PMIX_ALLOW_CLIENT_CLONES: true,
        PMIX_IOF_LOCAL_OUTPUT: false,
      });
      await host.tools.watchDepartures();
    } catch (error) {
      await host.janitor.dismiss();
      throw error;
    }
    return host;
  }

  /** What a tool attaches to. */
  get uri(): string {
    const names = readdirSync(this.directory, { recursive: true, encoding: 'utf8' });
    const file = names.find((name) => name.endsWith(`.tool.${process.pid}`))!;
    return readFileSync(join(this.directory, file), 'utf8').split('\n')[0]!;
  }

  /** Resolves once every rank has been started. `origin` is for what only the host's own code may say. */
  async launch(
    apps: readonly HostApp[],
    options: LocalLaunchOptions = {},
    origin: JobOptions = {},
  ): Promise<Job> {
    const checked = checkApps(apps);
    const size = sizeOf(checked);
    const jobOptions = { ...checkLaunchOptions(options, size), ...origin };
    if (this.#stopping || origin.parent?.isEnding) {
      throw new PmixError('PMIX_ERR_JOB_CANCELED', { operation: 'launch', detail: 'The host is stopping.' });
    }
    const inherited = (origin.spawner && this.rank(origin.spawner)?.program.env) ?? process.env;
    const programs = checked.map((app) => findProgram(app, inherited));
    for (const name of programs.flatMap(({ pset }) => pset)) this.psets.checkFree(name, 'launch');
    const job = new Job(
      this,
      `${this.name}@${++this.#jobsLaunched}`,
      programs,
      this.#freeNodeRanks(size),
      jobOptions,
    );
    this.jobs.set(job.nspace, job);
    await job.start(() => this.#register(job));
    return job;
  }

  rank({ nspace, rank }: ProcLike): Rank | undefined {
    return this.jobs.get(nspace)?.ranks[rank];
  }

  /** The distinct ranks that `procs` name, in order and with wildcards expanded. */
  ranksOf(procs: readonly ProcLike[], operation?: string): Rank[] {
    const named = procs.flatMap((proc) => {
      const found = wholeJob.includes(proc.rank) ? this.jobs.get(proc.nspace)?.ranks : this.rank(proc);
      if (found) return found;
      const detail = `This host has no process ${show({ nspace: proc.nspace, rank: proc.rank })}.`;
      throw new PmixError('PMIX_ERR_NOT_FOUND', { operation, detail });
    });
    return [...new Set(named)];
  }

  /** Like `ranksOf`, where attached tools may take part too. */
  expand(procs: readonly Proc[], operation?: string): Proc[] {
    const named = procs.flatMap(
      (proc) => this.tools.named(proc) ?? this.ranksOf([proc], operation).map((rank) => rank.proc),
    );
    return [...new Set(named)];
  }

  runningJobs(): Job[] {
    return [...this.jobs.values()].filter((job) => !job.hasEnded);
  }

  liveRanks(): Rank[] {
    return this.runningJobs().flatMap((job) => job.ranks.filter((rank) => !rank.isGone));
  }

  /** For work that nobody waits for but `stop`. A failure in it is worth a warning, and not the jobs' lives. */
  inBackground(work: Promise<unknown>): void {
    const watched = work
      .catch((error: Error) => process.emitWarning(error))
      .finally(() => this.#background.delete(watched));
    this.#background.add(watched);
  }

  rankGone(rank: Rank): void {
    this.groups.memberGone(rank.proc);
    this.published.publisherGone(rank.proc);
  }

  async jobEnded(job: Job): Promise<void> {
    this.psets.jobEnded(job);
    this.published.publisherGone(job.proc);
    await this.tools.endOutput(job);
    announceJob(this, job, 'PMIX_EVENT_JOB_END');
    this.#ended.push(job);
    // A job stands for those that it has spawned, for as long as they run.
    const index =
      this.#ended.length > keptJobs ? this.#ended.findIndex(({ children }) => children.size === 0) : -1;
    if (index >= 0) {
      const oldest = this.#ended.splice(index, 1)[0]!;
      this.jobs.delete(oldest.nspace);
      this.#release(oldest);
    }
    this.tidyUp();
  }

  /** With nobody left to read the data of ended jobs, that can go, and with it the files that they registered. */
  tidyUp(): void {
    if (this.runningJobs().length === 0 && !this.tools.anyAttached)
      for (const job of this.#ended) this.#release(job);
  }

  /** Kills what still runs, and removes every file. */
  stop(): Promise<void> {
    return (this.#stopping ??= this.#stop());
  }

  async #stop(): Promise<void> {
    const jobs = [...this.jobs.values()];
    for (const job of jobs) job.end(constants.signals.SIGKILL);
    await Promise.all(jobs.map((job) => job.finished));
    this.#noteJobsStopped();
    this.groups.close();
    this.published.close();
    for (const job of this.#ended.splice(0)) this.#release(job);
    const finalized = Promise.all(this.#background).then(() => this.server.finalize());
    try {
      // A client can leave libpmix unable to finalize, and the process is about to end anyway.
      await Promise.race([finalized, sleep(finalizeMilliseconds, undefined, { ref: false })]);
    } finally {
      await this.janitor.dismiss();
    }
  }

  #freeNodeRanks(count: number): number[] {
    const taken = new Set(this.liveRanks().map(({ nodeRank }) => nodeRank));
    const free: number[] = [];
    for (let nodeRank = 0; free.length < count; nodeRank++) if (!taken.has(nodeRank)) free.push(nodeRank);
    return free;
  }

  async #register(job: Job): Promise<void> {
    const offset = this.#ranksLaunched;
    this.#ranksLaunched += job.ranks.length;
    this.psets.jobStarted(job);
    for (const rank of job.ranks) mkdirSync(rankDirectory(this, job, rank), { recursive: true });
    this.#registered.add(job);
    await this.server.registerNspace(job.nspace, job.ranks.length, await jobData(this, job, offset));
    await Promise.all(job.ranks.map(({ proc }) => this.server.registerClient(proc)));
  }

  #release(job: Job): void {
    if (!this.#registered.delete(job)) return;
    const removeFiles = () => rm(jobDirectory(this, job), { recursive: true, force: true });
    const pause = job.ranks.some(({ connections }) => connections > 0) ? lossMilliseconds() : 0;
    const wait = () => Promise.race([sleep(pause, undefined, { ref: false }), this.#jobsStopped]);
    const deregister = () => this.server.deregisterNspace(job.nspace);
    this.inBackground((pause > 0 ? wait().then(deregister) : deregister()).then(removeFiles));
  }
}
