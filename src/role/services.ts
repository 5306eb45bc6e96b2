// What libpmix does for any role, by itself or with the host's help.
import { hostname } from 'node:os';
import { checkKey, checkNspace } from '../base/checks.js';
import { namesIn } from '../base/collections.js';
import type { CallOptions, Deadline } from '../base/deadline.js';
import { PmixError } from '../base/errors.js';
import { decodeProc, encodeProc, jobsOf, type Proc, type ProcLike } from '../base/proc.js';
import { statusNumber, type Status } from '../base/statuses.js';
import type { WireInfo } from '../binding/addon.js';
import type { ArgumentsOf, OperationName, WirePeer } from '../binding/operations.js';
import { attributeOf, type CheckedKey, type Info } from '../codec/attributes.js';
import type {
  CredentialDirectives,
  DistancesDirectives,
  FabricDirectives,
  LogData,
  LogDirectives,
  MonitorDirectives,
  MonitorTarget,
} from '../codec/call-directives.js';
import { decodeInfo, decodeStruct } from '../codec/decode.js';
import { encodeDirectives, Encoder } from '../codec/encode.js';
import type { Cpuset, DeviceDistance, Topology } from '../codec/structs.js';
import type { Input, TypeName } from '../codec/values.js';
import { libraryHas, serverHas } from '../quirks/index.js';
import { needsVersion, requireCall } from '../quirks/support.js';
import type { Calls } from '../runtime/calls.js';
import type { Runtime } from '../runtime/runtime.js';
import {
  computeDistances,
  encodeCpusetString,
  encodeLocality,
  Fabric,
  getCpuset,
  type BindEnvelope,
} from './hardware.js';
import { runMonitor } from './monitor.js';
import { compress, decompress, pack, unpack, type PackOptions, type Unpacked } from './packing.js';

/** Proof of who this process is, and what its issuer says about it. */
export interface Credential {
  readonly credential: Uint8Array;
  readonly info: Info;
}

async function resolvePeers(
  calls: Calls,
  node: string | null,
  nspace: string,
  deadline: Deadline,
): Promise<Proc[]> {
  const needsName = libraryHas('peersNeedNodeName');
  if (node && needsName && !(await resolveNodes(calls, nspace, deadline)).includes(node)) return [];
  const name = node ?? (needsName ? (process.env['PMIX_HOSTNAME'] ?? hostname()) : null);
  return (await calls.run('resolvePeers', [name, nspace], deadline)).map(decodeProc);
}

async function resolveNodes(calls: Calls, nspace: string, deadline: Deadline): Promise<string[]> {
  const nodes = namesIn(await calls.run('resolveNodes', [nspace], deadline));
  // This fails for a job that does not exist.
  if (nspace && nodes[0] && serverHas('resolvesNodesOfAnyJob'))
    await resolvePeers(calls, nodes[0], nspace, deadline);
  return nodes;
}

/** The calls of every role that are not about reading values or events. */
export abstract class Services {
  /** This process. */
  abstract readonly self: Proc;

  /** @internal */
  abstract readonly runtime: Runtime;

  /** @internal */
  abstract begin(
    operation: string,
    info: readonly WireInfo[],
    options?: CallOptions,
    subject?: string,
  ): Deadline;

  /** Stores a value about `proc` that only this process can `get`. */
  async storeInternal<Key extends string>(
    proc: ProcLike,
    key: CheckedKey<Key>,
    value: Input,
    options?: CallOptions,
  ): Promise<void> {
    const attribute = attributeOf(key);
    const [about, encoded] = [
      this.runtime.groups.encode(proc),
      new Encoder({ travels: false }).attribute(attribute, value),
    ];
    await this.call('storeInternal', [about, attribute.key, encoded], options);
  }

  /** The processes on a node, by default this one. Without `nspace`, those of every job known here. */
  async resolvePeers(node?: string | null, nspace?: string | null, options?: CallOptions): Promise<Proc[]> {
    const name = node == null ? null : checkKey(node, "The node's name");
    const job = nspace == null ? '' : checkNspace(nspace);
    const deadline = this.begin('resolvePeers', [], options);
    const peersOf = (one: string) => resolvePeers(this.runtime.calls, name, one, deadline);
    const members = this.runtime.groups.members.get(job);
    if (!members) return peersOf(job);
    const there = new Set((await Promise.all(jobsOf(members).map(peersOf))).flat().map(String));
    return members.filter((member) => there.has(String(member)));
  }

