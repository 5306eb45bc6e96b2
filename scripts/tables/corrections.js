// Types that the headers' comments leave open or get wrong: [type, names without PMIX_].
// What libpmix and PRRTE load and read decides; where neither uses an attribute, its description does.
// In `a|b` the form to send comes first. A query key has the type of its answer.
export const corrections = [
  // Declared as an array of unnamed elements.
  [
    'info[]',
    `LAUNCH_DIRECTIVES ACCESS_PERMISSIONS QUALIFIED_VALUE SPAWN_ALLOC LOG_EMAIL
    SESSION_INFO_ARRAY JOB_INFO_ARRAY APP_INFO_ARRAY PROC_INFO_ARRAY NODE_INFO_ARRAY SERVER_INFO_ARRAY
    PROC_DATA QUERY_NAMESPACE_INFO QUERY_QUEUE_STATUS QUERY_AUTHORIZATIONS QUERY_MEMORY_USAGE
    QUERY_ALLOCATION QUERY_ALLOC_IDS QUERY_ALLOC_PROPERTIES QUERY_ATTRIBUTE_SUPPORT QUERY_AVAIL_SERVERS
    QUERY_QUALIFIERS QUERY_RESULTS QUERY_MIN_ALLOC_UNIT ALLOC_FABRIC ALLOC_NETWORK
    JOB_CTRL_CHECKPOINT_METHOD SESSION_RESOURCES SESSION_JOB SESSION_PROVISION
    MONITOR_PROC_RESOURCE_USAGE MONITOR_NODE_RESOURCE_USAGE MONITOR_DISK_RESOURCE_USAGE
    MONITOR_NET_RESOURCE_USAGE PROC_RESOURCE_USAGE NODE_RESOURCE_USAGE DISK_RESOURCE_USAGE
    NETWORK_RESOURCE_USAGE GROUP_INFO GROUP_INFO_ARRAY SWITCH_PEERS FABRIC_DEVICE FABRIC_DEVICES
    DEBUG_JOB_DIRECTIVES DEBUG_APP_DIRECTIVES`,
  ],
  [
    'proc[]',
    `PSET_MEMBERS LOCAL_PROCS LOCAL_PARTICIPANTS EVENT_AFFECTED_PROCS COLOCATE_PROCS MONITOR_TARGET_PROCS
    QUERY_PSET_MEMBERSHIP QUERY_GROUP_MEMBERSHIP QUERY_RESOLVE_PEERS GROUP_MEMBERSHIP GROUP_ADD_MEMBERS
    GROUP_FINAL_MEMBERSHIP_ORDER`,
  ],
  ['string[]', `GROUP_NAMES QUERY_RES_BLOCKS MONITOR_TARGET_NODES MONITOR_TARGET_DISKS MONITOR_TARGET_NETS`],
  ['uint32[]', 'ACCESS_USERIDS ACCESS_GRPIDS MONITOR_TARGET_NODEIDS FABRIC_SHAPE'],
  ['procInfo[]', 'QUERY_PROC_TABLE QUERY_LOCAL_PROC_TABLE'],
  ['resourceUnit[]', 'QUERY_RES_BLOCK_DEF ALLOC_MAU'],
  ['app[]', 'SESSION_APP'],
  ['device[]', 'QUERY_DEVICES'],
  ['deviceDistance[]', 'DEVICE_DISTANCES'],
  ['endpoint[]', 'FABRIC_ENDPT'],
  ['geometry[]', 'FABRIC_COORDINATES'],
  ['nodePid[]', 'MONITOR_TARGET_PIDS'],

  // Declared as size_t.
  [
    'count',
    `QUERY_NUM_PSETS QUERY_NUM_GROUPS GROUP_BOOTSTRAP ALLOC_FABRIC_ENDPTS ALLOC_FABRIC_ENDPTS_NODE
    ALLOC_NETWORK_ENDPTS ALLOC_NETWORK_ENDPTS_NODE FABRIC_INDEX FABRIC_NUM_DEVICES FABRIC_DEVICE_MTU
    FABRIC_DEVICE_SPEED`,
  ],
  ['size', 'GROUP_CONTEXT_ID GROUP_LOCAL_CID HWLOC_SHMEM_ADDR HWLOC_SHMEM_SIZE'],

  // Declared as varying, or as another library's type.
  ['any', 'ATTR_UNDEF MAX_VALUE MIN_VALUE'],
  ['bool|rank|rank[]', 'DEBUG_STOP_ON_EXEC DEBUG_STOP_IN_INIT DEBUG_STOP_IN_APP'],
  ['string|string[]', 'SPAWN_TARGET'],
  ['pointer', 'EVENT_BASE TOPOLOGY'],

  // Declared with the type of the query's subject, not of its answer.
  ['info[]', 'QUERY_PROC_RESOURCE_USAGE QUERY_NODE_RESOURCE_USAGE'],

  // The code differs from the declaration.
  ['rank', 'TOOL_RANK'],
  ['string', 'STDIN_TGT'], // PRRTE reads 'all', 'none' or a rank's digits, and checks no type.
  ['bool', 'MONITOR_FILE_ACCESS MONITOR_FILE_MODIFY'],
  ['proc[]|proc', 'EVENT_CUSTOM_RANGE'],
  ['string|string[]', 'PSET_NAMES QUERY_GROUP_NAMES'], // Declared as arrays, answered with commas.
  ['string|regex|regex2', 'NODE_MAP PROC_MAP'],
  ['string|bytes', 'LOG_MSG'],
  ['string|device[]', 'DEVICE_ID'], // An array in the data of a process that was given devices.
  ['info[]|bytes', 'GROUP_ENDPT_DATA'], // Older releases pack it.
  ['int|bool', 'WAIT'],
  ['bool|status', 'JOB_CTRL_CHECKPOINT_EVENT'],

  // One value for a given fabric plane, else an array for all of them.
  ['string|string[]', 'FABRIC_PLANE FABRIC_SWITCH'],
  ['uint32|uint32[]', 'FABRIC_DIMS'],

  // A flag as a qualifier, data in the answer.
  ['bool|info[]', 'NODE_INFO'],
  [
    'bool|string',
    'CLIENT_FUNCTIONS SERVER_FUNCTIONS TOOL_FUNCTIONS HOST_FUNCTIONS QUERY_SUPPORTED_QUALIFIERS',
  ],
];
