// The attributes of the calls on groups.

/** What a construct and an invitation share. */
// prettier-ignore
export type GroupFormingName = 'PMIX_GROUP_LEADER' | 'PMIX_GROUP_OPTIONAL' | 'PMIX_GROUP_FT_COLLECTIVE'
  | 'PMIX_GROUP_NOTIFY_TERMINATION' | 'PMIX_GROUP_ASSIGN_CONTEXT_ID' | 'PMIX_TIMEOUT';

// prettier-ignore
export type GroupConstructName = GroupFormingName | 'PMIX_GROUP_BOOTSTRAP' | 'PMIX_GROUP_ADD_MEMBERS'
  | 'PMIX_GROUP_INFO' | 'PMIX_GROUP_LOCAL_CID' | 'PMIX_GROUP_LOCAL_ONLY' | 'PMIX_GROUP_FINAL_MEMBERSHIP_ORDER'
  | 'PMIX_EMBED_BARRIER';

export type GroupInviteName = GroupFormingName;

/** This package reads the first two, to decide whether a death fails the join. */
export type GroupJoinName = 'PMIX_GROUP_OPTIONAL' | 'PMIX_GROUP_FT_COLLECTIVE' | 'PMIX_TIMEOUT';

// prettier-ignore
export type GroupDestructName = 'PMIX_GROUP_NOTIFY_TERMINATION' | 'PMIX_GROUP_FT_COLLECTIVE'
  | 'PMIX_GROUP_LOCAL_ONLY' | 'PMIX_EMBED_BARRIER' | 'PMIX_TIMEOUT';

export type GroupLeaveName = 'PMIX_TIMEOUT';
