// What clients and tools can both ask of a launcher.
import { checkKey } from '../base/checks.js';
import type { CallOptions, Deadline } from '../base/deadline.js';
import { copyProcs, decodeProc, Proc, type ProcLike } from '../base/proc.js';
import { show } from '../base/show.js';
import { payloadOf } from '../binding/operations.js';
import { encodeApps, type App } from '../codec/apps.js';
import type { Info } from '../codec/attributes.js';
import type {
  AllocateDirectives,
  JobControlDirectives,
  LookupDirectives,
  PublishDirectives,
  ResourceBlockDirectives,
  SessionControlDirectives,
  SpawnDirectives,
  UnpublishDirectives,
} from '../codec/call-directives.js';
import { decodeInfo } from '../codec/decode.js';
import { directive } from '../codec/directives.js';
import { encodeDirectives, Encoder } from '../codec/encode.js';
import { encodeNamed } from '../codec/scalars.js';
import type { Input, InputOfType } from '../codec/values.js';
import { launcherHas } from '../quirks/index.js';
import { waitFor } from '../runtime/waits.js';
import type { Inspection } from './inspect.js';
import { controlJobs } from './job-control.js';
import { checkSetName, ProcessSets } from './psets.js';
import { encodeKeys, encodePublished, lookup, type Published } from './publish.js';
import { encodeQueries, queryInfo, type Query } from './queries.js';
import { Role } from './role.js';
import { planSpawn } from './spawn-plan.js';
import { startSpawn } from './spawn.js';

/** What `Client` and `Tool` share. */
export abstract class Requester extends Role {
  /** @internal For questions to the server that calls go to. */
  abstract inspect(deadline: Deadline): Inspection;

  /** Starts a job, and resolves to its wildcard. */
  async spawn<Given extends string = never>(
    apps: readonly App[],
    directives?: SpawnDirectives<Given>,
    options?: CallOptions,
  ): Promise<Proc> {
    const encoder = new Encoder();
    const info = encoder.directives(directives ?? {});
    const [programs, deadline] = [encodeApps(encoder, apps), this.begin('spawn', info, options)];
    const plan = await planSpawn(this, info, programs, deadline);
    const nspace = payloadOf(await waitFor(startSpawn(this.runtime, plan.args), deadline), 'spawn');
    await plan.complete(nspace);
    return new Proc(nspace);
  }

  /** Asks the launcher questions. The answers are under the names of their keys. */
  async queryInfo(queries: readonly Query[], options?: CallOptions): Promise<Info> {
    const encoded = encodeQueries(queries);
    const qualifiers = encoded.flatMap((query) => query[1]);
    return queryInfo(this, encoded, this.begin('queryInfo', qualifiers, options));
  }

  /** The names of the process sets, asked afresh each time. */
  async psets(options?: CallOptions): Promise<string[]> {
    return new ProcessSets(this, this.begin('psets', [], options)).names();
  }

  /** The members of a process set. */
  async psetMembers(name: string, options?: CallOptions): Promise<Proc[]> {
    const deadline = this.begin('psetMembers', [], options, name);
    const members = await new ProcessSets(this, deadline).members(name);
    if (members) return members;
    throw deadline.error(
      'PMIX_ERR_NOT_FOUND',
      `There is no process set ${show(name)}. psets() lists those that exist.`,
    );
  }

  /** Signals, pauses, kills or otherwise controls these processes and no others. `null` is a client's job, and to a tool all jobs. */
  async jobControl<Given extends string = never>(
    targets: readonly ProcLike[] | null,
    directives: JobControlDirectives<Given>,
    options?: CallOptions,
  ): Promise<Info> {
    const procs = targets === null ? null : this.runtime.groups.encodeAll(targets, 'targets').map(decodeProc);
    const info = encodeDirectives(directives);
    const deadline = this.begin('jobControl', info, options);
    const set = directive(info, 'PMIX_JOB_CTRL_DEFINE_PSET');
    if (set !== undefined) checkSetName(set);
    if (set !== undefined && launcherHas('listsOnlyLaunchedSets')) {
      const everyone = async () =>
        this.runtime.role === 'client'
          ? [new Proc(this.self.nspace)]
          : copyProcs(await this.inspect(deadline).applicationProcesses());
      await new ProcessSets(this, deadline).define(set, procs?.length ? procs : await everyone());
      return decodeInfo(null);
    }
    return decodeInfo(await controlJobs(this.runtime, procs, info, deadline, () => this.inspect(deadline)));
  }

