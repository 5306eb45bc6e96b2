import * as constants from './core/generated/constants.js';

export { Client, type InitOptions, type Scope } from './client/client.js';
export type { Gathered } from './client/allgather.js';
export type { Group, GroupMethod } from './client/group.js';
export { supports, type OptionalCall } from './compat/support.js';
export type { App } from './core/apps.js';
export {
  attributeKey,
  attributeName,
  type AttributeInput,
  type AttributeName,
  type AttributeValue,
  type DirectiveObject,
  type DirectivePairs,
  type Directives,
  type Info,
} from './core/attributes.js';
export { pendingCalls, type CallOptions } from './core/calls.js';
export { typedEntries } from './core/decode.js';
export { PmixError, type PmixErrorOptions } from './core/errors.js';
export type {
  EventCodes,
  EventHandler,
  EventStream,
  EventStreamOptions,
  PmixEvent,
  Subscription,
} from './core/events.js';
export type { BindEnvelope, Fabric } from './core/hardware.js';
export type { PackOptions, Unpacked } from './core/packing.js';
export type { Published } from './core/publish.js';
export type { Credential } from './core/services.js';
export { Proc, type ProcLike } from './core/proc.js';
export type { Query } from './core/queries.js';
export type { NotifyOptions, Range } from './core/role.js';
export { statusName, statusNumber, type Status, type StatusName } from './core/statuses.js';
export type * from './core/structs.js';
export {
  qualifier,
  required,
  Typed,
  typed,
  type Flagged,
  type Input,
  type TypeName,
  type Value,
} from './core/values.js';
export { library, type Library, type LibrarySource } from './loader/index.js';
export type { Handler, Handlers } from './server/handlers.js';
export type * from './server/requests.js';
export { Server, type ClientIdentity } from './server/server.js';
export type { LocalServer, ServerInfo } from './tool/discover.js';
export type { JobInfo, ProcessInfo, ProcessState } from './tool/inspect.js';
export type { JobResult } from './tool/job-events.js';
export type { SpawnedJob } from './tool/job.js';
export type { AttachTarget } from './tool/locate.js';
export type { OutputChannel, OutputChunk, OutputOptions, OutputStream } from './tool/output.js';
export { Tool, type DiscoverOptions } from './tool/tool.js';

// The encoder reads these very tables.
Object.values(constants).forEach(Object.freeze);
export { constants };
