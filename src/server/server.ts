import { checkKey, checkList, checkNspace } from '../base/checks.js';
import { Deadline, type CallOptions } from '../base/deadline.js';
import { PmixError } from '../base/errors.js';
import { encodeProc, encodeProcs, type ProcLike } from '../base/proc.js';
import type { WireInfo } from '../binding/addon.js';
import { loadLibrary } from '../binding/loader.js';
import { start } from '../binding/operations.js';
import { KeepAlive } from '../binding/queue.js';
import { decodeEnv, encodeEnv } from '../codec/apps.js';
import {
  isAttributeName,
  unknownAttribute,
  type AttributeName,
  type Directives,
  type Info,
  type DirectivesOf,
} from '../codec/attributes.js';
import type {
  InventoryDirectives,
  IofDeliverDirectives,
  ServerStartDirectives,
  SetupApplicationDirectives,
} from '../codec/call-directives.js';
import { decodeInfo, decodeStruct, decodeTyped } from '../codec/decode.js';
import { encodeDirectives, Encoder } from '../codec/encode.js';
import { encodeNamed } from '../codec/scalars.js';
import type { Cpuset, Regex2 } from '../codec/structs.js';
import { typed, type Typed } from '../codec/values.js';
import { libraryHas } from '../quirks/index.js';
import { Role } from '../role/role.js';
import { acquireRole, type Runtime } from '../runtime/runtime.js';
import { admissionPolicy, admitsOthers, refuseJobControlForOthers } from './admission.js';
import {
  checkNodeList,
  checkRankLists,
  encodeCount,
  encodeCpuset,
  explainStart,
  functionOf,
  someOf,
} from './arguments.js';
import { encodeChannel } from './channels.js';
import { Dispatcher } from './dispatcher.js';
import { sparingFolders } from './folders.js';
import type { Handlers, IofChannel } from './handlers.js';
import { encodeRegistration } from './registration.js';
import { avoidAllocationPlugins, samplerGuard, checkCanPrint, withServerDefaults } from './start.js';

/** Whom a client has to run as. Each is this process's own by default. */
export interface ClientIdentity {
  uid?: number | undefined;
  gid?: number | undefined;
}

/** The PMIx server of one node, for a launcher or resource manager. A process can have one. */
export class Server extends Role {
  readonly #removals = new Map<string, Promise<unknown>>();
  /** @internal */
  readonly runtime: Runtime;
  readonly #keepAlive = new KeepAlive();
  readonly #directives: readonly WireInfo[];
  readonly #hasJobControl: boolean;
  #closed = false;

  private constructor(runtime: Runtime, dispatcher: Dispatcher, directives: readonly WireInfo[]) {
    super(runtime.self);
    this.runtime = runtime;
    this.#directives = directives;
    this.#hasJobControl = dispatcher.handles('jobControl');
    this.#keepAlive.set(true);
    this.own({
      close: () => {
        this.#closed = true;
        this.#keepAlive.set(false);
        dispatcher.close();
      },
    });
  }

  /** Starts listening for clients, and for tools with `PMIX_SERVER_TOOL_SUPPORT`. */
  static async start<Given extends string = never>(
    handlers: Handlers,
    directives?: ServerStartDirectives<Given>,
    options?: CallOptions,
  ): Promise<Server> {
    const info = encodeDirectives(directives);
    const deadline = new Deadline('Server.start', options);
    const dispatcher = new Dispatcher(handlers);
    try {
      if (dispatcher.handles('jobControl') && admitsOthers(info))
        refuseJobControlForOthers(deadline.operation);
      loadLibrary();
      avoidAllocationPlugins();
      const complete = withServerDefaults(info);
      const runtime = await sparingFolders(complete, deadline.operation, (safe) =>
        acquireRole(
          'server',
          () =>
            start('serverInit', [...dispatcher.module, safe, ...admissionPolicy(info), ...samplerGuard()]),
          deadline,
          explainStart,
        ),
      );
      return new Server(runtime, dispatcher, complete);
    } catch (error) {
      dispatcher.close();
      throw error;
    }
  }

  /** Has this server keep Node alive, as it does at first. */
  ref(): this {
    this.#keepAlive.set(!this.#closed);
    return this;
  }

  /** Lets Node exit while this server is running. */
  unref(): this {
    this.#keepAlive.set(false);
    return this;
  }

  /** Describes an allocation, before or apart from its jobs. Needs libpmix 7. */
  async registerSession(sessionId: number, info?: Directives, options?: CallOptions): Promise<void> {
    const id = encodeNamed('uint32', sessionId, 'The session id');
    await this.call('registerSession', [id, encodeRegistration(info)], options);
  }

  /** Forgets an allocation. Needs libpmix 7. */
  async deregisterSession(sessionId: number, options?: CallOptions): Promise<void> {
    await this.call('deregisterSession', [encodeNamed('uint32', sessionId, 'The session id')], options);
  }