  /** The nodes of a job or group. Without `nspace`, those of every job known here. */
  async resolveNodes(nspace?: string | null, options?: CallOptions): Promise<string[]> {
    const job = nspace == null ? '' : checkNspace(nspace);
    const deadline = this.begin('resolveNodes', [], options);
    const members = this.runtime.groups.members.get(job);
    if (!members) return resolveNodes(this.runtime.calls, job, deadline);
    const { calls } = this.runtime;
    const [names, nodes] = [new Set(members.map(String)), new Set<string>()];
    for (const one of jobsOf(members)) {
      for (const node of await resolveNodes(calls, one, deadline))
        if ((await resolvePeers(calls, node, one, deadline)).some((peer) => names.has(String(peer))))
          nodes.add(node);
    }
    return [...nodes];
  }

  /** Writes to the channels that `data` names, such as `{ PMIX_LOG_STDERR: 'text\n' }`. */
  async log<GivenData extends string = never, Given extends string = never>(
    data: LogData<GivenData>,
    directives?: LogDirectives<Given>,
    options?: CallOptions,
  ): Promise<void> {
    const [entries, info] = [new Encoder().directives(data, 'The entries'), encodeDirectives(directives)];
    if (entries.length === 0) throw new TypeError('log takes at least one entry, such as PMIX_LOG_STDERR');
    const { role } = this.runtime;
    if (role === 'server' && libraryHas('ownLogNeverCompletes'))
      throw needsVersion('ownLogNeverCompletes', "A server's own log", 'log');
    if (role === 'tool' && libraryHas('garblesToolsLog'))
      throw needsVersion('garblesToolsLog', "A tool's log", 'log');
    await this.call('log', [entries, info], options, info);
  }

  /** Starts, cancels or samples the one monitor that `monitor` names. It raises the event `alarm`. */
  async processMonitor<GivenMonitor extends string = never, Given extends string = never>(
    monitor: MonitorTarget<GivenMonitor>,
    alarm: Status = 'PMIX_SUCCESS',
    directives?: MonitorDirectives<Given>,
    options?: CallOptions,
  ): Promise<Info> {
    const [entries, info] = [new Encoder().directives(monitor, 'The monitors'), encodeDirectives(directives)];
    if (entries.length !== 1) {
      throw new TypeError(
        `processMonitor takes one monitor, such as PMIX_MONITOR_HEARTBEAT; got ${entries.length}`,
      );
    }
    const code = statusNumber(alarm);
    const deadline = this.begin('processMonitor', info, options);
    return decodeInfo(await runMonitor(this.runtime, entries[0]!, code, info, deadline));
  }

  /** Asks for a credential that proves this process's identity. */
  async getCredential<Given extends string = never>(
    directives?: CredentialDirectives<Given>,
    options?: CallOptions,
  ): Promise<Credential> {
    const info = encodeDirectives(directives);
    const [credential, results] = await this.call('getCredential', [info], options, info);
    return { credential: credential ?? new Uint8Array(), info: decodeInfo(results) };
  }

  /** Resolves to what a credential proves, and rejects if it is not valid. */
  async validateCredential<Given extends string = never>(
    credential: Uint8Array,
    directives?: CredentialDirectives<Given>,
    options?: CallOptions,
  ): Promise<Info> {
    const [bytes, info] = [new Encoder().bytes(credential, 'The credential'), encodeDirectives(directives)];
    return decodeInfo(await this.call('validateCredential', [bytes, info], options, info));
  }

  /** This node's hardware. */
  async loadTopology(options?: CallOptions): Promise<Topology> {
    return decodeStruct('topology', await this.call('loadTopology', [true], options));
  }

  /** The processors that this process, or the calling thread, may run on. */
  async getCpuset(envelope: BindEnvelope = 'PMIX_CPUBIND_PROCESS', options?: CallOptions): Promise<Cpuset> {
    return getCpuset(this.runtime.calls, envelope, this.begin('getCpuset', [], options));
  }

