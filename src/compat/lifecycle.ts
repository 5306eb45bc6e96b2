import { PmixError } from '../core/errors.js';
import { native } from '../native.js';
import { libraryMajor } from './version.js';

/** Refuses to start a role again where libpmix would crash or hang. */
export function checkRestart(role: string, operation: string): void {
  const [active, finalized] = native.roleStatus();
  const major = libraryMajor();
  const broken = role !== 'client' && major < 7;
  if (broken && active !== role && finalized.includes(role)) {
    const detail = `libpmix ${major} cannot be a ${role} twice in one process. Use a new process.`;
    throw new PmixError('PMIX_ERR_NOT_SUPPORTED', { operation, detail });
  }
}
