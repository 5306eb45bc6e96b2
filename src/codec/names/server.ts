// The attributes of a server's own calls, none of which has a time limit.
import type { FabricResourceName } from './resources.js';

// prettier-ignore
export type SetupApplicationName = FabricResourceName | 'PMIX_SETUP_APP_ENVARS' | 'PMIX_SETUP_APP_NONENVARS'
  | 'PMIX_SETUP_APP_ALL' | 'PMIX_NODE_MAP' | 'PMIX_PROC_MAP' | 'PMIX_SESSION_INFO' | 'PMIX_PERSONALITY'
  | 'PMIX_PROGRAMMING_MODEL' | 'PMIX_MODEL_LIBRARY_NAME' | 'PMIX_MODEL_LIBRARY_VERSION' | 'PMIX_USERID';

/** Which node an inventory is of. */
export type InventoryName = 'PMIX_HOSTNAME' | 'PMIX_NODEID';
