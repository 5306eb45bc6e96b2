import { checkList } from '../base/checks.js';
import type { Deadline } from '../base/deadline.js';
import { hasCode } from '../base/errors.js';
import { ranks } from '../base/generated/constants.js';
import type { ProcLike } from '../base/proc.js';
import type { WireQuery } from '../binding/addon.js';
import { payloadOf, type Outcome } from '../binding/operations.js';
import {
  attributeKey,
  attributeOf,
  type AttributeName,
  type AttributeValue,
  type DirectiveObject,
  type Info,
} from '../codec/attributes.js';
import type { QueryQualifiers } from '../codec/call-directives.js';
import { decodeInfo } from '../codec/decode.js';
import { directive, split } from '../codec/directives.js';
import { encodeDirectives, Encoder } from '../codec/encode.js';
import { eitherHas, launcherHas, libraryHas, serverHas } from '../quirks/index.js';
import type { Preparations } from '../runtime/answers.js';
import type { Runtime } from '../runtime/runtime.js';
import { Gets } from './get.js';

/** Questions for the launcher, with the qualifiers that narrow them. */
export interface Query {
  keys: ReadonlyArray<AttributeName | `${string}.${string}`>;
  qualifiers?: QueryQualifiers | undefined;
}

export function encodeQueries(queries: unknown): WireQuery[] {
  const encoder = new Encoder();
  const list = checkList(queries, 'queryInfo', 'queries such as { keys, qualifiers }');
  if (list.length === 0) throw new TypeError('queryInfo takes at least one query');
  return Array.from(list, (query, index) => {
    const { keys, qualifiers = {} } = (query ?? {}) as Query;
    const names = checkList(keys, `queries[${index}].keys`, 'attribute names');
    if (names.length === 0) throw new TypeError(`queries[${index}].keys cannot be empty`);
    return [
      Array.from(names, (name) => attributeOf(name).key),
      encoder.directives(qualifiers, 'The qualifiers'),
    ];
  });
}

/** Keeps queries from a server that may be shutting down. */
export interface QueryGuard {
  /** Runs when a query's turn has come. The query waits for the result. */
  hold(deadline: Deadline): Promise<void> | undefined;
  noteRunningRank(pid: number): void;
}

/** Who asks a launcher. */
export interface Asker {
  readonly runtime: Runtime;
  queryGuard?(): QueryGuard | undefined;
}

/** Makes a request that the host answers at once, after `hold`. */
export function inAnswerTurn<T>(
  runtime: Runtime,
  deadline: Deadline,
  request: () => Promise<Outcome<T>>,
  how: Omit<Preparations, 'drain'>,
): Promise<Outcome<T>> {
  const drain = () => runtime.part(Gets).knownHere('node.pmix.no-such-job', 'PMIX_JOB_SIZE');
  return runtime.answers.ask(deadline, request, { drain, ...how });
}

/** Refuses a query that would hang or crash the server. */
function checkQuery([keys, qualifiers]: WireQuery, deadline: Deadline): void {
  const refuse = (detail: string) => deadline.error('PMIX_ERR_NOT_SUPPORTED', detail);
  const support = attributeKey('PMIX_QUERY_ATTRIBUTE_SUPPORT');
  if (launcherHas('queriesHang') && keys.some((key) => key !== support))
    throw refuse("A query can hang Open MPI 4's mpirun. Start the job with `pmix run` or prterun.");
  if (!keys.includes(support)) return;
  const remote = [
    'PMIX_HOST_ATTRIBUTES',
    'PMIX_HOST_FUNCTIONS',
    'PMIX_SERVER_ATTRIBUTES',
    'PMIX_SERVER_FUNCTIONS',
  ] as const;
  if (split(qualifiers, ...remote)[0].length > 0 && serverHas('supportQueryCrashes'))
    throw refuse('Asking what the server or host supports needs a server of PMIx 4.2.5 or later.');
  if (qualifiers.length > keys.length + 1 && eitherHas('supportQueryOverrunsKeys'))
    throw refuse('Before PMIx 5.0.7, a query about what is supported takes at most two qualifiers.');
}

/** The job and rank that a query is about. As in libpmix, the last qualifier for each counts. */
function subjectOf([, qualifiers]: WireQuery) {
  const subject: { nspace?: string | undefined; rank?: number | undefined } = {};
  for (const one of qualifiers) {
    const proc = directive([one], 'PMIX_PROCID');
    subject.nspace = proc?.nspace ?? directive([one], 'PMIX_NSPACE') ?? subject.nspace;
    subject.rank = proc?.rank ?? directive([one], 'PMIX_RANK') ?? subject.rank;
  }
  return subject;
}

/** Names both the job and the rank where libpmix would crash, or answer from its cache, with only one. */
function withWholeSubject(query: WireQuery, self: ProcLike, deadline: Deadline): WireQuery {
  const [keys, qualifiers] = query;
  const { nspace, rank } = subjectOf(query);
  const adding = (more: DirectiveObject): WireQuery => [keys, [...qualifiers, ...encodeDirectives(more)]];
  if (!nspace && rank !== undefined && eitherHas('queryNeedsJobOfRank'))
    return withWholeSubject(adding({ PMIX_NSPACE: self.nspace }), self, deadline);
  if (nspace !== self.nspace || !libraryHas('queryRepeatsLastAnswer')) return query;
  if (rank === undefined || rank === ranks.PMIX_RANK_UNDEF)
    return adding({ PMIX_RANK: ranks.PMIX_RANK_WILDCARD });
  if (rank !== self.rank || !keys.some((key) => key.startsWith('pmix.qry.'))) return query;
  const detail =
    'PMIx 4.2.5 to 5.0.6 answer a query about the calling process with an earlier answer. Ask about its job.';
  throw deadline.error('PMIX_ERR_NOT_SUPPORTED', detail);
}

export async function queryInfo(asker: Asker, given: WireQuery[], deadline: Deadline): Promise<Info> {
  const queries = given.map((query) => withWholeSubject(query, asker.runtime.self, deadline));
  for (const query of queries) checkQuery(query, deadline);
  const send = () => asker.runtime.calls.start('queryInfo', [queries]);
  const hold = () => asker.queryGuard?.()?.hold(deadline);
  const outcome = await inAnswerTurn(asker.runtime, deadline, send, { hold, isRepeatable: true });
  return decodeInfo(payloadOf(outcome, deadline.operation));
}

/** One answer, fresh from the launcher; undefined when it has none. */
export async function queryOne<Key extends AttributeName>(
  asker: Asker,
  deadline: Deadline,
  key: Key,
  qualifiers?: DirectiveObject,
): Promise<AttributeValue<Key> | undefined> {
  const queries = encodeQueries([
    { keys: [key], qualifiers: { ...qualifiers, PMIX_QUERY_REFRESH_CACHE: true } },
  ]);
  try {
    const info = await queryInfo(asker, queries, deadline);
    return (info[key] ?? info.PMIX_QUERY_RESULTS?.[key] ?? undefined) as AttributeValue<Key> | undefined;
  } catch (error) {
    if (hasCode(error, 'PMIX_ERR_NOT_FOUND')) return undefined;
    throw error;
  }
}

/** A launcher may give a list of one as its element. */
export const listIn = <T>(answer: T | readonly T[] | undefined): T[] => [answer ?? []].flat() as T[];
