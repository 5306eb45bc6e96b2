// In a job that outlives its ranks, most launchers wait for ever to construct a group with a dead member.
import { PmixError } from '../base/errors.js';
import type { Proc } from '../base/proc.js';
import type { WireInfo } from '../binding/addon.js';
import { directive } from '../codec/directives.js';
import { encodeCodes, type PmixEvent } from '../role/events.js';
import type { Wait } from '../runtime/calls.js';
import { deathCodes, hasDied } from '../runtime/deaths.js';
import type { Client } from './client.js';

/** A member may have ended after the group formed, with the answer still on its way here. */
const graceMilliseconds = 1000;
/** Marks the event by which one participant tells the others, who may not know the member. */
const givenUp = 'node.construct.given-up';

type Listeners = Set<(event: PmixEvent) => void>;

const listenersByClient = new WeakMap<Client, Listeners>();

function listenersOf(client: Client): Listeners {
  const known = listenersByClient.get(client);
  if (known) return known;
  const listeners: Listeners = new Set();
  const codes = encodeCodes([...deathCodes, 'PMIX_GROUP_MEMBER_FAILED']);
  const subscription = client.subscribe(codes, [], (event) =>
    listeners.forEach((listener) => listener(event)),
  );
  subscription
    .unref()
    .registered()
    .catch(() => {});
  listenersByClient.set(client, listeners);
  return listeners;
}

const toleratesDeaths = (info: readonly WireInfo[]) =>
  directive(info, 'PMIX_GROUP_OPTIONAL') ||
  directive(info, 'PMIX_GROUP_FT_COLLECTIVE') ||
  directive(info, 'PMIX_GROUP_NOTIFY_TERMINATION');

/** Runs `construct` with a wait that also ends when one of `members`, or of another participant's, has ended. */
export async function unlessMemberDies<T>(
  client: Client,
  { id, members, info }: { id: string; members: readonly Proc[]; info: readonly WireInfo[] },
  wait: Wait,
  construct: (wait: Wait) => Promise<T>,
): Promise<T> {
  if (toleratesDeaths(info)) return construct(wait);
  const listeners = listenersOf(client);
  const controller = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const fail = (member: Proc | undefined) => {
    const detail = `The member ${String(member)} has ended. Construct a group of the others, under another id.`;
    controller.abort(new PmixError('PMIX_GROUP_MEMBER_FAILED', { operation: wait.operation, detail }));
  };
  const giveUp = (member: Proc) => {
    const about = { PMIX_GROUP_ID: id, PMIX_EVENT_AFFECTED_PROC: member, [givenUp]: true };
    const news = { ...about, PMIX_EVENT_DO_NOT_CACHE: true, PMIX_EVENT_NON_DEFAULT: true };
    client.notifyEvent('PMIX_GROUP_MEMBER_FAILED', 'PMIX_RANGE_SESSION', news).catch(() => {});
    fail(member);
  };
  const check = (event?: PmixEvent) => {
    if (event?.info[givenUp] && event.info.PMIX_GROUP_ID === id) fail(event.info.PMIX_EVENT_AFFECTED_PROC);
    const member = members.find(({ nspace, rank }) => hasDied([nspace, rank]));
    if (member) timer ??= setTimeout(giveUp, graceMilliseconds, member);
  };
  listeners.add(check);
  check();
  try {
    const signal = wait.signal ? AbortSignal.any([wait.signal, controller.signal]) : controller.signal;
    return await construct({ ...wait, signal });
  } finally {
    listeners.delete(check);
    clearTimeout(timer);
  }
}
