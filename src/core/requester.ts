// What clients and tools can both ask of a launcher.
import type { WireInfo } from '../native.js';
import { encodeApps, type App } from './apps.js';
import type { Directives, Info } from './attributes.js';
import { call, type CallOptions } from './calls.js';
import { decodeInfo } from './decode.js';
import { encodeDirectives, Encoder } from './encode.js';
import { translateProcs } from './group-names.js';
import { encodeProcs, Proc, type ProcLike } from './proc.js';
import { encodeQueries, psetMembers, psetNames, queryInfo, type Query } from './queries.js';
import { Role } from './role.js';

/** What `Client` and `Tool` share. */
export abstract class Requester extends Role {
  /** Starts a job, and resolves to its wildcard. */
  async spawn(apps: readonly App[], directives?: Directives, options?: CallOptions): Promise<Proc> {
    const encoder = new Encoder();
    const info = encoder.directives(directives ?? {});
    const args = [info, encodeApps(encoder, apps)];
    return new Proc(await call<string>('spawn', args, this.begin('spawn', info, options)));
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
    return decodeInfo(
      await call<WireInfo[] | null>('jobControl', [procs, info], this.begin('jobControl', info, options)),
    );
  }
}