  /** Reads the text of a `PMIX_CPUSET`. */
  async parseCpusetString(text: string, options?: CallOptions): Promise<Cpuset> {
    return decodeStruct('cpuset', await this.call('parseCpusetString', [encodeCpusetString(text)], options));
  }

  /** What two processes of one node share, as bits of `constants.localities`, from their `PMIX_LOCALITY_STRING`. */
  async getRelativeLocality(first: string, second: string, options?: CallOptions): Promise<number> {
    const one = encodeLocality(first, 'The first locality');
    return this.call('getRelativeLocality', [one, encodeLocality(second, 'The second locality')], options);
  }

  /** The network cards and GPUs, nearest first. The defaults are this node and this process's binding. */
  async computeDistances<Given extends string = never>(
    topology?: Topology | null,
    cpuset?: Cpuset | null,
    directives?: DistancesDirectives<Given>,
    options?: CallOptions,
  ): Promise<DeviceDistance[]> {
    const info = encodeDirectives(directives);
    const deadline = this.begin('computeDistances', info, options);
    return computeDistances(this.runtime.calls, topology, cpuset, info, deadline);
  }

  /** Asks the host to describe a fabric. */
  async fabricRegister<Given extends string = never>(
    directives?: FabricDirectives<Given>,
    options?: CallOptions,
  ): Promise<Fabric> {
    const info = encodeDirectives(directives);
    const deadline = this.begin('fabricRegister', info, options);
    if (info.length > 0 && serverHas('garblesFabricRequests'))
      throw deadline.error(
        'PMIX_ERR_NOT_SUPPORTED',
        'Directives for a fabric need a server of PMIx 7 or later.',
      );
    return new Fabric(await this.runtime.calls.run('fabricRegister', [info], deadline), this);
  }

  /** Packs each value as one `PMIx_Data_pack` would; an array as that many of its elements. */
  async dataPack(values: readonly Input[], options?: PackOptions): Promise<Uint8Array> {
    const [peer, deadline] = [this.#peer(options, 'dataPack'), this.begin('dataPack', [], options)];
    return pack(this.runtime.calls, values, peer, deadline);
  }

  /** Reads packed values. The bytes do not record their types, so `types` has to name the same ones. */
  async dataUnpack<const Types extends readonly TypeName[]>(
    bytes: Uint8Array,
    types: Types,
    options?: PackOptions,
  ): Promise<Unpacked<Types>> {
    const [peer, deadline] = [this.#peer(options, 'dataUnpack'), this.begin('dataUnpack', [], options)];
    return (await unpack(this.runtime.calls, bytes, types, peer, deadline)) as Unpacked<Types>;
  }

  /** The form that `PMIx_Data_decompress` reads. Undefined if libpmix declines, as for short data. */
  async dataCompress(bytes: Uint8Array, options?: CallOptions): Promise<Uint8Array | undefined> {
    return compress(this.runtime.calls, bytes, this.begin('dataCompress', [], options));
  }

  /** Undoes `dataCompress`. */
  async dataDecompress(bytes: Uint8Array, options?: CallOptions): Promise<Uint8Array> {
    return decompress(this.runtime.calls, bytes, this.begin('dataDecompress', [], options));
  }

  /** @internal A call that is one native operation of the same name. `info` has its PMIX_TIMEOUT. */
  call<Name extends OperationName>(
    name: Name,
    args: ArgumentsOf<Name>,
    options?: CallOptions,
    info: readonly WireInfo[] = [],
  ) {
    requireCall(name);
    return this.runtime.calls.run(name, args, this.begin(name, info, options));
  }

  #peer(options: PackOptions | undefined, operation: string): WirePeer {
    const peer = options?.peer === undefined ? null : encodeProc(options.peer, 'The option peer');
    const isStranger = peer !== null && peer[0] !== this.self.nspace;
    // Groups form only among libraries that pack alike.
    const { groups } = this.runtime;
    if (isStranger && (groups.members.has(peer[0]) || groups.hasJob(peer[0]))) return [null, false];
    // A client of libpmix 4 that has no server crashes when it looks up how another job packs.
    if (isStranger && this.runtime.isAlone) throw new PmixError('PMIX_ERR_NOT_FOUND', { operation });
    return [peer, isStranger && libraryHas('packingForStrangerHangs')];
  }
}
