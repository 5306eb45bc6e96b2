import type { Proc } from '../base/proc.js';
import type { Directives, Info } from '../codec/attributes.js';
import type { Typed } from '../codec/values.js';

/** An output or input stream of a process. */
export type IofChannel = 'stdin' | 'stdout' | 'stderr' | 'stddiag';

/** The directives of a request, or of one of its parts. */
export interface WithDirectives {
  /** The caller's directives, by attribute name. Of a repeated one, the last. */
  readonly directives: Info;
  /** The same in order, with repeats, C types and `required` marks, ready to be passed on. */
  readonly rawDirectives: ReadonlyArray<readonly [string, Typed]>;
}

/** A request from one client or tool. */
export interface ClientRequest extends WithDirectives {
  readonly proc: Proc;
}

/** A request that libpmix raises once all local members have called. */
export interface CollectiveRequest extends WithDirectives {
  readonly procs: readonly Proc[];
}

/** See `Handlers.abort`. */
export interface AbortRequest extends ClientRequest {
  readonly status: number;
  readonly message: string;
  /** Never empty: a caller that names nobody means its own job. */
  readonly targets: readonly Proc[];
}

/** See `Handlers.fence`. */
export interface FenceRequest extends CollectiveRequest {
  /** This node's contribution, opaque. */
  readonly data: Uint8Array;
}

/** See `Handlers.directModex`. */
export interface DirectModexRequest extends WithDirectives {
  /** Whose data is wanted. */
  readonly target: Proc;
}

/** See `Handlers.publish`. */
export interface PublishRequest extends ClientRequest {
  /** The values keep their C types, so a lookup can return them as they came. */
  readonly data: ReadonlyArray<readonly [key: string, value: Typed]>;
}

/** See `Handlers.lookup`. */
export interface LookupRequest extends ClientRequest {
  readonly keys: readonly string[];
}

/** One answer to a lookup. */
export interface PublishedValue {
  /** Who published it. */
  readonly proc: Proc;
  readonly key: string;
  readonly value: unknown;
}

/** See `Handlers.unpublish`. */
export interface UnpublishRequest extends ClientRequest {
  /** Empty for everything that the caller has published. */
  readonly keys: readonly string[];
}

/** One application of a job to be spawned. */
export interface SpawnApp extends WithDirectives {
  readonly command: string;
  /** Without the program's own name. */
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly cwd: string | undefined;
  readonly count: number;
}

/** See `Handlers.spawn`. */
export interface SpawnRequest extends ClientRequest {
  readonly apps: readonly SpawnApp[];
}

/** See `Handlers.deregisterEvents`. */
export interface DeregisterEventsRequest {
  readonly codes: readonly number[];
}

/** See `Handlers.registerEvents`. */
export interface RegisterEventsRequest extends DeregisterEventsRequest, WithDirectives {}

/** See `Handlers.notifyEvent`. */
export interface NotifyEventRequest extends WithDirectives {
  readonly status: number;
  readonly source: Proc;
  /** One of `ranges`. */
  readonly range: number;
}

/** One query of a `QueryRequest`. */
export interface ReceivedQuery {
  /** Attribute names, such as `PMIX_QUERY_NAMESPACES`. */
  readonly keys: readonly string[];
  readonly qualifiers: Info;
}

/** See `Handlers.query`. */
export interface QueryRequest {
  /** The server itself where libpmix does not pass on who asked. */
  readonly proc: Proc;
  readonly queries: readonly ReceivedQuery[];
}

/**
 * See `Handlers.toolConnected`. The directives have `PMIX_NSPACE` if the tool has a name, and `PMIX_USERID` as the
 * kernel gives it, unless the tool is on another node.
 */
export type ToolRequest = WithDirectives;

/** See `Handlers.log`. */
export interface LogRequest extends ClientRequest {
  readonly data: Info;
}

/** See `Handlers.allocate`. */
export interface AllocateRequest extends ClientRequest {
  /** One of `allocDirectives`. */
  readonly action: number;
}

/** See `Handlers.jobControl`. */
export interface JobControlRequest extends ClientRequest {
  /** Empty when the caller named nobody. */
  readonly targets: readonly Proc[];
}

/** See `Handlers.monitor`. */
export interface MonitorRequest extends ClientRequest {
  /** The one attribute that says what to watch. */
  readonly monitor: Info;
  /** The event to raise when the watch fails. */
  readonly status: number;
}

/** See `Handlers.getCredential`. */
export interface CredentialResult {
  readonly credential: Uint8Array;
  readonly info?: Directives;
}

/** See `Handlers.validateCredential`. */
export interface ValidateCredentialRequest extends ClientRequest {
  readonly credential: Uint8Array;
}

/** See `Handlers.iofPull`. The directives have `PMIX_IOF_STOP` when a pull ends. */
export interface IofPullRequest extends WithDirectives {
  readonly sources: readonly Proc[];
  readonly channels: readonly IofChannel[];
}

/** See `Handlers.pushStdin`. */
export interface PushStdinRequest extends ClientRequest {
  readonly targets: readonly Proc[];
  /** Empty at the end of the input. */
  readonly data: Uint8Array;
}

