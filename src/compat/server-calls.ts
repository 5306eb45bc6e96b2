import { PmixError } from '../base/errors.js';
import { typed, type Typed } from '../codec/values.js';
import { libraryHas } from '../quirks/index.js';

/** Early libpmix 4.2 returns an uninitialised status for defining or deleting a set, neither of which can fail there. */
export async function processSetCall(call: Promise<unknown>): Promise<void> {
  await call.catch((error: unknown) => {
    if (
      !libraryHas('setCallsReturnGarbage') ||
      !(error instanceof PmixError) ||
      error.code === 'PMIX_ERR_INIT'
    )
      throw error;
  });
}

/** Older versions overrun a buffer on a node name that starts with 50 letters. Such a map stays plain. */
export const uncompressibleMap = (nodes: string): Typed | undefined =>
  libraryHas('longNodeNameOverruns') && /(^|,)[a-z]{50}/i.test(nodes)
    ? typed('regex', Buffer.from(`raw:${nodes}\0`))
    : undefined;
