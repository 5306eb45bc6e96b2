// The attributes of a job that is to be started.
import type { AttributeName } from './all.js';
import type { IofBufferName, OutputFormatName } from './output.js';
import type { ResourceName } from './resources.js';

/** Where processes run, and how they are numbered and bound. */
// prettier-ignore
export type PlacementName = 'PMIX_HOST' | 'PMIX_HOSTFILE' | 'PMIX_ADD_HOST' | 'PMIX_ADD_HOSTFILE'
  | 'PMIX_MAPBY' | 'PMIX_MAPPER' | 'PMIX_RANKBY' | 'PMIX_BINDTO' | 'PMIX_PPR' | 'PMIX_CPUS_PER_PROC'
  | 'PMIX_CPU_LIST' | 'PMIX_NO_PROCS_ON_HEAD' | 'PMIX_NO_OVERSUBSCRIBE'
  | Extract<AttributeName, `PMIX_COLOCATE_${string}`>;

/** The variables, folder and files that a process starts with. */
// prettier-ignore
export type EnvironmentName = 'PMIX_SET_ENVAR' | 'PMIX_ADD_ENVAR' | 'PMIX_UNSET_ENVAR' | 'PMIX_PREPEND_ENVAR'
  | 'PMIX_APPEND_ENVAR' | 'PMIX_FIRST_ENVAR' | 'PMIX_SETUP_APP_ENVARS' | 'PMIX_ENVARS_HARVESTED'
  | 'PMIX_FWD_ENVIRONMENT' | 'PMIX_WDIR' | 'PMIX_WDIR_USER_SPECIFIED' | 'PMIX_SET_SESSION_CWD' | 'PMIX_PREFIX'
  | 'PMIX_PRELOAD_BIN' | 'PMIX_PRELOAD_FILES';

/** Where a job is held for a debugger. */
export type DebugStopName = 'PMIX_DEBUG_STOP_ON_EXEC' | 'PMIX_DEBUG_STOP_IN_INIT' | 'PMIX_DEBUG_STOP_IN_APP';

/** For a job under a debugger, or the debugger's daemons. */
// prettier-ignore
export type DebugName = DebugStopName | 'PMIX_BREAKPOINT' | 'PMIX_DEBUGGER_DAEMONS' | 'PMIX_DEBUG_TARGET'
  | 'PMIX_DEBUG_JOB' | 'PMIX_DEBUG_DAEMONS_PER_PROC' | 'PMIX_DEBUG_DAEMONS_PER_NODE' | 'PMIX_COSPAWN_APP';

/** For one application of a job. */
// prettier-ignore
export type AppName = PlacementName | EnvironmentName | DebugName | 'PMIX_PSET_NAME' | 'PMIX_PERSONALITY'
  | 'PMIX_PROGRAMMING_MODEL' | 'PMIX_APP_ARGV' | 'PMIX_INDEX_ARGV' | 'PMIX_EXEC_AGENT' | 'PMIX_FORKEXEC_AGENT'
  | 'PMIX_MAX_RESTARTS' | 'PMIX_NON_PMI' | 'PMIX_GPU_SUPPORT' | 'PMIX_MEM_ALLOC_KIND' | 'PMIX_SPAWN_PTY'
  | 'PMIX_PTY_TERMIO' | 'PMIX_PTY_WSIZE';

/** What becomes of a job's input and output. */
// prettier-ignore
export type JobStreamName = OutputFormatName | IofBufferName | 'PMIX_FWD_STDIN' | 'PMIX_FWD_STDOUT'
  | 'PMIX_FWD_STDERR' | 'PMIX_FWD_STDDIAG' | 'PMIX_STDIN_TGT' | 'PMIX_IOF_INHERIT';

/** What the launcher shows, logs and sends events about. */
// prettier-ignore
export type JobReportName = Extract<AttributeName, `PMIX_DISPLAY_${string}`> | 'PMIX_REPORT_BINDINGS'
  | 'PMIX_REPORT_PHYSICAL_CPUS' | 'PMIX_REPORT_CHILD_SEP' | 'PMIX_SHOW_LAUNCH_PROGRESS'
  | 'PMIX_AGGREGATE_HELP' | Extract<AttributeName, `PMIX_NOTIFY_${string}`> | 'PMIX_EVENT_SILENT_TERMINATION'
  | 'PMIX_LOG_COMPLETION' | 'PMIX_LOG_JOB_EVENTS' | 'PMIX_LOG_PROC_TERMINATION'
  | 'PMIX_LOG_PROC_ABNORMAL_TERMINATION' | 'PMIX_LOG_AGG';

/** How long a job may take, and what ends it. */
// prettier-ignore
export type JobLifeName = 'PMIX_JOB_RECOVERABLE' | 'PMIX_JOB_CONTINUOUS' | 'PMIX_ABORT_NON_ZERO_TERM'
  | 'PMIX_SPAWN_CHILD_SEP' | 'PMIX_NOHUP' | 'PMIX_DO_NOT_LAUNCH' | 'PMIX_RUNTIME_OPTIONS' | 'PMIX_TIMEOUT'
  | 'PMIX_JOB_TIMEOUT' | 'PMIX_SPAWN_TIMEOUT' | 'PMIX_TIMEOUT_STACKTRACES' | 'PMIX_TIMEOUT_REPORT_STATE';

/** The allocation that a job runs in, or needs first. */
// prettier-ignore
export type JobAllocationName = ResourceName | 'PMIX_SESSION_ID' | 'PMIX_ALLOC_ID' | 'PMIX_ALLOC_REQ_ID'
  | 'PMIX_SPAWN_TARGET' | 'PMIX_SPAWN_ALLOC';

/** For a whole job, where what an application takes applies to all of them. */
// prettier-ignore
export type SpawnName = AppName | JobStreamName | JobReportName | JobLifeName | JobAllocationName
  | 'PMIX_SPAWN_TOOL' | 'PMIX_LAUNCH_DIRECTIVES' | 'PMIX_LAUNCHER_DAEMON' | 'PMIX_CMD_LINE' | 'PMIX_PARENT_ID'
  | 'PMIX_REQUESTOR_IS_TOOL';

/** For `Tool.launch`, where the launcher's own command line says the rest. */
export type LaunchName = DebugStopName | 'PMIX_TIMEOUT';
