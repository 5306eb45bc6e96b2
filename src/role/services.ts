// What libpmix does for any role, by itself or with the host's help.
import type { CallOptions } from '../base/deadline.js';
import { encodeProc, type Proc, type ProcLike } from '../base/proc.js';
import { statusNumber, type Status } from '../base/statuses.js';
import { checkKey, checkNspace } from '../base/text.js';
import type { WireInfo, WireProc } from '../binding/addon.js';
import { attributeOf, type CheckedKey, type Directives, type Info } from '../codec/attributes.js';
import { decodeInfo } from '../codec/decode.js';
import { encodeDirectives, Encoder } from '../codec/encode.js';
import type { Cpuset, DeviceDistance, Topology } from '../codec/structs.js';
import type { Input, TypeName } from '../codec/values.js';
import {
  askForFabric,
  checkCanLog,
  checkPackingPeer,
  compress,
  resolveNodes,
  resolvePeers,
} from '../compat/services.js';
import { call, type Wait } from '../runtime/calls.js';
import { translateProc } from '../runtime/groups.js';
import * as hardware from './hardware.js';
import { Fabric, type BindEnvelope } from './hardware.js';
import { decompress, pack, unpack, type PackOptions, type Unpacked } from './packing.js';

/** Proof of who this process is, and what its issuer says about it. */
export interface Credential {
  readonly credential: Uint8Array;
  readonly info: Info;
}

/** The calls of every role that are not about reading values or events. */
export abstract class Services {
  /** This process. */
  abstract readonly self: Proc;

  /** @internal */
  abstract begin(operation: string, info: readonly WireInfo[], options?: CallOptions, subject?: string): Wait;

  /** Stores a value about `proc` that only this process can `get`. */
  async storeInternal<Key extends string>(
    proc: ProcLike,
    key: CheckedKey<Key>,
    value: Input,
    options?: CallOptions,
  ): Promise<void> {
    const attribute = attributeOf(key);
    const args = [translateProc(encodeProc(proc)), attribute.key, new Encoder().attribute(attribute, value)];
    await call('storeInternal', args, this.begin('storeInternal', [], options));
  }

  /** The processes on a node, by default this one. Without `nspace`, those of every job known here. */
  async resolvePeers(node?: string | null, nspace?: string | null, options?: CallOptions): Promise<Proc[]> {
    return resolvePeers(
      node == null ? null : checkKey(node, "The node's name"),
      nspace == null ? '' : checkNspace(nspace),
      this.begin('resolvePeers', [], options),
    );
  }

  /** The nodes of a job. Without `nspace`, those of every job known here. */
  async resolveNodes(nspace?: string | null, options?: CallOptions): Promise<string[]> {
    return resolveNodes(nspace == null ? '' : checkNspace(nspace), this.begin('resolveNodes', [], options));
  }

  /** Writes to the channels that `data` names, such as `{ PMIX_LOG_STDERR: 'text\n' }`. */
  async log(data: Directives, directives?: Directives, options?: CallOptions): Promise<void> {
    const [entries, info] = [new Encoder().directives(data, 'The entries'), encodeDirectives(directives)];
    if (entries.length === 0) throw new TypeError('log takes at least one entry, such as PMIX_LOG_STDERR');
    checkCanLog();
    await call('log', [entries, info], this.begin('log', info, options));
  }

  /** Starts, cancels or samples the one monitor that `monitor` names. It raises the event `alarm`. */
  async processMonitor(
    monitor: Directives,
    alarm: Status = 'PMIX_SUCCESS',
    directives?: Directives,
    options?: CallOptions,
  ): Promise<Info> {
    const [entries, info] = [new Encoder().directives(monitor, 'The monitors'), encodeDirectives(directives)];
    if (entries.length !== 1) {
      throw new TypeError(
        `processMonitor takes one monitor, such as PMIX_MONITOR_HEARTBEAT; got ${entries.length}`,
      );
    }
    const args = [entries[0], statusNumber(alarm), info];
    return this.ask('processMonitor', args, info, options);
  }

  /** Asks for a credential that proves this process's identity. */
  async getCredential(directives?: Directives, options?: CallOptions): Promise<Credential> {
    const info = encodeDirectives(directives);
    const [credential, results] = await call<[Uint8Array | null, WireInfo[] | null]>(
      'getCredential',
      [info],
      this.begin('getCredential', info, options),
    );
    return { credential: credential ?? new Uint8Array(), info: decodeInfo(results) };
  }

