import { infoFlags, ranks } from '../base/generated/constants.js';
import { statusTable } from '../base/generated/statuses.js';
import { native, type WireInfo, type WireProc, type WireValue } from '../binding/addon.js';
import { attributeNamed, type Attribute } from '../codec/attributes.js';
import { directive, split, without } from '../codec/directives.js';
import { encodeDirectives } from '../codec/encode.js';
import { eitherHas, libraryHas, prrteHas, serverHas, underPrrte } from '../quirks/index.js';
import { start, type Outcome } from '../runtime/calls.js';
import { losesResizedValues } from './ds21.js';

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

/**
 * Starts one get. libpmix 5.0.0 to 5.0.3 crash when it has to ask the server about a process for which another get
 * is waiting (test/upstream/shared-get.c). There it looks in the cache at once, and asks the server in its turn.
 */
export function startGet(
  proc: WireProc,
  { name, key }: Attribute,
  given: readonly WireInfo[],
): Promise<Outcome<WireValue | null>> {
  const info = libraryHas('refreshIsRefused') ? without(given, 'PMIX_GET_REFRESH_CACHE') : given;
  const owner = () => [proc];
  const operation = needsBlockingGet(proc, name, info) ? 'getBlocking' : 'get';
  if (!libraryHas('sharedGetIsFreedTwice') || directive(info, 'PMIX_OPTIONAL')) {
    return start(operation, [proc, key, info], owner);
  }
  const fromCache = [...without(info, 'PMIX_OPTIONAL'), ...encodeDirectives({ PMIX_OPTIONAL: true })];
  // libpmix asks for another job's attribute as if it were that of all its ranks.
  const coversJob = key.startsWith('pmix') && proc[0] !== process.env['PMIX_NAMESPACE'];
  return start<WireValue | null>(operation, [proc, key, fromCache], owner).then((cached) =>
    cached.status === statusTable.PMIX_ERR_NOT_FOUND
      ? start('getInTurn', [proc, key, without(info, 'PMIX_GET_REFRESH_CACHE'), coversJob], owner)
      : cached,
  );
}

/**
 * Has a client do without the store in shared memory where that is broken, unless the user has chosen one. Before 5.0.7 a get
 * for another job crashes in it, and before 5.0.3 a few groups fill it up, which aborts the server.
 */
export function chooseStore(): void {
  if (eitherHas('sharedStoreCrashes') && !process.env['PMIX_MCA_gds'])
    native.setVariable('PMIX_GDS_MODULE', 'hash');
}

/** Whether a get without a key can be trusted with a process's values. */
export const listsAllValues = (): boolean => !losesResizedValues();

/**
 * The directives of that get. The shared-memory store gives collected values only for the global scope, for which
 * libpmix 4 gives none. Neither gives what was fetched beside that store, as it is on one node.
 */
export const allCached = (): WireInfo[] =>
  encodeDirectives({
    PMIX_DATA_SCOPE: libraryHas('globalScopeListsNothing') ? undefined : 'PMIX_GLOBAL',
    PMIX_OPTIONAL: true,
  });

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
  !libraryHas('collectedHidesOwnPut') || directive(info, 'PMIX_DATA_SCOPE') !== undefined
    ? info
    : [...info, ...encodeDirectives({ PMIX_DATA_SCOPE: 'PMIX_INTERNAL' })];

const spansJobs = (procs: readonly WireProc[]) => procs.some(([nspace]) => nspace !== procs[0]![0]);

/**
 * Whether values from other nodes have to be fetched after a fence, which works only while their owners are
 * there. PRRTE 3 puts an empty block before a fence's data, at which libpmix stops reading. Under PRRTE 5
 * those of another job stay as they were.
 */
export const dropsCollectedData = (procs: readonly WireProc[]): boolean =>
  prrteHas('dropsCollectedData') || (underPrrte() && spansJobs(procs));

/**
 * Whether the members of a job have to fetch each other's values before other jobs ask for them. Before 7, a
 * server doubles its list of session attributes whenever they share a fetch, until it runs out of memory.
 */
export const jobsFetchApart = (procs: readonly WireProc[]): boolean =>
  underPrrte() && serverHas('sharedFetchDoublesSession') && spansJobs(procs);

/** When what fences collect grows, the shared-memory store of libpmix 7 can run out, which aborts the server. */
export const collectingCanOverflow = (): boolean =>
  underPrrte() && serverHas('collectingOverflowsStore') && /shmem/.test(process.env['PMIX_GDS_MODULE'] ?? '');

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
