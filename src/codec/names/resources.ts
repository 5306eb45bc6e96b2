// The attributes of allocations, sessions and hardware.
import type { AttributeName } from './all.js';

/** What a job needs of the network. `NETWORK` is the older word for `FABRIC`. */
// prettier-ignore
export type FabricResourceName = Extract<AttributeName, `PMIX_ALLOC_FABRIC${string}`>
  | Extract<AttributeName, `PMIX_ALLOC_NETWORK${string}`> | 'PMIX_ALLOC_BANDWIDTH';

/** What to allocate, and for how long. */
// prettier-ignore
export type ResourceName = FabricResourceName | 'PMIX_ALLOC_QUEUE' | 'PMIX_ALLOC_TIME'
  | 'PMIX_ALLOC_NUM_NODES' | 'PMIX_ALLOC_NODE_LIST' | 'PMIX_ALLOC_NUM_CPUS' | 'PMIX_ALLOC_NUM_CPU_LIST'
  | 'PMIX_ALLOC_CPU_LIST' | 'PMIX_ALLOC_MEM_SIZE';

// prettier-ignore
export type AllocateName = Extract<AttributeName, `PMIX_ALLOC_${string}`> | 'PMIX_MEM_ALLOC_KIND'
  | 'PMIX_GPU_SUPPORT' | 'PMIX_ADD_HOST' | 'PMIX_ADD_HOSTFILE' | 'PMIX_REQUESTOR' | 'PMIX_TIMEOUT';

export type ResourceBlockName = 'PMIX_RESOURCE_BLOCK_NAME' | 'PMIX_REQUESTOR' | 'PMIX_TIMEOUT';

// prettier-ignore
export type SessionControlName = ResourceName | 'PMIX_SESSION_CTRL_ID' | 'PMIX_SESSION_INSTANTIATE'
  | 'PMIX_SESSION_RESOURCES' | 'PMIX_SESSION_JOB' | 'PMIX_SESSION_APP' | 'PMIX_SESSION_PROVISION'
  | 'PMIX_SESSION_PROVISION_NODES' | 'PMIX_SESSION_PROVISION_IMAGE' | 'PMIX_SESSION_PAUSE'
  | 'PMIX_SESSION_RESUME' | 'PMIX_SESSION_TERMINATE' | 'PMIX_SESSION_PREEMPT' | 'PMIX_SESSION_RESTORE'
  | 'PMIX_SESSION_SIGNAL' | 'PMIX_SESSION_SEP' | 'PMIX_SESSION_EXTEND' | 'PMIX_SESSION_COMPLETE'
  | 'PMIX_ALLOC_ID' | 'PMIX_ALLOC_REQ_ID' | 'PMIX_ALLOC_INHERITANCE' | 'PMIX_PERSONALITY' | 'PMIX_NSPACE'
  | 'PMIX_REQUESTOR' | 'PMIX_USERID' | 'PMIX_GRPID' | 'PMIX_TIMEOUT';

/** Which fabric `fabricRegister` is about. */
// prettier-ignore
export type FabricName = 'PMIX_FABRIC_PLANE' | 'PMIX_FABRIC_IDENTIFIER' | 'PMIX_FABRIC_VENDOR'
  | 'PMIX_FABRIC_INDEX' | 'PMIX_FABRIC_DEVICE_INDEX' | 'PMIX_TIMEOUT';

// prettier-ignore
export type DistancesName = 'PMIX_DEVICE_TYPE' | 'PMIX_DEVICE_ID' | 'PMIX_DEVICE_DISTANCES'
  | 'PMIX_DEVICE_DIST_ORIGIN' | 'PMIX_TIMEOUT';
