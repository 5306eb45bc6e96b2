// Which of libpmix's data stores a client uses.
import { native } from '../binding/addon.js';
import { eitherHas, serverHas } from './index.js';

const { env } = process;

/** The user's choice, which is left alone. */
const isNamed = () => !!env['PMIX_MCA_gds'];

/**
 * Before 7 all of a job's clients on a node get the store of the last to connect, which can cost one that is still
 * connecting its job's data (mixed-stores.c). So a store in shared memory is given up only where it does harm.
 */
function prefersHash(): boolean {
  const offered = env['PMIX_GDS_MODULE']?.split(',') ?? [];
  const isHarmful =
    eitherHas('sharedStoreLosesValues') ||
    eitherHas('sharedStoreCrashes') ||
    serverHas('collectingOverflowsStore');
  return isHarmful && !isNamed() && offered.includes('hash');
}

export function chooseStore(): void {
  if (prefersHash()) native.setVariable('PMIX_GDS_MODULE', 'hash');
}

function usesStore(family: RegExp): boolean {
  const [offered = '', named = ''] = [env['PMIX_GDS_MODULE'], env['PMIX_MCA_gds']];
  return family.test(offered) && named !== 'hash' && !prefersHash();
}

export const sharesStore = (): boolean => usesStore(/^(shmem|ds\d)/);

/** The ds21 store goes on giving a value that one of another size has replaced (resized-value.c). */
export const losesResizedValues = (): boolean => usesStore(/^ds21/);

/** Whether clients in other languages take ds21. */
export const isOfferedDs21 = (): boolean => env['PMIX_DSTORE_21_BASE_PATH'] !== undefined && !isNamed();

/** Whether fences that collect more and more would abort the server. */
export const collectingCanOverflow = (): boolean => serverHas('collectingOverflowsStore') && sharesStore();
