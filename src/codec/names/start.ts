// The attributes that start a role, or connect it to a server.
import type { AttributeName } from './all.js';
import type { OutputFormatName } from './output.js';

// prettier-ignore
export type TcpName = 'PMIX_TCP_IF_INCLUDE' | 'PMIX_TCP_IF_EXCLUDE' | 'PMIX_TCP_IPV4_PORT'
  | 'PMIX_TCP_IPV6_PORT' | 'PMIX_TCP_DISABLE_IPV4' | 'PMIX_TCP_DISABLE_IPV6';

/** How a process sets up its sockets. */
// prettier-ignore
export type SocketName = TcpName | 'PMIX_TCP_REPORT_URI' | 'PMIX_SOCKET_MODE' | 'PMIX_USOCK_DISABLE'
  | 'PMIX_SINGLE_LISTENER';

/** What libpmix reads as it starts in any role. */
// prettier-ignore
export type RuntimeName = OutputFormatName | SocketName | 'PMIX_HOSTNAME' | 'PMIX_HOSTNAME_KEEP_FQDN'
  | 'PMIX_NODEID' | 'PMIX_NODE_INFO_ARRAY' | 'PMIX_PREFIX' | 'PMIX_GDS_MODULE' | 'PMIX_TOPOLOGY2'
  | 'PMIX_EXTERNAL_PROGRESS' | 'PMIX_BIND_PROGRESS_THREAD' | 'PMIX_BIND_REQUIRED';

/** Which server a tool, or another server, connects to. */
// prettier-ignore
export type ServerChoiceName = 'PMIX_SERVER_URI' | 'PMIX_TCP_URI' | 'PMIX_SERVER_TMPDIR'
  | 'PMIX_SYSTEM_TMPDIR' | 'PMIX_CONNECT_MAX_RETRIES' | 'PMIX_CONNECT_RETRY_DELAY' | 'PMIX_SERVER_PIDINFO'
  | 'PMIX_SERVER_NSPACE' | 'PMIX_SERVER_HOSTNAME' | 'PMIX_CONNECT_TO_SYSTEM' | 'PMIX_CONNECT_SYSTEM_FIRST'
  | 'PMIX_CONNECT_TO_SCHEDULER' | 'PMIX_CONNECT_TO_SYS_CONTROLLER' | 'PMIX_CONNECTION_ORDER'
  | 'PMIX_TOOL_ATTACHMENT_FILE' | 'PMIX_TOOL_CONNECT_OPTIONAL' | 'PMIX_LAUNCHER_RENDEZVOUS_FILE';

/** For a process that takes connections: a server, or a tool that is a launcher or scheduler. */
// prettier-ignore
export type ListenerName = 'PMIX_SERVER_TOOL_SUPPORT' | 'PMIX_SERVER_SYSTEM_SUPPORT'
  | 'PMIX_SERVER_SESSION_SUPPORT' | 'PMIX_SERVER_REMOTE_CONNECTIONS' | 'PMIX_SERVER_ALLOW_FOREIGN_TOOLS'
  | 'PMIX_SERVER_SCHEDULER' | 'PMIX_SERVER_SYS_CONTROLLER' | 'PMIX_SERVER_SHARE_TOPOLOGY';

/** The programming model that a client declares. */
// prettier-ignore
export type ModelName = 'PMIX_PROGRAMMING_MODEL' | 'PMIX_THREADING_MODEL'
  | Extract<AttributeName, `PMIX_MODEL_${string}`>;

export type ClientInitName = RuntimeName | ModelName | 'PMIX_SERVER_URI' | 'PMIX_TCP_URI' | 'PMIX_TIMEOUT';

/** For one more connection of a process that is a tool already. */
// prettier-ignore
export type AttachToServerName = ServerChoiceName | TcpName | 'PMIX_PRIMARY_SERVER' | 'PMIX_RECONNECT_SERVER'
  | 'PMIX_TIMEOUT';

/** `Tool.attach` both starts a tool and connects it. */
// prettier-ignore
export type AttachName = AttachToServerName | RuntimeName | ListenerName | 'PMIX_TOOL_NSPACE'
  | 'PMIX_TOOL_RANK' | 'PMIX_LAUNCHER' | 'PMIX_FWD_STDIN';

export type ToolInitName = AttachName | 'PMIX_TOOL_DO_NOT_CONNECT';

export type SetServerName = 'PMIX_WAIT_FOR_CONNECTION' | 'PMIX_TIMEOUT';

/** The last two are for the shared-memory store of libpmix 4. */
// prettier-ignore
export type ServerStartName = RuntimeName | ListenerName | ServerChoiceName | 'PMIX_SERVER_RANK'
  | 'PMIX_SERVER_GATEWAY' | 'PMIX_SERVER_ENABLE_MONITORING' | 'PMIX_ALLOW_CLIENT_CLONES'
  | 'PMIX_HOMOGENEOUS_SYSTEM' | 'PMIX_SINGLETON' | 'PMIX_ALLOC_MAU' | 'PMIX_DSTPATH' | 'PMIX_USERID';
