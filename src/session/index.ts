export type { ProcessSet, ProcessSetKind } from './catalog.js';
export type { Communicator, JoinOptions, MeetingPlace, SpawnOptions } from './communicator.js';
export type { Computing, ReceiveOptions, Reduced, Reducible, RootOptions, SendOptions } from './computing.js';
export type { ReceivedMessage } from './messaging/inbox.js';
export type { Operator } from './messaging/reductions.js';
export type { TypedArray } from './messaging/values.js';
export { ProcessGroup, type GroupComparison } from './process-group.js';
export { Session } from './session.js';
export type { ProcessSetChange, ProcessSetWatch, WatchOptions } from './watch.js';
