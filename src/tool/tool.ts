import { Writable } from 'node:stream';
import { checkNspace, checkText } from '../base/checks.js';
import { namesIn } from '../base/collections.js';
import { checkOptions, type CallOptions, type Deadline } from '../base/deadline.js';
import { hasCode } from '../base/errors.js';
import { encodeProcs, jobsOf, Proc, type ProcLike } from '../base/proc.js';
import { show } from '../base/show.js';
import { signalNumber } from '../base/signals.js';
import { asInput } from '../base/stream.js';
import type { App } from '../codec/apps.js';
import type {
  AttachDirectives,
  IofPullDirectives,
  IofPushDirectives,
  LaunchDirectives,
  SpawnDirectives,
  ToolInitDirectives,
} from '../codec/call-directives.js';
import { deadlineOf, directive } from '../codec/directives.js';
import { encodeDirectives } from '../codec/encode.js';
import type { Stack } from '../probe/stacks.js';
import { askAbout, type Inspection, type JobInfo, type ProcessInfo } from '../role/inspect.js';
import { sendSignal } from '../role/job-control.js';
import { JobEvents } from '../role/job-events.js';
import { listIn, queryOne } from '../role/queries.js';
import { waitFor } from '../runtime/waits.js';
import { Attachment, attachRequest } from './attachment.js';
import { ClosedJobs } from './closed-jobs.js';
import { toolChanges, type Connections } from './connections.js';
import { controlsOfOthers, stdinOf } from './controls.js';
import { survey, type LocalServer } from './discover.js';
import { pushInput } from './input.js';
import { AttachedJob, SpawnedJob } from './job.js';
import { launchDirectivesIn, launchHeld } from './launch.js';
import { locate, serverAt, type AttachTarget } from './locate.js';
import { lookAtRanks } from './look.js';
import {
  procsOfJob,
  someProcs,
  stacksOf,
  stacksQuestion,
  usageOf,
  type Observer,
  type ProcessUsage,
  type StackOptions,
} from './observer.js';
import {
  encodeChannels,
  limitOf,
  Outputs,
  type OutputChannel,
  type OutputOptions,
  type OutputStream,
  signatureOnPull,
} from './output.js';
import { Probes } from './probes.js';
import { spawnDaemons } from './spawn-daemons.js';
import { spawnFromTool } from './spawn.js';
import { attach, openHandle } from './start.js';

/** What `Tool.discover` takes. */
export interface DiscoverOptions {
  /** Where to look, in place of TMPDIR, PMIX_SERVER_TMPDIR and PMIX_SYSTEM_TMPDIR. */
  tmpdir?: string | undefined;
}

/** A process outside the job that is attached to its launcher: a debugger, a monitor or a command. */
export class Tool extends Attachment implements Observer {
  #probes: Probes | undefined;

  private constructor(connections: Connections) {
    super(connections);
  }

  /** This user's live servers on this node, by pid. It loads no libpmix and connects to nothing. */
  static async discover(options?: DiscoverOptions): Promise<LocalServer[]> {
    checkOptions(options as CallOptions | undefined);
    const tmpdir = options?.tmpdir;
    return (await survey(tmpdir === undefined ? undefined : [checkText(tmpdir, 'The option tmpdir')])).live;
  }

  /** Attaches to a server, with the libpmix that it runs. Without `PMIX_TIMEOUT` the server has 30 seconds. */
  static async attach<Given extends string = never>(
    target: AttachTarget = {},
    directives?: AttachDirectives<Given>,
    options?: CallOptions,
  ): Promise<Tool> {
    const [info, deadline] = attachRequest('attach', directives, options);
    const server = await locate(target, deadline);
    const tool = new Tool(await toolChanges.run(() => attach(server, info, deadline)));
    await tool.settleIn(deadline);
    return tool;
  }

  /** Attaches where it can. Under srun, Open MPI 4 and Hydra, which take no tools, it finds the ranks by itself. */
  static async observe(target: AttachTarget = {}, options?: CallOptions): Promise<Observer> {
    try {
      return await Tool.attach(target, {}, options);
    } catch (error) {
      const mayBeClosed = hasCode(error, 'PMIX_ERR_NOT_FOUND', 'PMIX_ERR_NOT_SUPPORTED');
      const jobs = mayBeClosed && (await ClosedJobs.find(target, deadlineOf('observe', [], options)));
      if (jobs) return jobs;
      throw error;
    }
  }

  /**
   * Runs a line such as `mpirun -n 4 ./a.out` with its job held in init, or where a `PMIX_DEBUG_STOP_…` directive
   * says, and attaches to it. The job's `wait` gives the launcher's own status.
   */
  static async launch<Given extends string = never>(
    launcher: App,
    directives?: LaunchDirectives<Given>,
    options?: CallOptions,
  ): Promise<{ tool: Tool; job: AttachedJob }> {
    const info = encodeDirectives(directives);
    const attachTo = (server: AttachTarget) => Tool.attach(server, {}, options);
    const { tool, nspace, controls } = await launchHeld(
      [launcher],
      info,
      deadlineOf('launch', info, options),
      attachTo,
      true,
    );
    return { tool, job: new AttachedJob(nspace, controls) };
  }

