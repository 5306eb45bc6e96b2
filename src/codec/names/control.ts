// The attributes of event handlers, job control, monitors and credentials.
import type { AttributeName } from './all.js';

/** For `on` and `events`, which have no time limit. */
// prettier-ignore
export type EventHandlerName = Extract<AttributeName, `PMIX_EVENT_HDLR_${string}`>
  | 'PMIX_EVENT_AFFECTED_PROC' | 'PMIX_EVENT_AFFECTED_PROCS' | 'PMIX_EVENT_CUSTOM_RANGE'
  | 'PMIX_EVENT_ONESHOT' | 'PMIX_RANGE';

/** PRRTE also hands out context ids for groups through this call. */
// prettier-ignore
export type JobControlName = Extract<AttributeName, `PMIX_JOB_CTRL_${string}`>
  | Extract<AttributeName, `PMIX_CLEANUP_${string}`> | 'PMIX_REGISTER_CLEANUP' | 'PMIX_REGISTER_CLEANUP_DIR'
  | 'PMIX_GROUP_ASSIGN_CONTEXT_ID' | 'PMIX_GROUP_ID' | 'PMIX_REQUESTOR' | 'PMIX_TIMEOUT';

/** What `processMonitor` is to watch, sample or cancel. */
// prettier-ignore
export type MonitorName = 'PMIX_MONITOR_HEARTBEAT' | 'PMIX_SEND_HEARTBEAT' | 'PMIX_MONITOR_FILE'
  | 'PMIX_MONITOR_CANCEL' | 'PMIX_MONITOR_PROC_RESOURCE_USAGE' | 'PMIX_MONITOR_NODE_RESOURCE_USAGE'
  | 'PMIX_MONITOR_DISK_RESOURCE_USAGE' | 'PMIX_MONITOR_NET_RESOURCE_USAGE';

// prettier-ignore
export type MonitorDirectiveName = 'PMIX_MONITOR_ID' | 'PMIX_MONITOR_APP_CONTROL' | 'PMIX_MONITOR_LOCAL_ONLY'
  | 'PMIX_MONITOR_PROXY' | 'PMIX_MONITOR_RESOURCE_RATE'
  | Extract<AttributeName, `PMIX_MONITOR_HEARTBEAT_${string}`>
  | Extract<AttributeName, `PMIX_MONITOR_FILE_${string}`>
  | Extract<AttributeName, `PMIX_MONITOR_TARGET_${string}`> | 'PMIX_RANGE' | 'PMIX_TIMEOUT';

export type CredentialName = 'PMIX_CRED_TYPE' | 'PMIX_USERID' | 'PMIX_GRPID' | 'PMIX_TIMEOUT';
