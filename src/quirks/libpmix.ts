// What each release of libpmix lacks or gets wrong. The code that makes up for it says how.
import { before, between, releaseOf, since, Table, type Release } from '../base/release.js';

// prettier-ignore
export const libpmix = new Table({
  // Calls that are missing, or there in name only.
  lacksIsConnected: { in: before('4.2.3'), see: 'PMIx_tool_is_connected' },
  lacksSetServerModule: { in: before('5'), see: 'PMIx_tool_set_server_module' },
  lacksSessionControl: { in: before('6'), see: 'PMIx_Session_control' },
  lacksResourceBlock: { in: before('6'), see: 'PMIx_Resource_block_nb' },
  lacksCollectJobInfo: { in: before('7'), see: '_collect_job_info' },
  lacksGroupLeave: { in: before('7'), see: 'PMIx_Group_leave_nb' },
  lacksFlowControl: { in: before('7'), see: 'PMIx_server_IOF_flow_control' },
  lacksRegex2: { in: before('7'), see: 'PMIx_generate_regex2' },
  lacksSessions: { in: before('7'), see: 'PMIx_server_register_session' },

  // Values and messages.
  lacksStatsTypes: { in: since('6.1'), see: 'types.c' },
  lacksResourceTypes: { in: before('6'), see: 'types.c' },
  garblesRareTypes: { in: before('7'), see: 'types.c' },
  lacksNativeRegex: { in: since('7'), see: 'mca/preg/native' },
  unpackTrustsLengths: { in: before('7'), see: 'bfrop_base_unpack.c' },
  comparingNullTextCrashes: { in: before('5.0.3'), see: 'cmp_proc_info' },
  neverCompresses: { in: [...before('5.0.10'), ...between('6', '6.1')], see: 'zlib_compress' },
  limitsMessagesByDefault: { in: since('6.1'), see: 'ptl_base_frame.c' },

  // Gets.
  sharedGetIsFreedTwice: { in: between('5', '5.0.4'), see: 'shared-get.c' },
  refreshIsRefused: { in: between('5', '5.0.2'), see: 'pmix_server_refresh_cache' },
  globalScopeListsNothing: { in: before('5'), see: 'pmix_client_get.c' },
  collectedHidesOwnPut: { in: since('6'), see: 'hidden-put.c' },
  sharedFetchDoublesSession: { in: before('7'), see: 'doubled-session.c' },
  collectingOverflowsStore: { in: since('7'), see: 'growing-collect.c' },
  sharedStoreCrashes: { in: between('5', '5.0.7'), see: 'pmix_gds_shmem2_fetch' },
  confusesApplications: { in: before('6'), see: 'pmix_gds_hash_fetch' },

  // Groups.
  lacksBootstrap: { in: before('6'), see: 'pmix_server_group' },
  groupDataIsOneBlob: { in: before('6'), see: 'pmix_server_grpconstruct' },
  constructMisfilesData: { in: before('6'), see: 'misfiled-data.c' },
  groupInfoIsUnreliable: { in: before('6.1'), see: '_grpcbfunc' },
  ignoresGroupInfoInAnswer: { in: between('6', '6.1'), see: '_grpcbfunc' },
  stripsQualifiers: { in: between('5.0.2', '6'), see: '_satisfy_request' },
  groupTimeoutCorrupts: { in: before('4.2.4'), see: 'grp_timeout' },
  invitationsHang: { in: before('7'), see: 'declined-invitation.c' },
  serverRecordsInvitedGroup: { in: before('4.2.4'), see: 'pmix_event_notification.c' },
  nobodyRecordsInvitedGroup: { in: between('4.2.4', '6'), see: 'PMIx_Group_destruct_nb' },

  // Other requests.
  peersNeedNodeName: { in: before('5.0.7'), see: 'PMIx_Resolve_peers' },
  resolvesNodesOfAnyJob: { in: between('5.0.7', '7'), see: 'pmix_server_locally_resolve_node' },
  partialLookupLosesValues: { in: before('7'), see: 'wait_lookup_cbfunc' },
  garblesFabricRequests: { in: before('7'), see: 'pmix_server_fabric_register' },
  cannotAskForDistances: { in: before('7'), see: 'PMIx_Compute_distances_nb' },
  ownLogNeverCompletes: { in: before('6.1'), see: 'pmix_log_local_op' },
  garblesToolsLog: { in: before('7'), see: 'PMIx_Log_nb' },
  supportQueryCrashes: { in: before('4.2.5'), see: 'pmix_attrs_query_support' },
  supportQueryOverrunsKeys: { in: before('5.0.7'), see: 'pmix_attrs_query_support' },
  connectTimerOutlivesRequest: { in: before('7'), see: 'server-faults.c' },

  // The server.
  moduleLacksSessionControl: { in: before('5'), see: 'pmix_server.h' },
  moduleLacksResourceBlock: { in: before('6'), see: 'pmix_server.h' },
  moduleLacksSecondForms: { in: before('6.1'), see: 'pmix_server.h' },
  answersAreNotThreadSafe: { in: before('6.1'), see: 'concurrent-answers.c' },
  freesEventUnanswered: { in: before('5.0.2'), see: 'server-faults.c' },
  eventCrashesInAllocation: { in: between('5.0.2', '5.0.5'), see: 'server-faults.c' },
  refusingToolCrashes: { in: before('6.1'), see: 'server-faults.c' },
  freesPullUnanswered: { in: before('7'), see: 'pmix_server_iofreg' },
  completesSubscriptionTwice: { in: before('7'), see: '_add_hdlr' },
  needsConnectHandlers: { in: before('7'), see: 'pmix_server_connect' },
  needsGroupHandler: { in: between('4.2.3', '6'), see: 'pmix_server_grpconstruct' },
  onlyGatewayCanPrint: { in: before('7'), see: 'server-faults.c' },
  setCallsReturnGarbage: { in: before('4.2.3'), see: 'PMIx_server_define_process_set' },
  longNodeNameOverruns: { in: [...before('5.0.9'), ...between('6', '6.1')], see: 'server-faults.c' },
  deletesPrivateTmpdir: { in: before('5.0.6'), see: 'server-faults.c' },
  deletesAnyTmpdir: { in: between('5.0.2', '5.0.6'), see: 'server-faults.c' },
  twoLossesCrash: { in: before('7'), see: 'two-losses.c' },
  removedClientStaysInFence: { in: before('7'), see: 'removed-in-fence.c' },
  lateQueryHangs: { in: before('6.1'), see: 'query-at-shutdown.c' },
  keepsToolsFromNamespaces: { in: [...between('5.0.9', '6'), ...since('6.1')], see: 'process_tool_request' },

  // The tool.
  onlyClientRestarts: { in: before('7'), see: 'tool-restart.c' },
  overReleasesServer: { in: before('7'), see: 'tool-finalize.c' },
  pushReportsFailure: { in: between('6.1', '7'), see: 'stdincbfunc' },
  replayLosesSource: { in: before('7'), see: 'check_cached_events' },
  countsHandlersAcrossServers: { in: since('7'), see: 'pmix_event_registration.c' },
  ownServerIsUnconnected: { in: since('7'), see: 'pmix_tool_retry_set' },
});

export type LibpmixQuirk = keyof typeof libpmix.quirks;

/** The messages for groups changed with these releases (construct_cbfunc), and a peer from before misreads them. */
export const shareGroupMessages = (one: Release, other: Release): boolean =>
  ['4.2.4', '5', '6'].every((change) => one < releaseOf(change)! === other < releaseOf(change)!);
