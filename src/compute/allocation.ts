// What a launcher has, and what runs on it now.
import { PmixError } from '../base/errors.js';
import { Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import { Client } from '../client/client.js';
import { attributeKey, type Info } from '../codec/attributes.js';
import { typedEntries } from '../codec/decode.js';
import { allocationQueryIsSafe, listsItsOwnNode, mapsEachApplication } from '../compat/placement.js';
import { followEndings, hasEnded } from '../session/endings.js';
import { ask, namesIn, processesOf, serverOf, type Handle } from '../session/launcher.js';
import type { ServerInfo } from '../tool/discover.js';
import { applicationProcesses } from '../tool/inspect.js';
import { Tool } from '../tool/tool.js';

export interface Node {
  host: string;
  /** With its aliases. */
  names: string[];
  /** Undefined where the launcher does not tell, or sets no limit. */
  slots: number | undefined;
  /** How many packages and cores it has, where the launcher tells. */
  topology?: { perPackage: number; perCore: number } | undefined;
  /** How many application processes it has now. */
  running: number;
  /** The launcher runs there, but may not take jobs there. */
  spare: boolean;
}

export interface Allocation {
  nodes: Node[];
  /** For how much of a job the launcher takes a mapping rule. */
  maps: 'nothing' | 'job' | 'application';
}

export function checkHandle(pmix: unknown, operation: string): Handle {
  if (pmix instanceof Client || pmix instanceof Tool) return pmix;
  throw new TypeError(`${operation} takes a Client or a Tool; got ${show(pmix)}`);
}

const nodeOf = (host: string, aliases?: string, slots?: number): Node => ({
  host,
  names: [host, ...namesIn(aliases)],
  slots,
  running: 0,
  spare: false,
});

async function listNodes(pmix: Handle, server: ServerInfo): Promise<Node[]> {
  if (!allocationQueryIsSafe(server)) {
    const hosts = (await processesOf(pmix, server.nspace)).flatMap(({ host }) => host ?? []);
    return namesIn(hosts).map((host) => nodeOf(host));
  }
  const answer = await ask(pmix, 'PMIX_QUERY_ALLOCATION');
  const entries = answer ? typedEntries(answer) : [];
  const valuesOf = (name: string) => entries.flatMap(([key, { value }]) => (key === name ? [value] : []));
  const topologies = (valuesOf('PMIX_HWLOC_XML_V2') as string[]).map((xml) => ({
    perPackage: xml.split('<object type="Package"').length - 1,
    perCore: xml.split('<object type="Core"').length - 1,
  }));
  return (valuesOf('PMIX_NODE_INFO') as Info[]).map((info) => ({
    ...nodeOf(info.PMIX_HOSTNAME ?? '', info.PMIX_HOSTNAME_ALIASES, info.PMIX_NUM_SLOTS),
    topology: topologies[info.PMIX_TOPOLOGY_INDEX ?? -1],
  }));
}

export const freeSlots = ({ slots, running }: Node): number => Math.max(0, (slots ?? Infinity) - running);

/** It takes jobs if it has one, or if there are more free slots than the other nodes have. */
async function isSpare(pmix: Handle, first: Node, others: Node[]): Promise<boolean> {
  if (first.running > 0 || others.length === 0) return false;
  const elsewhere = others.reduce((sum, node) => sum + freeSlots(node), 0);
  return elsewhere === Infinity || ((await ask(pmix, 'PMIX_QUERY_AVAILABLE_SLOTS')) ?? 0) <= elsewhere;
}

const following = new WeakMap<Handle, Promise<void>>();

export async function survey(pmix: Handle, operation: string): Promise<Allocation> {
  const honoured = namesIn(await ask(pmix, 'PMIX_QUERY_SPAWN_SUPPORT'));
  const server = await serverOf(pmix);
  const nodes = honoured.includes(attributeKey('PMIX_HOST')) ? await listNodes(pmix, server) : [];
  if (nodes.length === 0) {
    const detail =
      'This launcher cannot start a job on chosen nodes. PRRTE and `pmix run` can, also inside a Slurm allocation.';
    throw new PmixError('PMIX_ERR_NOT_SUPPORTED', { operation, detail });
  }

  if (!following.has(pmix)) following.set(pmix, followEndings(pmix));
  await following.get(pmix);
  const byName = new Map(nodes.flatMap((node) => node.names.map((name) => [name, node] as const)));
  for (const { nspace, rank, host, exitCode } of await applicationProcesses(server, { operation })) {
    const node = byName.get(host ?? '');
    if (node && exitCode === null && !hasEnded(new Proc(nspace, rank))) node.running++;
  }
  if (listsItsOwnNode(server)) nodes[0]!.spare = await isSpare(pmix, nodes[0]!, nodes.slice(1));

  if (!honoured.includes(attributeKey('PMIX_MAPBY'))) return { nodes, maps: 'nothing' };
  return { nodes, maps: mapsEachApplication(server) ? 'application' : 'job' };
}
