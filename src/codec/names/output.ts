// The attributes of forwarded input and output, and of the log.
import type { AttributeName } from './all.js';

/** How output is marked and where it is written. Those without `IOF` are the older names. */
// prettier-ignore
export type OutputFormatName = 'PMIX_IOF_TAG_OUTPUT' | 'PMIX_IOF_TAG_DETAILED_OUTPUT'
  | 'PMIX_IOF_TAG_FULLNAME_OUTPUT' | 'PMIX_IOF_RANK_OUTPUT' | 'PMIX_IOF_TIMESTAMP_OUTPUT'
  | 'PMIX_IOF_XML_OUTPUT' | 'PMIX_IOF_OUTPUT_RAW' | 'PMIX_IOF_MERGE_STDERR_STDOUT' | 'PMIX_IOF_LOCAL_OUTPUT'
  | 'PMIX_IOF_OUTPUT_TO_FILE' | 'PMIX_IOF_OUTPUT_TO_DIRECTORY' | 'PMIX_IOF_FILE_PATTERN'
  | 'PMIX_IOF_FILE_ONLY' | 'PMIX_TAG_OUTPUT' | 'PMIX_TIMESTAMP_OUTPUT' | 'PMIX_MERGE_STDERR_STDOUT'
  | 'PMIX_OUTPUT_TO_FILE' | 'PMIX_OUTPUT_TO_DIRECTORY' | 'PMIX_OUTPUT_NOCOPY';

/** How much a server holds back, and what it drops. */
// prettier-ignore
export type IofBufferName = 'PMIX_IOF_CACHE_SIZE' | 'PMIX_IOF_DROP_OLDEST' | 'PMIX_IOF_DROP_NEWEST'
  | 'PMIX_IOF_BUFFERING_SIZE' | 'PMIX_IOF_BUFFERING_TIME';

// prettier-ignore
export type IofPullName = IofBufferName | OutputFormatName | 'PMIX_IOF_COPY' | 'PMIX_IOF_REDIRECT'
  | 'PMIX_IOF_STOP' | 'PMIX_TIMEOUT';

export type IofPushName = IofBufferName | 'PMIX_IOF_PUSH_STDIN' | 'PMIX_IOF_COMPLETE' | 'PMIX_TIMEOUT';

// prettier-ignore
export type IofDeliverName = 'PMIX_IOF_COMPLETE' | 'PMIX_IOF_LOCAL_OUTPUT' | 'PMIX_IOF_TAG_OUTPUT'
  | 'PMIX_IOF_RANK_OUTPUT' | 'PMIX_IOF_TIMESTAMP_OUTPUT' | 'PMIX_IOF_XML_OUTPUT' | 'PMIX_IOF_OUTPUT_RAW';

/** The channels of `log`, and the parts of a message. */
// prettier-ignore
export type LogDataName = 'PMIX_LOG_STDERR' | 'PMIX_LOG_STDOUT' | 'PMIX_LOG_SYSLOG' | 'PMIX_LOG_LOCAL_SYSLOG'
  | 'PMIX_LOG_GLOBAL_SYSLOG' | 'PMIX_LOG_GLOBAL_DATASTORE' | 'PMIX_LOG_JOB_RECORD' | 'PMIX_LOG_MSG'
  | Extract<AttributeName, `PMIX_LOG_EMAIL${string}`>;

/** The directives of `log`. */
// prettier-ignore
export type LogName = 'PMIX_LOG_SOURCE' | 'PMIX_LOG_TIMESTAMP' | 'PMIX_LOG_GENERATE_TIMESTAMP'
  | 'PMIX_LOG_TAG_OUTPUT' | 'PMIX_LOG_TIMESTAMP_OUTPUT' | 'PMIX_LOG_XML_OUTPUT' | 'PMIX_LOG_SYSLOG_PRI'
  | 'PMIX_LOG_ONCE' | 'PMIX_LOG_AGG' | 'PMIX_LOG_KEY' | 'PMIX_LOG_VAL' | 'PMIX_TIMEOUT';
