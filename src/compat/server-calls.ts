import { PmixError } from '../core/errors.js';
import { libraryMajor } from './version.js';

/** libpmix 4 returns an uninitialised status for defining or deleting a set, neither of which can fail there. */
export async function processSetCall(call: Promise<unknown>): Promise<void> {
  await call.catch((error: unknown) => {
    if (libraryMajor() >= 5 || !(error instanceof PmixError) || error.code === 'PMIX_ERR_INIT') throw error;
  });
}
