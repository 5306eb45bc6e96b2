// What a version of libpmix rules out, and the refusals that say so.
import { PmixError } from '../base/errors.js';
import { show } from '../base/show.js';
import { native, type RoleName } from '../binding/addon.js';
import { library, libraryRelease } from '../binding/loader.js';
import type { OperationName } from '../binding/operations.js';
import { majorOf, showRelease } from '../binding/release.js';
import { libraryHas, serverRelease } from './index.js';
import { libpmix, shareGroupMessages, type LibpmixQuirk } from './libpmix.js';
import type { Peer } from './table.js';

const quirksByCall = {
  collectJobInfo: 'lacksCollectJobInfo',
  deregisterSession: 'lacksSessions',
  generateRegex2: 'lacksRegex2',
  groupLeave: 'lacksGroupLeave',
  iofFlowControl: 'lacksFlowControl',
  parseRegex2: 'lacksRegex2',
  registerSession: 'lacksSessions',
  resourceBlock: 'lacksResourceBlock',
  sessionControl: 'lacksSessionControl',
  setServerModule: 'lacksSetServerModule',
} as const;

/** A call that not every supported libpmix has. All other calls work from 4.2 on. */
export type OptionalCall = keyof typeof quirksByCall;

/** Whether the loaded libpmix has this call. The launcher may still refuse it. Like `library`, it loads libpmix. */
export function supports(call: OptionalCall): boolean {
  if (typeof call !== 'string' || !Object.hasOwn(quirksByCall, call)) {
    throw new TypeError(`supports takes one of ${Object.keys(quirksByCall).join(', ')}; got ${show(call)}`);
  }
  library();
  return !libraryHas(quirksByCall[call]);
}

/** The refusal of something that the loaded library's quirk rules out. */
export function needsVersion(quirk: LibpmixQuirk, what: string, operation?: string, advice = ''): PmixError {
  const release = libraryRelease();
  const detail = `${what} needs libpmix ${libpmix.mendedIn(release, quirk)} or later, and ${library().path} is libpmix ${showRelease(release)}.`;
  return new PmixError('PMIX_ERR_NOT_SUPPORTED', { operation, detail: `${detail} ${advice}`.trim() });
}

/** Refuses a call that the loaded library lacks. */
export function requireCall(call: OptionalCall | OperationName): void {
  const quirk = (quirksByCall as Partial<Record<string, LibpmixQuirk>>)[call];
  if (quirk && libraryHas(quirk)) throw needsVersion(quirk, 'It', call);
}

/** Which versions a quirk of the library or the server leaves, in words; undefined where neither has it. */
export function versionsWithout(quirk: LibpmixQuirk): { needed: string; found: string } | undefined {
  const release = [libraryRelease(), serverRelease()].find((one) => libpmix.has(one, quirk));
  if (release === undefined) return undefined;
  const mended = libpmix.mendedIn(release, quirk);
  const needed = mended ? `${mended} or later` : `before ${libpmix.quirks[quirk].in[0]![0]}`;
  return { needed, found: showRelease(release) };
}

export function checkGroupsWork(operation: string): void {
  const [own, theirs] = [libraryRelease(), serverRelease()];
  if (shareGroupMessages(own, theirs)) return;
  const detail =
    `Groups do not work between libpmix ${showRelease(own)} (${library().path}) and a PMIx ${showRelease(theirs)} server. ` +
    "Set NODE_PMIX_LIBRARY to the launcher's own libpmix.";
  throw new PmixError('PMIX_ERR_NOT_SUPPORTED', { operation, detail });
}

/** Refuses to start a role again where libpmix would crash or hang. */
export function checkRestart(role: RoleName, operation: string): void {
  const [active, finalized] = native.roleStatus();
  if (role === 'client' || role === active || !finalized.includes(role) || !libraryHas('onlyClientRestarts'))
    return;
  const detail = `libpmix ${showRelease(libraryRelease())} cannot be a ${role} twice in one process. Use a new process.`;
  throw new PmixError('PMIX_ERR_NOT_SUPPORTED', { operation, detail });
}

/** How the server's libpmix differs from the loaded one. */
export function versionGap(server?: Peer): 'major' | 'minor' | undefined {
  const [own, theirs] = [libraryRelease(), serverRelease(server)];
  return own === theirs ? undefined : majorOf(own) === majorOf(theirs) ? 'minor' : 'major';
}
