// When a client loses its server, libpmix completes each call with an empty answer and only then raises the
// event. A get takes that answer for "not found", and before 7 a commit takes it for success.
import { statusTable } from '../base/generated/statuses.js';
import { native } from '../binding/addon.js';

const succeedOnNothing = new Set(['commit', 'abort']);

const isClient = () => native.roleStatus()[0] === 'client' && process.env['PMIX_NAMESPACE'] !== undefined;

export function trueStatus(operation: string, status: number): number {
  if (status === 0 && !succeedOnNothing.has(operation)) return status;
  const isLost = status !== statusTable.PMIX_ERR_INIT && native.connectionsAreClosed() && isClient();
  if (isLost) return statusTable.PMIX_ERR_LOST_CONNECTION;
  // A PMIx 4 server whose host takes no queries, such as Slurm's, looks for a server of its own to ask.
  const hasNobodyToAsk = operation === 'queryInfo' && status === statusTable.PMIX_ERR_UNREACH;
  return hasNobodyToAsk && isClient() ? statusTable.PMIX_ERR_NOT_SUPPORTED : status;
}
