import { PmixError } from '../base/errors.js';
import { statusTable } from '../base/generated/statuses.js';
import type { WireInfo, WireProc } from '../binding/addon.js';
import { forConnect } from '../compat/services.js';
import { start, type Wait } from '../runtime/calls.js';
import { canonicalProcs, collective, laneOfProcs } from '../runtime/lanes.js';
import { commitIfNeeded } from '../runtime/puts.js';

/** Connects or disconnects, as `wait.operation` says. */
export async function changeConnection(procs: WireProc[], info: WireInfo[], wait: Wait): Promise<void> {
  const { operation } = wait;
  const members = canonicalProcs(procs);
  const { status } = await collective(`connect ${laneOfProcs(members)}`, wait, async () => {
    await commitIfNeeded(operation);
    return start(operation, [members, forConnect(info)], () => members);
  });
  if (status === 0) return;
  const unconnected = operation === 'disconnect' && status === statusTable.PMIX_ERR_INVALID_OPERATION;
  throw new PmixError(status, { operation, detail: unconnected ? 'These are not connected.' : undefined });
}
