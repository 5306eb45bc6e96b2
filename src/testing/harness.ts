import type { ChildProcess } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkEnvironment, checkFields, checkWords } from '../base/checks.js';
import { Mutex } from '../base/mutex.js';
import { hasProgram } from '../base/procfs.js';
import { show } from '../base/show.js';
import { withHome } from '../binding/home.js';
import { asVariable, newKey } from '../remote/line.js';
import { Switchboard } from '../remote/switchboard.js';
import { Job } from './job.js';
import type { LauncherSettings, TestLauncher } from './launchers/launcher.js';
import { startLocal } from './launchers/local.js';
import { startPrrte } from './launchers/prrte.js';
import { startSlurm } from './launchers/slurm.js';
import { checkTimeout, planJob, type JobPlan } from './plan.js';
import { Sources } from './source.js';
import { startSweeper, sweep } from './sweep.js';
import type { HarnessOptions, JobOptions, LauncherName, RankFunction, RankModule, TestApp } from './types.js';
import { addressVariable, type FromRank, type HarnessAddress, type ToRank } from './wire.js';

const starters: Record<LauncherName, (settings: LauncherSettings) => TestLauncher | Promise<TestLauncher>> = {
  local: startLocal,
  prrte: startPrrte,
  slurm: startSlurm,
};

type Settings = Omit<LauncherSettings, 'tmpdir'>;

/** A private launcher that tests start jobs in. Its processes and files go when it stops or this process ends. */
export class Harness implements AsyncDisposable {
  readonly launcher: LauncherName;
  /** The TMPDIR of the launcher and its ranks. A tool finds the server's rendezvous files here. */
  readonly tmpdir = mkdtempSync(join(tmpdir(), 'pmix-test-'));
  readonly #mark = `NODE_PMIX_HARNESS_${newKey()}`;
  readonly #sweeper: ChildProcess = startSweeper(this.#mark, this.tmpdir);
  readonly #settings: Settings;
  readonly #jobs = new Map<string, Job>();
  readonly #switchboard = new Switchboard<FromRank, ToRank>((key) => {
    const job = this.#jobs.get(key);
    return job && ((line) => job.take(line));
  });
  readonly #sources = new Sources();
  readonly #path = join(this.tmpdir, 'harness');
  #stuck = false;
  readonly #restarts = new Mutex();
  #tcp: HarnessAddress['tcp'];
  #launcher: TestLauncher | undefined;
  #stopping: Promise<void> | undefined;

  private constructor(launcher: LauncherName, settings: Settings) {
    this.launcher = launcher;
    this.#settings = settings;
  }

  /** Starts the launcher, and resolves when it takes jobs. */
  static async start(options: HarnessOptions = {}): Promise<Harness> {
    checkFields(options, ['launcher', 'env', 'hosts', 'launcherArgs', 'timeout'], 'The options argument');
    const { launcher = 'prrte', hosts = [], launcherArgs: args = [], timeout = 30_000 } = options;
    if (!Object.hasOwn(starters, launcher)) {
      throw new TypeError(`The option launcher takes 'prrte', 'local' or 'slurm'; got ${show(launcher)}`);
    }
    if (launcher !== 'prrte' && hosts.length + args.length > 0) {
      throw new TypeError(
        `The options hosts and launcherArgs are for 'prrte', and the launcher is '${launcher}'`,
      );
    }
    const harness = new Harness(launcher, {
      hosts: checkWords(hosts, 'hosts'),
      args: checkWords(args, 'launcherArgs'),
      env: checkEnvironment(options.env ?? {}, 'env'),
      timeout: checkTimeout(timeout),
    });
    try {
      await harness.#switchboard.listen({ path: harness.#path });
      if (launcher === 'slurm' || hosts.length > 0) {
        const { port } = (await harness.#switchboard.listen({ port: 0 })) as AddressInfo;
        harness.#tcp = { host: hostname(), port };
      }
      await harness.#startLauncher();
      return harness;
    } catch (error) {
      await harness.stop();
      throw error;
    }
  }

  /** The process id of the PMIx server. Undefined under Slurm, where each job has servers of its own. */
  get pid(): number | undefined {
    return this.#launcher?.pid;
  }

  /** The URI by which a tool attaches to the server. Undefined under Slurm. */
  get uri(): string | undefined {
    return this.#launcher?.uri;
  }

  /** Runs a function on `count` ranks, and resolves to what each returned. */
  async run<Result>(
    count: number,
    run: RankFunction<Result> | RankModule,
    options?: JobOptions,
  ): Promise<Result[]> {
    return (await this.launch({ count, run }, options)).results();
  }

  /** Starts one job of one or more applications, and resolves when the process of each rank exists. */
  async launch<Result = unknown>(
    apps: TestApp<Result> | readonly TestApp<Result>[],
    options: JobOptions = {},
  ): Promise<Job<Result>> {
    const plan = planJob(apps, options, this.#sources);
    await this.#restarts.run(() => this.#replaceBrokenLauncher());
    const { job, env } = this.#admit<Result>(plan, options);
    const launching = this.#launcher!.launch({
      programs: plan.programs,
      env,
      recoverable: options.recoverable ?? false,
      args: options.launcherArgs ?? [],
      nspace: () => job.nspace,
      onOutput: (stream, data) => job.record(stream, data),
    });
    await job.follow(launching);
    return job;
  }

  /** Kills the launcher and all its jobs, and removes its files. */
  stop(): Promise<void> {
    return (this.#stopping ??= this.#stop());
  }

  /** The same as `stop`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  async #startLauncher(): Promise<void> {
    const { tmpdir } = this;
    const inherited = withHome(process.env as Record<string, string>);
    const env = { ...inherited, TMPDIR: tmpdir, ...this.#settings.env, [this.#mark]: '1' };
    this.#launcher = await starters[this.launcher]({ ...this.#settings, tmpdir, env });
  }

  /** A job that fails can take the server with it, and the next test is not to blame for that. */
  async #replaceBrokenLauncher(): Promise<void> {
    for (const [key, job] of this.#jobs) if (job.ended) this.#jobs.delete(key);
    const broken = this.pid !== undefined && (this.#stuck || !hasProgram(this.pid));
    if (!broken || this.#jobs.size > 0 || this.#stopping) return;
    await sweep(this.#mark);
    await this.#startLauncher();
    this.#stuck = false;
  }

  #admit<Result>(plan: JobPlan, options: JobOptions): { job: Job<Result>; env: Record<string, string> } {
    if (this.#stopping) throw new Error('This harness has been stopped. Start another.');
    const address: HarnessAddress = { path: this.#path, tcp: this.#tcp, key: newKey() };
    const job = new Job<Result>(plan.ranks, {
      key: address.key,
      timeout: checkTimeout(options.timeout ?? this.#settings.timeout),
      recoverable: options.recoverable ?? false,
      onStuck: () => (this.#stuck = true),
      serverLog: () => (this.#stopping ? '' : (this.#launcher?.log?.() ?? '')),
    });
    this.#jobs.set(address.key, job);
    return { job, env: { ...this.#settings.env, [addressVariable]: asVariable(address) } };
  }

  async #stop(): Promise<void> {
    this.#switchboard.close();
    await Promise.all(Array.from(this.#jobs.values(), (job) => job.kill()));
    await this.#restarts.run(() => sweep(this.#mark));
    rmSync(this.tmpdir, { recursive: true, force: true });
    this.#sweeper.kill('SIGKILL');
  }
}
