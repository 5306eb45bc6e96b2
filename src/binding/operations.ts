// Each operation of the addon, with its arguments and its result.
import { deferred } from '../base/deferred.js';
import { PmixError } from '../base/errors.js';
import type { WireProc } from '../base/proc.js';
import {
  native,
  type WireApp,
  type WireArray,
  type WireCpuset,
  type WireFabric,
  type WireInfo,
  type WirePublished,
  type WireQuery,
  type WireValue,
} from './addon.js';
import { queue } from './queue.js';

interface Traits {
  /** It usually ends within microseconds. */
  quick?: true;
  /** Its arguments go to the server as one message. */
  sent?: true;
  /** Other processes wait in it for this one. */
  collective?: true;
  /** libpmix can take the loss of the server for its success. */
  succeedsOnLoss?: true;
}

interface Operation<Args, Result> extends Traits {
  types?: [Args, Result];
}

const takes = <Args extends unknown[], Result = null>(traits: Traits = {}): Operation<Args, Result> => traits;
const [quick, sent, collective] = [true, true, true] as const;

type Entries = readonly WireInfo[];
type Procs = readonly WireProc[];
type Answer = WireInfo[] | null;
type Bytes = Uint8Array;
type Get = [proc: WireProc, key: string, Entries];
type Admission = [otherUsers: boolean, otherNodes: boolean];
/** Whose format to pack in, and whether a forked copy has to find out first if libpmix knows that. */
export type WirePeer = [peer: WireProc | null, trial: boolean];
export type Initialised = [self: WireProc, generation: number];
/** The addon's upcall for each slot of libpmix's server module, and where their requests go. */
export type WireModule = [target: number, upcalls: Array<string | null>, answersOnLibraryThread: boolean];

export type Sampler = [isGuarded: boolean, isFragile: boolean];