  /** Stores values with the launcher, for other processes and jobs to `lookup`. */
  async publish<Given extends string = never>(
    data: Readonly<Record<string, Input>>,
    directives?: PublishDirectives<Given>,
    options?: CallOptions,
  ): Promise<void> {
    const encoder = new Encoder();
    const [entries, info] = [encodePublished(encoder, data), encoder.directives(directives ?? {})];
    await this.call('publish', [[...entries, ...info]], options, info);
  }

  /** Finds a published value. With `PMIX_WAIT` it waits until there is one. */
  lookup<Given extends string = never>(
    key: string,
    directives?: LookupDirectives<Given>,
    options?: CallOptions,
  ): Promise<Published>;
  /** Finds those of `keys` that are published, in that order. Rejects if none is. */
  lookup<Given extends string = never>(
    keys: readonly string[],
    directives?: LookupDirectives<Given>,
    options?: CallOptions,
  ): Promise<Published[]>;
  async lookup<Given extends string = never>(
    keys: unknown,
    directives?: LookupDirectives<Given>,
    options?: CallOptions,
  ): Promise<unknown> {
    const [names, info] = [encodeKeys(keys, 'lookup'), encodeDirectives(directives)];
    const found = await lookup(this.runtime, names, info, this.begin('lookup', info, options, names[0]));
    return typeof keys === 'string' ? found[0] : found;
  }

  /** Removes values that this process has published; with `null`, all of them. */
  async unpublish<Given extends string = never>(
    keys: string | readonly string[] | null,
    directives?: UnpublishDirectives<Given>,
    options?: CallOptions,
  ): Promise<void> {
    const names = keys === null ? null : encodeKeys(keys, 'unpublish');
    const info = encodeDirectives(directives);
    await this.call('unpublish', [names, info], options, info);
  }

  /** Asks the scheduler for more resources, or gives some back. */
  async allocationRequest<Given extends string = never>(
    action: InputOfType<'allocDirective'>,
    directives?: AllocateDirectives<Given>,
    options?: CallOptions,
  ): Promise<Info> {
    const number = encodeNamed('allocDirective', action, 'The action');
    const info = encodeDirectives(directives);
    return decodeInfo(await this.call('allocationRequest', [number, info], options, info));
  }

  /** Defines, changes or deletes a named block of resources, which allocations can then ask for. */
  async resourceBlock<Given extends string = never>(
    action: InputOfType<'resourceBlockDirective'>,
    name: string,
    units: ReadonlyArray<{ readonly type: InputOfType<'deviceType'>; readonly count: number }> = [],
    directives?: ResourceBlockDirectives<Given>,
    options?: CallOptions,
  ): Promise<void> {
    const info = encodeDirectives(directives);
    const number = encodeNamed('resourceBlockDirective', action, 'The action');
    const block = [
      checkKey(name, "The block's name"),
      new Encoder().bare('resourceUnit[]', units, 'units'),
    ] as const;
    await this.call('resourceBlock', [number, ...block, info], options, info);
  }

  /** Creates, pauses, signals, extends or ends a session. */
  async sessionControl<Given extends string = never>(
    id: number,
    directives: SessionControlDirectives<Given>,
    options?: CallOptions,
  ): Promise<Info> {
    const [number, info] = [encodeNamed('uint32', id, "The session's id"), encodeDirectives(directives)];
    return decodeInfo(await this.call('sessionControl', [number, info], options, info));
  }

  /** Tells the monitor that `PMIX_MONITOR_HEARTBEAT` started that this process is alive. */
  async heartbeat(): Promise<void> {
    await this.processMonitor({ PMIX_SEND_HEARTBEAT: true });
  }
}
