// Monitors. A sample of resource use covers all that was asked for, and is never an empty success.
import type { Deadline } from '../base/deadline.js';
import { hasCode } from '../base/errors.js';
import { ranks } from '../base/generated/constants.js';
import { Proc } from '../base/proc.js';
import type { WireInfo } from '../binding/addon.js';
import { attributeKey, attributeName } from '../codec/attributes.js';
import { directive } from '../codec/directives.js';
import { encodeDirectives } from '../codec/encode.js';
import { entriesOf } from '../codec/types.js';
import { serverHas } from '../quirks/index.js';
import type { Runtime } from '../runtime/runtime.js';
import { Gets } from './get.js';

const otherWays = 'Tool.usage() and `pmix ps` give the processor and memory use of ranks on any version.';

/** A job whose size is not known here stays as it is. */
async function rankByRank(runtime: Runtime, entry: WireInfo): Promise<WireInfo> {
  const targets = directive([entry], 'PMIX_MONITOR_TARGET_PROCS');
  if (!targets?.some(({ rank }) => rank === ranks.PMIX_RANK_WILDCARD)) return entry;
  const named = targets.map(async (proc) => {
    const isJob = proc.rank === ranks.PMIX_RANK_WILDCARD;
    const length = isJob && (await runtime.part(Gets).knownHere(proc.nspace, 'PMIX_JOB_SIZE'));
    return length ? Array.from({ length }, (_, rank) => new Proc(proc.nspace, rank)) : proc;
  });
  const [expanded] = encodeDirectives({ PMIX_MONITOR_TARGET_PROCS: (await Promise.all(named)).flat() });
  return [entry[0], entry[1], expanded![2]];
}

/** libpmix wraps a node's sample in another in an answer, though not in an event. */
function unwrapped(entry: WireInfo): WireInfo[] {
  const key = attributeKey('PMIX_NODE_RESOURCE_USAGE');
  const inner = (entry[0] === key && entriesOf(entry[2])) || [];
  const samples = inner.filter(([one]) => one === key);
  return samples.length > 0 ? samples : [entry];
}

/** What the server's libpmix rules out. A host's own handler may still answer, so this explains and does not refuse. */
function limitOf(kind: string, info: readonly WireInfo[]): string | undefined {
  if (serverHas('lacksSamples')) return `Samples need a server of PMIx 6.1 or later. ${otherWays}`;
  if ((kind === 'DISK' || kind === 'NET') && serverHas('lacksDeviceSamples'))
    return 'Samples of disks and networks need a server of PMIx 7 or later.';
  if (kind === 'PROC' && directive(info, 'PMIX_MONITOR_RESOURCE_RATE') && serverHas('failedSampleHangs'))
    return `Samples of processes at a rate need a server of PMIx 7 or later. ${otherWays}`;
  return undefined;
}

export async function runMonitor(
  runtime: Runtime,
  monitor: WireInfo,
  alarm: number,
  given: WireInfo[],
  deadline: Deadline,
): Promise<WireInfo[] | null> {
  const ask = (info: WireInfo[]) => runtime.calls.run('processMonitor', [monitor, alarm, info], deadline);
  const kind = /^PMIX_MONITOR_(\w+)_RESOURCE_USAGE$/.exec(attributeName(monitor[0]) ?? '')?.[1];
  if (!kind) return ask(given);

  const expands = kind === 'PROC' && runtime.role !== 'server' && serverHas('samplesOneRankOfJob');
  const info = expands
    ? await deadline.race(Promise.all(given.map((one) => rankByRank(runtime, one))))
    : given;
  const limit = limitOf(kind, info);
  const answer = await ask(info).catch((error: unknown) => {
    if (hasCode(error, 'PMIX_ERR_NOT_SUPPORTED'))
      throw deadline.error(error.code, limit ?? `The launcher does not take this sample. ${otherWays}`);
    if (!hasCode(error, 'PMIX_ERR_NOT_FOUND')) throw error;
  });
  if (answer?.length) return answer.flatMap(unwrapped);
  if (limit) throw deadline.error('PMIX_ERR_NOT_SUPPORTED', limit);
  const why =
    kind === 'PROC' ? ` A server samples only processes that are connected to it. ${otherWays}` : '';
  throw deadline.error('PMIX_ERR_NOT_FOUND', `Nothing matches these targets and fields.${why}`);
}
