// Where each version of libpmix keeps the upcalls in its server module, and how it takes their answers.
import { statusTable } from '../core/generated/statuses.js';
import { library } from '../loader/index.js';
import type { Handlers } from '../server/handlers.js';
import { libraryMajor } from './version.js';

type Slot = keyof Handlers | null;

// The empty slots are the first form of client_connected, and listener, which libpmix never calls.
// prettier-ignore
const commonSlots: readonly Slot[] = [
  null, 'clientFinalized', 'abort', 'fence', 'directModex', 'publish', 'lookup', 'unpublish', 'spawn', 'connect',
  'disconnect', 'registerEvents', 'deregisterEvents', null, 'notifyEvent', 'query', 'toolConnected', 'log',
  'allocate', 'jobControl', 'monitor', 'getCredential', 'validateCredential', 'iofPull', 'pushStdin', 'group',
  'fabric', 'clientConnected',
];

/** libpmix 6.1 put second forms of tool_connected and log ahead of the slots that 5 and 6.0 had added. */
function moduleSlots(): readonly Slot[] {
  const major = libraryMajor();
  if (major < 5) return commonSlots;
  if (major === 5) return [...commonSlots, 'sessionControl'];
  const secondForms = /^\D*6\.0\./.test(library().version) ? [] : [null, null];
  return [...commonSlots, ...secondForms, 'sessionControl', 'resourceBlock'];
}

/** The addon's upcall for each slot of the loaded library's module; null where there is no handler. */
export function moduleTable(handled: (name: keyof Handlers) => boolean): Array<string | null> {
  return moduleSlots().map((name) => {
    if (!name || !handled(name)) return null;
    // libpmix 4 frees a client's event without waiting for the answer, which would then go to freed memory.
    if (name === 'notifyEvent' && libraryMajor() < 5) return 'notifyEventAtOnce';
    // Before 6 a tool that is refused, or has gone when it is accepted, crashes the server.
    if (name === 'toolConnected' && libraryMajor() < 6) return 'toolConnectedGuarded';
    // Before 7 a pull that is not granted at once is freed, and then answered.
    return name === 'iofPull' && libraryMajor() < 7 ? 'iofPullAtOnce' : name;
  });
}

/** Before 6 many callbacks queue the reply on the client's connection without a lock. */
export const answersNeedLibraryThread = (): boolean => libraryMajor() < 6;

/** Before 7 a lookup that is a partial success loses the values that were found. */
export const partialLookupStatus = (): number =>
  libraryMajor() < 7 ? statusTable.PMIX_SUCCESS : statusTable.PMIX_ERR_PARTIAL_SUCCESS;

/**
 * The handlers that libpmix mishandles the absence of: it frees the collective and leaves it on its list, or
 * leaves the other members waiting. They get one that refuses.
 */
export function indispensableHandlers(): Array<keyof Handlers> {
  const major = libraryMajor();
  return major >= 7 ? [] : major === 5 ? ['connect', 'disconnect', 'group'] : ['connect', 'disconnect'];
}
