// The calls that only newer versions of libpmix have. Older ones lack them, refuse them or crash in them.
import { PmixError } from '../core/errors.js';
import { show } from '../core/show.js';
import { library } from '../loader/index.js';
import { libraryMajor } from './version.js';

const firstVersions = {
  // libpmix 6 has the function, but packs the data into a buffer that it then discards.
  collectJobInfo: 7,
  deregisterSession: 7,
  generateRegex2: 7,
  groupLeave: 7,
  iofFlowControl: 7,
  parseRegex2: 7,
  registerSession: 7,
  resourceBlock: 6,
  sessionControl: 6,
  setServerModule: 5,
} as const;

/** A call that not every supported libpmix has. All other calls work from 4.2 on. */
export type OptionalCall = keyof typeof firstVersions;

/** Whether the loaded libpmix has this call. The launcher may still refuse it. Like `library`, it loads libpmix. */
export function supports(call: OptionalCall): boolean {
  if (typeof call !== 'string' || !Object.hasOwn(firstVersions, call)) {
    throw new TypeError(`supports takes one of ${Object.keys(firstVersions).join(', ')}; got ${show(call)}`);
  }
  library();
  return libraryMajor() >= firstVersions[call];
}

export function needsVersion(major: number, what: string, operation?: string, advice = ''): PmixError {
  const detail = `${what} needs libpmix ${major} or later, and ${library().path} is libpmix ${libraryMajor()}.`;
  return new PmixError('PMIX_ERR_NOT_SUPPORTED', { operation, detail: `${detail} ${advice}`.trim() });
}

export function requireCall(call: OptionalCall): void {
  if (!supports(call)) throw needsVersion(firstVersions[call], 'It', call);
}
