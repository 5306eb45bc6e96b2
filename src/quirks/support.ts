// The calls that only newer versions of libpmix have. Older ones lack them, refuse them or crash in them.
import { PmixError } from '../base/errors.js';
import { showRelease } from '../base/release.js';
import { show } from '../base/show.js';
import { library } from '../binding/loader.js';
import { libraryHas, libraryRelease } from './index.js';
import { libpmix, type LibpmixQuirk } from './libpmix.js';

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

export function requireCall(call: OptionalCall): void {
  if (!supports(call)) throw needsVersion(quirksByCall[call], 'It', call);
}
