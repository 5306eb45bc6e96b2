export type { ProcessSet, ProcessSetKind } from './catalog.js';
export type { Communicator, RootOptions } from './communicator.js';
export { ProcessGroup, type GroupComparison } from './process-group.js';
export { Session } from './session.js';
export type { ProcessSetChange, ProcessSetWatch, WatchOptions } from './watch.js';
