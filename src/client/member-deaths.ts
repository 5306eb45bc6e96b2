// In a job that outlives its ranks, most launchers wait for ever to construct a group with a dead member.
import type { Deadline } from '../base/deadline.js';
import { statusTable } from '../base/generated/statuses.js';
import type { Proc } from '../base/proc.js';
import type { WireInfo } from '../binding/addon.js';
import { decodeInfo } from '../codec/decode.js';
import { directive } from '../codec/directives.js';
import type { Member } from './members.js';

/** Marks the event by which one participant tells the others, who may not know the member. */
const givenUp = 'node.construct.given-up';

export const toleratesDeaths = (info: readonly WireInfo[]): boolean | undefined =>
  directive(info, 'PMIX_GROUP_OPTIONAL') ||
  directive(info, 'PMIX_GROUP_FT_COLLECTIVE') ||
  directive(info, 'PMIX_GROUP_NOTIFY_TERMINATION');

/** Runs `construct` with a deadline that also comes when one of `members`, or of another participant's, has ended. */
export async function unlessMemberDies<T>(
  client: Member,
  { id, members, info }: { id: string; members: readonly Proc[]; info: readonly WireInfo[] },
  deadline: Deadline,
  construct: (deadline: Deadline) => Promise<T>,
): Promise<T> {
  if (toleratesDeaths(info)) return construct(deadline);
  const { deaths, events } = client.runtime;
  const controller = new AbortController();
  const fail = (member: Proc | undefined) => {
    const detail = `The member ${String(member)} has ended. Construct a group of the others, under another id.`;
    controller.abort(deadline.error('PMIX_GROUP_MEMBER_FAILED', detail));
  };
  const giveUp = (member: Proc) => {
    const about = { PMIX_GROUP_ID: id, PMIX_EVENT_AFFECTED_PROC: member, [givenUp]: true };
    const news = { ...about, PMIX_EVENT_DO_NOT_CACHE: true, PMIX_EVENT_NON_DEFAULT: true };
    client.notifyEvent('PMIX_GROUP_MEMBER_FAILED', 'PMIX_RANGE_SESSION', news).catch(() => {});
    fail(member);
  };
  const stopWatching = deaths.watch(() => members, giveUp);
  const stopObserving = events.observe((event) => {
    const news = event.status === statusTable.PMIX_GROUP_MEMBER_FAILED ? decodeInfo(event.info) : undefined;
    if (news?.[givenUp] && news.PMIX_GROUP_ID === id) fail(news.PMIX_EVENT_AFFECTED_PROC);
  });
  void events.listen([statusTable.PMIX_GROUP_MEMBER_FAILED]);
  try {
    return await construct(deadline.or(controller.signal));
  } finally {
    stopWatching();
    stopObserving();
  }
}
