// What a host has to do differently on each version of libpmix.
import { PmixError } from '../base/errors.js';
import { libraryHas } from '../quirks/index.js';

/** Before 6 a member that is added to a group cannot call construct, so the host must not wait for it. */
export const addedMembersCall = (): boolean => !libraryHas('lacksBootstrap');

/** Before 6 each leader's construct reaches the host as a group of its own, and would succeed as such. */
export function checkBootstrapWorks(): void {
  if (!addedMembersCall()) throw new PmixError('PMIX_ERR_NOT_SUPPORTED');
}

/**
 * Before 7, when two members of a pending fence are lost in one turn of the server's loop, it completes the fence
 * twice and crashes.
 */
export const lossesMustBeApart = (): boolean => libraryHas('twoLossesCrash');

/**
 * How long a job stays registered after a rank has ended without finalizing. Before 7, a client that is removed
 * before its loss was seen can stay in its fence, and hang the next connection that gets its descriptor.
 */
export const lossMilliseconds = (): number => (libraryHas('removedClientStaysInFence') ? 2000 : 0);

/** Sets the parameters of libpmix that a host needs, unless the user has. */
export function tuneServer(survivesRanks: boolean): void {
  // The stores in shared memory need clients of the server's version, and a free address range in each.
  process.env['PMIX_MCA_gds'] ??= 'hash';
  // libpmix keeps a million pieces of output for a pull that has ended, and does not tell the host which one did.
  process.env['PMIX_MCA_pmix_max_iof_cache'] ??= '4096';
  // Left to itself, libpmix counts a dead member out and reports success.
  if (survivesRanks) process.env['PMIX_MCA_pmix_server_fence_localonly_opt'] ??= '0';
}
