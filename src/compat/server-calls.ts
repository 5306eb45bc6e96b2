import { PmixError } from '../core/errors.js';
import { libraryMajor } from './version.js';

const firstVersions: Partial<Record<string, number>> = {
  registerSession: 7,
  deregisterSession: 7,
  generateRegex2: 7,
  parseRegex2: 7,
  iofFlowControl: 7,
  // libpmix 6 has the function, but packs the data into a buffer that it then discards.
  collectJobInfo: 7,
};

/** Refuses a method of `Server` that the loaded library cannot do. */
export function requireServerCall(operation: string): void {
  const first = firstVersions[operation] ?? 0;
  if (libraryMajor() >= first) return;
  const detail = `It needs libpmix ${first}, and this is libpmix ${libraryMajor()}.`;
  throw new PmixError('PMIX_ERR_NOT_SUPPORTED', { operation, detail });
}

/** libpmix 4 returns an uninitialised status for defining or deleting a set, neither of which can fail there. */
export async function processSetCall(call: Promise<unknown>): Promise<void> {
  await call.catch((error: unknown) => {
    if (libraryMajor() >= 5 || !(error instanceof PmixError) || error.code === 'PMIX_ERR_INIT') throw error;
  });
}
