import type { Proc } from '../base/proc.js';
import type { Directives } from '../codec/attributes.js';
import type {
  AbortRequest,
  AllocateRequest,
  ClientRequest,
  CollectiveRequest,
  CredentialResult,
  DeregisterEventsRequest,
  DirectModexRequest,
  FabricRequest,
  FenceRequest,
  GroupRequest,
  GroupResult,
  IofPullRequest,
  JobControlRequest,
  LogRequest,
  LookupRequest,
  MonitorRequest,
  NotifyEventRequest,
  PublishedValue,
  PublishRequest,
  PushStdinRequest,
  QueryRequest,
  RegisterEventsRequest,
  ResourceBlockRequest,
  SessionControlRequest,
  SpawnRequest,
  ToolRequest,
  UnpublishRequest,
  ValidateCredentialRequest,
} from './requests.js';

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
  /** Watch a process. */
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