/**
 * See `Handlers.group`. An ordinary construct is one request for all local members. A bootstrap is one
 * request for each participant: a leader has `PMIX_GROUP_BOOTSTRAP`, an added member has no `procs`.
 * Keep them waiting until the group is complete and then give all the same result; the first one counts.
 */
export interface GroupRequest extends CollectiveRequest {
  readonly operation: 'construct' | 'destruct' | 'cancel';
  readonly id: string;
  /** What the local members share with the group, opaque. Only a host with several nodes needs it. */
  readonly contribution: Uint8Array;
}

/** A constructed group. The server hands the members each other's local CIDs, endpoints and job data. */
export interface GroupResult {
  /** In group order. By default the request's `procs`. */
  readonly members?: readonly Proc[];
  readonly contextId?: bigint | number;
  /** The contributions of the requests on other nodes. */
  readonly contributions?: readonly Uint8Array[];
}

/** See `Handlers.fabric`. */
export interface FabricRequest extends ClientRequest {
  readonly operation: 'request' | 'update';
}

/** See `Handlers.sessionControl`. */
export interface SessionControlRequest extends ClientRequest {
  readonly sessionId: number;
}

/** See `Handlers.resourceBlock`. */
export interface ResourceBlockRequest extends ClientRequest {
  /** One of `resourceBlockDirectives`. */
  readonly action: number;
  readonly name: string;
  readonly units: ReadonlyArray<{ readonly type: number; readonly count: number }>;
}

/** Answers one request, at once or later. Throw a `PmixError` to give the caller its status. */
export type Handler<Request, Result = void> = (request: Request) => Result | Promise<Result>;

/** What a host does for its clients and tools. libpmix treats a missing handler as unsupported. */
export interface Handlers {
  /** A registered client has initialised. */
  clientConnected?: Handler<ClientRequest>;
  /** A client or tool has finalized, and waits for the answer. */
  clientFinalized?: Handler<ClientRequest>;
  /** A client asks for processes to be ended. */
  abort?: Handler<AbortRequest>;
  /** Every local member has entered a fence. Return the `data` of all nodes, joined; nothing means this node's. */
  fence?: Handler<FenceRequest, Uint8Array | void>;
  /** A client wants a remote process's data. Return what `dmodexRequest` gives on that process's server. */
  directModex?: Handler<DirectModexRequest, Uint8Array | void>;
  /** Store values for `lookup`. */
  publish?: Handler<PublishRequest>;
  /** Return the published values that were found. None gives the caller `PMIX_ERR_NOT_FOUND`. */
  lookup?: Handler<LookupRequest, readonly PublishedValue[]>;
  /** Remove published values. */
  unpublish?: Handler<UnpublishRequest>;
  /** Start a job, and return its namespace. */
  spawn?: Handler<SpawnRequest, string>;
  /** Every local member has called connect. */
  connect?: Handler<CollectiveRequest>;
  /** Every local member has called disconnect. */
  disconnect?: Handler<CollectiveRequest>;
  /** Somebody now listens for these system events. */
  registerEvents?: Handler<RegisterEventsRequest>;
  /** Nobody listens for these system events any more. */
  deregisterEvents?: Handler<DeregisterEventsRequest>;
  /** An event that libpmix has delivered locally may have to go to other nodes. */
  notifyEvent?: Handler<NotifyEventRequest>;
  /** Return an answer for each key that the host knows. None gives the caller `PMIX_ERR_NOT_FOUND`. */
  query?: Handler<QueryRequest, Directives | void>;
  /** A tool wants to attach. Return its name, or throw to refuse it. */
  toolConnected?: Handler<ToolRequest, Proc>;
  /** Write a log entry that libpmix could not write itself. */
  log?: Handler<LogRequest>;
  /** Change an allocation. */
  allocate?: Handler<AllocateRequest, Directives | void>;
  /** Signal, pause, end or otherwise control processes. */
  jobControl?: Handler<JobControlRequest, Directives | void>;
  /** Watch a process. From libpmix 6.1, return the samples of other nodes: libpmix adds this node's. */
  monitor?: Handler<MonitorRequest, Directives | void>;
  /** Issue a credential. */
  getCredential?: Handler<ClientRequest, CredentialResult>;
  /** Return what a credential proves, or throw if it is not valid. */
  validateCredential?: Handler<ValidateCredentialRequest, Directives | void>;
  /** A tool starts or stops pulling output, which libpmix forwards from `iofDeliver`. */
  iofPull?: Handler<IofPullRequest>;
  /** Write to the standard input of processes. */
  pushStdin?: Handler<PushStdinRequest>;
  /** Construct or destruct a group. */
  group?: Handler<GroupRequest, GroupResult | void>;
  /** Describe a fabric. */
  fabric?: Handler<FabricRequest, Directives | void>;
  /** Create, change or end a session. Needs libpmix 6. */
  sessionControl?: Handler<SessionControlRequest, Directives | void>;
  /** Define, change or delete a resource block. Needs libpmix 6. */
  resourceBlock?: Handler<ResourceBlockRequest>;
}
