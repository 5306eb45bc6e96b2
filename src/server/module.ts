// Where each version of libpmix keeps the upcalls in its server module, and how it takes their answers.
import { statusTable } from '../base/generated/statuses.js';
import { libraryHas } from '../quirks/index.js';
import type { LibpmixQuirk } from '../quirks/libpmix.js';
import type { Handlers } from './handlers.js';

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
  if (libraryHas('moduleLacksSessionControl')) return commonSlots;
  if (libraryHas('moduleLacksResourceBlock')) return [...commonSlots, 'sessionControl'];
  const secondForms = libraryHas('moduleLacksSecondForms') ? [] : [null, null];
  return [...commonSlots, ...secondForms, 'sessionControl', 'resourceBlock'];
}

/** The addon's forms of upcalls for the releases that have a fault. */
const workarounds: Partial<Record<keyof Handlers, { quirk: LibpmixQuirk; upcall: string }>> = {
  // A client's event is freed without waiting for the answer.
  notifyEvent: { quirk: 'freesEventUnanswered', upcall: 'notifyEventAtOnce' },
  // A tool that is refused, or has gone when it is accepted, crashes the server.
  toolConnected: { quirk: 'refusingToolCrashes', upcall: 'toolConnectedGuarded' },
  // A pull that is not granted at once is freed, and then answered.
  iofPull: { quirk: 'freesPullUnanswered', upcall: 'iofPullAtOnce' },
  // The server's own subscription is completed twice unless it is granted at once.
  registerEvents: { quirk: 'completesSubscriptionTwice', upcall: 'registerEventsAtOnce' },
  // An answer that comes after PMIX_TIMEOUT goes to freed memory.
  connect: { quirk: 'connectTimerOutlivesRequest', upcall: 'connectUntilTimeout' },
};

/** The addon's upcall for each slot of the loaded library's module; null where there is no handler. */
export function moduleTable(handled: (name: keyof Handlers) => boolean): Array<string | null> {
  return moduleSlots().map((name) => {
    if (!name || !handled(name)) return null;
    const workaround = workarounds[name];
    return workaround && libraryHas(workaround.quirk) ? workaround.upcall : name;
  });
}

/** Before 6.1 many callbacks queue the reply on the client's connection without a lock. */
export const answersNeedLibraryThread = (): boolean => libraryHas('answersAreNotThreadSafe');

/** Before 7 a lookup that is a partial success loses the values that were found. */
export const partialLookupStatus = (): number =>
  libraryHas('partialLookupLosesValues') ? statusTable.PMIX_SUCCESS : statusTable.PMIX_ERR_PARTIAL_SUCCESS;

/**
 * The handlers that libpmix mishandles the absence of: it frees the collective and leaves it on its list, or
 * leaves the other members waiting. They get one that refuses.
 */
export function indispensableHandlers(): Array<keyof Handlers> {
  return [
    ...(libraryHas('needsConnectHandlers') ? (['connect', 'disconnect'] as const) : []),
    ...(libraryHas('needsGroupHandler') ? (['group'] as const) : []),
  ];
}