export const operations = {
  clientInit: takes<[Entries, allowSingleton: boolean], Initialised>(),
  serverInit: takes<[...WireModule, Entries, ...Admission, ...Sampler], Initialised>(),
  toolInit: takes<[Entries, overReleases: boolean, listens: boolean, ...Admission], Initialised>(),
  /** Keeps a client connected after its last handle. Unless `code` is 0, its exit sends that event. */
  stayUntilExit: takes<[code: number, self: WireProc, Entries]>(),
  release: takes<[mayStay: boolean]>(),
  /** Answers an event or an upcall, with the data that its callback takes. */
  reply: takes<[request: number, status: number, ...data: unknown[]]>(),
  /** Ends once the operations before it on the ordered thread have begun. */
  catchUp: takes<[]>(),
  /** Sleeps while a cell of shared memory has this value, until `announceChange` or the time is up. */
  awaitChange: takes<[cells: Int32Array, index: number, value: number, milliseconds: number]>(),

  put: takes<[scope: number, key: string, WireValue]>({ quick }),
  commit: takes<[]>({ quick, succeedsOnLoss: true }),
  fence: takes<[Procs, Entries]>({ quick, sent, collective }),
  get: takes<Get, WireValue | null>({ quick }),
  getAlone: takes<[...Get, isLent: boolean], WireValue | null>({ quick }),
  getBlocking: takes<Get, WireValue | null>({ quick }),
  getInTurn: takes<[...Get, coversJob: boolean], WireValue | null>(),
  getMany: takes<[Procs, places: number[], keys: string[], Entries], Array<WireValue | number>>({ quick }),
  getSelection: takes<[WireProc, keys: string[], Entries], Array<WireValue | null> | null>(),
  storeInternal: takes<[WireProc, key: string, WireValue]>(),

  notifyEvent: takes<[code: number, source: WireProc, range: number, Entries]>({ sent }),
  registerEventHandler: takes<[target: number, codes: number[], Entries], number>(),
  deregisterEventHandler: takes<[id: number]>(),

  abort: takes<[status: number, message: string, Procs | null]>({ sent, succeedsOnLoss: true }),
  connect: takes<[Procs, Entries]>({ sent, collective }),
  disconnect: takes<[Procs, Entries]>({ sent, collective }),
  groupConstruct: takes<[id: string, Procs | null, Entries], Answer>({ quick, sent, collective }),
  groupConstructBlocking: takes<[id: string, Procs | null, Entries], Answer>({ sent, collective }),
  guardFrees: takes<[]>(),
  groupDestruct: takes<[id: string, Entries]>({ quick, collective }),
  groupInvite: takes<[id: string, Procs, Entries], Answer>(),
  groupJoin: takes<[id: string, leader: WireProc, accepts: boolean, Entries], Answer>(),
  groupLeave: takes<[id: string, Entries]>({ sent }),

  spawn: takes<[Entries, WireApp[]], string>({ sent }),
  jobControl: takes<[Procs | null, Entries], Answer>({ sent }),
  queryInfo: takes<[readonly WireQuery[]], Answer>({ sent }),
  publish: takes<[Entries]>({ sent }),
  lookup: takes<[keys: string[], Entries], WirePublished[] | null>({ sent }),
  unpublish: takes<[keys: string[] | null, Entries]>({ sent }),
  allocationRequest: takes<[action: number, Entries], Answer>({ sent }),
  resourceBlock: takes<[action: number, name: string, units: unknown[], Entries]>({ sent }),
  sessionControl: takes<[id: number, Entries], Answer>({ sent }),
  log: takes<[data: Entries, Entries]>({ sent }),
  processMonitor: takes<[monitor: WireInfo, alarm: number, Entries], Answer>({ sent }),
  getCredential: takes<[Entries], [Bytes | null, Answer]>({ sent }),
  validateCredential: takes<[Bytes, Entries], Answer>({ sent }),
  resolvePeers: takes<[node: string | null, nspace: string], WireProc[]>(),
  resolveNodes: takes<[nspace: string], string | null>(),

  loadTopology: takes<[describe: boolean], unknown[] | null>(),
  getCpuset: takes<[envelope: number], WireCpuset>(),
  parseCpusetString: takes<[string], WireCpuset>(),
  getRelativeLocality: takes<[string, string], number>(),
  computeDistances: takes<[topology: unknown[] | null, WireCpuset, Entries], unknown[] | null>(),
  fabricRegister: takes<[Entries], WireFabric>({ sent }),
  fabricUpdate: takes<[index: number], WireFabric>(),
  fabricDeregister: takes<[index: number]>(),
  dataPack: takes<[...WirePeer, WireArray[]], Bytes>(),
  dataUnpack: takes<[...WirePeer, Bytes, types: number[], trial: boolean], unknown[][] | null>(),
  dataCompress: takes<[Bytes], Bytes | null>(),
  dataDecompress: takes<[Bytes], Bytes | null>(),

  toolAttachToServer: takes<[Entries], WireProc>(),
  toolDisconnect: takes<[WireProc | null]>(),
  toolHangUp: takes<[host: string, port: string]>(),
  toolSetServer: takes<[WireProc, Entries]>(),
  toolGetServers: takes<[], WireProc[] | null>(),
  toolIsConnected: takes<[], boolean>(),
  toolSetServerModule: takes<WireModule>(),
  iofPull: takes<[target: number, Procs, channels: number, Entries], number>(),
  iofDeregister: takes<[id: number]>(),
  iofDeregisterDefault: takes<[]>(),
  iofPush: takes<[Procs, Bytes, Entries]>(),

  registerSession: takes<[id: number, Entries]>(),
  deregisterSession: takes<[id: number]>(),
  registerNspace: takes<[nspace: string, localCount: number, Entries]>(),
  deregisterNspace: takes<[nspace: string]>(),
  registerClient: takes<[WireProc, uid: number, gid: number]>(),
  deregisterClient: takes<[WireProc]>(),
  registerResources: takes<[Entries]>(),
  deregisterResources: takes<[Entries]>(),
  registerAttributes: takes<[handler: string, attributes: string[]]>(),
  defineProcessSet: takes<[Procs, name: string]>(),
  deleteProcessSet: takes<[name: string]>(),
  generateRegex: takes<[nodes: string], WireValue>(),
  generatePpn: takes<[ranks: string], WireValue>(),
  generateRegex2: takes<[list: string, Entries], unknown[]>(),
  parseRegex2: takes<[regex: unknown[], Entries], string>(),
  setupFork: takes<[WireProc, env: string[]], string[]>(),
  setupApplication: takes<[nspace: string, Entries], Answer>(),
  setupLocalSupport: takes<[nspace: string, Entries]>(),
  collectInventory: takes<[Entries], Answer>(),
  deliverInventory: takes<[inventory: Entries, Entries]>(),
  generateLocalityString: takes<[WireCpuset], string | null>(),
  generateCpusetString: takes<[WireCpuset], string>(),
  generateCpuset: takes<[string], WireCpuset>(),
  dmodexRequest: takes<[WireProc], Bytes>(),
  collectJobInfo: takes<[Procs], Bytes>(),
  iofDeliver: takes<[source: WireProc, channel: number, Bytes, Entries]>(),
  iofFlowControl: takes<[source: WireProc | null, channel: number, paused: boolean, Entries]>(),
};

export type OperationName = keyof typeof operations;
export type ArgumentsOf<Name extends OperationName> = NonNullable<(typeof operations)[Name]['types']>[0];
export type ResultOf<Name extends OperationName> = NonNullable<(typeof operations)[Name]['types']>[1];

/** After a failure the payload is null, unless the operation has something to show for it. */
export interface Outcome<Payload = unknown> {
  status: number;
  payload: Payload;
}

/** Starts an operation. Its result comes for the returned target, at the earliest when the caller has returned. */
export function begin<Name extends OperationName>(name: Name, args: ArgumentsOf<Name>): number {
  const target = queue.newTarget();
  native.operations[name]!(target, ...args);
  return target;
}

/** Calls `settle` once with that result. Returns the function that ends the wait with a status instead. */
export function receive<Payload>(target: number, settle: (outcome: Outcome<Payload>) => void) {
  const receiver = (status: number, payload: Payload | null = null) => {
    if (queue.forget(target)) settle({ status, payload: payload! });
  };
  queue.listen(receiver, target);
  return receiver as (status: number) => void;
}

/** For what belongs to no runtime, such as init and finalize. The promise never rejects, nor keeps Node alive. */
export function start<Name extends OperationName>(name: Name, args: ArgumentsOf<Name>) {
  const { promise, resolve } = deferred<Outcome<ResultOf<Name>>>();
  receive(begin(name, args), resolve);
  return promise;
}

export function payloadOf<Payload>({ status, payload }: Outcome<Payload>, operation: string): Payload {
  if (status !== 0) throw new PmixError(status, { operation });
  return payload;
}
