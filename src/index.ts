import * as constants from './base/generated/constants.js';

export { Client, type InitOptions, type Scope } from './client/client.js';
export type { Gathered } from './client/allgather.js';
export type { Group, GroupMethod } from './client/group.js';
export { supports, type OptionalCall } from './quirks/support.js';
export type { App } from './codec/apps.js';
export {
  attributeKey,
  attributeName,
  type AttributeInput,
  type AttributeName,
  type AttributeValue,
  type CheckedKey,
  type Directive,
  type DirectiveObject,
  type DirectivePairs,
  type Directives,
  type DirectivesOf,
  type Info,
  type ValueOfKey,
} from './codec/attributes.js';
export type * from './codec/call-directives.js';
export type { Attributes } from './codec/attribute-types.js';
export { pendingCalls } from './runtime/waits.js';
export type { CallOptions } from './base/deadline.js';
export { allValues, typedEntries } from './codec/decode.js';
export { PmixError, type PmixErrorOptions } from './base/errors.js';
export type {
  EventCodes,
  EventHandler,
  EventStream,
  EventStreamOptions,
  PmixEvent,
  Subscription,
} from './role/events.js';
export type { BindEnvelope, Fabric } from './role/hardware.js';
export type { PackOptions, Unpacked } from './role/packing.js';
export type { Published } from './role/publish.js';
export type { Credential } from './role/services.js';
export { Proc, type ProcLike } from './base/proc.js';
export type { Query } from './role/queries.js';
export type { NotifyOptions, Range, Role } from './role/role.js';
export { statusName, statusNumber, type Status, type StatusName } from './base/statuses.js';
export type * from './codec/structs.js';
export {
  qualifier,
  required,
  Typed,
  typed,
  type Flagged,
  type Input,
  type TypeName,
  type Value,
} from './codec/values.js';
export { library, type Library } from './binding/loader.js';
export type { LibrarySource } from './binding/candidates.js';
export type { Handler, Handlers } from './server/handlers.js';
export type * from './server/handlers.js';
export { Server, type ClientIdentity } from './server/server.js';
export type { LocalServer, ServerInfo } from './tool/discover.js';
export type { JobInfo, ProcessInfo, ProcessState } from './role/inspect.js';
export type { JobResult } from './role/job-events.js';
export type { Stack } from './probe/stacks.js';
export type { AttachedJob, SpawnedJob } from './tool/job.js';
export type { Observer, ProcessUsage, StackOptions } from './tool/observer.js';
export type { AttachTarget } from './tool/locate.js';
export type { OutputChannel, OutputChunk, OutputOptions, OutputStream } from './tool/output.js';
export { Tool, type DiscoverOptions } from './tool/tool.js';

// The encoder reads these very tables.
Object.values(constants).forEach(Object.freeze);
export { constants };
