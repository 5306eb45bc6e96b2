// A host checks first for what it cannot do without, since Node aborts and bash waits where that runs out.
import { access } from 'node:fs';
import { PmixError } from '../base/errors.js';
import { addressSpaceLimit, describeLackOfThreads } from '../base/limits.js';
import { figureOf } from '../base/procfs.js';
import { native } from '../binding/addon.js';

/** Four for Node, three for the server and one for a rank. Before the server, `ldd` needs four. */
const threads = 8;
const addressSpace = 192 * 2 ** 20;

const shortage = (detail: string) =>
  new PmixError('PMIX_ERR_OUT_OF_RESOURCE', { operation: 'start', detail });

export function secureResources(): void {
  const limit = addressSpaceLimit();
  if (limit < Infinity) native.shareOneHeap();
  if (limit < Infinity && limit < figureOf(process.pid, 'VmSize') * 1024 + addressSpace)
    throw shortage('A host needs 192 MiB of address space besides what Node has. Raise ulimit -v.');
  if (!native.canStartThreads(threads)) throw shortage(describeLackOfThreads());
  // Node starts its threads at the first work on a file. Later the ranks may have reached the limit.
  access('/', () => {});
}
