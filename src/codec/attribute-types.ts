// Written by scripts/describe-attributes.js from src/codec/descriptions.ts. Do not edit.
import type { Proc } from '../base/proc.js';
import type { Info } from './attributes.js';
import type { AppData, Cpuset, Device, DeviceDistance, Endpoint, Envar, Geometry, NodePid, ProcInfo, Regex2, ResourceUnit, Timeval, Topology } from './structs.js';
import type { Value } from './values.js';

/** Every attribute of PMIx, with what it is read as. */
export interface Attributes {
  /** A placeholder key that stands for no attribute at all. Key `pmix.undef`, C type `any`, in PMIx 4.2 already. */
  PMIX_ATTR_UNDEF: Value;
  /** Runs libpmix without its own thread: nothing advances unless the program keeps calling PMIx_Progress. Key `pmix.evext`, C type `bool`, in PMIx 4.2 already. */
  PMIX_EXTERNAL_PROGRESS: boolean;
  /** Lets a progress thread work off its queued events before it is halted. Key `pmix.evflush`, C type `bool`, since PMIx 6. */
  PMIX_PROGRESS_THREAD_FLUSH: boolean;
  /** Which progress thread to halt; without a name, every one is halted. Key `pmix.pthrdnm`, C type `string`, since PMIx 6. */
  PMIX_PROGRESS_THREAD_NAME: string;
  /** A libevent base of the host on which libpmix does side work, such as catching signals. Key `pmix.evaux`, C type `pointer`, since PMIx 5. */
  PMIX_EXTERNAL_AUX_EVENT_BASE: Value;
  /** Makes the server accept tools, such as debuggers, and write rendezvous files for them to find it by. Key `pmix.srvr.tool`, C type `bool`, in PMIx 4.2 already. */
  PMIX_SERVER_TOOL_SUPPORT: boolean;
  /** Lets tools run by other users connect, and makes the rendezvous files world-readable. Off by default. Key `pmix.srvr.ftools`, C type `bool`, since PMIx 6. */
  PMIX_SERVER_ALLOW_FOREIGN_TOOLS: boolean;
  /** Lets a child that a client forked connect to the server under its parent's identity. Key `pmix.allow.clones`, C type `bool`, since PMIx 6. */
  PMIX_ALLOW_CLIENT_CLONES: boolean;
  /** Makes the server listen on a real network interface, not loopback, so tools on other hosts reach it. Key `pmix.srvr.remote`, C type `bool`, in PMIx 4.2 already. */
  PMIX_SERVER_REMOTE_CONNECTIONS: boolean;
  /** Makes this the node's system server, the one that tools find with PMIX_CONNECT_TO_SYSTEM. Key `pmix.srvr.sys`, C type `bool`, in PMIx 4.2 already. */
  PMIX_SERVER_SYSTEM_SUPPORT: boolean;
  /** Advertises this server as the one that serves its session (allocation) on the node. Key `pmix.srvr.sess`, C type `bool`, in PMIx 4.2 already. */
  PMIX_SERVER_SESSION_SUPPORT: boolean;
  /** The directory in which a server keeps its own rendezvous and contact files. Key `pmix.srvr.tmpdir`, C type `string`, in PMIx 4.2 already. */
  PMIX_SERVER_TMPDIR: string;
  /** The node-wide temporary directory where tools look for the rendezvous file of a system server. Key `pmix.sys.tmpdir`, C type `string`, in PMIx 4.2 already. */
  PMIX_SYSTEM_TMPDIR: string;
  /** Makes the server hand its hwloc topology to clients, which saves each from probing the hardware. Key `pmix.srvr.share`, C type `bool`, in PMIx 4.2 already. */
  PMIX_SERVER_SHARE_TOPOLOGY: boolean;
  /** Turns on the watchdogs built into the server library, such as heartbeat and file checks. Key `pmix.srv.monitor`, C type `bool`, in PMIx 4.2 already. */
  PMIX_SERVER_ENABLE_MONITORING: boolean;
  /** The namespace part of a server's own identity. Key `pmix.srv.nspace`, C type `string`, in PMIx 4.2 already. */
  PMIX_SERVER_NSPACE: string;
  /** The rank part of a server's own identity. Key `pmix.srv.rank`, C type `rank`, in PMIx 4.2 already. */
  PMIX_SERVER_RANK: number;
  /** Marks the server as the one that does what compute nodes cannot, such as sending log email. Key `pmix.srv.gway`, C type `bool`, in PMIx 4.2 already. */
  PMIX_SERVER_GATEWAY: boolean;
  /** Declares that the program running this server is the cluster's system controller. Key `pmix.srv.ctrlr`, C type `bool`, since PMIx 5. */
  PMIX_SERVER_SYS_CONTROLLER: boolean;
  /** Declares that the program running this server is the scheduler (workload manager). Key `pmix.srv.sched`, C type `bool`, in PMIx 4.2 already. */
  PMIX_SERVER_SCHEDULER: boolean;
  /** When a server came up and wrote its rendezvous file, as ctime text. Key `pmix.srv.strtime`, C type `string`, in PMIx 4.2 already. */
  PMIX_SERVER_START_TIME: string;
  /** Promises that every node of the session has the same hardware: CPUs, GPUs and network cards. Key `pmix.homo`, C type `bool`, in PMIx 4.2 already. */
  PMIX_HOMOGENEOUS_SYSTEM: boolean;
  /** The identity, as nspace.rank, of a process started without a launcher that this server is to serve. Key `pmix.singleton`, C type `string`, in PMIx 4.2 already. */
  PMIX_SINGLETON: string;
  /** Pins the libpmix progress thread to these CPUs, given as comma-separated ranges such as 0-3,8. Key `pmix.bind.pt`, C type `string`, in PMIx 4.2 already. */
  PMIX_BIND_PROGRESS_THREAD: string;
  /** Makes initialization fail when PMIX_BIND_PROGRESS_THREAD cannot be applied. Key `pmix.bind.reqd`, C type `bool`, in PMIx 4.2 already. */
  PMIX_BIND_REQUIRED: boolean;
  /** The namespace that a tool picks for itself, in place of one assigned by the server. Key `pmix.tool.nspace`, C type `string`, in PMIx 4.2 already. */
  PMIX_TOOL_NSPACE: string;
  /** The rank that a tool picks for itself, to go with PMIX_TOOL_NSPACE. Key `pmix.tool.rank`, C type `rank`, in PMIx 4.2 already. */
  PMIX_TOOL_RANK: number;
  /** Picks the server that a tool connects to by its operating system process ID. Key `pmix.srvr.pidinfo`, C type `pid`, in PMIx 4.2 already. */
  PMIX_SERVER_PIDINFO: number;
  /** Connects a tool to the node's system server, and fails instead of trying any other. Key `pmix.cnct.sys`, C type `bool`, in PMIx 4.2 already. */
  PMIX_CONNECT_TO_SYSTEM: boolean;
  /** Tries the node's system server, then falls back to any other server the tool can find. Key `pmix.cnct.sys.first`, C type `bool`, in PMIx 4.2 already. */
  PMIX_CONNECT_SYSTEM_FIRST: boolean;
  /** Points a tool at the server run by the scheduler (workload manager). Key `pmix.cnct.sched`, C type `bool`, since PMIx 5. */
  PMIX_CONNECT_TO_SCHEDULER: boolean;
  /** Points a tool at the server run by the cluster's system controller. Key `pmix.cnct.ctrlr`, C type `bool`, since PMIx 5. */
  PMIX_CONNECT_TO_SYS_CONTROLLER: boolean;
  /** Which kinds of server a tool tries, in turn: comma-separated names such as PMIX_CONNECT_TO_SCHEDULER. Key `pmix.cnct.ord`, C type `string`, since PMIx 5. */
  PMIX_CONNECTION_ORDER: string;
  /** The contact address of a server, such as nspace.0;tcp4://host:port; a tool passes it to connect there. Key `pmix.srvr.uri`, C type `string`, in PMIx 4.2 already. */
  PMIX_SERVER_URI: string;
  /** The contact address on which the calling process itself listens for connections. Key `pmix.mysrvr.uri`, C type `string`, in PMIx 4.2 already. */
  PMIX_MYSERVER_URI: string;
  /** Further comma-separated addresses on which the caller listens, if its host has several interfaces. Key `pmix.mysrvr.alturis`, C type `string`, since PMIx 7. */
  PMIX_MYSERVER_ALT_URIS: string;
  /** Fallback addresses, comma-separated, to try in turn when the one in a server's URI is unreachable. Key `pmix.srvr.alturis`, C type `string`, since PMIx 7. */
  PMIX_SERVER_ALT_URIS: string;
  /** The name of the machine on which a tool's server runs. Key `pmix.srvr.host`, C type `string`, in PMIx 4.2 already. */
  PMIX_SERVER_HOSTNAME: string;
  /** How often a tool retries reaching a server before it gives up. Key `pmix.tool.mretries`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_CONNECT_MAX_RETRIES: number;
  /** How many seconds a tool waits after failing to reach a server before it tries again. Key `pmix.tool.retry`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_CONNECT_RETRY_DELAY: number;
  /** Initializes a tool on its own, attached to no server. Key `pmix.tool.nocon`, C type `bool`, in PMIx 4.2 already. */
  PMIX_TOOL_DO_NOT_CONNECT: boolean;
  /** Lets a tool finish initializing, unattached, when it finds no server. Key `pmix.tool.conopt`, C type `bool`, in PMIx 4.2 already. */
  PMIX_TOOL_CONNECT_OPTIONAL: boolean;
  /** Declares a tool to be a launcher, like mpiexec, that other tools can find and connect to. Key `pmix.tool.launcher`, C type `bool`, in PMIx 4.2 already. */
  PMIX_LAUNCHER: boolean;
  /** The path at which a launcher writes its contact details, for a tool to attach with. Key `pmix.tool.lncrnd`, C type `string`, in PMIx 4.2 already. */
  PMIX_LAUNCHER_RENDEZVOUS_FILE: string;
  /** The path of a rendezvous file from which a tool reads how to reach its server. Key `pmix.tool.attach`, C type `string`, in PMIx 4.2 already. */
  PMIX_TOOL_ATTACHMENT_FILE: string;
  /** Makes the server being attached the one that gets the tool's requests from then on. Key `pmix.pri.srvr`, C type `bool`, in PMIx 4.2 already. */
  PMIX_PRIMARY_SERVER: boolean;
  /** Keeps the jobs that a tool started running once the tool has disconnected. Key `pmix.nohup`, C type `bool`, in PMIx 4.2 already. */
  PMIX_NOHUP: boolean;
  /** The program that a launcher starts on each node instead of its usual daemon. Key `pmix.lnch.dmn`, C type `string`, in PMIx 4.2 already. */
  PMIX_LAUNCHER_DAEMON: string;
  /** A wrapper program that daemons start for each rank; it gets the real command line and must exec it. Key `pmix.exec.agnt`, C type `string`, in PMIx 4.2 already. */
  PMIX_EXEC_AGENT: string;
  /** All the instructions that a tool left for a launcher, gathered so that one get fetches them. Key `pmix.lnch.dirs`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_LAUNCH_DIRECTIVES: Info;
  /** The real UID of a process, as getuid reports it. Key `pmix.ruid`, C type `uint32`, since PMIx 6. */
  PMIX_REALUID: number;
  /** The effective UID of a process, such as a connecting peer or the sender of a request. Key `pmix.euid`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_USERID: number;
  /** The real GID of a process, as getgid reports it. Key `pmix.rgid`, C type `uint32`, since PMIx 6. */
  PMIX_REALGID: number;
  /** The effective Unix GID of a process, such as a connecting peer or the sender of a request. Key `pmix.egid`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_GRPID: number;
  /** The process that a relayed request originally came from. Key `pmix.requestor`, C type `proc`, since PMIx 6. */
  PMIX_REQUESTOR: Proc;
  /** Which PMIx release a connecting client or tool runs, as text. Key `pmix.version`, C type `string`, in PMIx 4.2 already. */
  PMIX_VERSION_INFO: string;
  /** Tells the host that a request, such as a spawn, came from a tool. Key `pmix.req.tool`, C type `bool`, in PMIx 4.2 already. */
  PMIX_REQUESTOR_IS_TOOL: boolean;
  /** Tells the host that a request, such as a spawn, came from one of its clients. Key `pmix.req.client`, C type `bool`, in PMIx 4.2 already. */
  PMIX_REQUESTOR_IS_CLIENT: boolean;
  /** The label of one process set: given at spawn, reported when a set is defined, or qualifying a query. Key `pmix.pset.nm`, C type `string`, in PMIx 4.2 already. */
  PMIX_PSET_NAME: string;
  /** Every process set that a process belongs to, by name. Key `pmix.pset.nms`, C type `string` or `string[]`, in PMIx 4.2 already. */
  PMIX_PSET_NAMES: string | readonly string[];
  /** The processes in a process set, as reported by the event that announces the set. Key `pmix.pset.mems`, C type `proc[]`, in PMIx 4.2 already. */
  PMIX_PSET_MEMBERS: readonly Proc[];
  /** How many restarts a process has been through; 0 on its first run. Key `pmix.reinc`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_REINCARNATION: number;
  /** Announces which parallel model, such as MPI or OpenMP, is starting up in the process. Key `pmix.pgm.model`, C type `string`, in PMIx 4.2 already. */
  PMIX_PROGRAMMING_MODEL: string;
  /** Which library implements the announced programming model, such as MPICH. Key `pmix.mdl.name`, C type `string`, in PMIx 4.2 already. */
  PMIX_MODEL_LIBRARY_NAME: string;
  /** The release number of the library that implements the announced programming model. Key `pmix.mld.vrs`, C type `string`, in PMIx 4.2 already. */
  PMIX_MODEL_LIBRARY_VERSION: string;
  /** Which kind of threads a programming model library runs on, such as pthreads. Key `pmix.threads`, C type `string`, in PMIx 4.2 already. */
  PMIX_THREADING_MODEL: string;
  /** How many threads a programming model library has at work. Key `pmix.mdl.nthrds`, C type `uint64`, in PMIx 4.2 already. */
  PMIX_MODEL_NUM_THREADS: bigint;
  /** How many CPUs a programming model library occupies, in units of PMIX_MODEL_CPU_TYPE. Key `pmix.mdl.ncpu`, C type `uint64`, in PMIx 4.2 already. */
  PMIX_MODEL_NUM_CPUS: bigint;
  /** What a programming model library counts as one CPU, such as core or hwthread. Key `pmix.mdl.cputype`, C type `string`, in PMIx 4.2 already. */
  PMIX_MODEL_CPU_TYPE: string;
  /** The application's own label for the stage of work it is in, for other libraries to see. Key `pmix.mdl.phase`, C type `string`, in PMIx 4.2 already. */
  PMIX_MODEL_PHASE_NAME: string;
  /** What sort of computation the application's current stage does, such as an FFT. Key `pmix.mdl.ptype`, C type `string`, in PMIx 4.2 already. */
  PMIX_MODEL_PHASE_TYPE: string;
  /** How a library pins its threads to CPUs, in OpenMP terms such as master, close or spread. Key `pmix.mdl.tap`, C type `string`, in PMIx 4.2 already. */
  PMIX_MODEL_AFFINITY_POLICY: string;
  /** Where a server prints its contact URI: a file name, - for stdout or + for stderr. Key `pmix.tcp.repuri`, C type `string`, in PMIx 4.2 already. */
  PMIX_TCP_REPORT_URI: string;
  /** The TCP contact address of the server to attach to, or file: and the path of a file that holds it. Key `pmix.tcp.uri`, C type `string`, in PMIx 4.2 already. */
  PMIX_TCP_URI: string;
  /** The only network interfaces PMIx may use for TCP, as comma-separated names or CIDR subnets. Key `pmix.tcp.ifinclude`, C type `string`, in PMIx 4.2 already. */
  PMIX_TCP_IF_INCLUDE: string;
  /** Network interfaces PMIx must avoid for TCP, as comma-separated names or CIDR subnets. Key `pmix.tcp.ifexclude`, C type `string`, in PMIx 4.2 already. */
  PMIX_TCP_IF_EXCLUDE: string;
  /** The TCP port on which a server listens over IPv4; 0 takes any free one. Key `pmix.tcp.ipv4`, C type `int`, in PMIx 4.2 already. */
  PMIX_TCP_IPV4_PORT: number;
  /** The TCP port on which a server listens over IPv6; 0 takes any free one. Key `pmix.tcp.ipv6`, C type `int`, in PMIx 4.2 already. */
  PMIX_TCP_IPV6_PORT: number;
  /** Keeps PMIx connections off IPv4 addresses. Key `pmix.tcp.disipv4`, C type `bool`, in PMIx 4.2 already. */
  PMIX_TCP_DISABLE_IPV4: boolean;
  /** Keeps PMIx connections off IPv6 addresses. Key `pmix.tcp.disipv6`, C type `bool`, in PMIx 4.2 already. */
  PMIX_TCP_DISABLE_IPV6: boolean;
  /** The CPUs that a process was bound to when it started (its affinity), as text. Key `pmix.cpuset`, C type `string`, in PMIx 4.2 already. */
  PMIX_CPUSET: string;
  /** The CPUs that a process was bound to when it started (its affinity), as a cpuset structure. Key `pmix.bitmap`, C type `cpuset`, in PMIx 4.2 already. */
  PMIX_CPUSET_BITMAP: Cpuset;
  /** The authentication token that was issued to a process. Key `pmix.cred`, C type `string`, in PMIx 4.2 already. */
  PMIX_CREDENTIAL: string;
  /** Whether another process started this one dynamically, as MPI_Comm_spawn does. Key `pmix.spawned`, C type `bool`, in PMIx 4.2 already. */
  PMIX_SPAWNED: boolean;
  /** Whether the job has more processes on the node than it was given slots there. Key `pmix.ndosub`, C type `bool`, in PMIx 4.2 already. */
  PMIX_NODE_OVERSUBSCRIBED: boolean;
  /** The session's scratch directory on the node, under which job and process directories lie. Key `pmix.tmpdir`, C type `string`, in PMIx 4.2 already. */
  PMIX_TMPDIR: string;
  /** The job's scratch directory on the node, inside PMIX_TMPDIR. Key `pmix.nsdir`, C type `string`, in PMIx 4.2 already. */
  PMIX_NSDIR: string;
  /** The scratch directory of a single process, inside PMIX_NSDIR. Key `pmix.pdir`, C type `string`, in PMIx 4.2 already. */
  PMIX_PROCDIR: string;
  /** Whether the resource manager deletes the scratch directories, so that processes need not. Key `pmix.tdir.rmclean`, C type `bool`, in PMIx 4.2 already. */
  PMIX_TDIR_RMCLEAN: boolean;
  /** The name of the cluster on which a process runs. Key `pmix.clid`, C type `string`, in PMIx 4.2 already. */
  PMIX_CLUSTER_ID: string;
  /** The full identity of a process: its namespace and its rank. Key `pmix.procid`, C type `proc`, in PMIx 4.2 already. */
  PMIX_PROCID: Proc;
  /** The namespace, which is the name by which PMIx knows a job; often a qualifier that picks the job. Key `pmix.nspace`, C type `string`, in PMIx 4.2 already. */
  PMIX_NSPACE: string;
  /** What the scheduler calls the job, which may differ from its PMIx namespace. Key `pmix.jobid`, C type `string`, in PMIx 4.2 already. */
  PMIX_JOBID: string;
  /** Which application of a multi-program (MPMD) job a process belongs to, counted from 0. Key `pmix.appnum`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_APPNUM: number;
  /** The number of a process within its job, counted from 0. Key `pmix.rank`, C type `rank`, in PMIx 4.2 already. */
  PMIX_RANK: number;
  /** The number of a process when all of the session's jobs are counted together. Key `pmix.grank`, C type `rank`, in PMIx 4.2 already. */
  PMIX_GLOBAL_RANK: number;
  /** The number of a process among those of its own application, counted from 0. Key `pmix.apprank`, C type `rank`, in PMIx 4.2 already. */
  PMIX_APP_RANK: number;
  /** The PMIX_GLOBAL_RANK at which the job's processes begin. Key `pmix.offset`, C type `rank`, in PMIx 4.2 already. */
  PMIX_NPROC_OFFSET: number;
  /** The number of a process among those of its job on the same node, counted from 0. Key `pmix.lrank`, C type `uint16`, in PMIx 4.2 already. */
  PMIX_LOCAL_RANK: number;
  /** The number of a process among all on the same node, whichever job they belong to. Key `pmix.nrank`, C type `uint16`, in PMIx 4.2 already. */
  PMIX_NODE_RANK: number;
  /** The number of a process among those of its job on the same CPU socket (package). Key `pmix.pkgrank`, C type `uint16`, in PMIx 4.2 already. */
  PMIX_PACKAGE_RANK: number;
  /** The node's local leader: the smallest rank that the job has there. Key `pmix.lldr`, C type `rank`, in PMIx 4.2 already. */
  PMIX_LOCALLDR: number;
  /** The application's leader: the job rank of its first process. Key `pmix.aldr`, C type `rank`, in PMIx 4.2 already. */
  PMIX_APPLDR: number;
  /** The operating system's process ID for a rank, on the node where it runs. Key `pmix.ppid`, C type `pid`, in PMIx 4.2 already. */
  PMIX_PROC_PID: number;
  /** The number of a session, the allocation within which jobs run. Key `pmix.session.id`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_SESSION_ID: number;
  /** The hosts on which a job has processes, comma-separated. Key `pmix.nlist`, C type `string`, in PMIx 4.2 already. */
  PMIX_NODE_LIST: string;
  /** Every host of the allocation, idle ones included, comma-separated. Key `pmix.alist`, C type `string`, in PMIx 4.2 already. */
  PMIX_ALLOCATED_NODELIST: string;
  /** The name of the node on which a process runs; as a qualifier, it picks a node. Key `pmix.hname`, C type `string`, in PMIx 4.2 already. */
  PMIX_HOSTNAME: string;
  /** Other names that refer to the same node, comma-separated. Key `pmix.alias`, C type `string`, in PMIx 4.2 already. */
  PMIX_HOSTNAME_ALIASES: string;
  /** Keeps host names fully qualified instead of cutting off their domain. Key `pmix.fqdn`, C type `bool`, in PMIx 4.2 already. */
  PMIX_HOSTNAME_KEEP_FQDN: boolean;
  /** The number that the resource manager gave a node; as a qualifier, it picks a node. Key `pmix.nodeid`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_NODEID: number;
  /** The ranks that a job has on a node, comma-separated. Key `pmix.lpeers`, C type `string`, in PMIx 4.2 already. */
  PMIX_LOCAL_PEERS: string;
  /** The identity of every process on a node, whichever job it belongs to. Key `pmix.lprocs`, C type `proc[]`, in PMIx 4.2 already. */
  PMIX_LOCAL_PROCS: readonly Proc[];
  /** The CPU binding of each rank in PMIX_LOCAL_PEERS, separated by colons. Key `pmix.lcpus`, C type `string`, in PMIx 4.2 already. */
  PMIX_LOCAL_CPUSETS: string;
  /** The process whose spawn request created this job. Key `pmix.parent`, C type `proc`, in PMIx 4.2 already. */
  PMIX_PARENT_ID: Proc;
  /** The exit status with which a process ended. Key `pmix.exit.code`, C type `int`, in PMIx 4.2 already. */
  PMIX_EXIT_CODE: number;
  /** The namespace at the top of a job's chain of spawning parents; its own if it has no parent. Key `pmix.spwn.root`, C type `string`, since PMIx 7. */
  PMIX_SPAWN_TREE_ROOT: string;
  /** In a job's end event, how many other jobs under the same PMIX_SPAWN_TREE_ROOT still run. Key `pmix.spwn.actv`, C type `uint32`, since PMIx 7. */
  PMIX_SPAWN_TREE_ACTIVE: number;
  /** How many process slots the whole session has, as in MPI_UNIVERSE_SIZE. Key `pmix.univ.size`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_UNIV_SIZE: number;
  /** How many processes the job has, over all of its applications. Key `pmix.job.size`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_JOB_SIZE: number;
  /** How many applications make up the job; more than one in an MPMD launch. Key `pmix.job.napps`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_JOB_NUM_APPS: number;
  /** How many processes one application of the job has. Key `pmix.app.size`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_APP_SIZE: number;
  /** How many processes the job has on a node. Key `pmix.local.size`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_LOCAL_SIZE: number;
  /** How many processes run on a node, whichever job they belong to. Key `pmix.node.size`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_NODE_SIZE: number;
  /** The most processes that may run in the job, or in the session, application or node asked about. Key `pmix.max.size`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_MAX_PROCS: number;
  /** How many process slots were granted to the session, job, application or node asked about. Key `pmix.num.slots`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_NUM_SLOTS: number;
  /** How many nodes have processes of the session, job or application asked about. Key `pmix.num.nodes`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_NUM_NODES: number;
  /** How many nodes were granted to the session, job or application asked about, idle ones included. Key `pmix.num.anodes`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_NUM_ALLOCATED_NODES: number;
  /** How much RAM a node has in all, used or not; PRRTE gives it in bytes. Key `pmix.pmem`, C type `uint64`, in PMIx 4.2 already. */
  PMIX_AVAIL_PHYS_MEMORY: bigint;
  /** The memory footprint of the node's runtime daemon, in MB. Key `pmix.dmn.mem`, C type `float`, in PMIx 4.2 already. */
  PMIX_DAEMON_MEMORY: number;
  /** The mean memory footprint of the client processes on a node, in MB. Key `pmix.cl.mem.avg`, C type `float`, in PMIx 4.2 already. */
  PMIX_CLIENT_AVG_MEMORY: number;
  /** A node's hardware layout (sockets, cores, caches and devices), normally from hwloc. Key `pmix.topo2`, C type `topology`, in PMIx 4.2 already. */
  PMIX_TOPOLOGY2: Topology;
  /** The socket, caches and cores that a process is bound to, encoded to compare with a neighbor's. Key `pmix.locstr`, C type `string`, in PMIx 4.2 already. */
  PMIX_LOCALITY_STRING: string;
  /** Which entry of a list of hardware topologies applies to a node, so that like nodes can share one. Key `pmix.topo.index`, C type `int`, since PMIx 5. */
  PMIX_TOPOLOGY_INDEX: number;
  /** Makes a fence also exchange all committed values (a full modex), so that later gets stay local. Key `pmix.collect`, C type `bool`, in PMIx 4.2 already. */
  PMIX_COLLECT_DATA: boolean;
  /** Makes a collective wait for the caller's forked clones as well as for the caller. Key `pmix.clone.part`, C type `bool`, in PMIx 4.2 already. */
  PMIX_ALL_CLONES_PARTICIPATE: boolean;
  /** Makes a fence also exchange what each server worked out for its node, such as device distances. Key `pmix.collect.gen`, C type `bool`, in PMIx 4.2 already. */
  PMIX_COLLECT_GENERATED_JOB_INFO: boolean;
  /** How many seconds an operation may take before it fails with a timeout; 0 means no limit. Key `pmix.timeout`, C type `int`, in PMIx 4.2 already. */
  PMIX_TIMEOUT: number;
  /** Makes a get fail at once if the local server lacks the value, instead of waiting or asking the host. Key `pmix.immediate`, C type `bool`, in PMIx 4.2 already. */
  PMIX_IMMEDIATE: boolean;
  /** Makes a lookup block until this many of its keys are published; 0 waits for all of them. Key `pmix.wait`, C type `int` or `bool`, in PMIx 4.2 already. */
  PMIX_WAIT: number | boolean;
  /** Asks for an event to be sent to the spawner when the spawned job ends. Key `pmix.notecomp`, C type `bool`, in PMIx 4.2 already. */
  PMIX_NOTIFY_COMPLETION: boolean;
  /** How far published data or an event reaches, such as the node, the namespace or the session. Key `pmix.range`, C type `range`, in PMIx 4.2 already. */
  PMIX_RANGE: number;
  /** How long published data is kept, such as until first read or until its process or session ends. Key `pmix.persist`, C type `persistence`, in PMIx 4.2 already. */
  PMIX_PERSISTENCE: number;
  /** Limits a get to values that were put with this scope, such as local, remote or global. Key `pmix.scope`, C type `scope`, in PMIx 4.2 already. */
  PMIX_DATA_SCOPE: number;
  /** Makes a get answer from the process's own cache or fail, without ever asking the server. Key `pmix.optional`, C type `bool`, in PMIx 4.2 already. */
  PMIX_OPTIONAL: boolean;
  /** Makes PMIx_Get fill in a value that the C caller supplies instead of allocating one. Key `pmix.get.static`, C type `bool`, in PMIx 4.2 already. */
  PMIX_GET_STATIC_VALUES: boolean;
  /** Makes PMIx_Get return pointers into the library's own store, not copies; they must not be freed. Key `pmix.get.pntrs`, C type `bool`, in PMIx 4.2 already. */
  PMIX_GET_POINTER_VALUES: boolean;
  /** Makes an operation, usually finalize, begin with a barrier among the processes. Key `pmix.embed.barrier`, C type `bool`, in PMIx 4.2 already. */
  PMIX_EMBED_BARRIER: boolean;
  /** How a job ended, as a PMIx status: success or the reason it failed. Key `pmix.job.term.status`, C type `status`, in PMIx 4.2 already. */
  PMIX_JOB_TERM_STATUS: number;
  /** How a process ended, as a PMIx status rather than an exit code. Key `pmix.proc.term.status`, C type `status`, in PMIx 4.2 already. */
  PMIX_PROC_TERM_STATUS: number;
  /** Where a process is in its life cycle, such as running, terminated or aborted. Key `pmix.proc.state`, C type `procState`, in PMIx 4.2 already. */
  PMIX_PROC_STATE_STATUS: number;
  /** Makes a get fetch a peer's values anew, to see what it committed since they were cached. Key `pmix.get.refresh`, C type `bool`, in PMIx 4.2 already. */
  PMIX_GET_REFRESH_CACHE: boolean;
  /** Who may look up published data, as a list of PMIX_ACCESS_USERIDS and PMIX_ACCESS_GRPIDS entries. Key `pmix.aperms`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_ACCESS_PERMISSIONS: Info;
  /** The users, by effective UID, who may look up what is being published. Key `pmix.auids`, C type `uint32[]`, in PMIx 4.2 already. */
  PMIX_ACCESS_USERIDS: readonly number[];
  /** The Unix groups, by effective GID, whose members may look up what is being published. Key `pmix.agids`, C type `uint32[]`, in PMIx 4.2 already. */
  PMIX_ACCESS_GRPIDS: readonly number[];
  /** Makes a tool keep waiting for a server that is not up yet instead of failing to attach. Key `pmix.wait.conn`, C type `bool`, in PMIx 4.2 already. */
  PMIX_WAIT_FOR_CONNECTION: boolean;
  /** A key and value followed by qualifiers, which a get must repeat to retrieve that value. Key `pmix.qual.val`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_QUALIFIED_VALUE: Info;
  /** Makes a namespace known to the server without storing any job information for it. Key `pmix.reg.nodata`, C type `bool`, in PMIx 4.2 already. */
  PMIX_REGISTER_NODATA: boolean;
  /** The hosts of a job, compressed into a PMIx regular expression. Key `pmix.nmap`, C type `string` or `regex` or `regex2`, in PMIx 4.2 already. */
  PMIX_NODE_MAP: string | Uint8Array | Regex2;
  /** The hosts of a job, comma-separated: the uncompressed form of PMIX_NODE_MAP. Key `pmix.nmap.raw`, C type `string`, in PMIx 4.2 already. */
  PMIX_NODE_MAP_RAW: string;
  /** Which ranks run on each host of PMIX_NODE_MAP, compressed into a PMIx regular expression. Key `pmix.pmap`, C type `string` or `regex` or `regex2`, in PMIx 4.2 already. */
  PMIX_PROC_MAP: string | Uint8Array | Regex2;
  /** Which ranks run on each host, uncompressed: commas between ranks, semicolons between hosts. Key `pmix.pmap.raw`, C type `string`, in PMIx 4.2 already. */
  PMIX_PROC_MAP_RAW: string;
  /** The placement of ranks on nodes in Argonne's vector format, as in PMI_process_mapping. Key `pmix.anlmap`, C type `string`, in PMIx 4.2 already. */
  PMIX_ANL_MAP: string;
  /** The pattern by which an application's ranks were spread over nodes, such as block or cyclic. Key `pmix.apmap.type`, C type `string`, in PMIx 4.2 already. */
  PMIX_APP_MAP_TYPE: string;
  /** Where the ranks of one application were placed, as a PMIx regular expression. Key `pmix.apmap.regex`, C type `string`, in PMIx 4.2 already. */
  PMIX_APP_MAP_REGEX: string;
  /** The key that a direct modex is after; the host should hold its answer until that key is there. Key `pmix.req.key`, C type `string`, in PMIx 4.2 already. */
  PMIX_REQUIRED_KEY: string;
  /** Tells the host whether this node's part of a collective, such as a fence, went well. Key `pmix.loc.col.st`, C type `status`, in PMIx 4.2 already. */
  PMIX_LOCAL_COLLECTIVE_STATUS: number;
  /** Promises that the list of processes is already in order, so it needs no sorting. Key `pmix.sorted.parr`, C type `bool`, in PMIx 4.2 already. */
  PMIX_SORTED_PROC_ARRAY: boolean;
  /** The processes on this node that took part in a collective, such as building a group. Key `pmix.lcl.part`, C type `proc[]`, since PMIx 7. */
  PMIX_LOCAL_PARTICIPANTS: readonly Proc[];
  /** A label for an event handler, by which others can be placed before or after it. Key `pmix.evname`, C type `string`, in PMIx 4.2 already. */
  PMIX_EVENT_HDLR_NAME: string;
  /** Puts the handler at the very start of the event chain; only one handler can hold that place. Key `pmix.evfirst`, C type `bool`, in PMIx 4.2 already. */
  PMIX_EVENT_HDLR_FIRST: boolean;
  /** Puts the handler at the very end of the event chain; only one handler can hold that place. Key `pmix.evlast`, C type `bool`, in PMIx 4.2 already. */
  PMIX_EVENT_HDLR_LAST: boolean;
  /** Keeps the handler ahead of all of its kind: single-code, multi-code or default handlers. Key `pmix.evfirstcat`, C type `bool`, in PMIx 4.2 already. */
  PMIX_EVENT_HDLR_FIRST_IN_CATEGORY: boolean;
  /** Keeps the handler behind all of its kind: single-code, multi-code or default handlers. Key `pmix.evlastcat`, C type `bool`, in PMIx 4.2 already. */
  PMIX_EVENT_HDLR_LAST_IN_CATEGORY: boolean;
  /** Runs the new handler just ahead of the one with this PMIX_EVENT_HDLR_NAME. Key `pmix.evbefore`, C type `string`, in PMIx 4.2 already. */
  PMIX_EVENT_HDLR_BEFORE: string;
  /** Runs the new handler just behind the one with this PMIX_EVENT_HDLR_NAME. Key `pmix.evafter`, C type `string`, in PMIx 4.2 already. */
  PMIX_EVENT_HDLR_AFTER: string;
  /** Adds the handler in front of those of its kind that are registered so far. Key `pmix.evprepend`, C type `bool`, in PMIx 4.2 already. */
  PMIX_EVENT_HDLR_PREPEND: boolean;
  /** Adds the handler behind those of its kind that are registered so far. Key `pmix.evappend`, C type `bool`, in PMIx 4.2 already. */
  PMIX_EVENT_HDLR_APPEND: boolean;
  /** The exact processes that an event is sent to, when its range is custom. Key `pmix.evrange`, C type `proc[]` or `proc`, in PMIx 4.2 already. */
  PMIX_EVENT_CUSTOM_RANGE: readonly Proc[] | Proc;
  /** The process that an event is about; on a handler, it filters for events about that process. Key `pmix.evproc`, C type `proc`, in PMIx 4.2 already. */
  PMIX_EVENT_AFFECTED_PROC: Proc;
  /** The processes that an event is about; on a handler, it filters for events about any of them. Key `pmix.evaffected`, C type `proc[]`, in PMIx 4.2 already. */
  PMIX_EVENT_AFFECTED_PROCS: readonly Proc[];
  /** Hides an event from catch-all handlers, so that only those registered for its code see it. Key `pmix.evnondef`, C type `bool`, in PMIx 4.2 already. */
  PMIX_EVENT_NON_DEFAULT: boolean;
  /** A C pointer given when registering a handler and passed back to it with every event. Key `pmix.evobject`, C type `pointer`, in PMIx 4.2 already. */
  PMIX_EVENT_RETURN_OBJECT: Value;
  /** Stops the server from saving an event to replay to handlers that register later. Key `pmix.evnocache`, C type `bool`, in PMIx 4.2 already. */
  PMIX_EVENT_DO_NOT_CACHE: boolean;
  /** Suppresses the event that announces a job's end, as long as the job succeeds. Key `pmix.evsilentterm`, C type `bool`, in PMIx 4.2 already. */
  PMIX_EVENT_SILENT_TERMINATION: boolean;
  /** The server through which an event was first sent out. Key `pmix.evproxy`, C type `proc`, in PMIx 4.2 already. */
  PMIX_EVENT_PROXY: Proc;
  /** A human-readable explanation that travels with an event. Key `pmix.evtext`, C type `string`, in PMIx 4.2 already. */
  PMIX_EVENT_TEXT_MESSAGE: string;
  /** When an event happened, in seconds since the Unix epoch. Key `pmix.evtstamp`, C type `time`, in PMIx 4.2 already. */
  PMIX_EVENT_TIMESTAMP: number;
  /** Makes a handler fire once and then deregister itself. Key `pmix.evone`, C type `bool`, in PMIx 4.2 already. */
  PMIX_EVENT_ONESHOT: boolean;
  /** Keeps an event with a custom range within this server, so that the host never relays it. Key `pmix.evlocal`, C type `bool`, since PMIx 6. */
  PMIX_EVENT_STAYS_LOCAL: boolean;
  /** Warns, in an event, that the resource manager is about to end the whole session. Key `pmix.evterm.sess`, C type `bool`, in PMIx 4.2 already. */
  PMIX_EVENT_TERMINATE_SESSION: boolean;
  /** Warns, in an event, that the resource manager is about to end the job. Key `pmix.evterm.job`, C type `bool`, in PMIx 4.2 already. */
  PMIX_EVENT_TERMINATE_JOB: boolean;
  /** Warns, in an event, that the resource manager is about to end every process on the node. Key `pmix.evterm.node`, C type `bool`, in PMIx 4.2 already. */
  PMIX_EVENT_TERMINATE_NODE: boolean;
  /** Warns, in an event, that the resource manager is about to end this one process. Key `pmix.evterm.proc`, C type `bool`, in PMIx 4.2 already. */
  PMIX_EVENT_TERMINATE_PROC: boolean;
  /** The grace period, in seconds, until the resource manager acts on the error that an event reports. Key `pmix.evtimeout`, C type `int`, in PMIx 4.2 already. */
  PMIX_EVENT_ACTION_TIMEOUT: number;
  /** Whose conventions the launcher follows for a spawned job, such as ompi or prte. Key `pmix.pers`, C type `string`, in PMIx 4.2 already. */
  PMIX_PERSONALITY: string;
  /** The nodes on which to spawn, comma-separated, like the --host option of mpiexec. Key `pmix.host`, C type `string`, in PMIx 4.2 already. */
  PMIX_HOST: string;
  /** The path of a file that lists the nodes on which to spawn. Key `pmix.hostfile`, C type `string`, in PMIx 4.2 already. */
  PMIX_HOSTFILE: string;
  /** Extra nodes, comma-separated, by which a spawn enlarges the allocation. Key `pmix.addhost`, C type `string`, in PMIx 4.2 already. */
  PMIX_ADD_HOST: string;
  /** The path of a file that lists extra nodes by which a spawn enlarges the allocation. Key `pmix.addhostfile`, C type `string`, in PMIx 4.2 already. */
  PMIX_ADD_HOSTFILE: string;
  /** The directory under which PMIx is installed on the nodes where a spawned application will run. Key `pmix.prefix`, C type `string`, in PMIx 4.2 already. */
  PMIX_PREFIX: string;
  /** The current directory (cwd) in which spawned processes start. Key `pmix.wdir`, C type `string`, in PMIx 4.2 already. */
  PMIX_WDIR: string;
  /** Says that the user chose the working directory, rather than the launcher filling in a default. Key `pmix.wdir.user`, C type `bool`, in PMIx 4.2 already. */
  PMIX_WDIR_USER_SPECIFIED: boolean;
  /** Makes the launcher print which node each rank of a spawned job is placed on. Key `pmix.dispmap`, C type `bool`, in PMIx 4.2 already. */
  PMIX_DISPLAY_MAP: boolean;
  /** Like PMIX_DISPLAY_MAP, but prints more about every node and process. Key `pmix.dispmapdet`, C type `bool`, in PMIx 4.2 already. */
  PMIX_DISPLAY_MAP_DETAILED: boolean;
  /** Makes the launcher print the nodes and slots that the job may use. Key `pmix.dispalloc`, C type `bool`, in PMIx 4.2 already. */
  PMIX_DISPLAY_ALLOCATION: boolean;
  /** Makes the launcher print the hardware layout of these comma-separated nodes. Key `pmix.disptopo`, C type `string`, in PMIx 4.2 already. */
  PMIX_DISPLAY_TOPOLOGY: string;
  /** Makes the launcher print the usable CPUs of these comma-separated nodes. Key `pmix.dispcpus`, C type `string`, since PMIx 5. */
  PMIX_DISPLAY_PROCESSORS: string;
  /** Makes the launcher print maps, allocations and the like in machine-readable form. Key `pmix.dispparse`, C type `bool`, since PMIx 5. */
  PMIX_DISPLAY_PARSEABLE_OUTPUT: boolean;
  /** Processes per resource: how many ranks to start on each node, package or core, such as 2:package. Key `pmix.ppr`, C type `string`, in PMIx 4.2 already. */
  PMIX_PPR: string;
  /** How spawned ranks are placed on the hardware, such as slot, node or core, like --map-by. Key `pmix.mapby`, C type `string`, in PMIx 4.2 already. */
  PMIX_MAPBY: string;
  /** The order in which placed processes get their rank numbers, such as slot or node, like --rank-by. Key `pmix.rankby`, C type `string`, in PMIx 4.2 already. */
  PMIX_RANKBY: string;
  /** What each spawned process is pinned to, such as core, package or none, like --bind-to. Key `pmix.bindto`, C type `string`, in PMIx 4.2 already. */
  PMIX_BINDTO: string;
  /** Copies the executable to the target nodes before starting it. Key `pmix.preloadbin`, C type `bool`, in PMIx 4.2 already. */
  PMIX_PRELOAD_BIN: boolean;
  /** Files, comma-separated, to copy to the target nodes before the job starts. Key `pmix.preloadfiles`, C type `string`, in PMIx 4.2 already. */
  PMIX_PRELOAD_FILES: string;
  /** Which spawned process reads the forwarded standard input: a rank in digits, all or none. Key `pmix.stdin`, C type `string`, in PMIx 4.2 already. */
  PMIX_STDIN_TGT: string;
  /** Marks the processes being spawned as a debugger's helpers, not as an application. Key `pmix.debugger`, C type `bool`, in PMIx 4.2 already. */
  PMIX_DEBUGGER_DAEMONS: boolean;
  /** Starts an application along with the others but as a separate job, outside their MPI_COMM_WORLD. Key `pmix.cospawn`, C type `bool`, in PMIx 4.2 already. */
  PMIX_COSPAWN_APP: boolean;
  /** Places a spawned job on the same nodes as these existing processes. Key `pmix.colproc`, C type `proc[]`, in PMIx 4.2 already. */
  PMIX_COLOCATE_PROCS: readonly Proc[];
  /** How many new processes to start beside each one in PMIX_COLOCATE_PROCS. Key `pmix.colnum.proc`, C type `uint16`, in PMIx 4.2 already. */
  PMIX_COLOCATE_NPERPROC: number;
  /** How many new processes to start per node that hosts any of PMIX_COLOCATE_PROCS. Key `pmix.colnum.node`, C type `uint16`, in PMIx 4.2 already. */
  PMIX_COLOCATE_NPERNODE: number;
  /** Starts spawned processes with their session scratch directory as the current directory. Key `pmix.ssncwd`, C type `bool`, in PMIx 4.2 already. */
  PMIX_SET_SESSION_CWD: boolean;
  /** Appends each process's rank to its argv[0], which tells the ranks apart in ps. Key `pmix.indxargv`, C type `bool`, in PMIx 4.2 already. */
  PMIX_INDEX_ARGV: boolean;
  /** How many CPUs each spawned process gets, for instance to run threads on. Key `pmix.cpuperproc`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_CPUS_PER_PROC: number;
  /** Keeps spawned processes off the node where the launcher itself runs. Key `pmix.nolocal`, C type `bool`, in PMIx 4.2 already. */
  PMIX_NO_PROCS_ON_HEAD: boolean;
  /** Makes a spawn fail rather than put more processes on a node than it has slots. Key `pmix.noover`, C type `bool`, in PMIx 4.2 already. */
  PMIX_NO_OVERSUBSCRIBE: boolean;
  /** Makes the launcher print which CPUs each spawned process is pinned to. Key `pmix.repbind`, C type `bool`, in PMIx 4.2 already. */
  PMIX_REPORT_BINDINGS: boolean;
  /** Numbers the CPUs in binding reports as the operating system does, not by logical index. Key `pmix.repphys.cpus`, C type `bool`, since PMIx 6. */
  PMIX_REPORT_PHYSICAL_CPUS: boolean;
  /** Confines a spawned job to these CPUs, given as comma-separated numbers or ranges. Key `pmix.cpulist`, C type `string`, in PMIx 4.2 already. */
  PMIX_CPU_LIST: string;
  /** Keeps a job alive when one of its processes fails, leaving recovery to the application. Key `pmix.recover`, C type `bool`, in PMIx 4.2 already. */
  PMIX_JOB_RECOVERABLE: boolean;
  /** Runs a job like a service: a process that fails is started again at once. Key `pmix.continuous`, C type `bool`, in PMIx 4.2 already. */
  PMIX_JOB_CONTINUOUS: boolean;
  /** How often a failed process of a spawned job may be started again. Key `pmix.maxrestarts`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_MAX_RESTARTS: number;
  /** Pipes the spawner's standard input to the job it spawns. Key `pmix.fwd.stdin`, C type `bool`, in PMIx 4.2 already. */
  PMIX_FWD_STDIN: boolean;
  /** Sends the standard output of a spawned job back to the spawner. Key `pmix.fwd.stdout`, C type `bool`, in PMIx 4.2 already. */
  PMIX_FWD_STDOUT: boolean;
  /** Sends the standard error of a spawned job back to the spawner. Key `pmix.fwd.stderr`, C type `bool`, in PMIx 4.2 already. */
  PMIX_FWD_STDERR: boolean;
  /** Sends a spawned job's diagnostic stream, where there is one, back to the spawner. Key `pmix.fwd.stddiag`, C type `bool`, in PMIx 4.2 already. */
  PMIX_FWD_STDDIAG: boolean;
  /** Says that the program to spawn will act as a PMIx tool, not as an application. Key `pmix.spwn.tool`, C type `bool`, in PMIx 4.2 already. */
  PMIX_SPAWN_TOOL: boolean;
  /** The command, with its arguments, that a job was started with. Key `pmix.cmd.line`, C type `string`, in PMIx 4.2 already. */
  PMIX_CMD_LINE: string;
  /** A wrapper command through which a tool starts the processes that it spawns on its own node. Key `pmix.fe.agnt`, C type `string`, in PMIx 4.2 already. */
  PMIX_FORKEXEC_AGENT: string;
  /** The wall-clock limit of a spawned job, in seconds; 0 means no limit. Key `pmix.job.time`, C type `int`, in PMIx 4.2 already. */
  PMIX_JOB_TIMEOUT: number;
  /** How many seconds the launch itself may take, as opposed to the job's run; 0 means no limit. Key `pmix.sp.time`, C type `int`, in PMIx 4.2 already. */
  PMIX_SPAWN_TIMEOUT: number;
  /** Makes the launcher print a backtrace of each process when a job hits its time limit. Key `pmix.tim.stack`, C type `bool`, in PMIx 4.2 already. */
  PMIX_TIMEOUT_STACKTRACES: boolean;
  /** Makes the launcher print the state of each process when a job hits its time limit. Key `pmix.tim.state`, C type `bool`, in PMIx 4.2 already. */
  PMIX_TIMEOUT_REPORT_STATE: boolean;
  /** The program and arguments of one application, joined into a single string. Key `pmix.app.argv`, C type `string`, in PMIx 4.2 already. */
  PMIX_APP_ARGV: string;
  /** Asks for events when a spawned job starts, is fully launched and ends. Key `pmix.note.jev`, C type `bool`, in PMIx 4.2 already. */
  PMIX_NOTIFY_JOB_EVENTS: boolean;
  /** Asks for an event each time a process of the spawned job exits, cleanly or not. Key `pmix.noteproc`, C type `bool`, in PMIx 4.2 already. */
  PMIX_NOTIFY_PROC_TERMINATION: boolean;
  /** Asks for an event each time a process of the spawned job crashes or otherwise fails. Key `pmix.noteabproc`, C type `bool`, in PMIx 4.2 already. */
  PMIX_NOTIFY_PROC_ABNORMAL_TERMINATION: boolean;
  /** Says that the spawner already gathered the environment variables to forward, so the server need not. Key `pmix.evar.hvstd`, C type `bool`, in PMIx 4.2 already. */
  PMIX_ENVARS_HARVESTED: boolean;
  /** Launcher-specific settings for a job, such as the comma-separated words of PRRTE's --runtime-options. Key `pmix.runopt`, C type `string`, in PMIx 4.2 already. */
  PMIX_RUNTIME_OPTIONS: string;
  /** Kills the whole job as soon as one of its processes exits with a code other than 0. Key `pmix.abnz`, C type `bool`, in PMIx 4.2 already. */
  PMIX_ABORT_NON_ZERO_TERM: boolean;
  /** Makes a spawn a dry run: the job is mapped, but no process starts. Key `pmix.dnl`, C type `bool`, in PMIx 4.2 already. */
  PMIX_DO_NOT_LAUNCH: boolean;
  /** Makes the launcher print, now and then, how far the start of a large job has got. Key `pmix.showprog`, C type `bool`, in PMIx 4.2 already. */
  PMIX_SHOW_LAUNCH_PROGRESS: boolean;
  /** Prints a help or error message that many processes send just once, with a count. Key `pmix.agg.help`, C type `bool`, in PMIx 4.2 already. */
  PMIX_AGGREGATE_HELP: boolean;
  /** Reports how child jobs ended on their own, instead of folding that into the main job's exit code. Key `pmix.rptchildsep`, C type `bool`, in PMIx 4.2 already. */
  PMIX_REPORT_CHILD_SEP: boolean;
  /** Detaches a spawned job so that it outlives the job that started it. Key `pmix.spchildsep`, C type `bool`, since PMIx 5. */
  PMIX_SPAWN_CHILD_SEP: boolean;
  /** Copies all of the spawner's environment variables into the new processes. Key `pmix.fwdenv`, C type `bool`, since PMIx 6. */
  PMIX_FWD_ENVIRONMENT: boolean;
  /** Runs the spawned process on a pseudo-terminal (tty) instead of pipes. Key `pmix.spawn.pty`, C type `bool`, since PMIx 6. */
  PMIX_SPAWN_PTY: boolean;
  /** The terminal settings for a spawned pseudo-terminal, as the raw bytes of a C termios structure. Key `pmix.pty.termio`, C type `bytes`, since PMIx 6. */
  PMIX_PTY_TERMIO: Uint8Array;
  /** The rows and columns of a spawned pseudo-terminal, as the raw bytes of a C winsize structure. Key `pmix.pty.wsize`, C type `bytes`, since PMIx 6. */
  PMIX_PTY_WSIZE: Uint8Array;
  /** Which allocation or allocations a spawned job runs in, each by its PMIX_ALLOC_ID. Key `pmix.spwn.tgt`, C type `string` or `string[]`, since PMIx 7. */
  PMIX_SPAWN_TARGET: string | readonly string[];
  /** Resources to obtain before a spawn: PMIX_ALLOC_REQ_DIRECTIVE first, then the allocation attributes. Key `pmix.spwn.alloc`, C type `info[]`, since PMIx 7. */
  PMIX_SPAWN_ALLOC: Info;
  /** Asks which query keys can be answered; they come comma-separated. Key `pmix.qry.keys`, C type `string`, in PMIx 4.2 already. */
  PMIX_QUERY_SUPPORTED_KEYS: string;
  /** Asks which jobs are running; the answer is their namespaces, comma-separated. Key `pmix.qry.ns`, C type `string`, in PMIx 4.2 already. */
  PMIX_QUERY_NAMESPACES: string;
  /** Asks for the namespace and command of each running job; PMIX_NSPACE narrows it to one. Key `pmix.qry.nsinfo`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_QUERY_NAMESPACE_INFO: Info;
  /** Asks how a running job is doing, as a PMIx status. Needs PMIX_NSPACE. Key `pmix.qry.jst`, C type `status`, in PMIx 4.2 already. */
  PMIX_QUERY_JOB_STATUS: number;
  /** Asks which queues (partitions) the scheduler has; their names come comma-separated. Key `pmix.qry.qlst`, C type `string`, in PMIx 4.2 already. */
  PMIX_QUERY_QUEUE_LIST: string;
  /** Asks for the state of each scheduler queue; PMIX_ALLOC_QUEUE narrows it to one. Key `pmix.qry.qst`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_QUERY_QUEUE_STATUS: Info;
  /** Asks for the host, pid, executable and state of every process of a job. Needs PMIX_NSPACE. Key `pmix.qry.ptable`, C type `procInfo[]`, in PMIx 4.2 already. */
  PMIX_QUERY_PROC_TABLE: readonly ProcInfo[];
  /** Asks for the pid, executable and state of a job's processes on this node only. Needs PMIX_NSPACE. Key `pmix.qry.lptable`, C type `procInfo[]`, in PMIx 4.2 already. */
  PMIX_QUERY_LOCAL_PROC_TABLE: readonly ProcInfo[];
  /** Asks what the calling tool has permission to do; the form of the answer is up to the host. Key `pmix.qry.auths`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_QUERY_AUTHORIZATIONS: Info;
  /** Asks which attributes the host understands in a spawn; they come comma-separated. Key `pmix.qry.spawn`, C type `string`, in PMIx 4.2 already. */
  PMIX_QUERY_SPAWN_SUPPORT: string;
  /** Asks which debugger attributes the host understands; they come comma-separated. Key `pmix.qry.debug`, C type `string`, in PMIx 4.2 already. */
  PMIX_QUERY_DEBUG_SUPPORT: string;
  /** Asks how much memory processes use; pick them with PMIX_PROCID, or PMIX_NSPACE and PMIX_RANK. Key `pmix.qry.mem`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_QUERY_MEMORY_USAGE: Info;
  /** Asks how far a request for resources has got, as text. Needs PMIX_ALLOC_REQ_ID. Key `pmix.query.alloc`, C type `string`, in PMIx 4.2 already. */
  PMIX_QUERY_ALLOC_STATUS: string;
  /** Asks for the allocated nodes, one PMIX_NODE_INFO entry each; PMIX_ALLOC_ID picks the allocation. Key `pmix.query.allc`, C type `info[]`, since PMIx 5. */
  PMIX_QUERY_ALLOCATION: Info;
  /** Asks which allocations exist; the answer has one PMIX_ALLOC_ID entry for each. Key `pmix.query.alloc.ids`, C type `info[]`, since PMIx 7. */
  PMIX_QUERY_ALLOC_IDS: Info;
  /** Asks for the details of an allocation. Needs PMIX_ALLOC_ID; PMIX_ALLOC_PROPERTY picks just one. Key `pmix.query.alloc.prop`, C type `info[]`, since PMIx 7. */
  PMIX_QUERY_ALLOC_PROPERTIES: Info;
  /** Asks how many seconds of wall time an allocation has left: the caller's, or that of PMIX_NSPACE. Key `pmix.time.remaining`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_TIME_REMAINING: number;
  /** Asks how many process sets exist in the session, or within PMIX_RANGE. Key `pmix.qry.psetnum`, C type `size`, in PMIx 4.2 already. */
  PMIX_QUERY_NUM_PSETS: number;
  /** Asks which process sets exist in the session, or within PMIX_RANGE; they come comma-separated. Key `pmix.qry.psets`, C type `string`, in PMIx 4.2 already. */
  PMIX_QUERY_PSET_NAMES: string;
  /** Asks which processes are in a process set. Needs PMIX_PSET_NAME. Key `pmix.qry.pmems`, C type `proc[]`, in PMIx 4.2 already. */
  PMIX_QUERY_PSET_MEMBERSHIP: readonly Proc[];
  /** Asks how many process groups exist in the session, or within PMIX_RANGE. Key `pmix.qry.pgrpnum`, C type `size`, in PMIx 4.2 already. */
  PMIX_QUERY_NUM_GROUPS: number;
  /** Asks which process groups exist in the session, or within PMIX_RANGE. Key `pmix.qry.pgrp`, C type `string` or `string[]`, in PMIx 4.2 already. */
  PMIX_QUERY_GROUP_NAMES: string | readonly string[];
  /** Asks which processes are in a group. Needs PMIX_GROUP_ID. Key `pmix.qry.pgrpmems`, C type `proc[]`, in PMIx 4.2 already. */
  PMIX_QUERY_GROUP_MEMBERSHIP: readonly Proc[];
  /** Asks which attributes PMIx functions accept; qualify it with PMIX_HOST_ATTRIBUTES or the like. Key `pmix.qry.attrs`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_QUERY_ATTRIBUTE_SUPPORT: Info;
  /** Asks which PMIx calls the library implements for clients; they come comma-separated. Key `pmix.client.fns`, C type `bool` or `string`, in PMIx 4.2 already. */
  PMIX_CLIENT_FUNCTIONS: boolean | string;
  /** Asks which PMIx calls the library implements for servers; they come comma-separated. Key `pmix.srvr.fns`, C type `bool` or `string`, in PMIx 4.2 already. */
  PMIX_SERVER_FUNCTIONS: boolean | string;
  /** Asks which PMIx calls the library implements for tools; they come comma-separated. Key `pmix.tool.fns`, C type `bool` or `string`, in PMIx 4.2 already. */
  PMIX_TOOL_FUNCTIONS: boolean | string;
  /** Asks which PMIx calls the resource manager or launcher implements; they come comma-separated. Key `pmix.host.fns`, C type `bool` or `string`, in PMIx 4.2 already. */
  PMIX_HOST_FUNCTIONS: boolean | string;
  /** Asks which servers a tool could attach to on this node, with the contact details of each. Key `pmix.qry.asrvrs`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_QUERY_AVAIL_SERVERS: Info;
  /** In an answer, repeats the qualifiers with which the query was asked. Not itself a query key. Key `pmix.qry.quals`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_QUERY_QUALIFIERS: Info;
  /** In an answer, wraps one query's qualifiers and the value of each of its keys. Not itself a query key. Key `pmix.qry.res`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_QUERY_RESULTS: Info;
  /** Asks for the smallest bundle of resources that the scheduler hands out. Key `pmix.qry.minau`, C type `info[]`, since PMIx 6. */
  PMIX_QUERY_MIN_ALLOC_UNIT: Info;
  /** Asks which named bundles of resources (resource blocks) the scheduler knows. Key `pmix.qry.resblks`, C type `string[]`, since PMIx 6. */
  PMIX_QUERY_RES_BLOCKS: readonly string[];
  /** Asks what a resource block is made of. Needs PMIX_RESOURCE_BLOCK_NAME. Key `pmix.qry.resdef`, C type `resourceUnit[]`, since PMIx 6. */
  PMIX_QUERY_RES_BLOCK_DEF: readonly ResourceUnit[];
  /** Asks for the node's devices, such as GPUs and network cards; PMIX_DEVICE_TYPE picks the kind. Key `pmix.qry.dev`, C type `device[]`, since PMIx 6. */
  PMIX_QUERY_DEVICES: readonly Device[];
  /** Asks how many process slots are free right now in the caller's session, or in PMIX_SESSION_ID. Key `pmix.qry.aslots`, C type `uint32`, since PMIx 5. */
  PMIX_QUERY_AVAILABLE_SLOTS: number;
  /** Asks the host which processes a job has on a node, picked by PMIX_NSPACE and PMIX_HOSTNAME. Key `pmix.qry.peers`, C type `proc[]`, since PMIx 5. */
  PMIX_QUERY_RESOLVE_PEERS: readonly Proc[];
  /** Asks the host which nodes the job in PMIX_NSPACE is mapped to; they come comma-separated. Key `pmix.qry.node`, C type `string`, since PMIx 5. */
  PMIX_QUERY_RESOLVE_NODE: string;
  /** Asks for the CPU and memory statistics of a process, or of a whole job with the wildcard rank. Key `pmix.qry.pres`, C type `info[]`, since PMIx 6. */
  PMIX_QUERY_PROC_RESOURCE_USAGE: Info;
  /** Asks for the load and memory statistics of a node, by default of each node of the caller's job. Key `pmix.qry.nres`, C type `info[]`, since PMIx 6. */
  PMIX_QUERY_NODE_RESOURCE_USAGE: Info;
  /** Makes a query go to the server even when an earlier answer is cached. Key `pmix.qry.rfsh`, C type `bool`, in PMIx 4.2 already. */
  PMIX_QUERY_REFRESH_CACHE: boolean;
  /** Makes a query answer from what is known locally, without gathering from other nodes. Key `pmix.qry.local`, C type `bool`, in PMIx 4.2 already. */
  PMIX_QUERY_LOCAL_ONLY: boolean;
  /** Makes a query about usage give the mean over the processes. Key `pmix.qry.avg`, C type `bool`, in PMIx 4.2 already. */
  PMIX_QUERY_REPORT_AVG: boolean;
  /** Makes a query about usage give the lowest and highest figures. Key `pmix.qry.minmax`, C type `bool`, in PMIx 4.2 already. */
  PMIX_QUERY_REPORT_MINMAX: boolean;
  /** For PMIX_QUERY_ATTRIBUTE_SUPPORT: the client library functions to report on, comma-separated, or all. Key `pmix.client.attrs`, C type `string`, in PMIx 4.2 already. */
  PMIX_CLIENT_ATTRIBUTES: string;
  /** For PMIX_QUERY_ATTRIBUTE_SUPPORT: the server library functions to report on, comma-separated, or all. Key `pmix.srvr.attrs`, C type `string`, in PMIx 4.2 already. */
  PMIX_SERVER_ATTRIBUTES: string;
  /** For PMIX_QUERY_ATTRIBUTE_SUPPORT: the host's functions to report on, comma-separated, or all. Key `pmix.host.attrs`, C type `string`, in PMIx 4.2 already. */
  PMIX_HOST_ATTRIBUTES: string;
  /** For PMIX_QUERY_ATTRIBUTE_SUPPORT: the tool library functions to report on, comma-separated, or all. Key `pmix.tool.attrs`, C type `string`, in PMIx 4.2 already. */
  PMIX_TOOL_ATTRIBUTES: string;
  /** Turns a query into asking which qualifiers its key takes; they come comma-separated. Key `pmix.qry.supqual`, C type `bool` or `string`, in PMIx 4.2 already. */
  PMIX_QUERY_SUPPORTED_QUALIFIERS: boolean | string;
  /** Picks the named bundle of resources that a query such as PMIX_QUERY_RES_BLOCK_DEF is about. Key `pmix.resblkname`, C type `string`, since PMIx 6. */
  PMIX_RESOURCE_BLOCK_NAME: string;
  /** Makes a get or query read at session level: the caller's session, or that of PMIX_SESSION_ID. Key `pmix.ssn.info`, C type `bool`, in PMIx 4.2 already. */
  PMIX_SESSION_INFO: boolean;
  /** Makes a get or query read at job level: the caller's job, or that of PMIX_NSPACE or PMIX_JOBID. Key `pmix.job.info`, C type `bool`, in PMIx 4.2 already. */
  PMIX_JOB_INFO: boolean;
  /** Makes a get or query read at application level: the caller's application, or that of PMIX_APPNUM. Key `pmix.app.info`, C type `bool`, in PMIx 4.2 already. */
  PMIX_APP_INFO: boolean;
  /** Makes a get or query read at node level; in an answer, it holds the entries of one node. Key `pmix.node.info`, C type `bool` or `info[]`, in PMIx 4.2 already. */
  PMIX_NODE_INFO: boolean | Info;
  /** Bundles the values that a host registers for one session, which PMIX_SESSION_ID among them names. Key `pmix.ssn.arr`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_SESSION_INFO_ARRAY: Info;
  /** Bundles the values that a host registers for a job as a whole. Key `pmix.job.arr`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_JOB_INFO_ARRAY: Info;
  /** Bundles the values that a host registers for one application, which PMIX_APPNUM among them names. Key `pmix.app.arr`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_APP_INFO_ARRAY: Info;
  /** Bundles the values that a host registers for one process, named by PMIX_RANK or PMIX_PROCID. Key `pmix.pdata`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_PROC_INFO_ARRAY: Info;
  /** Bundles the values that a host registers for one node, named by PMIX_HOSTNAME or PMIX_NODEID. Key `pmix.node.arr`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_NODE_INFO_ARRAY: Info;
  /** Bundles what is known about one server, with its namespace as the first entry. Key `pmix.srv.arr`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_SERVER_INFO_ARRAY: Info;
  /** The process that a log entry came from. Key `pmix.log.source`, C type `proc`, in PMIx 4.2 already. */
  PMIX_LOG_SOURCE: Proc;
  /** Text to log on standard error. Key `pmix.log.stderr`, C type `string`, in PMIx 4.2 already. */
  PMIX_LOG_STDERR: string;
  /** Text to log on standard output. Key `pmix.log.stdout`, C type `string`, in PMIx 4.2 already. */
  PMIX_LOG_STDOUT: string;
  /** Text for the syslog: the cluster-wide one where there is one, or else the node's. Key `pmix.log.syslog`, C type `string`, in PMIx 4.2 already. */
  PMIX_LOG_SYSLOG: string;
  /** Text for the syslog of the caller's own node. Key `pmix.log.lsys`, C type `string`, in PMIx 4.2 already. */
  PMIX_LOG_LOCAL_SYSLOG: string;
  /** Text for the cluster-wide syslog, which the host relays to the gateway node. Key `pmix.log.gsys`, C type `string`, in PMIx 4.2 already. */
  PMIX_LOG_GLOBAL_SYSLOG: string;
  /** The severity of a syslog entry, as a number from syslog.h; LOG_ERR by default. Key `pmix.log.syspri`, C type `int`, in PMIx 4.2 already. */
  PMIX_LOG_SYSLOG_PRI: number;
  /** The time to record with a log entry, in seconds since the Unix epoch. Key `pmix.log.tstmp`, C type `time`, in PMIx 4.2 already. */
  PMIX_LOG_TIMESTAMP: number;
  /** Makes the library stamp a log entry with the current time. Key `pmix.log.gtstmp`, C type `bool`, in PMIx 4.2 already. */
  PMIX_LOG_GENERATE_TIMESTAMP: boolean;
  /** Prefixes logged text with the name of its stream, such as stderr. Key `pmix.log.tag`, C type `bool`, in PMIx 4.2 already. */
  PMIX_LOG_TAG_OUTPUT: boolean;
  /** Shows the time of a log entry in the printed text. Key `pmix.log.tsout`, C type `bool`, in PMIx 4.2 already. */
  PMIX_LOG_TIMESTAMP_OUTPUT: boolean;
  /** Wraps logged text in XML. Key `pmix.log.xml`, C type `bool`, in PMIx 4.2 already. */
  PMIX_LOG_XML_OUTPUT: boolean;
  /** Treats several log destinations as fallbacks: only the first that works gets the entry. Key `pmix.log.once`, C type `bool`, in PMIx 4.2 already. */
  PMIX_LOG_ONCE: boolean;
  /** The content of a log entry, as text or bytes, for a destination such as email. Key `pmix.log.msg`, C type `string` or `bytes`, in PMIx 4.2 already. */
  PMIX_LOG_MSG: string | Uint8Array;
  /** The first half of the label by which repeated log entries are spotted, such as a help file's name. Key `pmix.log.key`, C type `string`, in PMIx 4.2 already. */
  PMIX_LOG_KEY: string;
  /** The second half of the label by which repeated log entries are spotted, such as a help topic. Key `pmix.log.val`, C type `string`, in PMIx 4.2 already. */
  PMIX_LOG_VAL: string;
  /** Suppresses log entries that repeat an earlier one's PMIX_LOG_KEY and PMIX_LOG_VAL. Key `pmix.log.agg`, C type `bool`, in PMIx 4.2 already. */
  PMIX_LOG_AGG: boolean;
  /** Sends a log entry as mail; holds the recipients, subject and body as nested attributes. Key `pmix.log.email`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_LOG_EMAIL: Info;
  /** The recipients of a log email, comma-separated. Key `pmix.log.emaddr`, C type `string`, in PMIx 4.2 already. */
  PMIX_LOG_EMAIL_ADDR: string;
  /** The From address of a log email. Key `pmix.log.emfaddr`, C type `string`, in PMIx 4.2 already. */
  PMIX_LOG_EMAIL_SENDER_ADDR: string;
  /** The text for the Subject header of a log email. Key `pmix.log.emsub`, C type `string`, in PMIx 4.2 already. */
  PMIX_LOG_EMAIL_SUBJECT: string;
  /** The body text of a log email. Key `pmix.log.emmsg`, C type `string`, in PMIx 4.2 already. */
  PMIX_LOG_EMAIL_MSG: string;
  /** The SMTP relay through which log email goes, by name or IP address. Key `pmix.log.esrvr`, C type `string`, in PMIx 4.2 already. */
  PMIX_LOG_EMAIL_SERVER: string;
  /** The TCP port of the SMTP relay for log email. Key `pmix.log.esrvrprt`, C type `int32`, in PMIx 4.2 already. */
  PMIX_LOG_EMAIL_SRVR_PORT: number;
  /** Saves a log entry in the site's central database, if the host has one. Key `pmix.log.gstore`, C type `bool`, in PMIx 4.2 already. */
  PMIX_LOG_GLOBAL_DATASTORE: boolean;
  /** Adds a log entry to the record that the resource manager keeps of the job. Key `pmix.log.jrec`, C type `bool`, in PMIx 4.2 already. */
  PMIX_LOG_JOB_RECORD: boolean;
  /** Asks for a log entry each time a process of the spawned job exits, cleanly or not. Key `pmix.logproc`, C type `bool`, in PMIx 4.2 already. */
  PMIX_LOG_PROC_TERMINATION: boolean;
  /** Asks for a log entry each time a process of the spawned job crashes or otherwise fails. Key `pmix.logabproc`, C type `bool`, in PMIx 4.2 already. */
  PMIX_LOG_PROC_ABNORMAL_TERMINATION: boolean;
  /** Asks for log entries when a spawned job starts, is fully launched and ends. Key `pmix.log.jev`, C type `bool`, in PMIx 4.2 already. */
  PMIX_LOG_JOB_EVENTS: boolean;
  /** Asks for a log entry when a spawned job ends, with its status and the first process to fail. Key `pmix.logcomp`, C type `bool`, in PMIx 4.2 already. */
  PMIX_LOG_COMPLETION: boolean;
  /** Holds ranks at their first instruction for a debugger to attach: true for all, or the ones given. Key `pmix.dbg.exec`, C type `bool` or `rank` or `rank[]`, in PMIx 4.2 already. */
  PMIX_DEBUG_STOP_ON_EXEC: boolean | number | readonly number[];
  /** Holds ranks inside PMIx_Init until a debugger releases them: true for all, or the ones given. Key `pmix.dbg.init`, C type `bool` or `rank` or `rank[]`, in PMIx 4.2 already. */
  PMIX_DEBUG_STOP_IN_INIT: boolean | number | readonly number[];
  /** Tells ranks to wait for a debugger at a point of their own choice: true for all, or the ones given. Key `pmix.dbg.notify`, C type `bool` or `rank` or `rank[]`, in PMIx 4.2 already. */
  PMIX_DEBUG_STOP_IN_APP: boolean | number | readonly number[];
  /** The label of the place in the code at which processes are held for a debugger. Key `pmix.brkpnt`, C type `string`, in PMIx 4.2 already. */
  PMIX_BREAKPOINT: string;
  /** The process, or with the wildcard rank the job, that debugger daemons are to work on. Key `pmix.dbg.tgt`, C type `proc`, in PMIx 4.2 already. */
  PMIX_DEBUG_TARGET: Proc;
  /** How many debugger daemons to start beside each process of PMIX_DEBUG_TARGET. Key `pmix.dbg.dpproc`, C type `uint16`, in PMIx 4.2 already. */
  PMIX_DEBUG_DAEMONS_PER_PROC: number;
  /** How many debugger daemons to start per node that PMIX_DEBUG_TARGET runs on. Key `pmix.dbg.dpnd`, C type `uint16`, in PMIx 4.2 already. */
  PMIX_DEBUG_DAEMONS_PER_NODE: number;
  /** Which resource manager or launcher hosts the job. Key `pmix.rm.name`, C type `string`, in PMIx 4.2 already. */
  PMIX_RM_NAME: string;
  /** Which release of the resource manager or launcher hosts the job. Key `pmix.rm.version`, C type `string`, in PMIx 4.2 already. */
  PMIX_RM_VERSION: string;
  /** Gives spawned processes an environment variable, replacing any value it had. Key `pmix.envar.set`, C type `envar`, in PMIx 4.2 already. */
  PMIX_SET_ENVAR: Envar;
  /** Gives spawned processes an environment variable, unless they already have it. Key `pmix.envar.add`, C type `envar`, in PMIx 4.2 already. */
  PMIX_ADD_ENVAR: Envar;
  /** Removes the environment variable of this name from spawned processes. Key `pmix.envar.unset`, C type `string`, in PMIx 4.2 already. */
  PMIX_UNSET_ENVAR: string;
  /** Adds an item at the front of a list-like environment variable, such as PATH, for spawned processes. Key `pmix.envar.prepnd`, C type `envar`, in PMIx 4.2 already. */
  PMIX_PREPEND_ENVAR: Envar;
  /** Adds an item at the end of a list-like environment variable, such as PATH, for spawned processes. Key `pmix.envar.appnd`, C type `envar`, in PMIx 4.2 already. */
  PMIX_APPEND_ENVAR: Envar;
  /** Makes sure that an item leads a list-like environment variable, such as PATH, for spawned processes. Key `pmix.envar.first`, C type `envar`, in PMIx 4.2 already. */
  PMIX_FIRST_ENVAR: Envar;
  /** What the request inside PMIX_SPAWN_ALLOC is to do, such as make a new allocation or extend one. Key `pmix.alloc.dir`, C type `allocDirective`, since PMIx 7. */
  PMIX_ALLOC_REQ_DIRECTIVE: number;
  /** The caller's own label for a request for resources, by which to ask about it later. Key `pmix.alloc.reqid`, C type `string`, in PMIx 4.2 already. */
  PMIX_ALLOC_REQ_ID: string;
  /** The name that the host gave a granted allocation, by which to spawn into, change or query it. Key `pmix.alloc.id`, C type `string`, in PMIx 4.2 already. */
  PMIX_ALLOC_ID: string;
  /** Picks the one detail of an allocation that PMIX_QUERY_ALLOC_PROPERTIES is to return. Key `pmix.alloc.property`, C type `string`, since PMIx 7. */
  PMIX_ALLOC_PROPERTY: string;
  /** Whether an allocation can be given back as a whole. Key `pmix.alloc.releasable`, C type `bool`, since PMIx 7. */
  PMIX_ALLOC_RELEASABLE: boolean;
  /** Orders a host's allocations by age: the newer one has the higher number. Key `pmix.alloc.seq`, C type `uint32`, since PMIx 7. */
  PMIX_ALLOC_SEQUENCE: number;
  /** How many nodes an allocation request is for. Key `pmix.alloc.nnodes`, C type `uint64`, in PMIx 4.2 already. */
  PMIX_ALLOC_NUM_NODES: bigint;
  /** The exact nodes that an allocation request is for, as a PMIx regular expression. Key `pmix.alloc.nlist`, C type `string`, in PMIx 4.2 already. */
  PMIX_ALLOC_NODE_LIST: string;
  /** Nodes that the scheduler must leave out of an allocation, as a PMIx regular expression. Key `pmix.alloc.exclude`, C type `string`, since PMIx 5. */
  PMIX_ALLOC_EXCLUDE: string;
  /** How many CPUs an allocation request is for, in total. Key `pmix.alloc.ncpus`, C type `uint64`, in PMIx 4.2 already. */
  PMIX_ALLOC_NUM_CPUS: bigint;
  /** How many CPUs to allocate node by node, as a PMIx regular expression. Key `pmix.alloc.ncpulist`, C type `string`, in PMIx 4.2 already. */
  PMIX_ALLOC_NUM_CPU_LIST: string;
  /** The exact CPUs that an allocation request is for, as a PMIx regular expression. Key `pmix.alloc.cpulist`, C type `string`, in PMIx 4.2 already. */
  PMIX_ALLOC_CPU_LIST: string;
  /** How much memory an allocation request is for, in MB. Key `pmix.alloc.msize`, C type `float`, in PMIx 4.2 already. */
  PMIX_ALLOC_MEM_SIZE: number;
  /** Requests network resources; needs PMIX_ALLOC_FABRIC_ID, a transport type and an endpoint count inside. Key `pmix.alloc.net`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_ALLOC_FABRIC: Info;
  /** The key, chosen by the requester, under which granted network resources can later be read. Key `pmix.alloc.netid`, C type `string`, in PMIx 4.2 already. */
  PMIX_ALLOC_FABRIC_ID: string;
  /** The network throughput requested or granted, in megabits per second. Key `pmix.alloc.bw`, C type `float`, in PMIx 4.2 already. */
  PMIX_ALLOC_BANDWIDTH: number;
  /** The network service class (quality of service) requested or granted. Key `pmix.alloc.netqos`, C type `string`, in PMIx 4.2 already. */
  PMIX_ALLOC_FABRIC_QOS: string;
  /** The wall time of an allocation, as [[[[months:]days:]hours:]minutes:]seconds. Key `pmix.alloc.time`, C type `string`, in PMIx 4.2 already. */
  PMIX_ALLOC_TIME: string;
  /** Asks for a PMIX_ALLOC_TIMEOUT_WARNING event this many seconds before an allocation expires. Key `pmix.alloc.wtmo`, C type `uint32`, since PMIx 7. */
  PMIX_ALLOC_WARN_TIMEOUT: number;
  /** The protocol for which network resources are requested, such as tcp or udp. Key `pmix.alloc.nettype`, C type `string`, in PMIx 4.2 already. */
  PMIX_ALLOC_FABRIC_TYPE: string;
  /** The network plane from which to take the resources, such as an Ethernet subnet in CIDR form. Key `pmix.alloc.netplane`, C type `string`, in PMIx 4.2 already. */
  PMIX_ALLOC_FABRIC_PLANE: string;
  /** How many network endpoints, such as ports, each process needs. Key `pmix.alloc.endpts`, C type `size`, in PMIx 4.2 already. */
  PMIX_ALLOC_FABRIC_ENDPTS: number;
  /** How many network endpoints, such as ports, each node needs. Key `pmix.alloc.endpts.nd`, C type `size`, in PMIx 4.2 already. */
  PMIX_ALLOC_FABRIC_ENDPTS_NODE: number;
  /** The secret that authorizes a job's traffic on the network resources it was granted. Key `pmix.alloc.nsec`, C type `bytes`, in PMIx 4.2 already. */
  PMIX_ALLOC_FABRIC_SEC_KEY: Uint8Array;
  /** The scheduler queue (partition) that a request or query is meant for. Key `pmix.alloc.queue`, C type `string`, in PMIx 4.2 already. */
  PMIX_ALLOC_QUEUE: string;
  /** Lets the scheduler preempt the jobs of a new allocation, unless a job says otherwise. Key `pmix.alloc.preempt`, C type `bool`, since PMIx 5. */
  PMIX_ALLOC_PREEMPTIBLE: boolean;
  /** For about how long resources are lent back to the scheduler, in the format of PMIX_ALLOC_TIME. Key `pmix.alloc.lend`, C type `string`, since PMIx 5. */
  PMIX_ALLOC_LEND: string;
  /** The operating system image that allocated nodes must be running. Key `pmix.alloc.image`, C type `string`, since PMIx 5. */
  PMIX_ALLOC_IMAGE: string;
  /** Holds back an allocation until every node is ready, instead of handing nodes over as they come. Key `pmix.alloc.waitall`, C type `bool`, since PMIx 5. */
  PMIX_ALLOC_WAIT_ALL_NODES: boolean;
  /** Opens new resources to every job in the session; by default only the requester's job gets them. Key `pmix.alloc.share`, C type `bool`, since PMIx 5. */
  PMIX_ALLOC_SHARE: boolean;
  /** Only obtains the resources and starts no shell or command in them, like salloc --no-shell. Key `pmix.alloc.noshell`, C type `bool`, since PMIx 5. */
  PMIX_ALLOC_NOSHELL: boolean;
  /** What must have finished successfully, such as other jobs, before an allocation may start. Key `pmix.alloc.depend`, C type `string`, since PMIx 5. */
  PMIX_ALLOC_DEPENDENCY: string;
  /** The earliest start of an allocation, such as 16:00, noon, tomorrow or 2030-01-31T08:00. Key `pmix.alloc.begin`, C type `string`, since PMIx 5. */
  PMIX_ALLOC_BEGIN: string;
  /** Submits an allocation request batch style; an event or a later query tells when it is granted. Key `pmix.alloc.notwait`, C type `bool`, since PMIx 6. */
  PMIX_ALLOC_NOT_WAITING: boolean;
  /** The named bundle of resources (resource block) that an allocation request is for. Key `pmix.alloc.blk`, C type `string`, since PMIx 6. */
  PMIX_ALLOC_RES_BLOCK: string;
  /** How many copies of PMIX_ALLOC_RES_BLOCK an allocation request is for. Key `pmix.alloc.nblks`, C type `uint64`, since PMIx 6. */
  PMIX_ALLOC_NUM_BLOCKS: bigint;
  /** The smallest bundle of resources that can be allocated, as the scheduler or host announces it. Key `pmix.alloc.mau`, C type `resourceUnit[]`, since PMIx 6. */
  PMIX_ALLOC_MAU: readonly ResourceUnit[];
  /** Detaches a new allocation so that it outlives the one that requested it. Key `pmix.alloc.sep`, C type `bool`, since PMIx 5. */
  PMIX_ALLOC_CHILD_SEP: boolean;
  /** The MPI memory allocation kinds that a job uses, comma-separated, such as system or cuda:device. Key `pmix.alloc.mkind`, C type `string`, since PMIx 6. */
  PMIX_MEM_ALLOC_KIND: string;
  /** Tells an application's libraries to turn their use of GPUs on or off. Key `pmix.gpu.support`, C type `bool`, since PMIx 6. */
  PMIX_GPU_SUPPORT: boolean;
  /** Whether a request for resources succeeded, as told by an event to processes that did not make it. Key `pmix.alloc.status`, C type `status`, since PMIx 7. */
  PMIX_ALLOC_STATUS: number;
  /** The namespace of the job for whose sole use new resources are set aside. Key `pmix.alloc.tgt`, C type `string`, since PMIx 7. */
  PMIX_ALLOC_TARGET: string;
  /** What becomes of an allocation once its owning job ends; by default the session keeps it, unreserved. Key `pmix.alloc.inhrt`, C type `allocInheritance`, since PMIx 7. */
  PMIX_ALLOC_INHERITANCE: number;
  /** The caller's own label for a job control request, by which to cancel it later. Key `pmix.jctrl.id`, C type `string`, in PMIx 4.2 already. */
  PMIX_JOB_CTRL_ID: string;
  /** Suspends the target processes until PMIX_JOB_CTRL_RESUME. Key `pmix.jctrl.pause`, C type `bool`, in PMIx 4.2 already. */
  PMIX_JOB_CTRL_PAUSE: boolean;
  /** Lets suspended target processes continue. Key `pmix.jctrl.resume`, C type `bool`, in PMIx 4.2 already. */
  PMIX_JOB_CTRL_RESUME: boolean;
  /** Withdraws the request with this PMIX_JOB_CTRL_ID; without an ID, all of the caller's. Key `pmix.jctrl.cancel`, C type `string`, in PMIx 4.2 already. */
  PMIX_JOB_CTRL_CANCEL: string;
  /** Ends the target processes by force, with no chance to shut down in order. Key `pmix.jctrl.kill`, C type `bool`, in PMIx 4.2 already. */
  PMIX_JOB_CTRL_KILL: boolean;
  /** Starts the target processes again from the checkpoint of this name. Key `pmix.jctrl.restart`, C type `string`, in PMIx 4.2 already. */
  PMIX_JOB_CTRL_RESTART: string;
  /** Has the target processes save their state as a checkpoint of this name. Key `pmix.jctrl.ckpt`, C type `string`, in PMIx 4.2 already. */
  PMIX_JOB_CTRL_CHECKPOINT: string;
  /** Says that a PMIx event is how to tell the process to checkpoint. Key `pmix.jctrl.ckptev`, C type `bool` or `status`, in PMIx 4.2 already. */
  PMIX_JOB_CTRL_CHECKPOINT_EVENT: boolean | number;
  /** The number of the signal that tells the process to checkpoint. Key `pmix.jctrl.ckptsig`, C type `int`, in PMIx 4.2 already. */
  PMIX_JOB_CTRL_CHECKPOINT_SIGNAL: number;
  /** How many seconds processes get to finish saving a checkpoint. Key `pmix.jctrl.ckpttime`, C type `int`, in PMIx 4.2 already. */
  PMIX_JOB_CTRL_CHECKPOINT_TIMEOUT: number;
  /** Lists the ways, such as a signal or an event, in which an application can be told to checkpoint. Key `pmix.jctrl.ckmethod`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_JOB_CTRL_CHECKPOINT_METHOD: Info;
  /** Delivers the Unix signal with this number to the target processes. Key `pmix.jctrl.sig`, C type `int`, in PMIx 4.2 already. */
  PMIX_JOB_CTRL_SIGNAL: number;
  /** The nodes on which job control is to install a system image, as a PMIx regular expression. Key `pmix.jctrl.pvn`, C type `string`, in PMIx 4.2 already. */
  PMIX_JOB_CTRL_PROVISION: string;
  /** The system image to install on the nodes in PMIX_JOB_CTRL_PROVISION. Key `pmix.jctrl.pvnimg`, C type `string`, in PMIx 4.2 already. */
  PMIX_JOB_CTRL_PROVISION_IMAGE: string;
  /** Tells the scheduler that it may take the job's resources away for more urgent work. Key `pmix.jctrl.preempt`, C type `bool`, in PMIx 4.2 already. */
  PMIX_JOB_CTRL_PREEMPTIBLE: boolean;
  /** Asks the target processes to shut down gracefully, unlike PMIX_JOB_CTRL_KILL. Key `pmix.jctrl.term`, C type `bool`, in PMIx 4.2 already. */
  PMIX_JOB_CTRL_TERMINATE: boolean;
  /** Makes the target processes into a process set of this name. Key `pmix.jctrl.defpset`, C type `string`, since PMIx 5. */
  PMIX_JOB_CTRL_DEFINE_PSET: string;
  /** Files, comma-separated, that the server deletes once the process has ended. Key `pmix.reg.cleanup`, C type `string`, in PMIx 4.2 already. */
  PMIX_REGISTER_CLEANUP: string;
  /** Directories, comma-separated, that the server deletes once the process has ended. Key `pmix.reg.cleanupdir`, C type `string`, in PMIx 4.2 already. */
  PMIX_REGISTER_CLEANUP_DIR: string;
  /** Makes directory cleanup delete whole trees, like rm -r. Cannot go with PMIX_CLEANUP_EMPTY. Key `pmix.clnup.recurse`, C type `bool`, in PMIx 4.2 already. */
  PMIX_CLEANUP_RECURSIVE: boolean;
  /** Makes directory cleanup prune only empty directories and delete no files. Key `pmix.clnup.empty`, C type `bool`, in PMIx 4.2 already. */
  PMIX_CLEANUP_EMPTY: boolean;
  /** Files, comma-separated, that cleanup must spare. Key `pmix.clnup.ignore`, C type `string`, in PMIx 4.2 already. */
  PMIX_CLEANUP_IGNORE: string;
  /** Makes cleanup clear out a registered directory but keep the directory itself. Key `pmix.clnup.lvtop`, C type `bool`, in PMIx 4.2 already. */
  PMIX_CLEANUP_LEAVE_TOPDIR: boolean;
  /** Detaches a running job from the one that spawned it, so that either can end without the other. Key `pmix.jctrl.sep`, C type `bool`, since PMIx 5. */
  PMIX_JOB_CTRL_SEP: boolean;
  /** The caller's own label for a session control request, by which to refer to it later. Key `pmix.ssnctrl.id`, C type `string`, since PMIx 5. */
  PMIX_SESSION_CTRL_ID: string;
  /** Tells the runtime to create a session on the resources that were granted to it. Key `pmix.ssn.inst`, C type `bool`, since PMIx 6. */
  PMIX_SESSION_INSTANTIATE: boolean;
  /** What a session is to consist of, such as nodes or resource blocks. Key `pmix.ssn.res`, C type `info[]`, since PMIx 6. */
  PMIX_SESSION_RESOURCES: Info;
  /** Job-wide spawn attributes for the applications in PMIX_SESSION_APP, which it requires. Key `pmix.ssn.job`, C type `info[]`, since PMIx 6. */
  PMIX_SESSION_JOB: Info;
  /** The applications to launch as soon as a new session is set up. Key `pmix.ssn.app`, C type `app[]`, since PMIx 5. */
  PMIX_SESSION_APP: readonly AppData[];
  /** The nodes of a session on which to install a system image, as a PMIx regular expression. Key `pmix.ssn.pvnnds`, C type `string`, since PMIx 5. */
  PMIX_SESSION_PROVISION_NODES: string;
  /** The system image to install on the nodes in PMIX_SESSION_PROVISION_NODES. Key `pmix.ssn.pvnimg`, C type `string`, since PMIx 5. */
  PMIX_SESSION_PROVISION_IMAGE: string;
  /** Suspends every job of a session until PMIX_SESSION_RESUME. Key `pmix.ssn.pause`, C type `bool`, since PMIx 5. */
  PMIX_SESSION_PAUSE: boolean;
  /** Lets the suspended jobs of a session continue. Key `pmix.ssn.resume`, C type `bool`, since PMIx 5. */
  PMIX_SESSION_RESUME: boolean;
  /** Ends a session: its jobs are killed and its resources taken back. Key `pmix.ssn.terminate`, C type `bool`, since PMIx 5. */
  PMIX_SESSION_TERMINATE: boolean;
  /** Takes the resources away from a session's jobs: all of them, or those named by PMIX_NSPACE. Key `pmix.ssn.preempt`, C type `bool`, since PMIx 5. */
  PMIX_SESSION_PREEMPT: boolean;
  /** Gives preempted jobs of a session their resources back: all of them, or those named by PMIX_NSPACE. Key `pmix.ssn.restore`, C type `bool`, since PMIx 5. */
  PMIX_SESSION_RESTORE: boolean;
  /** Delivers the Unix signal with this number to everything that runs in a session. Key `pmix.ssn.sig`, C type `int`, since PMIx 5. */
  PMIX_SESSION_SIGNAL: number;
  /** Detaches a session from the one that created it, so that either can end without the other. Key `pmix.ssn.sep`, C type `bool`, since PMIx 6. */
  PMIX_SESSION_SEP: boolean;
  /** Gives a session more wall time or more resources, as the attributes beside it say. Key `pmix.ssn.xtend`, C type `bool`, since PMIx 6. */
  PMIX_SESSION_EXTEND: boolean;
  /** Tells the scheduler that a session is over and its resources are free; its jobs' statuses go along. Key `pmix.ssn.complete`, C type `bool`, since PMIx 5. */
  PMIX_SESSION_COMPLETE: boolean;
  /** The caller's own label for a monitoring request, by which to cancel it later. Key `pmix.monitor.id`, C type `string`, in PMIx 4.2 already. */
  PMIX_MONITOR_ID: string;
  /** The process on whose behalf a monitoring request is made. Key `pmix.monitor.proxy`, C type `proc`, since PMIx 6. */
  PMIX_MONITOR_PROXY: Proc;
  /** Stops the monitor with this PMIX_MONITOR_ID; without an ID, all of the caller's. Key `pmix.monitor.cancel`, C type `string`, in PMIx 4.2 already. */
  PMIX_MONITOR_CANCEL: string;
  /** Leaves the reaction to a monitor's alert to the application, so the host takes no action. Key `pmix.monitor.appctrl`, C type `bool`, in PMIx 4.2 already. */
  PMIX_MONITOR_APP_CONTROL: boolean;
  /** Starts a watchdog that raises an event when the caller stops sending heartbeats. Key `pmix.monitor.mbeat`, C type `bool`, in PMIx 4.2 already. */
  PMIX_MONITOR_HEARTBEAT: boolean;
  /** Tells the server's watchdog that the caller is still alive. Key `pmix.monitor.beat`, C type `bool`, in PMIx 4.2 already. */
  PMIX_SEND_HEARTBEAT: boolean;
  /** The interval, in seconds, within which each heartbeat is due. Key `pmix.monitor.btime`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_MONITOR_HEARTBEAT_TIME: number;
  /** How many overdue heartbeats the watchdog tolerates before it raises the alert. Key `pmix.monitor.bdrop`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_MONITOR_HEARTBEAT_DROPS: number;
  /** Starts a watchdog that raises an event when the file at this path stops changing. Key `pmix.monitor.fmon`, C type `string`, in PMIx 4.2 already. */
  PMIX_MONITOR_FILE: string;
  /** Makes the file watchdog take growth of the file as progress. Key `pmix.monitor.fsize`, C type `bool`, in PMIx 4.2 already. */
  PMIX_MONITOR_FILE_SIZE: boolean;
  /** Makes the file watchdog take a newer access time (atime) as progress. Key `pmix.monitor.faccess`, C type `bool`, in PMIx 4.2 already. */
  PMIX_MONITOR_FILE_ACCESS: boolean;
  /** Makes the file watchdog take a newer modification time (mtime) as progress. Key `pmix.monitor.fmod`, C type `bool`, in PMIx 4.2 already. */
  PMIX_MONITOR_FILE_MODIFY: boolean;
  /** The interval, in seconds, at which the watchdog looks at its file. Key `pmix.monitor.ftime`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_MONITOR_FILE_CHECK_TIME: number;
  /** How many looks without progress the file watchdog tolerates before it raises the alert. Key `pmix.monitor.fdrop`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_MONITOR_FILE_DROPS: number;
  /** The interval, in seconds, at which usage statistics are sampled and reported. Key `pmix.monitor.resrate`, C type `uint32`, since PMIx 6. */
  PMIX_MONITOR_RESOURCE_RATE: number;
  /** The processes to sample, where the wildcard rank means a whole job; by default the whole session. Key `pmix.monitor.tgtproc`, C type `proc[]`, since PMIx 6. */
  PMIX_MONITOR_TARGET_PROCS: readonly Proc[];
  /** The processes to sample, by node and pid; a pid of -1 means every process there. Key `pmix.monitor.tgtpid`, C type `nodePid[]`, since PMIx 6. */
  PMIX_MONITOR_TARGET_PIDS: readonly NodePid[];
  /** The nodes to sample, by host name. Key `pmix.monitor.tgtnode`, C type `string[]`, since PMIx 6. */
  PMIX_MONITOR_TARGET_NODES: readonly string[];
  /** The nodes to sample, by PMIX_NODEID. Key `pmix.monitor.tgtndids`, C type `uint32[]`, since PMIx 6. */
  PMIX_MONITOR_TARGET_NODEIDS: readonly number[];
  /** The disks to sample, by PMIX_DISK_ID. Key `pmix.monitor.tgtdks`, C type `string[]`, since PMIx 6. */
  PMIX_MONITOR_TARGET_DISKS: readonly string[];
  /** The network interfaces to sample, by PMIX_NETWORK_ID. Key `pmix.monitor.tgtnets`, C type `string[]`, since PMIx 6. */
  PMIX_MONITOR_TARGET_NETS: readonly string[];
  /** Samples process statistics: the keys listed, such as PMIX_PROC_RSS, or all if none are. Key `pmix.monitor.presuse`, C type `info[]`, since PMIx 6. */
  PMIX_MONITOR_PROC_RESOURCE_USAGE: Info;
  /** Samples node statistics: the keys listed, such as PMIX_NODE_LOAD_AVG, or all if none are. Key `pmix.monitor.ndresuse`, C type `info[]`, since PMIx 6. */
  PMIX_MONITOR_NODE_RESOURCE_USAGE: Info;
  /** Samples disk statistics: the keys listed, such as PMIX_DISK_READ_SECTORS, or all if none are. Key `pmix.monitor.dkresuse`, C type `info[]`, since PMIx 6. */
  PMIX_MONITOR_DISK_RESOURCE_USAGE: Info;
  /** Samples network statistics: the keys listed, such as PMIX_NET_SENT_BYTES, or all if none are. Key `pmix.monitor.netresuse`, C type `info[]`, since PMIx 6. */
  PMIX_MONITOR_NET_RESOURCE_USAGE: Info;
  /** Samples on this node alone, even when the targets name others. Key `pmix.monitor.local`, C type `bool`, since PMIx 6. */
  PMIX_MONITOR_LOCAL_ONLY: boolean;
  /** One sample of a process's CPU and memory statistics, led by its PMIX_PROCID. Key `pmix.proc.res`, C type `info[]`, since PMIx 6. */
  PMIX_PROC_RESOURCE_USAGE: Info;
  /** The kernel's scheduling state for a process; on Linux a letter such as R, S or Z. Key `pmix.proc.osstate`, C type `string`, since PMIx 6. */
  PMIX_PROC_OS_STATE: string;
  /** How much CPU time a process has consumed since it started. Key `pmix.proc.time`, C type `timeval`, since PMIx 6. */
  PMIX_PROC_TIME: Timeval;
  /** How busy a process keeps a CPU, in percent, usually averaged over its lifetime. Key `pmix.proc.pcpu`, C type `float`, since PMIx 6. */
  PMIX_PROC_PERCENT_CPU: number;
  /** The scheduling priority of a process, as the operating system numbers it. Key `pmix.proc.pri`, C type `int32`, since PMIx 6. */
  PMIX_PROC_PRIORITY: number;
  /** How many threads a process has at the moment. Key `pmix.proc.nthr`, C type `uint16`, since PMIx 6. */
  PMIX_PROC_NUM_THREADS: number;
  /** The RAM that a process holds, with each shared page split among its users (PSS), in MB. Key `pmix.proc.pss`, C type `float`, since PMIx 6. */
  PMIX_PROC_PSS: number;
  /** How much address space (virtual memory) a process has mapped, in MB. Key `pmix.proc.vsize`, C type `float`, since PMIx 6. */
  PMIX_PROC_VSIZE: number;
  /** The RAM that a process holds (its resident set), in MB. Key `pmix.proc.rss`, C type `float`, since PMIx 6. */
  PMIX_PROC_RSS: number;
  /** The most address space (virtual memory) that a process has ever had mapped, in MB. Key `pmix.proc.pkvsize`, C type `float`, since PMIx 6. */
  PMIX_PROC_PEAK_VSIZE: number;
  /** The number of the CPU on which a process most recently ran. Key `pmix.proc.cpu`, C type `uint16`, since PMIx 6. */
  PMIX_PROC_CPU: number;
  /** When a process's statistics were read, in seconds since the Unix epoch. Key `pmix.proc.samptime`, C type `time`, since PMIx 6. */
  PMIX_PROC_SAMPLE_TIME: number;
  /** One sample of a disk's I/O statistics, led by its PMIX_DISK_ID. Key `pmix.disk.res`, C type `info[]`, since PMIx 6. */
  PMIX_DISK_RESOURCE_USAGE: Info;
  /** The device name of a disk, such as sda. Key `pmix.disk.id`, C type `string`, since PMIx 6. */
  PMIX_DISK_ID: string;
  /** How many reads a disk has finished. Key `pmix.disk.rdscomp`, C type `uint64`, since PMIx 6. */
  PMIX_DISK_READ_COMPLETED: bigint;
  /** How many reads of a disk were combined with an adjacent one. Key `pmix.disk.rdsmrgd`, C type `uint64`, since PMIx 6. */
  PMIX_DISK_READ_MERGED: bigint;
  /** How much data has been read from a disk, in sectors. Key `pmix.disk.rdsct`, C type `uint64`, since PMIx 6. */
  PMIX_DISK_READ_SECTORS: bigint;
  /** The total time that a disk's reads have taken, in milliseconds. Key `pmix.disk.rdms`, C type `uint64`, since PMIx 6. */
  PMIX_DISK_READ_MILLISEC: bigint;
  /** How many writes a disk has finished. Key `pmix.disk.wtscomp`, C type `uint64`, since PMIx 6. */
  PMIX_DISK_WRITE_COMPLETED: bigint;
  /** How many writes to a disk were combined with an adjacent one. Key `pmix.disk.wtsmrgd`, C type `uint64`, since PMIx 6. */
  PMIX_DISK_WRITE_MERGED: bigint;
  /** How much data has been written to a disk, in sectors. Key `pmix.disk.wtsct`, C type `uint64`, since PMIx 6. */
  PMIX_DISK_WRITE_SECTORS: bigint;
  /** The total time that a disk's writes have taken, in milliseconds. Key `pmix.disk.wtms`, C type `uint64`, since PMIx 6. */
  PMIX_DISK_WRITE_MILLISEC: bigint;
  /** How many reads and writes a disk has outstanding right now (its queue depth). Key `pmix.disk.ios`, C type `uint64`, since PMIx 6. */
  PMIX_DISK_IO_IN_PROGRESS: bigint;
  /** For how long a disk has been busy in total, in milliseconds. Key `pmix.disk.ioms`, C type `uint64`, since PMIx 6. */
  PMIX_DISK_IO_MILLISEC: bigint;
  /** A disk's busy time in milliseconds, weighted by its queue depth; it grows fast under a backlog. Key `pmix.disk.iowght`, C type `uint64`, since PMIx 6. */
  PMIX_DISK_IO_WEIGHTED: bigint;
  /** When a disk's statistics were read, in seconds since the Unix epoch. Key `pmix.disk.samptime`, C type `time`, since PMIx 6. */
  PMIX_DISK_SAMPLE_TIME: number;
  /** One sample of a network interface's traffic counters, led by its PMIX_NETWORK_ID. Key `pmix.net.res`, C type `info[]`, since PMIx 6. */
  PMIX_NETWORK_RESOURCE_USAGE: Info;
  /** The name of the network interface that statistics belong to, such as eth0. Key `pmix.net.id`, C type `string`, since PMIx 6. */
  PMIX_NETWORK_ID: string;
  /** The total incoming traffic of a network interface, in bytes. Key `pmix.net.rcb`, C type `uint64`, since PMIx 6. */
  PMIX_NET_RECVD_BYTES: bigint;
  /** The total incoming traffic of a network interface, in packets. Key `pmix.net.rcp`, C type `uint64`, since PMIx 6. */
  PMIX_NET_RECVD_PCKTS: bigint;
  /** How many errors a network interface has had while receiving. Key `pmix.net.rcerr`, C type `uint64`, since PMIx 6. */
  PMIX_NET_RECVD_ERRS: bigint;
  /** The total outgoing traffic of a network interface, in bytes. Key `pmix.net.sntb`, C type `uint64`, since PMIx 6. */
  PMIX_NET_SENT_BYTES: bigint;
  /** The total outgoing traffic of a network interface, in packets. Key `pmix.net.sntp`, C type `uint64`, since PMIx 6. */
  PMIX_NET_SENT_PCKTS: bigint;
  /** How many errors a network interface has had while transmitting. Key `pmix.net.snterr`, C type `uint64`, since PMIx 6. */
  PMIX_NET_SENT_ERRS: bigint;
  /** When a network interface's counters were read, in seconds since the Unix epoch. Key `pmix.net.samptime`, C type `time`, since PMIx 6. */
  PMIX_NET_SAMPLE_TIME: number;
  /** One sample of a node's load and memory statistics, led by its PMIX_HOSTNAME or PMIX_NODEID. Key `pmix.node.res`, C type `info[]`, since PMIx 6. */
  PMIX_NODE_RESOURCE_USAGE: Info;
  /** A node's 1-minute load average, as uptime shows it. Key `pmix.node.la`, C type `float`, since PMIx 6. */
  PMIX_NODE_LOAD_AVG: number;
  /** A node's 5-minute load average, as uptime shows it. Key `pmix.node.la5`, C type `float`, since PMIx 6. */
  PMIX_NODE_LOAD_AVG5: number;
  /** A node's 15-minute load average, as uptime shows it. Key `pmix.node.la15`, C type `float`, since PMIx 6. */
  PMIX_NODE_LOAD_AVG15: number;
  /** How much RAM a node's operating system has to work with, in MB. Key `pmix.node.mtot`, C type `float`, since PMIx 6. */
  PMIX_NODE_MEM_TOTAL: number;
  /** How much of a node's RAM is unused, in MB. Key `pmix.node.mfree`, C type `float`, since PMIx 6. */
  PMIX_NODE_MEM_FREE: number;
  /** How much of a node's RAM holds block device buffers, in MB. Key `pmix.node.mbuf`, C type `float`, since PMIx 6. */
  PMIX_NODE_MEM_BUFFERS: number;
  /** How much of a node's RAM holds the page cache, tmpfs included, in MB. Key `pmix.node.mcache`, C type `float`, since PMIx 6. */
  PMIX_NODE_MEM_CACHED: number;
  /** How much of a node's memory is in RAM and in swap at the same time, in MB. Key `pmix.node.mswpc`, C type `float`, since PMIx 6. */
  PMIX_NODE_MEM_SWAP_CACHED: number;
  /** The size of a node's swap space, used or not, in MB. Key `pmix.node.mswpt`, C type `float`, since PMIx 6. */
  PMIX_NODE_SWAP_TOTAL: number;
  /** How much of a node's swap space is unused, in MB. Key `pmix.node.mswpfree`, C type `float`, since PMIx 6. */
  PMIX_NODE_MEM_SWAP_FREE: number;
  /** How much of a node's RAM holds memory-mapped files, shared libraries included, in MB. Key `pmix.node.mmap`, C type `float`, since PMIx 6. */
  PMIX_NODE_MEM_MAPPED: number;
  /** When a node's statistics were read, in seconds since the Unix epoch. Key `pmix.node.samptime`, C type `time`, since PMIx 6. */
  PMIX_NODE_SAMPLE_TIME: number;
  /** The security mechanisms wanted for a credential, comma-separated, best first; in a reply, the one used. Key `pmix.sec.ctype`, C type `string`, in PMIx 4.2 already. */
  PMIX_CRED_TYPE: string;
  /** How many bytes of output per stream a server holds while nobody is receiving it. Key `pmix.iof.csize`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_IOF_CACHE_SIZE: number;
  /** Makes a full output cache discard its earliest data, so that the latest is kept. Key `pmix.iof.old`, C type `bool`, in PMIx 4.2 already. */
  PMIX_IOF_DROP_OLDEST: boolean;
  /** Makes a full output cache discard what arrives, so that the earliest is kept. This is the default. Key `pmix.iof.new`, C type `bool`, in PMIx 4.2 already. */
  PMIX_IOF_DROP_NEWEST: boolean;
  /** Batches forwarded output: it is delivered only once this many bytes have built up. Key `pmix.iof.bsize`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_IOF_BUFFERING_SIZE: number;
  /** The longest, in seconds, that batched output waits for PMIX_IOF_BUFFERING_SIZE to be reached. Key `pmix.iof.btime`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_IOF_BUFFERING_TIME: number;
  /** Marks the end of a forwarded stream (EOF). Key `pmix.iof.cmp`, C type `bool`, in PMIx 4.2 already. */
  PMIX_IOF_COMPLETE: boolean;
  /** Has libpmix read the tool's own standard input and keep sending it to the target processes. Key `pmix.iof.stdin`, C type `bool`, in PMIx 4.2 already. */
  PMIX_IOF_PUSH_STDIN: boolean;
  /** Prefixes each line of output with its job number, rank and stream. Key `pmix.iof.tag`, C type `bool`, in PMIx 4.2 already. */
  PMIX_IOF_TAG_OUTPUT: boolean;
  /** Prefixes each line of output with its job number, rank, host, pid and stream. Key `pmix.iof.tagdet`, C type `bool`, in PMIx 4.2 already. */
  PMIX_IOF_TAG_DETAILED_OUTPUT: boolean;
  /** Prefixes each line of output with its whole namespace, rank and stream. Key `pmix.iof.tagfull`, C type `bool`, in PMIx 4.2 already. */
  PMIX_IOF_TAG_FULLNAME_OUTPUT: boolean;
  /** Prefixes each line of output with just its rank. Key `pmix.iof.rank`, C type `bool`, in PMIx 4.2 already. */
  PMIX_IOF_RANK_OUTPUT: boolean;
  /** Prefixes each line of output with the date and time. Key `pmix.iof.ts`, C type `bool`, in PMIx 4.2 already. */
  PMIX_IOF_TIMESTAMP_OUTPUT: boolean;
  /** Sends a job's standard error into its standard output. Key `pmix.iof.mrg`, C type `bool`, in PMIx 4.2 already. */
  PMIX_IOF_MERGE_STDERR_STDOUT: boolean;
  /** Wraps a job's forwarded output in XML elements. Key `pmix.iof.xml`, C type `bool`, in PMIx 4.2 already. */
  PMIX_IOF_XML_OUTPUT: boolean;
  /** Saves each rank's output in files whose names start with this path and include the rank. Key `pmix.iof.file`, C type `string`, in PMIx 4.2 already. */
  PMIX_IOF_OUTPUT_TO_FILE: string;
  /** Makes PMIX_IOF_OUTPUT_TO_FILE a template with no rank added; newer libpmix expands %n, %r and %h. Key `pmix.iof.fpt`, C type `bool`, in PMIx 4.2 already. */
  PMIX_IOF_FILE_PATTERN: boolean;
  /** Saves each rank's stdout and stderr under this directory, in a subdirectory per job and rank. Key `pmix.iof.dir`, C type `string`, in PMIx 4.2 already. */
  PMIX_IOF_OUTPUT_TO_DIRECTORY: string;
  /** Keeps output that is saved to files off the terminal. Key `pmix.iof.fonly`, C type `bool`, in PMIx 4.2 already. */
  PMIX_IOF_FILE_ONLY: boolean;
  /** Gives a tool a job's output while it also still goes where it went before, like tee. Key `pmix.iof.cpy`, C type `bool`, in PMIx 4.2 already. */
  PMIX_IOF_COPY: boolean;
  /** Diverts a job's output to the tool alone, for as long as the tool runs. Key `pmix.iof.redir`, C type `bool`, in PMIx 4.2 already. */
  PMIX_IOF_REDIRECT: boolean;
  /** Has libpmix print forwarded output on this process's own stdout and stderr. Key `pmix.iof.local`, C type `bool`, in PMIx 4.2 already. */
  PMIX_IOF_LOCAL_OUTPUT: boolean;
  /** Passes output on as it arrives, unbuffered, without waiting for the end of a line. Key `pmix.iof.raw`, C type `bool`, in PMIx 4.2 already. */
  PMIX_IOF_OUTPUT_RAW: boolean;
  /** Whether a spawned job's output goes to those who get its parent's. True unless the host says otherwise. Key `pmix.iof.inhrt`, C type `bool`, since PMIx 7. */
  PMIX_IOF_INHERIT: boolean;
  /** Makes application setup return the environment variables that the job will need. Key `pmix.setup.env`, C type `bool`, in PMIx 4.2 already. */
  PMIX_SETUP_APP_ENVARS: boolean;
  /** Makes application setup return everything but environment variables, such as network resources. Key `pmix.setup.nenv`, C type `bool`, in PMIx 4.2 already. */
  PMIX_SETUP_APP_NONENVARS: boolean;
  /** Makes application setup return both environment variables and all other launch data. Key `pmix.setup.all`, C type `bool`, in PMIx 4.2 already. */
  PMIX_SETUP_APP_ALL: boolean;
  /** The name of a process group, chosen by those who build it. Key `pmix.grp.id`, C type `string`, in PMIx 4.2 already. */
  PMIX_GROUP_ID: string;
  /** Makes the caller the group's leader while the group is being built. Key `pmix.grp.ldr`, C type `bool`, in PMIx 4.2 already. */
  PMIX_GROUP_LEADER: boolean;
  /** Lets a group form without the intended members that exit before joining. Key `pmix.grp.opt`, C type `bool`, in PMIx 4.2 already. */
  PMIX_GROUP_OPTIONAL: boolean;
  /** Asks for an event to the rest of a group when a member dies while still in it. Key `pmix.grp.notterm`, C type `bool`, in PMIx 4.2 already. */
  PMIX_GROUP_NOTIFY_TERMINATION: boolean;
  /** Makes a group's collectives fault tolerant: they finish among the survivors when a member dies. Key `pmix.grp.ftcoll`, C type `bool`, in PMIx 4.2 already. */
  PMIX_GROUP_FT_COLLECTIVE: boolean;
  /** The processes that make up a group, as its construction or an event reports them. Key `pmix.grp.mbrs`, C type `proc[]`, in PMIx 4.2 already. */
  PMIX_GROUP_MEMBERSHIP: readonly Proc[];
  /** Asks the host for a PMIX_GROUP_CONTEXT_ID for the group being built. Key `pmix.grp.actxid`, C type `bool`, in PMIx 4.2 already. */
  PMIX_GROUP_ASSIGN_CONTEXT_ID: boolean;
  /** The unique number that the host gave a group, usable for instance as an MPI communicator ID. Key `pmix.grp.ctxid`, C type `size`, in PMIx 4.2 already. */
  PMIX_GROUP_CONTEXT_ID: bigint;
  /** Says that all of a group's members are on this node, so no other server need take part. Key `pmix.grp.lcl`, C type `bool`, in PMIx 4.2 already. */
  PMIX_GROUP_LOCAL_ONLY: boolean;
  /** The values that one member put for remote peers, exchanged as a group is built. Key `pmix.grp.endpt`, C type `info[]` or `bytes`, in PMIx 4.2 already. */
  PMIX_GROUP_ENDPT_DATA: Info | Uint8Array;
  /** Every group that a process belongs to, by name. Key `pmix.pgrp.nm`, C type `string[]`, in PMIx 4.2 already. */
  PMIX_GROUP_NAMES: readonly string[];
  /** Values that a member hands to all the others as their group is built. Key `pmix.grp.info`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_GROUP_INFO: Info;
  /** The PMIX_GROUP_INFO contributions of several members, gathered into one list. Key `pmix.grp.infoarray`, C type `info[]`, since PMIx 6. */
  PMIX_GROUP_INFO_ARRAY: Info;
  /** The number by which one member refers to a group within its own process, such as a communicator ID. Key `pmix.grp.lclid`, C type `size`, in PMIx 4.2 already. */
  PMIX_GROUP_LOCAL_CID: bigint;
  /** Extra processes to bring into a group, beyond those named in the call that builds it. Key `pmix.grp.add`, C type `proc[]`, in PMIx 4.2 already. */
  PMIX_GROUP_ADD_MEMBERS: readonly Proc[];
  /** How many leaders form a group by the bootstrap method, in which nobody needs to know all of the members. Key `pmix.grp.btstrp`, C type `size`, since PMIx 6. */
  PMIX_GROUP_BOOTSTRAP: number;
  /** Packed data on the members' jobs, exchanged so that a group's members learn about each other's. Key `pmix.grp.jinfo`, C type `bytes`, since PMIx 6. */
  PMIX_GROUP_JOB_INFO: Uint8Array;
  /** Asks which storage systems exist; the answer is their PMIX_STORAGE_ID values, comma-separated. Key `pmix.strg.list`, C type `string`, in PMIx 4.2 already. */
  PMIX_QUERY_STORAGE_LIST: string;
  /** How much data a storage system can hold in all, in MiB. Key `pmix.strg.cap`, C type `uint64`, in PMIx 4.2 already. */
  PMIX_STORAGE_CAPACITY_LIMIT: bigint;
  /** The most files, inodes or other objects that a storage system can hold. Key `pmix.strg.obj`, C type `uint64`, in PMIx 4.2 already. */
  PMIX_STORAGE_OBJECT_LIMIT: bigint;
  /** The name of a storage system; as a qualifier, it picks the one that a query is about. Key `pmix.strg.id`, C type `string`, in PMIx 4.2 already. */
  PMIX_STORAGE_ID: string;
  /** The directory at which a storage system is mounted. Key `pmix.strg.path`, C type `string`, in PMIx 4.2 already. */
  PMIX_STORAGE_PATH: string;
  /** Narrows a storage query to one kind of system, such as lustre or gpfs. Key `pmix.strg.type`, C type `string`, in PMIx 4.2 already. */
  PMIX_STORAGE_TYPE: string;
  /** From how far a storage system can be reached, such as one node, a rack or the cluster. Key `pmix.strg.access`, C type `storageAccessibility`, in PMIx 4.2 already. */
  PMIX_STORAGE_ACCESSIBILITY: number;
  /** Whether a query about storage bandwidth, IOPS or transfer size means reading, writing or both. Key `pmix.strg.atype`, C type `storageAccessType`, in PMIx 4.2 already. */
  PMIX_STORAGE_ACCESS_TYPE: number;
  /** The throughput that a storage system has lately shown, in bytes per second. Key `pmix.strg.bwcur`, C type `double`, in PMIx 4.2 already. */
  PMIX_STORAGE_BW_CUR: number;
  /** The peak throughput of a storage system, rated or measured, in bytes per second. Key `pmix.strg.bwmax`, C type `double`, in PMIx 4.2 already. */
  PMIX_STORAGE_BW_MAX: number;
  /** How much data a storage system holds now, in bytes. Key `pmix.strg.capuse`, C type `double`, in PMIx 4.2 already. */
  PMIX_STORAGE_CAPACITY_USED: number;
  /** How many reads and writes per second a storage system has lately handled. Key `pmix.strg.iopscur`, C type `double`, in PMIx 4.2 already. */
  PMIX_STORAGE_IOPS_CUR: number;
  /** The most reads and writes per second that a storage system can handle, rated or measured. Key `pmix.strg.iopsmax`, C type `double`, in PMIx 4.2 already. */
  PMIX_STORAGE_IOPS_MAX: number;
  /** What a storage system keeps its data on, such as tape, hard disks, SSDs or RAM. Key `pmix.strg.medium`, C type `storageMedium`, in PMIx 4.2 already. */
  PMIX_STORAGE_MEDIUM: number;
  /** The smallest piece that a storage system reads or writes (its block size), in bytes. Key `pmix.strg.minxfer`, C type `double`, in PMIx 4.2 already. */
  PMIX_STORAGE_MINIMAL_XFER_SIZE: number;
  /** How many files, inodes or other objects a storage system holds now. Key `pmix.strg.objuse`, C type `uint64`, in PMIx 4.2 already. */
  PMIX_STORAGE_OBJECTS_USED: bigint;
  /** How long a storage system keeps data, from temporary or scratch up to archive. Key `pmix.strg.persist`, C type `storagePersistence`, in PMIx 4.2 already. */
  PMIX_STORAGE_PERSISTENCE: number;
  /** The size of read or write at which a storage system works best, in bytes. Key `pmix.strg.sxfer`, C type `double`, in PMIx 4.2 already. */
  PMIX_STORAGE_SUGGESTED_XFER_SIZE: number;
  /** Which software release a storage system runs. Key `pmix.strg.ver`, C type `string`, in PMIx 4.2 already. */
  PMIX_STORAGE_VERSION: string;
  /** A C pointer to a square table of how costly it is to communicate between each pair of fabric devices. Key `pmix.fab.cm`, C type `pointer`, in PMIx 4.2 already. */
  PMIX_FABRIC_COST_MATRIX: Value;
  /** Which nodes are in each network group, written like 0:a,b;1:c,d. Key `pmix.fab.grps`, C type `string`, in PMIx 4.2 already. */
  PMIX_FABRIC_GROUPS: string;
  /** The company that makes the interconnect. Key `pmix.fab.vndr`, C type `string`, in PMIx 4.2 already. */
  PMIX_FABRIC_VENDOR: string;
  /** The name that tells one interconnect from the others in a system. Key `pmix.fab.id`, C type `string`, in PMIx 4.2 already. */
  PMIX_FABRIC_IDENTIFIER: string;
  /** The number by which libpmix refers to a registered fabric. Key `pmix.fab.idx`, C type `size`, in PMIx 4.2 already. */
  PMIX_FABRIC_INDEX: number;
  /** Where each network device of a node, by default the caller's, sits in the fabric, in every view. Key `pmix.fab.coord`, C type `geometry[]`, in PMIx 4.2 already. */
  PMIX_FABRIC_COORDINATES: readonly Geometry[];
  /** The product code that its maker gave a network device. Key `pmix.fabdev.vendid`, C type `string`, in PMIx 4.2 already. */
  PMIX_FABRIC_DEVICE_VENDORID: string;
  /** How many network devices the whole fabric has, which is also the width of its cost matrix. Key `pmix.fab.nverts`, C type `size`, in PMIx 4.2 already. */
  PMIX_FABRIC_NUM_DEVICES: number;
  /** How many coordinate axes a fabric plane has; without PMIX_FABRIC_PLANE, a count for every plane. Key `pmix.fab.dims`, C type `uint32` or `uint32[]`, in PMIx 4.2 already. */
  PMIX_FABRIC_DIMS: number | readonly number[];
  /** As a qualifier, picks one plane (rail) of the network; as a key, lists all of them. Key `pmix.fab.plane`, C type `string` or `string[]`, in PMIx 4.2 already. */
  PMIX_FABRIC_PLANE: string | readonly string[];
  /** As a qualifier, picks one network switch; as a key, lists all of them. Key `pmix.fab.switch`, C type `string` or `string[]`, in PMIx 4.2 already. */
  PMIX_FABRIC_SWITCH: string | readonly string[];
  /** The network addresses at which a process can be reached over the fabric. Key `pmix.fab.endpt`, C type `endpoint[]`, in PMIx 4.2 already. */
  PMIX_FABRIC_ENDPT: readonly Endpoint[];
  /** How far a fabric plane extends along each axis, by default in the logical view. Key `pmix.fab.shape`, C type `uint32[]`, in PMIx 4.2 already. */
  PMIX_FABRIC_SHAPE: readonly number[];
  /** How far a fabric plane extends along each axis, as text such as 8x4x2. Key `pmix.fab.shapestr`, C type `string`, in PMIx 4.2 already. */
  PMIX_FABRIC_SHAPE_STRING: string;
  /** For each network device of a process, its switch and the ranks that are on that switch too. Key `pmix.speers`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_SWITCH_PEERS: Info;
  /** The properties of one network card (NIC), led by its ID. Key `pmix.fabdev`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_FABRIC_DEVICE: Info;
  /** The network cards (NICs) of a node, one PMIX_FABRIC_DEVICE entry each. Key `pmix.fab.devs`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_FABRIC_DEVICES: Info;
  /** What the operating system calls a network device: an interface such as ib0, or a device path. Key `pmix.fabdev.nm`, C type `string`, in PMIx 4.2 already. */
  PMIX_FABRIC_DEVICE_NAME: string;
  /** The row and column that a network device has in PMIX_FABRIC_COST_MATRIX. Key `pmix.fabdev.idx`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_FABRIC_DEVICE_INDEX: number;
  /** The company that supplies a network device. Key `pmix.fabdev.vndr`, C type `string`, in PMIx 4.2 already. */
  PMIX_FABRIC_DEVICE_VENDOR: string;
  /** How a network device is plugged into its node, such as PCI. Key `pmix.fabdev.btyp`, C type `string`, in PMIx 4.2 already. */
  PMIX_FABRIC_DEVICE_BUS_TYPE: string;
  /** Which operating system driver runs a network device. Key `pmix.fabdev.driver`, C type `string`, in PMIx 4.2 already. */
  PMIX_FABRIC_DEVICE_DRIVER: string;
  /** Which firmware release is loaded on a network device. Key `pmix.fabdev.fmwr`, C type `string`, in PMIx 4.2 already. */
  PMIX_FABRIC_DEVICE_FIRMWARE: string;
  /** The main hardware address of a network device, for instance its MAC. Key `pmix.fabdev.addr`, C type `string`, in PMIx 4.2 already. */
  PMIX_FABRIC_DEVICE_ADDRESS: string;
  /** Where one network device sits in the fabric, in every view. Key `pmix.fabdev.coord`, C type `geometry`, in PMIx 4.2 already. */
  PMIX_FABRIC_DEVICE_COORDINATES: Geometry;
  /** The largest frame that a network device can send, in bytes. Key `pmix.fabdev.mtu`, C type `size`, in PMIx 4.2 already. */
  PMIX_FABRIC_DEVICE_MTU: number;
  /** How fast a network device's link is running, in bits per second. Key `pmix.fabdev.speed`, C type `size`, in PMIx 4.2 already. */
  PMIX_FABRIC_DEVICE_SPEED: number;
  /** Whether a network device's link was up, down or unknown when last seen. Key `pmix.fabdev.state`, C type `linkState`, in PMIx 4.2 already. */
  PMIX_FABRIC_DEVICE_STATE: number;
  /** The link technology that a network device is using, for instance InfiniBand or Ethernet. Key `pmix.fabdev.type`, C type `string`, in PMIx 4.2 already. */
  PMIX_FABRIC_DEVICE_TYPE: string;
  /** The PCI address of a network device on its node, as domain:bus:device:function in hex. Key `pmix.fabdev.pcidevid`, C type `string`, in PMIx 4.2 already. */
  PMIX_FABRIC_DEVICE_PCI_DEVID: string;
  /** How near a process is to each GPU, network card or other device of its node, at best and at worst. Key `pmix.dev.dist`, C type `deviceDistance[]`, in PMIx 4.2 already. */
  PMIX_DEVICE_DISTANCES: readonly DeviceDistance[];
  /** Narrows a request to certain kinds of device, such as GPUs or network cards; kinds can be combined. Key `pmix.dev.type`, C type `deviceType`, in PMIx 4.2 already. */
  PMIX_DEVICE_TYPE: number;
  /** Names one device by UUID or OS name; read from a process, it lists the devices assigned to it. Key `pmix.dev.id`, C type `string` or `device[]`, in PMIx 4.2 already. */
  PMIX_DEVICE_ID: string | readonly Device[];
  /** Measures distances from this device, given by UUID, OS name or PCI address, rather than from CPUs. Key `pmix.dev.dist.origin`, C type `string`, since PMIx 7. */
  PMIX_DEVICE_DIST_ORIGIN: string;
  /** In the description of a supported attribute, the highest value that it may take. Key `pmix.descr.maxval`, C type `any`, in PMIx 4.2 already. */
  PMIX_MAX_VALUE: Value;
  /** In the description of a supported attribute, the lowest value that it may take. Key `pmix.descr.minval`, C type `any`, in PMIx 4.2 already. */
  PMIX_MIN_VALUE: Value;
  /** In the description of a supported attribute, the choices that it may take, with constants as numbers. Key `pmix.descr.enum`, C type `string`, in PMIx 4.2 already. */
  PMIX_ENUM_VALUE: string;
  /** Asks which stable ABI versions libpmix implements, as comma-separated major.minor. Works before init. Key `pmix.qry.stabiver`, C type `string`, in PMIx 4.2 already. */
  PMIX_QUERY_STABLE_ABI_VERSION: string;
  /** Asks which provisional ABI versions libpmix has, as comma-separated major.minor. Works before init. Key `pmix.qry.prabiver`, C type `string`, in PMIx 4.2 already. */
  PMIX_QUERY_PROVISIONAL_ABI_VERSION: string;
  /** The release of the loaded libpmix as one number, such as 0x00070000 for 7.0.0. Key `pmix.vers.num`, C type `uint32`, since PMIx 5. */
  PMIX_VERSION_NUMERIC: number;
  /** Deprecated: a libevent base for libpmix to run on instead of its own thread. See PMIX_EXTERNAL_PROGRESS. Key `pmix.evbase`, C type `pointer`, in PMIx 4.2 already. */
  PMIX_EVENT_BASE: Value;
  /** Deprecated: the raw bytes of an encryption key. Key `pmix.sec.key`, C type `bytes`, in PMIx 4.2 already. */
  PMIX_CRYPTO_KEY: Uint8Array;
  /** Deprecated: a bare C pointer to the node's hwloc topology. Use PMIX_TOPOLOGY2. Key `pmix.topo`, C type `pointer`, in PMIx 4.2 already. */
  PMIX_TOPOLOGY: Value;
  /** Deprecated: the namespace that a debugger daemon is to work on. Use PMIX_DEBUG_TARGET. Key `pmix.dbg.job`, C type `string`, in PMIx 4.2 already. */
  PMIX_DEBUG_JOB: string;
  /** Deprecated: moved a tool to another server. Use PMIx_tool_attach_to_server. Key `pmix.cnct.recon`, C type `bool`, in PMIx 4.2 already. */
  PMIX_RECONNECT_SERVER: boolean;
  /** Deprecated: turned off the old Unix domain socket transport, which libpmix no longer has. Key `pmix.usock.disable`, C type `bool`, in PMIx 4.2 already. */
  PMIX_USOCK_DISABLE: boolean;
  /** Deprecated: the permission bits, as for chmod, of the server's Unix domain socket. Key `pmix.sockmode`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_SOCKET_MODE: number;
  /** Deprecated: made a server listen on just one of its transports. Key `pmix.sing.listnr`, C type `bool`, in PMIx 4.2 already. */
  PMIX_SINGLE_LISTENER: boolean;
  /** Deprecated: a request for network resources. Use PMIX_ALLOC_FABRIC. Key `pmix.alloc.net`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_ALLOC_NETWORK: Info;
  /** Deprecated: the key under which granted network resources are read. Use PMIX_ALLOC_FABRIC_ID. Key `pmix.alloc.netid`, C type `string`, in PMIx 4.2 already. */
  PMIX_ALLOC_NETWORK_ID: string;
  /** Deprecated: the network service class to request. Use PMIX_ALLOC_FABRIC_QOS. Key `pmix.alloc.netqos`, C type `string`, in PMIx 4.2 already. */
  PMIX_ALLOC_NETWORK_QOS: string;
  /** Deprecated: the network protocol to request resources for. Use PMIX_ALLOC_FABRIC_TYPE. Key `pmix.alloc.nettype`, C type `string`, in PMIx 4.2 already. */
  PMIX_ALLOC_NETWORK_TYPE: string;
  /** Deprecated: the network plane to take resources from. Use PMIX_ALLOC_FABRIC_PLANE. Key `pmix.alloc.netplane`, C type `string`, in PMIx 4.2 already. */
  PMIX_ALLOC_NETWORK_PLANE: string;
  /** Deprecated: how many network endpoints each process needs. Use PMIX_ALLOC_FABRIC_ENDPTS. Key `pmix.alloc.endpts`, C type `size`, in PMIx 4.2 already. */
  PMIX_ALLOC_NETWORK_ENDPTS: number;
  /** Deprecated: how many network endpoints each node needs. Use PMIX_ALLOC_FABRIC_ENDPTS_NODE. Key `pmix.alloc.endpts.nd`, C type `size`, in PMIx 4.2 already. */
  PMIX_ALLOC_NETWORK_ENDPTS_NODE: number;
  /** Deprecated: the secret that authorizes a job's network traffic. Use PMIX_ALLOC_FABRIC_SEC_KEY. Key `pmix.alloc.nsec`, C type `bytes`, in PMIx 4.2 already. */
  PMIX_ALLOC_NETWORK_SEC_KEY: Uint8Array;
  /** Deprecated: the values registered for one process, led by its rank. Use PMIX_PROC_INFO_ARRAY. Key `pmix.pdata`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_PROC_DATA: Info;
  /** Deprecated: bits that say what hardware two processes share. Compare PMIX_LOCALITY_STRING values. Key `pmix.loc`, C type `uint16`, in PMIx 4.2 already. */
  PMIX_LOCALITY: number;
  /** Deprecated: this node's hardware layout as hwloc XML. Use PMIx_Load_topology. Key `pmix.ltopo`, C type `string`, in PMIx 4.2 already. */
  PMIX_LOCAL_TOPO: string;
  /** Deprecated: a hardware layout given as XML text. Use PMIX_TOPOLOGY2. Key `pmix.topo.xml`, C type `string`, in PMIx 4.2 already. */
  PMIX_TOPOLOGY_XML: string;
  /** Deprecated: where to read a node's hardware layout from, as an XML file. Use PMIX_TOPOLOGY2. Key `pmix.topo.file`, C type `string`, in PMIx 4.2 already. */
  PMIX_TOPOLOGY_FILE: string;
  /** Deprecated: a short fingerprint of a node's hardware, equal on nodes that are built alike. Key `pmix.toposig`, C type `string`, in PMIx 4.2 already. */
  PMIX_TOPOLOGY_SIGNATURE: string;
  /** Deprecated: where in memory to map the shared hwloc topology. Use PMIx_Load_topology. Key `pmix.hwlocaddr`, C type `size`, in PMIx 4.2 already. */
  PMIX_HWLOC_SHMEM_ADDR: bigint;
  /** Deprecated: how many bytes the shared hwloc topology takes up. Use PMIx_Load_topology. Key `pmix.hwlocsize`, C type `size`, in PMIx 4.2 already. */
  PMIX_HWLOC_SHMEM_SIZE: bigint;
  /** Deprecated: the file that backs the shared hwloc topology. Use PMIx_Load_topology. Key `pmix.hwlocfile`, C type `string`, in PMIx 4.2 already. */
  PMIX_HWLOC_SHMEM_FILE: string;
  /** Deprecated: the node's hardware layout in the XML of hwloc 1. Use PMIx_Load_topology. Key `pmix.hwlocxml1`, C type `string`, in PMIx 4.2 already. */
  PMIX_HWLOC_XML_V1: string;
  /** Deprecated: the node's hardware layout in the XML of hwloc 2. Use PMIx_Load_topology. Key `pmix.hwlocxml2`, C type `string`, in PMIx 4.2 already. */
  PMIX_HWLOC_XML_V2: string;
  /** Deprecated: had the server put its topology in shared memory. Use PMIX_SERVER_SHARE_TOPOLOGY. Key `pmix.hwlocsh`, C type `bool`, in PMIx 4.2 already. */
  PMIX_HWLOC_SHARE_TOPO: boolean;
  /** Deprecated: which gap in the address space the shared hwloc topology is mapped into. Key `pmix.hwlocholek`, C type `string`, in PMIx 4.2 already. */
  PMIX_HWLOC_HOLE_KIND: string;
  /** Deprecated: the directory of the old shared-memory data store (dstore). Key `pmix.dstpath`, C type `string`, in PMIx 4.2 already. */
  PMIX_DSTPATH: string;
  /** Deprecated: the preferred algorithms, comma-separated, for a fence or other collective. Key `pmix.calgo`, C type `string`, in PMIx 4.2 already. */
  PMIX_COLLECTIVE_ALGO: string;
  /** Deprecated: made a collective fail if it could not use PMIX_COLLECTIVE_ALGO. Key `pmix.calreqd`, C type `bool`, in PMIx 4.2 already. */
  PMIX_COLLECTIVE_ALGO_REQD: boolean;
  /** Deprecated: the values of one process, serialized for use inside libpmix. Key `pmix.pblob`, C type `bytes`, in PMIx 4.2 already. */
  PMIX_PROC_BLOB: Uint8Array;
  /** Deprecated: the placement of a job's processes, serialized for use inside libpmix. Key `pmix.mblob`, C type `bytes`, in PMIx 4.2 already. */
  PMIX_MAP_BLOB: Uint8Array;
  /** Deprecated: which of the launcher's mapping components places a job. See PMIX_MAPBY. Key `pmix.mapper`, C type `string`, in PMIx 4.2 already. */
  PMIX_MAPPER: string;
  /** Deprecated: marked a spawned program as one that never initializes PMIx. Key `pmix.nonpmi`, C type `bool`, in PMIx 4.2 already. */
  PMIX_NON_PMI: boolean;
  /** Deprecated: the address at which a process could be contacted. Key `pmix.puri`, C type `string`, in PMIx 4.2 already. */
  PMIX_PROC_URI: string;
  /** Deprecated: a code for how a machine represents data, such as its byte order and type sizes. Key `pmix.arch`, C type `uint32`, in PMIx 4.2 already. */
  PMIX_ARCH: number;
  /** Deprecated: a debugger's instructions to a launcher for a whole job. See PMIX_LAUNCH_DIRECTIVES. Key `pmix.dbg.jdirs`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_DEBUG_JOB_DIRECTIVES: Info;
  /** Deprecated: a debugger's instructions to a launcher for an application. See PMIX_LAUNCH_DIRECTIVES. Key `pmix.dbg.adirs`, C type `info[]`, in PMIx 4.2 already. */
  PMIX_DEBUG_APP_DIRECTIVES: Info;
  /** Deprecated: an event handler's verdict that the application can carry on. Key `pmix.evnoterm`, C type `bool`, in PMIx 4.2 already. */
  PMIX_EVENT_NO_TERMINATION: boolean;
  /** Deprecated: an event handler's verdict that the application must be ended. Key `pmix.evterm`, C type `bool`, in PMIx 4.2 already. */
  PMIX_EVENT_WANT_TERMINATION: boolean;
  /** Deprecated: prefixes output with the process that wrote it. Use PMIX_IOF_TAG_OUTPUT. Key `pmix.tagout`, C type `bool`, in PMIx 4.2 already. */
  PMIX_TAG_OUTPUT: boolean;
  /** Deprecated: prefixes output with the time. Use PMIX_IOF_TIMESTAMP_OUTPUT. Key `pmix.tsout`, C type `bool`, in PMIx 4.2 already. */
  PMIX_TIMESTAMP_OUTPUT: boolean;
  /** Deprecated: sends standard error into standard output. Use PMIX_IOF_MERGE_STDERR_STDOUT. Key `pmix.mergeerrout`, C type `bool`, in PMIx 4.2 already. */
  PMIX_MERGE_STDERR_STDOUT: boolean;
  /** Deprecated: saves each rank's output in files named after this path. Use PMIX_IOF_OUTPUT_TO_FILE. Key `pmix.outfile`, C type `string`, in PMIx 4.2 already. */
  PMIX_OUTPUT_TO_FILE: string;
  /** Deprecated: saves each rank's output under this directory. Use PMIX_IOF_OUTPUT_TO_DIRECTORY. Key `pmix.outdir`, C type `string`, in PMIx 4.2 already. */
  PMIX_OUTPUT_TO_DIRECTORY: string;
  /** Deprecated: keeps output that is saved to files off the terminal. Use PMIX_IOF_FILE_ONLY. Key `pmix.nocopy`, C type `bool`, in PMIx 4.2 already. */
  PMIX_OUTPUT_NOCOPY: boolean;
  /** Deprecated: which data store plugins libpmix should prefer, comma-separated, such as hash. Key `pmix.gds.mod`, C type `string`, in PMIx 4.2 already. */
  PMIX_GDS_MODULE: string;
  /** Deprecated: internal to libpmix; the serialization plugin (wire format) that a job speaks. Key `pmix.bfrops.mod`, C type `string`, in PMIx 4.2 already. */
  PMIX_BFROPS_MODULE: string;
  /** Deprecated: internal to libpmix; packed network setup that goes from the launcher to each node. Key `pmix.pnet.setapp`, C type `bytes`, in PMIx 4.2 already. */
  PMIX_PNET_SETUP_APP: Uint8Array;
  /** Deprecated: tells the host to stop sending output that was pulled. Use PMIx_IOF_deregister. Key `pmix.iof.stop`, C type `bool`, in PMIx 4.2 already. */
  PMIX_IOF_STOP: boolean;
  /** Deprecated: asked for an event once a spawned job had started. Use PMIX_NOTIFY_JOB_EVENTS. Key `pmix.note.lnch`, C type `bool`, in PMIx 4.2 already. */
  PMIX_NOTIFY_LAUNCH: boolean;
  /** Deprecated: set the order of a group's members. PMIx 7 ignores it and keeps the order given. Key `pmix.grp.finord`, C type `proc[]`, since PMIx 6. */
  PMIX_GROUP_FINAL_MEMBERSHIP_ORDER: readonly Proc[];
  /** Deprecated: nodes to install an image on. Use PMIX_SESSION_PROVISION_NODES and PMIX_SESSION_PROVISION_IMAGE. Key `pmix.ssn.pvn`, C type `info[]`, since PMIx 5. */
  PMIX_SESSION_PROVISION: Info;
}
