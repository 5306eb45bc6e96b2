// Where libpmix needs help with the calls of src/core/services.ts.
import { hostname } from 'node:os';
import { promisify } from 'node:util';
import { deflate } from 'node:zlib';
import { PmixError } from '../base/errors.js';
import { statusTable } from '../base/generated/statuses.js';
import { decodeProc, type Proc } from '../base/proc.js';
import { native, type WireInfo, type WireProc } from '../binding/addon.js';
import { attributeKey } from '../codec/attributes.js';
import { split, without } from '../codec/directives.js';
import { eitherHas, libraryHas, serverHas } from '../quirks/index.js';
import { queriesHang } from '../quirks/open-mpi.js';
import { needsVersion } from '../quirks/support.js';
import type { WireFabric } from '../role/hardware.js';
import { call, start, waitFor, type Outcome, type Wait } from '../runtime/calls.js';

/** Before 5.0.7 libpmix finds no processes unless the node is named, and waits two seconds for a node that has none. */
export async function resolvePeers(node: string | null, nspace: string, wait: Wait): Promise<Proc[]> {
  const name =
    node ?? (libraryHas('peersNeedNodeName') ? (process.env['PMIX_HOSTNAME'] ?? hostname()) : null);
  if (node && libraryHas('peersNeedNodeName') && !(await resolveNodes(nspace, wait)).includes(node))
    return [];
  return (await call<WireProc[]>('resolvePeers', [name, nspace], wait)).map(decodeProc);
}

/** For a job that does not exist, libpmix 5 and 6 answer with the caller's nodes. */
export async function resolveNodes(nspace: string, wait: Wait): Promise<string[]> {
  const nodes = (await call<string | null>('resolveNodes', [nspace], wait))?.split(',').filter(Boolean) ?? [];
  if (nspace && nodes[0] && serverHas('resolvesNodesOfAnyJob')) await resolvePeers(nodes[0], nspace, wait);
  return nodes;
}

/** Before 7 a server cannot read this request's directives, and a client takes a refusal for an empty answer. */
export async function askForFabric(argument: WireInfo[] | number, wait: Wait): Promise<WireFabric> {
  const { operation } = wait;
  const refuse = (detail: string) => new PmixError('PMIX_ERR_NOT_SUPPORTED', { operation, detail });
  if (Array.isArray(argument) && argument.length > 0 && serverHas('garblesFabricRequests')) {
    throw refuse('Directives for a fabric need a server of PMIx 7 or later.');
  }
  const fabric = await call<WireFabric>(operation, [argument], wait);
  if (libraryHas('garblesFabricRequests') && !fabric[1]?.length)
    throw refuse('The host described no fabric.');
  return fabric;
}

export type WireCpuset = [source: string, cpus: string];

/**
 * When it finds no distances libpmix asks the server. There may be none, and before 7 the request cannot be
 * packed: both hide the reason. One processor alone tells whether devices are missing or the cpuset is too wide.
 */
export async function askForDistances(
  topology: unknown,
  [source, cpus]: WireCpuset,
  info: WireInfo[],
  wait: Wait,
): Promise<Outcome<unknown[] | null>> {
  const from = (list: string) =>
    waitFor(start<unknown[] | null>('computeDistances', [topology, [source, list], info]), wait);
  const outcome = await from(cpus);
  const isHidden = outcome.status === statusTable.PMIX_ERROR && libraryHas('cannotAskForDistances');
  if (!isHidden && outcome.status !== statusTable.PMIX_ERR_UNREACH) return outcome;
  const tooWide = (await from(/^\d*/.exec(cpus)![0])).status === 0;
  return { status: statusTable[tooWide ? 'PMIX_ERR_NOT_AVAILABLE' : 'PMIX_ERR_NOT_FOUND'], payload: null };
}

/** libpmix's default for the shortest data that it compresses. */
const shortestCompressed = 4096;

/** Some releases decline all data, but read this form: the length in four bytes, then a zlib stream. */
export async function compress(bytes: Uint8Array, wait: Wait): Promise<Uint8Array | undefined> {
  const compressed = await call<Uint8Array | null>('dataCompress', [bytes], wait);
  if (compressed || !libraryHas('neverCompresses') || bytes.length < shortestCompressed)
    return compressed ?? undefined;
  const length = new Uint8Array(Uint32Array.of(bytes.length).buffer);
  return new Uint8Array(Buffer.concat([length, await waitFor(promisify(deflate)(bytes), wait)]));
}

/** Before 6.1, libpmix never reports that a server's own entry has been written. */
export function checkCanLog(): void {
  if (libraryHas('ownLogNeverCompletes') && native.roleStatus()[0] === 'server')
    throw needsVersion('ownLogNeverCompletes', "A server's own log", 'log');
  // Before 7 a server cannot unpack a tool's entry, and takes some of its bytes for a length.
  if (libraryHas('garblesToolsLog') && native.roleStatus()[0] === 'tool')
    throw needsVersion('garblesToolsLog', "A tool's log", 'log');
}

/** A client of libpmix 4 that has no server crashes when it looks up how another job packs. */
export function checkPackingPeer([nspace]: WireProc, self: Proc, operation: string): void {
  const isAlone = native.roleStatus()[0] === 'client' && process.env['PMIX_NAMESPACE'] === undefined;
  if (isAlone && nspace !== self.nspace) throw new PmixError('PMIX_ERR_NOT_FOUND', { operation });
}

/** Before 7, a server's timer for a connect outlives the request, and crashes it when the host answers late. */
export const forConnect = (info: readonly WireInfo[]): readonly WireInfo[] =>
  serverHas('connectTimerOutlivesRequest') ? without(info, 'PMIX_TIMEOUT') : info;

/** Refuses the queries that would hang or crash the server. */
export function checkQueries(
  queries: ReadonlyArray<[keys: string[], qualifiers: WireInfo[]]>,
  operation: string,
): void {
  const refuse = (detail: string) => new PmixError('PMIX_ERR_NOT_SUPPORTED', { operation, detail });
  const support = attributeKey('PMIX_QUERY_ATTRIBUTE_SUPPORT');
  for (const [keys, qualifiers] of queries) {
    if (queriesHang() && native.roleStatus()[0] === 'client' && keys.some((key) => key !== support)) {
      throw refuse("A query can hang Open MPI 4's mpirun. Start the job with `pmix run` or prterun.");
    }
    if (!keys.includes(support)) continue;
    const [remote] = split(
      qualifiers,
      'PMIX_HOST_ATTRIBUTES',
      'PMIX_HOST_FUNCTIONS',
      'PMIX_SERVER_ATTRIBUTES',
      'PMIX_SERVER_FUNCTIONS',
    );
    if (remote.length > 0 && serverHas('supportQueryCrashes')) {
      throw refuse('Asking what the server or host supports needs a server of PMIx 4.2.5 or later.');
    }
    if (qualifiers.length > keys.length + 1 && eitherHas('supportQueryOverrunsKeys')) {
      throw refuse('Before PMIx 5.0.7, a query about what is supported takes at most two qualifiers.');
    }
  }
}

/** No processes means the caller's job. PRRTE 3 reads a list after libpmix has freed it. */
export const forAbort = (targets: WireProc[], job: Proc): WireProc[] | null =>
  targets.length === 1 && job.equals(decodeProc(targets[0]!)) ? null : targets;
