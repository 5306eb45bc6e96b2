import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { checkEnvironment, checkFields, checkListedName, checkText } from '../base/checks.js';
import { copyProcs, type ProcLike } from '../base/proc.js';
import { checkLaunch } from './checks.js';
import { Link } from './link.js';
import { JobOutput, LocalJob } from './local-job.js';
import type { Environment, HostApp, LocalLaunchOptions } from './types.js';

/** What `LocalHost.start` takes. */
export interface LocalHostOptions {
  /** Where the host makes its folder, which is also where tools find it. The default is the system's. */
  tmpdir?: string | undefined;
  /** Variables on top of this process's, for the host and all of its jobs. */
  env?: Environment | undefined;
}

/**
 * A launcher and PMIx server for this node. It runs in a child process, so this process can have any number of
 * hosts and a PMIx role of its own. A host ends, with its jobs, when this process does.
 */
export class LocalHost implements AsyncDisposable {
  /** The process id of the server, for `Tool.attach`. */
  readonly pid: number;
  /** The address of the server, for `Tool.attach`. */
  readonly uri: string;
  /** The server's own namespace. */
  readonly nspace: string;
  readonly #link: Link;
  #lastJob = 0;

  private constructor(link: Link, server: { uri: string; nspace: string }) {
    this.#link = link;
    this.pid = link.pid;
    this.uri = server.uri;
    this.nspace = server.nspace;
  }

  /** Starts a host. It keeps Node alive until `stop` or `unref`. */
  static async start(options: LocalHostOptions = {}): Promise<LocalHost> {
    checkFields(options, ['tmpdir', 'env'], 'LocalHost.start');
    const { env = {}, tmpdir: given } = options;
    const variables = checkEnvironment(env, 'env', true);
    const directory = resolve(checkText(given ?? variables['TMPDIR'] ?? tmpdir(), 'tmpdir'));
    const link = new Link({ ...process.env, ...variables });
    try {
      return new LocalHost(link, await link.call('start', directory));
    } catch (error) {
      await link.stop();
      throw error;
    }
  }

  /** Starts one job, whose ranks are numbered through `apps` in order. Resolves once all have been started. */
  async launch(apps: readonly HostApp[], options: LocalLaunchOptions = {}): Promise<LocalJob> {
    const checked = checkLaunch(apps, options);
    const [link, number] = [this.#link, ++this.#lastJob];
    const output = new JobOutput(link, number);
    link.sinks.set(number, (chunk) => output.push(chunk));
    try {
      const started = await link.call('launch', number, checked.apps, checked.options);
      return new LocalJob(link, number, started, output, (checked.options.stdin ?? 'none') !== 'none');
    } catch (error) {
      link.sinks.delete(number);
      throw error;
    }
  }

  /** Names a set of running processes, until it is deleted or their jobs have ended. */
  async defineProcessSet(members: readonly ProcLike[], name: string): Promise<void> {
    await this.#link.call('defineProcessSet', checkListedName(name), copyProcs(members, 'members'));
  }

  /** Removes a process set. Its members are not affected. */
  async deleteProcessSet(name: string): Promise<void> {
    await this.#link.call('deleteProcessSet', checkListedName(name));
  }

  /** Kills the jobs that still run, removes the host's files and ends its process. */
  stop(): Promise<void> {
    return this.#link.stop();
  }

  /** Lets Node exit while nothing is waiting for this host. */
  unref(): this {
    this.#link.setReferenced(false);
    return this;
  }

  /** Undoes `unref`. */
  ref(): this {
    this.#link.setReferenced(true);
    return this;
  }

  /** The same as `stop`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }
}
