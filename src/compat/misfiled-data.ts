// libpmix 4 and 5 number the data that a construct collects by the jobs that have processes on their node.
// So where the members' jobs are not on the same nodes, each server stores values under the wrong processes
// (test/upstream/misfiled-data.c). There the construct has to collect nothing, and values are fetched instead.
import { Proc } from '../base/proc.js';
import type { WireInfo } from '../binding/addon.js';
import type { Client } from '../client/client.js';
import { without } from '../codec/directives.js';
import { encodeDirectives } from '../codec/encode.js';
import { serverHas, underPrrte } from '../quirks/index.js';

/** All members find the same. */
export async function constructMisfilesData(client: Client, members: readonly Proc[]): Promise<boolean> {
  const jobs = new Set(members.map(({ nspace }) => nspace));
  if (jobs.size === 1 || !underPrrte() || !serverHas('constructMisfilesData')) return false;
  const placements = new Set<string>();
  for (const nspace of jobs) {
    const nodes = await client.get(new Proc(nspace), 'PMIX_NODE_LIST');
    placements.add(nodes.split(',').sort().join());
  }
  return placements.size > 1;
}

/** Group info alone makes libpmix collect everything. */
export const collectingNothing = (info: readonly WireInfo[]): WireInfo[] => [
  ...without(info, 'PMIX_GROUP_LOCAL_CID', 'PMIX_GROUP_INFO', 'PMIX_EMBED_BARRIER'),
  ...encodeDirectives({ PMIX_EMBED_BARRIER: false }),
];
