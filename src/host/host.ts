// The host itself, in the process that has the server role: `pmix run`, or the child of a LocalHost.
import { rmdirSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { PmixError } from '../base/errors.js';
import { procStates } from '../base/generated/constants.js';
import { exactEnvironment } from '../base/inherited.js';
import { describeShortage } from '../base/limits.js';
import { Proc } from '../base/proc.js';
import { libraryHas } from '../quirks/index.js';
import { toolPrefix } from '../role/inspect.js';
import type { CollectiveRequest, Handlers } from '../server/handlers.js';
import { checkLaunch } from './checks.js';
import { abortJobs, checkMonitor, controlJobs, pushStdin } from './control.js';
import { checkParticipants, HostGroups } from './groups.js';
import { Janitor } from './janitor.js';
import { HostJob, type JobOrigin } from './job.js';
import { LibraryWatch, loadHostLibrary } from './library.js';
import { HostNode } from './node.js';
import { HostOutputs } from './outputs.js';
import { Pmi1Service } from './pmi1.js';
import { findProgram } from './programs.js';
import { ProcessSets } from './psets.js';
import { PublishedValues } from './published.js';
import { answerQueries } from './queries.js';
import type { HostRank } from './rank.js';
import { JobRegistry } from './registry.js';
import { secureResources } from './resources.js';
import { HostServer, tuneServer } from './server.js';
import { Spawner } from './spawn.js';
import { ProcessTable } from './table.js';
import type { HostApp, LocalLaunchOptions, LocalOutputChunk } from './types.js';

/** Makes the parts, routes libpmix's requests to them, and tells them when ranks and jobs come and go. */
export class Host {
  readonly table = new ProcessTable();
  readonly server = new HostServer();
  readonly psets = new ProcessSets(this.table, this.server);
  readonly #groups = new HostGroups(this.table, this.server);
  readonly #published = new PublishedValues(this.table);
  readonly #outputs = new HostOutputs(this.table, this.server);
  readonly #registry: JobRegistry;
  readonly #spawner: Spawner;
  readonly #janitor: Janitor;
  #jobsLaunched = 0;
  #stopping: Promise<void> | undefined;

  private constructor(readonly node: HostNode) {
    this.#registry = new JobRegistry(this.table, this.server, node);
    this.#spawner = new Spawner(this.table, node, this.launch.bind(this));
    this.#janitor = new Janitor(node.directory);
  }

  /**
   * A host that `survivesRanks` may have recoverable jobs, and looks at every fence for members that have gone.
   * It runs the libpmix that `apps` link.
   */
  static async start(survivesRanks: boolean, apps: readonly HostApp[], folder = tmpdir()): Promise<Host> {
    const host = Host.#in(folder);
    try {
      secureResources();
      loadHostLibrary(apps);
      tuneServer(survivesRanks);
      await host.server.start(host.#handlers(), host.node);
      await host.server.pmix.on('PMIX_ERR_LOST_CONNECTION', ({ source, info }) => {
        for (const proc of [source, info.PMIX_PROCID]) if (proc) host.#lost(proc);
      });
    } catch (error) {
      await host.#janitor.dismiss();
      throw error;
    }
    return host;
  }

  static #in(folder: string): Host {
    let node: HostNode | undefined;
    try {
      return new Host((node = new HostNode(folder)));
    } catch (error) {
      if (node) rmdirSync(node.directory);
      const detail = `The host could not be set up: ${describeShortage(error)}`;
      throw new PmixError('PMIX_ERR_INIT', { operation: 'start', detail, cause: error });
    }
  }

  get nextNspace(): string {
    return `${this.node.name}@${this.#jobsLaunched + 1}`;
  }

  /** Resolves once every rank has been started. `origin` is for what only the host's own code may say. */
  async launch(apps: readonly HostApp[], given: LocalLaunchOptions, origin: JobOrigin): Promise<HostJob> {
    const checked = checkLaunch(apps, given);
    const options = { ...checked.options, ...origin };
    if (this.#stopping || origin.parent?.isEnding) {
      throw new PmixError('PMIX_ERR_JOB_CANCELED', { operation: 'launch', detail: 'The host is stopping.' });
    }
    const inherited = (origin.spawner && this.table.rank(origin.spawner)?.program.env) ?? exactEnvironment();
    const programs = checked.apps.map((app) => findProgram(app, inherited));
    for (const name of programs.flatMap(({ pset }) => pset)) this.psets.checkFree(name, 'launch');
    const proc = new Proc(this.nextNspace);
    this.#jobsLaunched++;
    const job = new HostJob(proc, programs, this.table.freeNodeRanks(checked.size), options);
    this.table.jobs.set(job.nspace, job);
    await this.#start(job);
    return job;
  }

  /** Kills what still runs, and removes every file. */
  stop(): Promise<void> {
    return (this.#stopping ??= this.#stop());
  }

  async #stop(): Promise<void> {
    const jobs = [...this.table.jobs.values()];
    for (const job of jobs) job.kill(constants.signals.SIGKILL);
    await Promise.all(jobs.map((job) => job.finished));
    await this.#outputs.backlogs.drain();
    for (const part of [this.#groups, this.#published, this.#registry]) part.close();
    await this.server.stop().finally(() => this.#janitor.dismiss());
  }

  /** If the registration or any rank fails, no rank is left. */
  async #start(job: HostJob): Promise<void> {
    const { stdin, pmi, cpus } = job.options;
    const write = (chunk: LocalOutputChunk) => this.#outputs.write(job, chunk);
    const lives: Promise<void>[] = [];
    try {
      const slots = this.table.universeSize();
      const pmi1 =
        pmi === 'pmix' ? undefined : new Pmi1Service(job, slots, this.#published, this.#spawner, write);
      this.psets.jobStarted(job);
      await this.#registry.register(job);
      const forks =
        pmi === 'pmi1'
          ? []
          : await Promise.all(job.ranks.map(({ proc }) => this.server.pmix.setupFork(proc)));
      for (const rank of job.ranks) {
        if (job.isEnding) break;
        const env = { ...job.environmentOf(rank), ...forks[rank.proc.rank] };
        const input = stdin === 'all' || stdin === rank.proc.rank ? 'pipe' : 'none';
        const { line } = rank.start(
          {
            env: pmi1?.environment(env, rank) ?? env,
            input,
            hasLine: Boolean(pmi1),
            cpus: cpus?.[rank.proc.rank],
          },
          write,
        );
        this.#janitor.watch(rank.pid);
        lives.push(this.#follow(job, rank, pmi1?.serve(rank, line!)));
        // Those that have started may already need the host.
        if (rank !== job.ranks.at(-1)) await nextTurn();
      }
      this.server.announceJob(job, 'PMIX_EVENT_JOB_START');
      this.server.announceJob(job, 'PMIX_LAUNCH_COMPLETE');
      job.started();
    } catch (error) {
      job.failedToStart();
      if (error instanceof PmixError) throw error;
      const detail = `A process could not be started: ${describeShortage(error)}`;
      throw new PmixError('PMIX_ERR_JOB_FAILED_TO_LAUNCH', { operation: 'launch', detail, cause: error });
    } finally {
      void this.#conclude(job, lives);
    }
  }

  async #follow(job: HostJob, rank: HostRank, closePmi1?: (status?: number) => Promise<void>): Promise<void> {
    await rank.waitUntilGone();
    job.judge(rank);
    this.#processGone(rank.proc);
    await closePmi1?.(rank.status);
    await rank.cleanUp(() => job.isCancelled);
    this.#janitor.forget(rank.pid);
    this.server.announceRank(job, rank);
  }

  async #conclude(job: HostJob, lives: Promise<void>[]): Promise<void> {
    for (const rank of job.ranks.filter(({ pid }) => pid === 0)) {
      rank.status = 1;
      rank.state = procStates.PMIX_PROC_STATE_FAILED_TO_START;
      this.#processGone(rank.proc);
    }
    await Promise.all(lives);
    job.allRanksGone();
    this.psets.jobEnded(job);
    this.#published.publisherGone(job.proc);
    await this.#outputs.endOutput(job);
    this.server.announceJob(job, 'PMIX_EVENT_JOB_END');
    this.#registry.jobEnded(job);
    await job.finish();
  }

  #processGone(proc: Proc): void {
    this.#groups.memberGone(proc);
    this.#published.publisherGone(proc);
  }

  #lost(proc: Proc): void {
    this.#detachIfTool(proc);
    // Another tool's namespace can have more members.
    if (proc.nspace.startsWith(toolPrefix) && libraryHas('refusesReturningTool') && !this.#stopping)
      this.server.inBackground(this.server.pmix.deregisterNspace(proc.nspace));
  }

  #detachIfTool(proc: Proc): void {
    const tool = this.table.tools.get(proc.nspace);
    if (!tool) return;
    this.table.tools.delete(tool.nspace);
    this.#outputs.toolGone(tool);
    this.#processGone(tool);
    this.#registry.releaseIfUnread();
  }

  #handlers(): Handlers {
    const { table, node, psets } = this;
    const [groups, published, outputs] = [this.#groups, this.#published, this.#outputs];
    const libraries = new LibraryWatch();
    const facts = { table, node, psets: psets.members, groups: groups.members };
    // All participants are on this node, so by now libpmix has heard from them all.
    const complete = (request: CollectiveRequest) => {
      checkParticipants(request);
      if (table.expand(request.procs).some((proc) => table.isGone(proc))) {
        throw new PmixError('PMIX_ERR_PARTIAL_SUCCESS');
      }
    };
    return {
      clientConnected: ({ proc }) => {
        const rank = table.rank(proc);
        if (!rank) return;
        table.jobs.get(proc.nspace)!.connected(rank);
        libraries.connected(rank);
      },
      clientFinalized: ({ proc }) => {
        table.rank(proc)?.finalized();
        this.#detachIfTool(proc);
      },
      abort: (request) => abortJobs(request, table),
      fence: complete,
      connect: complete,
      disconnect: checkParticipants,
      // libpmix asks only for what it does not have, and there is no other node to have it.
      directModex: () => {
        throw new PmixError('PMIX_ERR_NOT_FOUND');
      },
      publish: ({ proc, data, directives }) => published.publish(proc, data, directives),
      lookup: ({ proc, keys, directives }) => published.lookup(proc, keys, directives),
      unpublish: ({ proc, keys, directives }) => void published.unpublish(proc, keys, directives),
      spawn: (request) => this.#spawner.forPmix(request),
      registerEvents: () => {},
      deregisterEvents: () => {},
      notifyEvent: (request) => groups.observe(request),
      query: (request) => answerQueries(request, facts),
      toolConnected: (request) => table.attach(request, node.name),
      log: (request) => outputs.log(request),
      // libpmix 7 gets the context id of a group that forms by invitation this way.
      jobControl: (request) =>
        request.directives.PMIX_GROUP_ASSIGN_CONTEXT_ID
          ? { PMIX_GROUP_CONTEXT_ID: groups.newContextId() }
          : controlJobs(request, table, psets),
      ...(!libraryHas('lacksSamples') && { monitor: (request) => checkMonitor(request, table) }),
      iofPull: (request) => outputs.pull(request),
      pushStdin: (request) => pushStdin(request, table),
      group: (request) => groups.handle(request),
    };
  }
}
