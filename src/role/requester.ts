// What clients and tools can both ask of a launcher.
import type { CallOptions } from '../base/deadline.js';
import { encodeProcs, Proc, type ProcLike } from '../base/proc.js';
import { checkKey } from '../base/text.js';
import type { WireInfo } from '../binding/addon.js';
import { encodeApps, type App } from '../codec/apps.js';
import type { Directives, Info } from '../codec/attributes.js';
import { decodeInfo } from '../codec/decode.js';
import { encodeDirectives, Encoder } from '../codec/encode.js';
import { encodeNamed } from '../codec/scalars.js';
import type { Input, InputOfType } from '../codec/values.js';
import { inAnswerTurn } from '../compat/answer-turns.js';
import { requireCall } from '../quirks/support.js';
import { call, unwrap, waitFor } from '../runtime/calls.js';
import { translateProcs } from '../runtime/groups.js';
import { encodeKeys, encodePublished, lookup, type Published } from './publish.js';
import { encodeQueries, psetMembers, psetNames, queryInfo, type Query } from './queries.js';
import { Role } from './role.js';
import { startSpawn } from './spawn.js';

/** What `Client` and `Tool` share. */
export abstract class Requester extends Role {
  /** Starts a job, and resolves to its wildcard. */
  async spawn(apps: readonly App[], directives?: Directives, options?: CallOptions): Promise<Proc> {
    const encoder = new Encoder();
    const info = encoder.directives(directives ?? {});
    const args = [info, encodeApps(encoder, apps)];
    const wait = this.begin('spawn', info, options);
    return new Proc(unwrap(await waitFor(startSpawn(args), wait), 'spawn'));
  }

  /** Asks the launcher questions. The answers are under the names of their keys. */
  async queryInfo(queries: readonly Query[], options?: CallOptions): Promise<Info> {
    const encoded = encodeQueries(queries);
    const qualifiers = encoded.flatMap((query) => query[1]);
    return queryInfo(encoded, this.begin('queryInfo', qualifiers, options));
  }

  /** The names of the process sets, asked afresh each time. */
  async psets(options?: CallOptions): Promise<string[]> {
    return psetNames(this.begin('psets', [], options));
  }

  /** The members of a process set. */
  async psetMembers(name: string, options?: CallOptions): Promise<Proc[]> {
    return psetMembers(name, this.begin('psetMembers', [], options, name));
  }

  /** Signals, pauses, kills or otherwise controls processes. `null` means this process's job. */
  async jobControl(
    targets: readonly ProcLike[] | null,
    directives: Directives,
    options?: CallOptions,
  ): Promise<Info> {
    const procs = targets === null ? null : translateProcs(encodeProcs(targets, 'targets'));
    const info = encodeDirectives(directives);
    const wait = this.begin('jobControl', info, options);
    return decodeInfo(
      await inAnswerTurn(wait, () => call<WireInfo[] | null>('jobControl', [procs, info], wait)),
    );
  }

  /** Stores values with the launcher, for other processes and jobs to `lookup`. */
  async publish(
    data: Readonly<Record<string, Input>>,
    directives?: Directives,
    options?: CallOptions,
  ): Promise<void> {
    const encoder = new Encoder();
    const [entries, info] = [encodePublished(encoder, data), encoder.directives(directives ?? {})];
    await call('publish', [[...entries, ...info]], this.begin('publish', info, options));
  }

  /** Finds a published value. With `PMIX_WAIT` it waits until there is one. */
  lookup(key: string, directives?: Directives, options?: CallOptions): Promise<Published>;
  /** Finds those of `keys` that are published, in that order. Rejects if none is. */
  lookup(keys: readonly string[], directives?: Directives, options?: CallOptions): Promise<Published[]>;
  async lookup(keys: unknown, directives?: Directives, options?: CallOptions): Promise<unknown> {
    const [names, info] = [encodeKeys(keys, 'lookup'), encodeDirectives(directives)];
    const found = await lookup(names, info, this.begin('lookup', info, options, names[0]));
    return typeof keys === 'string' ? found[0] : found;
  }

  /** Removes values that this process has published; with `null`, all of them. */
  async unpublish(
    keys: string | readonly string[] | null,
    directives?: Directives,
    options?: CallOptions,
  ): Promise<void> {
    const [names, info] = [
      keys === null ? null : encodeKeys(keys, 'unpublish'),
      encodeDirectives(directives),
    ];
    await call('unpublish', [names, info], this.begin('unpublish', info, options));
  }

  /** Asks the scheduler for more resources, or gives some back. */
  async allocationRequest(
    action: InputOfType<'allocDirective'>,
    directives?: Directives,
    options?: CallOptions,
  ): Promise<Info> {
    const [number, info] = [
      encodeNamed('allocDirective', action, 'The action'),
      encodeDirectives(directives),
    ];
    return this.ask('allocationRequest', [number, info], info, options);
  }

  /** Defines, changes or deletes a named block of resources, which allocations can then ask for. */
  async resourceBlock(
    action: InputOfType<'resourceBlockDirective'>,
    name: string,
    units: ReadonlyArray<{ readonly type: InputOfType<'deviceType'>; readonly count: number }> = [],
    directives?: Directives,
    options?: CallOptions,
  ): Promise<void> {
    requireCall('resourceBlock');
    const info = encodeDirectives(directives);
    const args = [
      encodeNamed('resourceBlockDirective', action, 'The action'),
      checkKey(name, "The block's name"),
      new Encoder().bare('resourceUnit[]', units, 'units'),
      info,
    ];
    await call('resourceBlock', args, this.begin('resourceBlock', info, options));
  }

  /** Creates, pauses, signals, extends or ends a session. */
  async sessionControl(id: number, directives: Directives, options?: CallOptions): Promise<Info> {
    const [number, info] = [encodeNamed('uint32', id, "The session's id"), encodeDirectives(directives)];
    requireCall('sessionControl');
    return this.ask('sessionControl', [number, info], info, options);
  }

  /** Tells the monitor that `PMIX_MONITOR_HEARTBEAT` started that this process is alive. */
  async heartbeat(): Promise<void> {
    await this.processMonitor({ PMIX_SEND_HEARTBEAT: true });
  }
}
