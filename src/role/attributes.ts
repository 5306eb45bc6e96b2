// Gets of attributes that libpmix would fail or crash on: those of groups, of other jobs, and of nodes.
import { ranks } from '../base/generated/constants.js';
import { statusTable } from '../base/generated/statuses.js';
import type { WireInfo } from '../binding/addon.js';
import { attributeNamed } from '../codec/attributes.js';
import { directive, filledIn, replacing } from '../codec/directives.js';
import { Encoder } from '../codec/encode.js';
import { libraryHas } from '../quirks/index.js';
import type { Runtime } from '../runtime/runtime.js';
import { Gets, type Found, type Wanted } from './get.js';

const { PMIX_ERR_NOT_FOUND: notFound, PMIX_ERR_INVALID_NAMESPACE: unknownJob } = statusTable;

/** Those that libpmix looks up by the process's node (pmix_check_node_info). */
const ofNode =
  /^PMIX_(HOSTNAME_ALIASES|AVAIL_PHYS_MEMORY|LOCAL_(PEERS|PROCS|CPUSETS|SIZE)|LOCALLDR|NODE_(SIZE|OVERSUBSCRIBED)|FABRIC_(DEVICE|COORDINATES).*)$/;

/** Whether `readAttribute` would do more than a plain get. */
export const needsCare = ({ self }: Runtime, { proc }: Wanted, info: readonly WireInfo[]): boolean =>
  proc[0] !== self.nspace || directive(info, 'PMIX_NODEID') !== undefined;

async function getByNode(runtime: Runtime, wanted: Wanted, info: readonly WireInfo[]): Promise<Found> {
  const [gets, { proc, attribute }] = [runtime.part(Gets), wanted];
  const namesLevel = directive(info, 'PMIX_HOSTNAME') !== undefined || directive(info, 'PMIX_JOB_INFO');
  if (namesLevel) return gets.one(wanted, info);
  const isOfNode = ofNode.test(attribute.name) && libraryHas('takesNodeIdForName');
  if (isOfNode && directive(info, 'PMIX_NODEID') !== undefined)
    return gets.one(wanted, filledIn(info, { PMIX_NODE_INFO: true }));
  if (proc[1] > ranks.PMIX_RANK_VALID) return gets.one(wanted, info);
  if (isOfNode) {
    const host = await readAttribute(runtime, { proc, attribute: attributeNamed('PMIX_HOSTNAME') }, []);
    if (typeof host === 'number') return host;
    const node = filledIn(info, { PMIX_NODE_INFO: true, PMIX_HOSTNAME: host[1] as string });
    return gets.one({ attribute, proc: [proc[0], ranks.PMIX_RANK_WILDCARD] }, node);
  }
  const found = await gets.one(wanted, info);
  // Before 7 libpmix looks for these only in what it has of this process's job.
  const isLost = found === notFound && ['PMIX_HOSTNAME', 'PMIX_NODEID'].includes(attribute.name);
  return isLost ? gets.one(wanted, filledIn(info, { PMIX_JOB_INFO: true })) : found;
}

export async function readAttribute(
  runtime: Runtime,
  wanted: Wanted,
  info: readonly WireInfo[],
): Promise<Found> {
  const { attribute, proc } = wanted;
  const members = runtime.groups.members.get(proc[0]);
  if (members)
    return attribute.name === 'PMIX_JOB_SIZE' ? new Encoder().attribute(attribute, members.length) : notFound;
  const found = await getByNode(runtime, wanted, info);
  if ((found !== notFound && found !== unknownJob) || !runtime.groups.hasJob(proc[0])) return found;
  // A construct promises the members' job information, but can leave it with the server.
  await runtime.part(Gets).knownHere(proc[0], 'PMIX_JOB_SIZE');
  const asking = directive(info, 'PMIX_OPTIONAL')
    ? replacing(info, { PMIX_OPTIONAL: undefined, PMIX_IMMEDIATE: true })
    : info;
  const again = await getByNode(runtime, wanted, asking);
  return again === unknownJob ? notFound : again;
}
