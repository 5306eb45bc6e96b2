// In a job that outlives its ranks, most launchers wait for ever to construct a group with a dead member.
import type { Deadline } from '../base/deadline.js';
import { deferred } from '../base/deferred.js';
import { decodeProc, encodeProc, type Proc, type WireProc } from '../base/proc.js';
import type { WireInfo } from '../binding/addon.js';
import { decodeInfo } from '../codec/decode.js';
import { directive } from '../codec/directives.js';
import { eventsReachHost } from '../quirks/launchers.js';
import { send } from '../role/messaging.js';
import { isProc, isText, Protocol, withFields } from '../role/protocol.js';
import type { Member } from './members.js';

/** By this one participant tells the others, who may not know the member. */
const givenUp = new Protocol<{ id: string; member: WireProc }>(
  -1_886_218_621,
  'node.pmix.given-up.1',
  withFields({ id: isText, member: isProc }),
);

export const toleratesDeaths = (info: readonly WireInfo[]): boolean =>
  !!(directive(info, 'PMIX_GROUP_OPTIONAL') || directive(info, 'PMIX_GROUP_FT_COLLECTIVE'));

/** Runs `construct` with a deadline that also comes when one of `members`, or of another participant's, has ended. */
export async function unlessMemberDies<T>(
  client: Member,
  { id, members, info }: { id: string; members: readonly Proc[]; info: readonly WireInfo[] },
  deadline: Deadline,
  construct: (deadline: Deadline) => Promise<T>,
): Promise<T> {
  if (toleratesDeaths(info)) return construct(deadline);
  const { deaths, events } = client.runtime;
  const failure = deferred<Error>();
  const fail = (member: Proc) => {
    const detail = `The member ${String(member)} has ended. Construct a group of the others, under another id.`;
    failure.resolve(deadline.error('PMIX_GROUP_MEMBER_FAILED', detail));
  };
  const giveUp = (member: Proc) => {
    if (eventsReachHost()) void send(client.runtime, givenUp, { id, member: encodeProc(member) });
    fail(member);
  };
  const stopWatching = deaths.watch(() => members, giveUp);
  const stopObserving = events.observe(({ status, info: said }) => {
    const news = status === givenUp.code ? givenUp.read({ status, info: decodeInfo(said) }) : undefined;
    if (news?.id === id) fail(decodeProc(news.member));
  });
  events.listen([givenUp.code]).catch(() => {});
  try {
    return await construct(deadline.or(failure.promise));
  } finally {
    stopWatching();
    stopObserving();
  }
}
