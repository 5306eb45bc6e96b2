// Forming a group by invitation: the leader invites, and each of the others joins or declines.
import { hasCode, PmixError } from '../base/errors.js';
import { statusTable } from '../base/generated/statuses.js';
import { copyProcs, decodeProc, encodeProc, type Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import { checkNspace } from '../base/text.js';
import type { WireInfo } from '../binding/addon.js';
import { originOf } from '../codec/decode.js';
import { encodeCodes, type PmixEvent } from '../role/events.js';
import { call, start, waitFor, type Outcome, type Wait } from '../runtime/calls.js';
import { deathCodes, hasDied } from '../runtime/deaths.js';
import { collective } from '../runtime/lanes.js';
import { commitIfNeeded } from '../runtime/puts.js';
import type { Client } from './client.js';
import { claimGroupId } from './construct.js';
import { unlessMemberDies } from './deaths.js';
import { contextIdOf } from './group-directives.js';
import { Group } from './group.js';
import {
  fleeting,
  hasEnded,
  inviteByEvents,
  inviteByLibrary,
  libraryInvites,
  tell,
  whileConnected,
} from './invite-events.js';
import { expandWildcards } from './members.js';

interface Invitation {
  id: string;
  leader: Proc;
  wait: Wait;
}

const failures: Partial<Record<number, string>> = {
  [statusTable.PMIX_GROUP_CONSTRUCT_ABORT]:
    'An invited process declined, ended or did not answer in time. ' +
    'With PMIX_GROUP_OPTIONAL the leader forms the group from those who accept.',
  [statusTable.PMIX_GROUP_LEADER_FAILED]: 'The leader ended before the group had formed.',
};

const failure = (status: number, { operation }: Wait) =>
  new PmixError(status, { operation, detail: failures[status] });

function checkOutcome({ status }: Outcome, wait: Wait): void {
  if (status !== 0) throw failure(status, wait);
}

const outcomeCodes = () =>
  encodeCodes(['PMIX_GROUP_CONSTRUCT_COMPLETE', 'PMIX_GROUP_CONSTRUCT_ABORT', ...deathCodes]);

/** Runs this process's part, and makes the group of the leader's announcement. */
async function form(
  client: Client,
  { id, leader, wait }: Invitation,
  act: () => Promise<void>,
): Promise<Group> {
  const { operation } = wait;
  let announce: ((event: PmixEvent) => void) | undefined;
  const subscription = client.subscribe(outcomeCodes(), [], (event) => {
    const isOurs = event.info.PMIX_GROUP_ID === id && event.source.equals(leader);
    if (isOurs || hasEnded(event, leader)) announce?.(event);
  });
  try {
    await subscription.opened(operation, wait.signal);
    await waitFor(
      client.afterPuts(() => commitIfNeeded(operation)),
      wait,
    );
    if (hasDied(encodeProc(leader))) throw failure(statusTable.PMIX_GROUP_LEADER_FAILED, wait);
    const announced = new Promise<PmixEvent>((resolve) => (announce = resolve));
    const acting = act();
    if (leader.equals(client.self)) await acting;
    // libpmix's join misses most ways in which a leader can die.
    const outcome = Promise.race([announced, acting.then(() => announced)]);
    const { code, status, info } = await waitFor(whileConnected(client, outcome, operation), wait);
    if (code === 'PMIX_GROUP_CONSTRUCT_ABORT') throw failure(status, wait);
    if (code !== 'PMIX_GROUP_CONSTRUCT_COMPLETE') throw failure(statusTable.PMIX_GROUP_LEADER_FAILED, wait);
    // A leader on libpmix 4 or 5 names the members only as the event's receivers.
    const named = [info.PMIX_GROUP_MEMBERSHIP ?? info.PMIX_EVENT_CUSTOM_RANGE ?? []].flat();
    const members = await waitFor(expandWildcards(client, named, operation), wait);
    const contextId = contextIdOf(originOf(info)!);
    return new Group(client, { id, method: 'invite', members, contextId, results: info });
  } finally {
    await subscription.close();
  }
}

/** libpmix's answers to an invitation name no group, so a process leads one invitation at a time. */
let lanesLeft = 0;

export function invite(
  client: Client,
  id: string,
  procs: unknown,
  info: WireInfo[],
  wait: Wait,
): Promise<Group> {
  const { operation } = wait;
  const given = copyProcs(procs);
  const listed = given.some((proc) => proc.covers(client.self)) ? given : [client.self, ...given];
  const everyone = client.participants(listed, operation).map(decodeProc);
  const lead = async () => {
    const members = await waitFor(expandWildcards(client, everyone, operation), wait);
    if (!libraryInvites() || members.length === 1) return inviteByEvents(client, id, members, info, wait);
    const inTurn = (wait: Wait) =>
      collective(`invite\0${lanesLeft}`, wait, () => inviteByLibrary(client, id, members, info));
    try {
      checkOutcome(await unlessMemberDies(client, { id, members, info }, wait, inTurn), wait);
    } catch (error) {
      // That one never ends, and must not hold up the next.
      if (hasCode(error, 'PMIX_GROUP_MEMBER_FAILED')) lanesLeft++;
      throw error;
    }
  };
  return claimGroupId(client, id, operation, () => form(client, { id, leader: client.self, wait }, lead));
}

function checkLeader(client: Client, given: unknown): Proc {
  const leader = decodeProc(encodeProc(given, 'The leader'));
  if (!leader.isWildcard && !leader.equals(client.self)) return leader;
  throw new RangeError(
    `The leader is the one other process that sent the invitation; got ${show(String(leader))}`,
  );
}

export function join(
  client: Client,
  id: string,
  given: unknown,
  info: WireInfo[],
  wait: Wait,
): Promise<Group> {
  const leader = checkLeader(client, given);
  const over = new AbortController();
  const accept = async () => {
    if (!libraryInvites()) return tell(client, 'PMIX_GROUP_INVITE_ACCEPTED', id, [leader], fleeting);
    const joined = start('groupJoin', [id, encodeProc(leader), true, info]);
    const known = { id, members: [], info };
    const untilOver = { operation: wait.operation, signal: over.signal };
    checkOutcome(await unlessMemberDies(client, known, untilOver, (until) => waitFor(joined, until)), wait);
  };
  return claimGroupId(client, id, wait.operation, () =>
    form(client, { id, leader, wait }, accept).finally(() => over.abort()),
  );
}

export async function decline(client: Client, id: string, given: unknown, wait: Wait): Promise<void> {
  const leader = checkLeader(client, given);
  checkNspace(id, "The group's id");
  if (!libraryInvites()) return tell(client, 'PMIX_GROUP_INVITE_DECLINED', id, [leader], fleeting);
  // The leader's abort goes to this process too. Unheard, it would be kept and end a later join with this id.
  await (await client.subscribe(outcomeCodes(), [], () => {}).opened(wait.operation, wait.signal)).close();
  await call('groupJoin', [id, encodeProc(leader), false, []], wait);
}