  /** Resolves to what a credential proves, and rejects if it is not valid. */
  async validateCredential(
    credential: Uint8Array,
    directives?: Directives,
    options?: CallOptions,
  ): Promise<Info> {
    const [bytes, info] = [new Encoder().bytes(credential, 'The credential'), encodeDirectives(directives)];
    return this.ask('validateCredential', [bytes, info], info, options);
  }

  /** This node's hardware. */
  async loadTopology(options?: CallOptions): Promise<Topology> {
    return hardware.loadTopology(this.begin('loadTopology', [], options));
  }

  /** The processors that this process, or the calling thread, may run on. */
  async getCpuset(envelope: BindEnvelope = 'PMIX_CPUBIND_PROCESS', options?: CallOptions): Promise<Cpuset> {
    return hardware.getCpuset(envelope, this.begin('getCpuset', [], options));
  }

  /** Reads the text of a `PMIX_CPUSET`. */
  async parseCpusetString(text: string, options?: CallOptions): Promise<Cpuset> {
    return hardware.parseCpusetString(text, this.begin('parseCpusetString', [], options));
  }

  /** What two processes of one node share, as bits of `constants.localities`, from their `PMIX_LOCALITY_STRING`. */
  async getRelativeLocality(first: string, second: string, options?: CallOptions): Promise<number> {
    const args = [
      hardware.encodeLocality(first, 'The first locality'),
      hardware.encodeLocality(second, 'The second locality'),
    ];
    return call('getRelativeLocality', args, this.begin('getRelativeLocality', [], options));
  }

  /** The network cards and GPUs, nearest first. The defaults are this node and this process's binding. */
  async computeDistances(
    topology?: Topology | null,
    cpuset?: Cpuset | null,
    directives?: Directives,
    options?: CallOptions,
  ): Promise<DeviceDistance[]> {
    const info = encodeDirectives(directives);
    return hardware.computeDistances(topology, cpuset, info, this.begin('computeDistances', info, options));
  }

  /** Asks the host to describe a fabric. */
  async fabricRegister(directives?: Directives, options?: CallOptions): Promise<Fabric> {
    const info = encodeDirectives(directives);
    const described = await askForFabric(info, this.begin('fabricRegister', info, options));
    return new Fabric(described, (operation, later) => this.begin(operation, [], later));
  }

  /** Packs each value as one `PMIx_Data_pack` would; an array as that many of its elements. */
  async dataPack(values: readonly Input[], options?: PackOptions): Promise<Uint8Array> {
    return pack(values, this.#peer(options, 'dataPack'), this.begin('dataPack', [], options));
  }

  /** Reads packed values. The bytes do not record their types, so `types` has to name the same ones. */
  async dataUnpack<const Types extends readonly TypeName[]>(
    bytes: Uint8Array,
    types: Types,
    options?: PackOptions,
  ): Promise<Unpacked<Types>> {
    return (await unpack(
      bytes,
      types,
      this.#peer(options, 'dataUnpack'),
      this.begin('dataUnpack', [], options),
    )) as Unpacked<Types>;
  }

  /** The form that `PMIx_Data_decompress` reads. Undefined if libpmix declines, as for short data. */
  async dataCompress(bytes: Uint8Array, options?: CallOptions): Promise<Uint8Array | undefined> {
    return compress(new Encoder().bytes(bytes, 'dataCompress'), this.begin('dataCompress', [], options));
  }

  /** Undoes `dataCompress`. */
  async dataDecompress(bytes: Uint8Array, options?: CallOptions): Promise<Uint8Array> {
    return decompress(bytes, this.begin('dataDecompress', [], options));
  }

  /** @internal Runs a native operation whose answer is an `Info`. */
  async ask(operation: string, args: unknown[], info: WireInfo[], options?: CallOptions): Promise<Info> {
    return decodeInfo(await call<WireInfo[] | null>(operation, args, this.begin(operation, info, options)));
  }

  #peer(options: PackOptions | undefined, operation: string): WireProc | null {
    if (options?.peer === undefined) return null;
    const peer = encodeProc(options.peer, 'The option peer');
    checkPackingPeer(peer, this.self, operation);
    return peer;
  }
}
