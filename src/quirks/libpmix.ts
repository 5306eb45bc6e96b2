// What each release of libpmix lacks or gets wrong.
import { releaseOf, type Release } from '../binding/release.js';
import { before, between, since, Table } from './table.js';

// prettier-ignore
export const libpmix = new Table({
  // Calls that are missing, or there in name only.
  lacksIsConnected: { in: before('4.2.3'), see: 'PMIx_tool_is_connected', symptom: 'The call is missing.' },
  lacksSetServerModule: { in: before('5'), see: 'PMIx_tool_set_server_module', symptom: 'The call is missing.' },
  lacksSessionControl: { in: before('6'), see: 'PMIx_Session_control', symptom: 'The call does not work.' },
  lacksResourceBlock: { in: before('6'), see: 'PMIx_Resource_block_nb', symptom: 'The call is missing.' },
  lacksCollectJobInfo: { in: before('7'), see: '_collect_job_info', symptom: 'The call does not work.' },
  lacksGroupLeave: { in: before('7'), see: 'PMIx_Group_leave_nb', symptom: 'The call does not work.' },
  lacksFlowControl: { in: before('7'), see: 'PMIx_server_IOF_flow_control', symptom: 'The call is missing.' },
  lacksRegex2: { in: before('7'), see: 'PMIx_generate_regex2', symptom: 'The call is missing.' },
  lacksSessions: { in: before('7'), see: 'PMIx_server_register_session', symptom: 'The call is missing.' },

  // Values and messages.
  lacksStatsTypes: { in: since('6.1'), see: 'types.c', symptom: 'A value cannot carry disk or network counters.' },
  lacksResourceTypes: { in: before('6'), see: 'types.c', symptom: 'A value cannot carry devices or resource units.' },
  garblesRareTypes: { in: before('7'), see: 'types.c',
    symptom: 'Some types inside a value are lost or garbled, or crash the receiver.' },
  lacksNativeRegex: { in: since('7'), see: 'mca/preg/native',
    symptom: 'There is no parser for a map that starts with "pmix[", which then crashes.' },
  unpackTrustsLengths: { in: before('7'), see: 'bfrop_base_unpack.c',
    symptom: 'Unpacking crashes on wrong lengths and type codes in the bytes.' },
  comparingNullTextCrashes: { in: before('5.0.3'), see: 'cmp_proc_info',
    symptom: 'Comparing a description of a process that lacks a text crashes.' },
  neverCompresses: { in: [...before('5.0.10'), ...between('6', '6.1')], see: 'zlib_compress',
    symptom: 'Compressing declines all data, although the compressed form is read.' },
  limitsMessagesByDefault: { in: since('6.1'), see: 'ptl_base_frame.c',
    symptom: 'A message past 32 MiB ends the connection, and with it usually the job.' },

  // Gets.
  sharedGetIsFreedTwice: { in: between('5', '5.0.4'), see: 'shared-get.c',
    symptom: 'Asking the server about a process for which another get waits crashes.' },
  refreshIsRefused: { in: between('5', '5.0.2'), see: 'pmix_server_refresh_cache',
    symptom: 'The server refuses a get with PMIX_GET_REFRESH_CACHE.' },
  globalScopeListsNothing: { in: before('5'), see: 'pmix_client_get.c',
    symptom: 'A get of all keys in the global scope finds none.' },
  collectedHidesOwnPut: { in: since('6'), see: 'hidden-put.c',
    symptom: 'What a fence has collected across nodes hides what the process has put since.' },
  sharedFetchDoublesSession: { in: before('7'), see: 'doubled-session.c',
    symptom: "A server's session data doubles whenever two jobs share a fetch, until memory runs out." },
  collectingOverflowsStore: { in: since('7'), see: 'growing-collect.c',
    symptom: 'When what fences collect grows, the shared-memory store runs out and the server aborts.' },
  sharedStoreCrashes: { in: between('5', '5.0.7'), see: 'pmix_gds_shmem2_fetch',
    symptom: 'In the shared-memory store a get for another job crashes, and before 5.0.3 a few groups fill it.' },
  confusesApplications: { in: before('6'), see: 'pmix_gds_hash_fetch',
    symptom: 'A get about another job can answer for the wrong application.' },

  // Groups.
  lacksBootstrap: { in: before('6'), see: 'pmix_server_group',
    symptom: 'Each leader of a bootstrap forms a group of its own, and an added member cannot call.' },
  groupDataIsOneBlob: { in: before('6'), see: 'pmix_server_grpconstruct',
    symptom: "A host gets the members' data as one blob, and not as arrays." },
  constructMisfilesData: { in: before('6'), see: 'misfiled-data.c',
    symptom: "Where the members' jobs are on different nodes, collected values go to the wrong processes." },
  groupInfoIsUnreliable: { in: before('6.1'), see: '_grpcbfunc',
    symptom: "The members' values for different groups are mixed up or lost." },
  ignoresGroupInfoInAnswer: { in: between('6', '6.1'), see: '_grpcbfunc',
    symptom: "Group info in a host's answer never reaches the members." },
  stripsQualifiers: { in: between('5.0.2', '6'), see: '_satisfy_request',
    symptom: 'A qualified get fails, but leaves its value for the next plain one.' },
  groupTimeoutCorrupts: { in: before('4.2.4'), see: 'grp_timeout',
    symptom: 'A server corrupts its memory when a group call times out.' },
  invitationsHang: { in: before('7'), see: 'declined-invitation.c',
    symptom: 'A refusal hangs the leader, the next invitation loses its answers, and a join ends too soon.' },
  serverRecordsInvitedGroup: { in: before('4.2.4'), see: 'pmix_event_notification.c',
    symptom: 'The server records an invited group once its announcement has come, whatever the host.' },
  nobodyRecordsInvitedGroup: { in: between('4.2.4', '6'), see: 'PMIx_Group_destruct_nb',
    symptom: 'An invited group is on no list, so its destruct fails.' },

  // Other requests.
  peersNeedNodeName: { in: before('5.0.7'), see: 'PMIx_Resolve_peers',
    symptom: 'No processes are found unless the node is named, and a node with none takes two seconds.' },
  resolvesNodesOfAnyJob: { in: between('5.0.7', '7'), see: 'pmix_server_locally_resolve_node',
    symptom: 'The nodes of a job that does not exist are those of the caller.' },
  partialLookupLosesValues: { in: before('7'), see: 'wait_lookup_cbfunc',
    symptom: 'A lookup that finds only some keys loses their values.' },
  garblesFabricRequests: { in: before('7'), see: 'pmix_server_fabric_register',
    symptom: 'A server cannot read the directives, and a client takes a refusal for an empty answer.' },
  cannotAskForDistances: { in: before('7'), see: 'PMIx_Compute_distances_nb',
    symptom: 'Finding no distances ends in PMIX_ERROR, since the question for the server cannot be packed.' },
  ownLogNeverCompletes: { in: before('6.1'), see: 'pmix_log_local_op',
    symptom: "A server's own entry is never reported as written." },
  garblesToolsLog: { in: before('7'), see: 'PMIx_Log_nb',
    symptom: "A server cannot unpack a tool's entry, and takes some of its bytes for a length." },
  supportQueryCrashes: { in: before('4.2.5'), see: 'pmix_attrs_query_support',
    symptom: 'Asking what the server or host supports crashes the server.' },
  supportQueryOverrunsKeys: { in: before('5.0.7'), see: 'pmix_attrs_query_support',
    symptom: 'A query about support reads past its keys when it has more qualifiers.' },
  connectTimerOutlivesRequest: { in: before('7'), see: 'server-faults.c',
    symptom: "A host's answer to a connect that has timed out goes to freed memory." },

  // The server.
  moduleLacksSessionControl: { in: before('5'), see: 'pmix_server.h',
    symptom: 'The server module ends before session_control.' },
  moduleLacksResourceBlock: { in: before('6'), see: 'pmix_server.h',
    symptom: 'The server module ends before resource_block.' },
  moduleLacksSecondForms: { in: before('6.1'), see: 'pmix_server.h',
    symptom: 'The server module has no second forms of tool_connected and log before session_control.' },
  answersAreNotThreadSafe: { in: before('6.1'), see: 'concurrent-answers.c',
    symptom: "A host's answers are queued without a lock, which loses one or hangs the server." },
  freesEventUnanswered: { in: before('5.0.2'), see: 'server-faults.c',
    symptom: "A client's event is freed without waiting for the host's answer." },
  eventCrashesInAllocation: { in: between('5.0.2', '5.0.5'), see: 'server-faults.c',
    symptom: 'Inside an allocation, an event goes to a plugin that lacks the function.' },
  refusingToolCrashes: { in: before('6.1'), see: 'server-faults.c',
    symptom: 'A tool that is refused, or has gone when it is accepted, crashes the server.' },
  freesPullUnanswered: { in: before('7'), see: 'pmix_server_iofreg',
    symptom: 'A pull that is not granted at once is freed, and then answered.' },
  completesSubscriptionTwice: { in: before('7'), see: '_add_hdlr',
    symptom: "The server's own subscription is completed twice unless it is granted at once." },
  needsConnectHandlers: { in: before('7'), see: 'pmix_server_connect',
    symptom: 'Without these handlers a collective is freed, and left on its list.' },
  needsGroupHandler: { in: between('4.2.3', '6'), see: 'pmix_server_grpconstruct',
    symptom: 'Without this handler the other members of a group wait for ever.' },
  onlyGatewayCanPrint: { in: before('7'), see: 'server-faults.c',
    symptom: "A server that is no gateway crashes when it prints a job's output." },
  setCallsReturnGarbage: { in: before('4.2.3'), see: 'PMIx_server_define_process_set',
    symptom: 'Defining or deleting a set cannot fail, but returns an uninitialised status.' },
  longNodeNameOverruns: { in: [...before('5.0.9'), ...between('6', '6.1')], see: 'server-faults.c',
    symptom: 'A node name that starts with 50 letters overruns a buffer.' },
  deletesPrivateTmpdir: { in: before('5.0.6'), see: 'server-faults.c',
    symptom: 'Finalize deletes the folder of a rendezvous file, with all in it, if its mode lacked 755.' },
  deletesAnyTmpdir: { in: between('5.0.2', '5.0.6'), see: 'server-faults.c',
    symptom: 'The same, whatever the mode.' },
  twoLossesCrash: { in: before('7'), see: 'two-losses.c',
    symptom: "Two members of a fence that are lost in one turn of the server's loop complete it twice." },
  removedClientStaysInFence: { in: before('7'), see: 'removed-in-fence.c',
    symptom: 'A client that is removed before its loss was seen stays in its fence, and hangs a later one.' },
  lateQueryHangs: { in: before('6.1'), see: 'query-at-shutdown.c',
    symptom: 'A server that gets a query while it finalizes never ends.' },
  keepsToolsFromNamespaces: { in: [...between('5.0.9', '6'), ...since('6.1')], see: 'process_tool_request',
    symptom: 'A tool can enter a namespace only after one that had its name from the environment.' },

  // The tool.
  onlyClientRestarts: { in: before('7'), see: 'tool-restart.c',
    symptom: 'A second init as a tool or server corrupts the heap, hangs or fails.' },
  overReleasesServer: { in: before('7'), see: 'tool-finalize.c',
    symptom: "Finalizing after an attach frees the server's record twice." },
  pushReportsFailure: { in: between('6.1', '7'), see: 'stdincbfunc',
    symptom: 'Every push ends in PMIX_ERR_COMM_FAILURE. A real failure shows at the next.' },
  replayLosesSource: { in: before('7'), see: 'check_cached_events',
    symptom: 'One cached event can be replayed under two sources.' },
  countsHandlersAcrossServers: { in: since('7'), see: 'pmix_event_registration.c',
    symptom: 'Removing a handler counts against the first server, and cancels the events at another.' },
  ownServerIsUnconnected: { in: since('7'), see: 'pmix_tool_retry_set',
    symptom: 'A tool that is its own server counts as unconnected, and cannot deregister.' },
});

export type LibpmixQuirk = keyof typeof libpmix.quirks;

/** The messages for groups changed with these releases (construct_cbfunc), and a peer from before misreads them. */
export const shareGroupMessages = (one: Release, other: Release): boolean =>
  ['4.2.4', '5', '6'].every((change) => one < releaseOf(change)! === other < releaseOf(change)!);

/** The ds21 store of libpmix 4 goes on giving a value that one of another size has replaced (resized-value.c). */
export function losesResizedValues(): boolean {
  const { PMIX_GDS_MODULE: offered = '', PMIX_MCA_gds: chosen } = process.env;
  return offered.startsWith('ds21') && chosen !== 'hash';
}
