// What a launcher has, and what runs on it now.
import { namesIn } from '../base/collections.js';
import type { Deadline } from '../base/deadline.js';
import { show } from '../base/show.js';
import { Client } from '../client/client.js';
import { attributeKey, type Info } from '../codec/attributes.js';
import { allValues } from '../codec/decode.js';
import { launcherHas } from '../quirks/index.js';
import type { Peer } from '../quirks/table.js';
import { askLauncher, processesOf, type Handle } from '../session/launcher.js';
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

async function listNodes(pmix: Handle, server: Peer): Promise<Node[]> {
  if (launcherHas('allocationQueryUsesFreedList', server)) {
    // The daemons' process table names the nodes too.
    const hosts = (await processesOf(pmix, server.nspace)).flatMap(({ host }) => host ?? []);
    return namesIn(hosts).map((host) => nodeOf(host));
  }
  const answer = await askLauncher(pmix, 'PMIX_QUERY_ALLOCATION');
  if (!answer) return [];
  const topologies = allValues(answer, 'PMIX_HWLOC_XML_V2').map((xml) => ({
    perPackage: xml.split('<object type="Package"').length - 1,
    perCore: xml.split('<object type="Core"').length - 1,
  }));
  return (allValues(answer, 'PMIX_NODE_INFO') as Info[]).map((info) => ({
    ...nodeOf(info.PMIX_HOSTNAME ?? '', info.PMIX_HOSTNAME_ALIASES, info.PMIX_NUM_SLOTS),
    topology: topologies[info.PMIX_TOPOLOGY_INDEX ?? -1],
  }));
}

export const freeSlots = ({ slots, running }: Node): number => Math.max(0, (slots ?? Infinity) - running);

/** It takes jobs if it has one, or if there are more free slots than the other nodes have. */
async function isSpare(pmix: Handle, first: Node, others: Node[]): Promise<boolean> {
  if (first.running > 0 || others.length === 0) return false;
  const elsewhere = others.reduce((sum, node) => sum + freeSlots(node), 0);
  return (
    elsewhere === Infinity || ((await askLauncher(pmix, 'PMIX_QUERY_AVAILABLE_SLOTS')) ?? 0) <= elsewhere
  );
}

export async function surveyAllocation(pmix: Handle, deadline: Deadline): Promise<Allocation> {
  const honoured = namesIn(await askLauncher(pmix, 'PMIX_QUERY_SPAWN_SUPPORT'));
  const inspection = pmix.inspect(deadline);
  const { server } = inspection;
  const nodes = honoured.includes(attributeKey('PMIX_HOST')) ? await listNodes(pmix, server) : [];
  if (nodes.length === 0) {
    const detail =
      'This launcher cannot start a job on chosen nodes. PRRTE and `pmix run` can, also inside a Slurm allocation.';
    throw deadline.error('PMIX_ERR_NOT_SUPPORTED', detail);
  }

  const { deaths } = pmix.runtime;
  await deaths.listen(true);
  const byName = new Map(nodes.flatMap((node) => node.names.map((name) => [name, node] as const)));
  for (const row of await inspection.applicationProcesses()) {
    const node = byName.get(row.host ?? '');
    if (node && row.exitCode === null && !deaths.has(row)) node.running++;
  }
  if (launcherHas('listsItsOwnNode', server))
    nodes[0]!.spare = await isSpare(pmix, nodes[0]!, nodes.slice(1));

  if (!honoured.includes(attributeKey('PMIX_MAPBY'))) return { nodes, maps: 'nothing' };
  return { nodes, maps: launcherHas('mapsWholeJobs', server) ? 'job' : 'application' };
}
