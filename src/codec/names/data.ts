// The attributes of the calls that read, exchange and publish values.

/** Whether a question is about a session, job, application or node, and which one. */
// prettier-ignore
export type RealmName = 'PMIX_SESSION_INFO' | 'PMIX_JOB_INFO' | 'PMIX_APP_INFO' | 'PMIX_NODE_INFO'
  | 'PMIX_SESSION_ID' | 'PMIX_APPNUM' | 'PMIX_HOSTNAME' | 'PMIX_NODEID';

/** Without the two about C's memory, which `get` refuses. */
// prettier-ignore
export type GetName = RealmName | 'PMIX_OPTIONAL' | 'PMIX_IMMEDIATE' | 'PMIX_WAIT' | 'PMIX_DATA_SCOPE'
  | 'PMIX_GET_REFRESH_CACHE' | 'PMIX_GROUP_CONTEXT_ID' | 'PMIX_TIMEOUT';

/** What a fence, a connect and a disconnect share. */
// prettier-ignore
export type CollectiveName = 'PMIX_ALL_CLONES_PARTICIPATE' | 'PMIX_COLLECTIVE_ALGO'
  | 'PMIX_COLLECTIVE_ALGO_REQD' | 'PMIX_TIMEOUT';

export type FenceName = CollectiveName | 'PMIX_COLLECT_DATA' | 'PMIX_COLLECT_GENERATED_JOB_INFO';

export type ConnectName = CollectiveName;

/** What all requests about published values share. */
export type DataServerName = 'PMIX_RANGE' | 'PMIX_REQUESTOR' | 'PMIX_TIMEOUT';

// prettier-ignore
export type PublishName = DataServerName | 'PMIX_PERSISTENCE' | 'PMIX_ACCESS_PERMISSIONS'
  | 'PMIX_ACCESS_USERIDS' | 'PMIX_ACCESS_GRPIDS';

export type LookupName = DataServerName | 'PMIX_WAIT';

export type UnpublishName = DataServerName;

/** What narrows a query, as opposed to the keys that it asks for. */
// prettier-ignore
export type QueryQualifierName = RealmName | 'PMIX_PROCID' | 'PMIX_NSPACE' | 'PMIX_RANK' | 'PMIX_JOBID'
  | 'PMIX_PROC_PID' | 'PMIX_RANGE' | 'PMIX_PSET_NAME' | 'PMIX_GROUP_ID' | 'PMIX_ALLOC_ID'
  | 'PMIX_ALLOC_REQ_ID' | 'PMIX_ALLOC_QUEUE' | 'PMIX_ALLOC_PROPERTY' | 'PMIX_RESOURCE_BLOCK_NAME'
  | 'PMIX_DEVICE_TYPE' | 'PMIX_DEVICE_ID' | 'PMIX_STORAGE_ID' | 'PMIX_STORAGE_PATH' | 'PMIX_STORAGE_TYPE'
  | 'PMIX_QUERY_REFRESH_CACHE' | 'PMIX_QUERY_LOCAL_ONLY' | 'PMIX_QUERY_REPORT_AVG'
  | 'PMIX_QUERY_REPORT_MINMAX' | 'PMIX_QUERY_SUPPORTED_QUALIFIERS' | 'PMIX_CLIENT_ATTRIBUTES'
  | 'PMIX_SERVER_ATTRIBUTES' | 'PMIX_HOST_ATTRIBUTES' | 'PMIX_TOOL_ATTRIBUTES' | 'PMIX_CLIENT_FUNCTIONS'
  | 'PMIX_SERVER_FUNCTIONS' | 'PMIX_HOST_FUNCTIONS' | 'PMIX_TOOL_FUNCTIONS' | 'PMIX_TIMEOUT';