  /** Describes a job, of which `localCount` processes run on this node. They read `info` with `get`. */
  async registerNspace(
    nspace: string,
    localCount: number,
    info?: Directives,
    options?: CallOptions,
  ): Promise<void> {
    const job = encodeRegistration(info);
    checkCanPrint(job, this.#directives);
    const count = encodeCount(localCount);
    if (this.#removals.has(checkNspace(nspace))) await this.#removals.get(nspace);
    await this.call('registerNspace', [nspace, count, job], options);
  }

  /** Forgets a job with its clients and data. Those that are still connected lose their connection. */
  async deregisterNspace(nspace: string, options?: CallOptions): Promise<void> {
    await this.#remove(nspace, this.call('deregisterNspace', [checkNspace(nspace)], options));
  }

  /** Lets a process connect, if it runs as `identity`. Register all of a job's local processes before starting the first. */
  async registerClient(proc: ProcLike, identity?: ClientIdentity, options?: CallOptions): Promise<void> {
    const { uid = process.geteuid!(), gid = process.getegid!() } = identity ?? {};
    const client = encodeProc(proc);
    const [user, group] = [encodeNamed('uint32', uid, 'uid'), encodeNamed('uint32', gid, 'gid')];
    if (this.#hasJobControl && user !== process.geteuid!()) refuseJobControlForOthers('registerClient');
    if (this.#removals.has(client[0])) await this.#removals.get(client[0]);
    await this.call('registerClient', [client, user, group], options);
  }

  /** Forgets a process that has ended. */
  async deregisterClient(proc: ProcLike, options?: CallOptions): Promise<void> {
    const client = encodeProc(proc);
    await this.#remove(client[0], this.call('deregisterClient', [client], options));
  }

  /** A removal first ends connections, and must not take a later registration with it. */
  async #remove(nspace: string, removal: Promise<unknown>): Promise<void> {
    const all = Promise.allSettled([this.#removals.get(nspace), removal]);
    this.#removals.set(nspace, all);
    void all.then(() => this.#removals.get(nspace) === all && this.#removals.delete(nspace));
    await removal;
  }

  /** Adds data that every job registered from now on can read. */
  async registerResources(info: Directives, options?: CallOptions): Promise<void> {
    await this.call('registerResources', [encodeRegistration(info)], options);
  }

  /** Removes what was registered under these keys. */
  async deregisterResources(info: Directives, options?: CallOptions): Promise<void> {
    await this.call('deregisterResources', [encodeDirectives(info)], options);
  }

  /** Says which attributes a handler honours, for those who ask with `PMIX_QUERY_ATTRIBUTE_SUPPORT`. */
  async registerAttributes(
    handler: keyof Handlers,
    attributes: readonly AttributeName[],
    options?: CallOptions,
  ): Promise<void> {
    const names = Array.from(checkList(attributes, 'attributes', 'attribute names'), (name) => {
      if (!isAttributeName(name)) throw unknownAttribute(String(name));
      return name;
    });
    await this.call('registerAttributes', [functionOf(handler), someOf(names, 'attributes')], options);
  }

  /** Tells the local clients of a new process set, with the event `PMIX_PROCESS_SET_DEFINE`. */
  async defineProcessSet(members: readonly ProcLike[], name: string, options?: CallOptions): Promise<void> {
    const procs = someOf(encodeProcs(members, 'members'), 'members');
    await this.#changeSets(this.call('defineProcessSet', [procs, checkKey(name, "A set's name")], options));
  }

  /** Tells the local clients that a set is gone, with the event `PMIX_PROCESS_SET_DELETE`. */
  async deleteProcessSet(name: string, options?: CallOptions): Promise<void> {
    await this.#changeSets(this.call('deleteProcessSet', [checkKey(name, "A set's name")], options));
  }

  /** Makes the value of `PMIX_NODE_MAP` from node names such as `'n1,n2'`. */
  async generateRegex(nodes: string, options?: CallOptions): Promise<Typed> {
    this.checkOpen('generateRegex');
    if (/(^|,)[a-z]{50}/i.test(checkNodeList(nodes)) && libraryHas('longNodeNameOverruns'))
      return typed('regex', Buffer.from(`raw:${nodes}\0`));
    return decodeTyped(await this.call('generateRegex', [nodes], options));
  }

  /** Makes the value of `PMIX_PROC_MAP` from each node's ranks, such as `'0,1;2,3'`. */
  async generatePpn(ranks: string, options?: CallOptions): Promise<Typed> {
    return decodeTyped(await this.call('generatePpn', [checkRankLists(ranks)], options));
  }

  /** Makes either map in the form of libpmix 7, which it needs. */
  async generateRegex2<Given extends string = never>(
    list: string,
    directives?: DirectivesOf<never, Given>,
    options?: CallOptions,
  ): Promise<Regex2> {
    const regex = await this.call(
      'generateRegex2',
      [checkNodeList(list), encodeDirectives(directives)],
      options,
    );
    return decodeStruct('regex2', regex);
  }

  /** The list that `generateRegex2` was given. Needs libpmix 7. */
  async parseRegex2<Given extends string = never>(
    regex: Regex2,
    directives?: DirectivesOf<never, Given>,
    options?: CallOptions,
  ): Promise<string> {
    const encoded = new Encoder().bare('regex2', regex, 'The regex');
    return this.call('parseRegex2', [encoded, encodeDirectives(directives)], options);
  }

  /** `env` with the variables by which this process finds the server. Start the process with the result. */
  async setupFork(
    proc: ProcLike,
    env: Readonly<Record<string, string | undefined>> = {},
    options?: CallOptions,
  ): Promise<Record<string, string>> {
    const variables = encodeEnv(new Encoder(), env, 'env');
    return decodeEnv(await this.call('setupFork', [encodeProc(proc), variables], options));
  }

  /** Asks libpmix's network and programming-model plugins what a job needs. Once, where it is launched from. */
  async setupApplication<Given extends string = never>(
    nspace: string,
    directives?: SetupApplicationDirectives<Given>,
    options?: CallOptions,
  ): Promise<Info> {
    return decodeInfo(
      await this.call('setupApplication', [checkNspace(nspace), encodeDirectives(directives)], options),
    );
  }

  /** Prepares this node with what `setupApplication` returned. */
  async setupLocalSupport(nspace: string, info?: Directives, options?: CallOptions): Promise<void> {
    await this.call('setupLocalSupport', [checkNspace(nspace), encodeDirectives(info)], options);
  }

  /** What libpmix's plugins know of this node's devices. */
  async collectInventory<Given extends string = never>(
    directives?: InventoryDirectives<Given>,
    options?: CallOptions,
  ): Promise<Info> {
    return decodeInfo(await this.call('collectInventory', [encodeDirectives(directives)], options));
  }

  /** Hands this server what `collectInventory` returned on a node. */
  async deliverInventory<Given extends string = never>(
    inventory: Directives,
    directives?: InventoryDirectives<Given>,
    options?: CallOptions,
  ): Promise<void> {
    await this.call('deliverInventory', [encodeDirectives(inventory), encodeDirectives(directives)], options);
  }

  /** The value of `PMIX_LOCALITY_STRING` for a process bound to these processors; null for none or all. */
  async generateLocalityString(cpuset: Cpuset, options?: CallOptions): Promise<string | null> {
    return this.call('generateLocalityString', [encodeCpuset(cpuset)], options);
  }

  /** The value of `PMIX_CPUSET` for a process bound to these processors. */
  async generateCpusetString(cpuset: Cpuset, options?: CallOptions): Promise<string> {
    return this.call('generateCpusetString', [encodeCpuset(cpuset)], options);
  }

  /** The processors that a text such as `'hwloc:0-3'` names. */
  async generateCpuset(text: string, options?: CallOptions): Promise<Cpuset> {
    const cpuset = await this.call('generateCpuset', [new Encoder().text(text, 'The cpuset')], options);
    return decodeStruct('cpuset', cpuset);
  }

  /** What a local process has committed, for another node's `directModex` handler. Waits for the commit. */
  async dmodexRequest(proc: ProcLike, options?: CallOptions): Promise<Uint8Array> {
    return this.call('dmodexRequest', [encodeProc(proc)], options);
  }

  /** The data of these processes' jobs, for another server to register as `PMIX_GROUP_JOB_INFO`. Needs libpmix 7. */
  async collectJobInfo(procs: readonly ProcLike[], options?: CallOptions): Promise<Uint8Array> {
    return this.call('collectJobInfo', [someOf(encodeProcs(procs), 'procs')], options);
  }

  /** Passes a process's output to the tools that pull it. */
  async iofDeliver<Given extends string = never>(
    source: ProcLike,
    channel: IofChannel,
    data: Uint8Array,
    directives?: IofDeliverDirectives<Given>,
    options?: CallOptions,
  ): Promise<void> {
    const info = encodeDirectives(directives);
    const bytes = new Encoder({ copyBytes: false }).bytes(data, 'The output');
    await this.call('iofDeliver', [encodeProc(source), encodeChannel(channel), bytes, info], options);
  }

  /** Asks a tool, or with null all of them, to pause or resume pushing input. Needs libpmix 7. */
  async iofFlowControl<Given extends string = never>(
    source: ProcLike | null,
    channel: IofChannel,
    paused: boolean,
    directives?: DirectivesOf<never, Given>,
    options?: CallOptions,
  ): Promise<void> {
    const flag = new Encoder().bare('bool', paused, 'paused');
    const [tool, info] = [source === null ? null : encodeProc(source), encodeDirectives(directives)];
    await this.call('iofFlowControl', [tool, encodeChannel(channel), flag, info], options);
  }

  async #changeSets(change: Promise<unknown>): Promise<void> {
    await change.catch((error: unknown) => {
      const isGarbage = libraryHas('setCallsReturnGarbage') && error instanceof PmixError;
      if (!isGarbage || error.code === 'PMIX_ERR_INIT') throw error;
    });
  }
}
