// Where each version of libpmix keeps the upcalls in its server module.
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

function moduleSlots(): readonly Slot[] {
  if (libraryHas('moduleLacksSessionControl')) return commonSlots;
  if (libraryHas('moduleLacksResourceBlock')) return [...commonSlots, 'sessionControl'];
  const secondForms = libraryHas('moduleLacksSecondForms') ? [] : [null, null];
  return [...commonSlots, ...secondForms, 'sessionControl', 'resourceBlock'];
}

/** The addon's forms of upcalls for the releases that have a fault. */
const workarounds: Partial<Record<keyof Handlers, { quirk: LibpmixQuirk; upcall: string }>> = {
  notifyEvent: { quirk: 'freesEventUnanswered', upcall: 'notifyEventAtOnce' },
  toolConnected: { quirk: 'refusingToolCrashes', upcall: 'toolConnectedGuarded' },
  iofPull: { quirk: 'freesPullUnanswered', upcall: 'iofPullAtOnce' },
  registerEvents: { quirk: 'completesSubscriptionTwice', upcall: 'registerEventsAtOnce' },
  connect: { quirk: 'connectTimerOutlivesRequest', upcall: 'connectUntilTimeout' },
};

/** The addon's upcall for each slot of the loaded library's module; null where there is no handler. */
export function moduleTable(given: Iterable<keyof Handlers>): Array<string | null> {
  const handled = [...given, ...indispensableHandlers()];
  return moduleSlots().map((name) => {
    if (!name || !handled.includes(name)) return null;
    const workaround = workarounds[name];
    return workaround && libraryHas(workaround.quirk) ? workaround.upcall : name;
  });
}

/** The handlers that libpmix cannot do without. They get one that refuses. */
function indispensableHandlers(): Array<keyof Handlers> {
  return [
    ...(libraryHas('needsConnectHandlers') ? (['connect', 'disconnect'] as const) : []),
    ...(libraryHas('needsGroupHandler') ? (['group'] as const) : []),
  ];
}
