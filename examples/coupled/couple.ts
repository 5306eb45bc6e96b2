import type { Client } from 'pmix';

/**
 * Joins this job to the group "coupled" and prints what every member brought. Rank 0 of each job is a leader
 * and adds its own peers, so neither job needs to know the other's name or size.
 */
export async function couple(pmix: Client, model: string, firstCid: number): Promise<void> {
  const mine = { PMIX_GROUP_LOCAL_CID: firstCid + pmix.self.rank, PMIX_TIMEOUT: 60 };
  const group =
    pmix.self.rank === 0
      ? await pmix.groupConstruct('coupled', [pmix.self], {
          ...mine,
          PMIX_GROUP_BOOTSTRAP: 2,
          PMIX_GROUP_ADD_MEMBERS: pmix.peers,
          PMIX_GROUP_ASSIGN_CONTEXT_ID: true,
        })
      : await pmix.groupConstruct('coupled', null, mine);

  const cids = await Promise.all(group.members.map((member) => group.localCid(member)));
  console.log(
    `${model} ${pmix.self.rank}: rank ${group.rank} of ${group.members.length} by ${group.method}, ` +
      `context id ${group.contextId}, local CIDs ${cids.join(' ')}`,
  );
  await group.destruct();
}