  /**
   * Starts as libpmix itself would with these directives: as the daemon that a debugger spawned, or with
   * `PMIX_TOOL_DO_NOT_CONNECT`. To reach a running job, use `attach`.
   */
  static async init<Given extends string = never>(
    directives?: ToolInitDirectives<Given>,
    options?: CallOptions,
  ): Promise<Tool> {
    const [info, deadline] = attachRequest('init', directives, options);
    const pid = directive(info, 'PMIX_SERVER_PIDINFO');
    const connections = await toolChanges.run(() => openHandle(info, deadline, { pid }));
    const tool = new Tool(connections);
    const [name] = connections.primary ? [] : await connections.listServers();
    if (name) {
      const uri = await tool.get(tool.self, 'PMIX_SERVER_URI', { PMIX_OPTIONAL: true }).catch(() => '');
      connections.adopt(await serverAt(uri, name), name, true);
      await tool.settleIn(deadline);
    }
    return tool;
  }

  /** The server's namespaces with their processes, tools included. */
  async jobs(options?: CallOptions): Promise<JobInfo[]> {
    return this.#inspect('jobs', options).jobs();
  }

  /** The process table of one job, or of all applications, by rank. */
  async processes(job?: string | ProcLike | null, options?: CallOptions): Promise<ProcessInfo[]> {
    const [procs, inspection] = [procsOfJob(job, 'processes'), this.#inspect('processes', options)];
    return procs ? inspection.rows(procs) : inspection.applicationProcesses();
  }

  /** The same table, with each rank's use of CPU and memory. */
  async usage(job?: string | ProcLike | null, options?: CallOptions): Promise<ProcessUsage[]> {
    const [procs, inspection] = [procsOfJob(job, 'usage'), this.#inspect('usage', options)];
    return (await lookAtRanks(this.#ownProbes(), inspection, procs, { usage: true })).map(usageOf);
  }

  /** Where these ranks are now, or those of all applications: one entry for each distinct stack. */
  async stacks(procs?: readonly ProcLike[] | null, options?: StackOptions): Promise<Stack[]> {
    const [chosen, inspection] = [
      procs == null ? undefined : someProcs(procs, 'stacks'),
      this.#inspect('stacks', options),
    ];
    const sighted = await lookAtRanks(this.#ownProbes(), inspection, chosen, stacksQuestion(chosen, options));
    return stacksOf(sighted, this.unreached, inspection.deadline);
  }

  /** Why the last `usage` or `stacks` could not reach all nodes; undefined if it could. */
  get unreached(): string | undefined {
    return this.#probes?.trouble;
  }

  /** A handle on a job that someone else has started, by default the only one. */
  async job(job?: string | ProcLike | null, options?: CallOptions): Promise<AttachedJob> {
    const [nspace, ...others] = jobsOf(await this.processes(job, options));
    const deadline = this.begin('job', [], options);
    if (nspace === undefined) throw deadline.error('PMIX_ERR_NOT_FOUND', 'The server is running no job.');
    if (others.length === 0) return new AttachedJob(nspace, await controlsOfOthers(this, nspace, deadline));
    const names = [nspace, ...others].map((name) => show(name)).join(', ');
    throw deadline.error('PMIX_ERR_BAD_PARAM', `There are ${others.length + 1} jobs: ${names}. Name one.`);
  }

  /** The ids of the groups that the server knows. */
  async groups(options?: CallOptions): Promise<string[]> {
    return namesIn(await queryOne(this, this.begin('groups', [], options), 'PMIX_QUERY_GROUP_NAMES'));
  }

  /** The members of a group, as the server lists them. */
  async groupMembers(id: string, options?: CallOptions): Promise<Proc[]> {
    const deadline = this.begin('groupMembers', [], options, checkNspace(id, 'A group id'));
    const members = listIn(
      await askAbout(this, deadline, 'PMIX_QUERY_GROUP_MEMBERSHIP', { PMIX_GROUP_ID: id }),
    );
    if (members.length > 0) return members;
    throw deadline.error(
      'PMIX_ERR_NOT_FOUND',
      `There is no group ${show(id)}. groups() lists those that exist.`,
    );
  }

  /** Sends a signal to these processes and no others, or rejects where the launcher cannot. */
  async signal(
    procs: readonly ProcLike[],
    signal: NodeJS.Signals | number,
    options?: CallOptions,
  ): Promise<void> {
    const [targets, number] = [someProcs(procs, 'signal'), signalNumber(signal)];
    await sendSignal(this.#inspect('signal', options), targets, number);
  }

  /** A copy of what these processes write from now on. The stream ends when their jobs have. */
  async iofPull<Given extends string = never>(
    procs: readonly ProcLike[],
    channels: readonly OutputChannel[] = ['stdout', 'stderr'],
    directives?: IofPullDirectives<Given>,
    options?: OutputOptions,
  ): Promise<OutputStream> {
    const [sources, mask, limit] = [someProcs(procs, 'iofPull'), encodeChannels(channels), limitOf(options)];
    const info = [...encodeDirectives(directives), ...signatureOnPull(this.self, this.server)];
    const [connection, deadline] = [this.connection('iofPull'), this.begin('iofPull', info, options)];
    const [jobEvents, outputs] = [this.runtime.part(JobEvents), this.runtime.part(Outputs)];
    await waitFor(jobEvents.listen(), deadline);
    await this.#rowsIfKnown(sources, deadline);
    const output = await outputs.pull(this, connection, [encodeProcs(sources), mask, info], limit, deadline);
    // What the server had cached follows its answer, so a job that has just ended needs one more round trip.
    const cached = this.#rowsIfKnown(sources, deadline.lifted()).catch(() => {});
    output.endWith(
      Promise.all([cached, ...sources.map(({ nspace }) => jobEvents.ended.of(nspace))]),
      connection,
    );
    return output;
  }

  /** Writes to the standard input of these processes. No bytes close it. */
  async iofPush<Given extends string = never>(
    targets: readonly ProcLike[],
    data: Uint8Array | string,
    directives?: IofPushDirectives<Given>,
    options?: CallOptions,
  ): Promise<void> {
    if (typeof data !== 'string' && !(data instanceof Uint8Array)) {
      throw new TypeError(`iofPush takes a Uint8Array or a string second; got ${show(data)}`);
    }
    const [procs, bytes] = [someProcs(targets, 'iofPush'), Buffer.from(data)];
    const info = encodeDirectives(directives);
    const deadline = this.begin('iofPush', info, options);
    await pushInput(this.runtime.calls, await this.#rowsIfKnown(procs, deadline), bytes, info, deadline);
  }

  /** The standard input of these processes. A launcher connects only rank 0's unless it is told otherwise. */
  stdin(targets: readonly ProcLike[]): Writable {
    const procs = someProcs(targets, 'stdin');
    let ranks: Promise<ProcLike[]> | undefined;
    const write = async (data: Uint8Array) => {
      const deadline = this.begin('stdin', []);
      ranks ??= this.#rowsIfKnown(procs, deadline);
      await pushInput(this.runtime.calls, await ranks, data, [], deadline);
    };
    return new Writable(asInput(write));
  }

  /**
   * Starts a job, and resolves to a handle with its output and exit status. For a tool without a server,
   * `PMIX_LAUNCH_DIRECTIVES` or `PMIX_SPAWN_TOOL` says that the app is a launcher, which it starts as `launch` does.
   */
  override async spawn<Given extends string = never>(
    apps: readonly App[],
    directives?: SpawnDirectives<Given>,
    options?: OutputOptions,
  ): Promise<SpawnedJob> {
    const info = this.server ? undefined : launchDirectivesIn(encodeDirectives(directives));
    if (!info) return spawnFromTool(this, apps, directives, options);
    const attachTo = (server: AttachTarget) => this.attachToServer(server, {}, options).then(() => this);
    const { nspace, controls } = await launchHeld(
      apps,
      info,
      this.begin('spawn', info, options),
      attachTo,
      false,
    );
    const output = await this.iofPull([new Proc(nspace)], undefined, {}, options);
    return new SpawnedJob(nspace, controls, output, stdinOf(this, nspace, []));
  }

  /** Starts a debugger's daemon on each node of `target`, or as `PMIX_DEBUG_DAEMONS_PER_PROC` says. They end with the tool. */
  async spawnDaemons<Given extends string = never>(
    target: ProcLike,
    app: App,
    directives?: SpawnDirectives<Given>,
    options?: OutputOptions,
  ): Promise<SpawnedJob> {
    return spawnDaemons(this, someProcs([target], 'spawnDaemons')[0]!.nspace, app, directives, options);
  }

  #ownProbes(): Probes {
    if (!this.#probes) this.own((this.#probes = new Probes()));
    return this.#probes;
  }

  #inspect(operation: string, options: CallOptions | undefined): Inspection {
    return this.inspect(this.begin(operation, [], options));
  }

  /** The ranks that `procs` name, checked; or `procs`, under a server that has no process table. */
  async #rowsIfKnown(procs: Proc[], deadline: Deadline): Promise<ProcLike[]> {
    try {
      return await this.inspect(deadline).rows(procs);
    } catch (error) {
      if (hasCode(error, 'PMIX_ERR_NOT_SUPPORTED')) return procs;
      throw error;
    }
  }
}
