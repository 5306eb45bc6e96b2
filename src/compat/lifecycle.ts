import { PmixError } from '../base/errors.js';
import { showRelease } from '../base/release.js';
import { native } from '../binding/addon.js';
import { libraryHas, libraryRelease } from '../quirks/index.js';

/** Refuses to start a role again where libpmix would crash or hang. */
export function checkRestart(role: string, operation: string): void {
  const [active, finalized] = native.roleStatus();
  const broken = role !== 'client' && libraryHas('onlyClientRestarts');
  if (broken && active !== role && finalized.includes(role)) {
    const detail = `libpmix ${showRelease(libraryRelease())} cannot be a ${role} twice in one process. Use a new process.`;
    throw new PmixError('PMIX_ERR_NOT_SUPPORTED', { operation, detail });
  }
}
