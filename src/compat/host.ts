// What a host has to do differently on each version of libpmix.
import { PmixError } from '../core/errors.js';
import { libraryMajor } from './version.js';

/** Before 6 a member that is added to a group cannot call construct, so the host must not wait for it. */
export const addedMembersCall = (): boolean => libraryMajor() >= 6;

/** Before 6 each leader's construct reaches the host as a group of its own, and would succeed as such. */
export function checkBootstrapWorks(): void {
  if (!addedMembersCall()) throw new PmixError('PMIX_ERR_NOT_SUPPORTED');
}

/**
 * Before 7, when two members of a pending fence are lost in one turn of the server's loop, it completes the fence
 * twice and crashes.
 */
export const lossesMustBeApart = (): boolean => libraryMajor() < 7;
