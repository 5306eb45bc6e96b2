import { attributeNamed } from '../core/attributes.js';
import { directive, split } from '../core/directives.js';
import { encodeDirectives } from '../core/encode.js';
import { infoFlags, ranks } from '../core/generated/constants.js';
import type { WireInfo, WireProc } from '../native.js';
import { losesResizedValues } from './ds21.js';
import { libraryMajor, serverMajor, underPrrte } from './version.js';

/**
 * Whether a get has to use the blocking call. On libpmix 5 and 6 the other crashes on the questions that
 * the library answers by itself, and everywhere it blocks its caller while it refreshes the cache.
 */
export function needsBlockingGet(proc: WireProc | null, name: string, info: readonly WireInfo[]): boolean {
  return (
    !proc ||
    proc[1] === ranks.PMIX_RANK_INVALID ||
    name === 'PMIX_VERSION_NUMERIC' ||
    name === 'PMIX_PROCID' ||
    directive(info, 'PMIX_GET_REFRESH_CACHE') !== undefined ||
    info.some(([, flags]) => flags & infoFlags.PMIX_INFO_QUALIFIER)
  );
}

/** Whether a get without a key can be trusted with a process's values. */
export const listsAllValues = (): boolean => !losesResizedValues();

/**
 * The directives of that get. The shared-memory store gives collected values only for the global scope, for which
 * libpmix 4 gives none. Neither gives what was fetched beside that store, as it is on one node.
 */
export const allCached = (): WireInfo[] =>
  encodeDirectives({ PMIX_DATA_SCOPE: libraryMajor() > 4 ? 'PMIX_GLOBAL' : undefined, PMIX_OPTIONAL: true });

/** libpmix honours PMIX_SESSION_INFO only as the first directive. */
export function inGetOrder(info: WireInfo[]): WireInfo[] {
  if (info.length < 2 || info[0]![0] === attributeNamed('PMIX_SESSION_INFO').key) return info;
  return split(info, 'PMIX_SESSION_INFO').flat();
}

/**
 * A client keeps what it has fetched, and with the shared-memory store PMIX_GET_REFRESH_CACHE leaves that copy
 * as it is. A get that names a scope misses the copy, asks the server, and replaces it.
 */
export const pastTheCache = (scope: 'PMIX_LOCAL' | 'PMIX_REMOTE'): WireInfo[] =>
  encodeDirectives({ PMIX_DATA_SCOPE: scope, PMIX_IMMEDIATE: true });

/** From 6 on, what a fence has collected across nodes hides what this process itself has put since. */
export const fromOwnStore = (info: WireInfo[]): WireInfo[] =>
  libraryMajor() < 6 || directive(info, 'PMIX_DATA_SCOPE') !== undefined
    ? info
    : [...info, ...encodeDirectives({ PMIX_DATA_SCOPE: 'PMIX_INTERNAL' })];

const spansJobs = (procs: readonly WireProc[]) => procs.some(([nspace]) => nspace !== procs[0]![0]);

/**
 * Whether values from other nodes have to be fetched after a fence, which works only while their owners are
 * there. PRRTE 3 puts an empty block before a fence's data, at which libpmix stops reading. Under PRRTE 5
 * those of another job stay as they were.
 */
export const dropsCollectedData = (procs: readonly WireProc[]): boolean =>
  underPrrte() && (serverMajor() < 6 || spansJobs(procs));

/**
 * Whether the members of a job have to fetch each other's values before other jobs ask for them. Before 7, a
 * server doubles its list of session attributes whenever they share a fetch, until it runs out of memory.
 */
export const jobsFetchApart = (procs: readonly WireProc[]): boolean =>
  underPrrte() && serverMajor() < 7 && spansJobs(procs);

/** When what fences collect grows, the shared-memory store of libpmix 7 can run out, which aborts the server. */
export const collectingCanOverflow = (): boolean =>
  underPrrte() && serverMajor() >= 6 && /shmem/.test(process.env['PMIX_GDS_MODULE'] ?? '');

/** The directives with which a value that was put again may be seen, cheapest first. */
export function* waysToRead(): Generator<WireInfo[]> {
  yield [];
  yield pastTheCache('PMIX_REMOTE');
  // What a fence or a construct has collected hides a neighbour's later value from every other scope.
  yield pastTheCache('PMIX_LOCAL');
  // Only with a scope does the request reach the server, which then asks the other node again.
  if (underPrrte()) yield encodeDirectives({ PMIX_GET_REFRESH_CACHE: true, PMIX_DATA_SCOPE: 'PMIX_REMOTE' });
  yield encodeDirectives({ PMIX_GET_REFRESH_CACHE: true });
}
