// Forming a group by invitation: the leader invites, and each of the others joins or declines.
import { checkNspace } from '../base/checks.js';
import type { Deadline } from '../base/deadline.js';
import { deferred } from '../base/deferred.js';
import { statusTable } from '../base/generated/statuses.js';
import { copyProcs, decodeProc, encodeProc, type Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import type { WireInfo } from '../binding/addon.js';
import { originOf } from '../codec/decode.js';
import { withTimeLeft } from '../codec/directives.js';
import { launcherHas, libraryHas } from '../quirks/index.js';
import { checkGroupsWork } from '../quirks/support.js';
import type { PmixEvent } from '../role/events.js';
import { listIn } from '../role/queries.js';
import { contextIdOf } from '../runtime/groups.js';
import { waitFor } from '../runtime/waits.js';
import { claimGroupId, Group } from './group.js';
import { Invitations, sendGroupEvent, uncached } from './invitations.js';
import { unlessMemberDies } from './member-deaths.js';
import { expandWildcards, participants, type Member } from './members.js';

const failures: Partial<Record<number, string>> = {
  [statusTable.PMIX_GROUP_CONSTRUCT_ABORT]:
    'An invited process declined, ended or did not answer in time. ' +
    'With PMIX_GROUP_OPTIONAL the leader forms the group from those who accept.',
  [statusTable.PMIX_GROUP_LEADER_FAILED]: 'The leader ended before the group had formed.',
};

const failure = (status: number, deadline: Deadline) => deadline.error(status, failures[status]);

const outcomeCodes = [statusTable.PMIX_GROUP_CONSTRUCT_COMPLETE, statusTable.PMIX_GROUP_CONSTRUCT_ABORT];

/** Runs this process's part, which gives a status, and makes the group of the leader's announcement. */
const form = (
  client: Member,
  id: string,
  leader: Proc,
  deadline: Deadline,
  act: () => Promise<number | void>,
) =>
  claimGroupId(client, id, deadline, async () => {
    const { operation } = deadline;
    const { deaths, puts } = client.runtime;
    checkGroupsWork(operation);
    const announced = deferred<PmixEvent | undefined>();
    let hasActed = false;
    const subscription = client.subscribe(outcomeCodes, [], (event) => {
      if (hasActed && event.info.PMIX_GROUP_ID === id && event.source.equals(leader))
        announced.resolve(event);
    });
    // libpmix's join misses most ways in which a leader can die.
    const stopWatching = deaths.watch(
      () => [leader],
      () => announced.resolve(undefined),
    );
    try {
      const committed = puts.after(() => puts.commitIfNeeded(operation));
      await waitFor(Promise.all([subscription.registered, deaths.listen(), committed]), deadline);
      if (deaths.has(leader)) throw failure(statusTable.PMIX_GROUP_LEADER_FAILED, deadline);
      hasActed = true;
      const takesSnapshot = launcherHas('fetchesFromOtherNodes') && !libraryHas('invitationsHang');
      const acting = client.runtime.puts.meet(takesSnapshot, act).then((status) => {
        if (status) throw failure(status, deadline);
      });
      const leads = leader.equals(client.self);
      if (leads) await acting;
      // A leader may have used all its time on waiting for answers. It has made its announcement by now.
      const until = leads ? deadline.untimed() : deadline;
      const outcome = Promise.race([announced.promise, acting.then(() => announced.promise)]);
      const event = await waitFor(client.whileConnected(outcome, operation), until);
      if (event?.code !== 'PMIX_GROUP_CONSTRUCT_COMPLETE')
        throw failure(event?.status ?? statusTable.PMIX_GROUP_LEADER_FAILED, deadline);
      const { info } = event;
      // A leader on libpmix 4 or 5 names the members only as the event's receivers.
      const named = listIn(info.PMIX_GROUP_MEMBERSHIP ?? info.PMIX_EVENT_CUSTOM_RANGE);
      const members = await waitFor(expandWildcards(client, named, operation), until);
      const contextId = contextIdOf(originOf(info)!);
      return new Group(client, { id, method: 'invite', members, contextId, results: info });
    } finally {
      stopWatching();
      await subscription.close();
    }
  });

export function invite(
  client: Member,
  id: string,
  procs: unknown,
  info: WireInfo[],
  deadline: Deadline,
): Promise<Group> {
  const given = copyProcs(procs);
  const listed = given.some((proc) => proc.covers(client.self)) ? given : [client.self, ...given];
  const everyone = participants(client, listed, deadline.operation).map(decodeProc);
  return form(client, id, client.self, deadline, async () => {
    const members = await waitFor(expandWildcards(client, everyone, deadline.operation), deadline);
    const way = libraryHas('invitationsHang') || members.length === 1 ? 'byEvents' : 'byLibrary';
    return client.runtime.part(Invitations)[way](client, id, members, info, deadline);
  });
}

function checkLeader(client: Member, given: unknown): Proc {
  const leader = decodeProc(encodeProc(given, 'The leader'));
  if (!leader.isWildcard && !leader.equals(client.self)) return leader;
  throw new RangeError(
    `The leader is the one other process that sent the invitation; got ${show(String(leader))}`,
  );
}

export function join(
  client: Member,
  id: string,
  given: unknown,
  info: WireInfo[],
  deadline: Deadline,
): Promise<Group> {
  const leader = checkLeader(client, given);
  const over = new AbortController();
  const accept = async () => {
    if (libraryHas('invitationsHang'))
      return sendGroupEvent(client, 'PMIX_GROUP_INVITE_ACCEPTED', id, [leader], uncached);
    const joined = client.runtime.calls.start('groupJoin', [
      id,
      encodeProc(leader),
      true,
      withTimeLeft(info, deadline),
    ]);
    const untilOver = deadline.lifted(over.signal);
    return (
      await unlessMemberDies(client, { id, members: [], info }, untilOver, (until) => until.race(joined))
    ).status;
  };
  return form(client, id, leader, deadline, accept).finally(() => over.abort());
}

export async function decline(client: Member, id: string, given: unknown, deadline: Deadline): Promise<void> {
  const leader = checkLeader(client, given);
  checkNspace(id, "The group's id");
  if (libraryHas('invitationsHang'))
    return sendGroupEvent(client, 'PMIX_GROUP_INVITE_DECLINED', id, [leader], uncached);
  // The leader's abort goes to this process too. Unheard, it would be kept and end a later join with this id.
  await (await client.subscribe(outcomeCodes, [], () => {}).opened(deadline)).close();
  await client.runtime.calls.run('groupJoin', [id, encodeProc(leader), false, []], deadline);
}
