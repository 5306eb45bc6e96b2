// In a job that outlives its ranks, most launchers wait for ever to construct a group with a dead member.
import type { Wait } from '../core/calls.js';
import { directive } from '../core/directives.js';
import { PmixError } from '../core/errors.js';
import { encodeCodes, type PmixEvent } from '../core/events.js';
import type { Proc } from '../core/proc.js';
import type { StatusName } from '../core/statuses.js';
import type { WireInfo } from '../native.js';
import type { Client } from './client.js';

/** The events by which launchers say that a process has ended. */
export const deathCodes: StatusName[] = [
  'PMIX_EVENT_PROC_TERMINATED',
  'PMIX_PROC_TERMINATED',
  'PMIX_ERR_PROC_ABORTED',
  'PMIX_ERR_PROC_ABORTED_BY_SIG',
  'PMIX_ERR_PROC_REQUESTED_ABORT',
  'PMIX_ERR_PROC_KILLED_BY_CMD',
  'PMIX_ERR_PROC_TERM_WO_SYNC',
  'PMIX_ERR_EXIT_NONZERO_TERM',
];

/** A member may have ended after the group formed, with the answer still on its way here. */
const graceMilliseconds = 1000;
const mostRemembered = 65_536;
/** Marks the event by which one participant tells the others, who may not know the member. */
const givenUp = 'node.construct.given-up';

interface Watch {
  dead: Set<string>;
  listeners: Set<(event: PmixEvent) => void>;
}

const watches = new WeakMap<Client, Watch>();

function watchOf(client: Client): Watch {
  const known = watches.get(client);
  if (known) return known;
  const watch: Watch = { dead: new Set(), listeners: new Set() };
  const onEvent = (event: PmixEvent) => {
    const affected = event.info.PMIX_EVENT_AFFECTED_PROC;
    if (affected && event.code !== 'PMIX_GROUP_MEMBER_FAILED') watch.dead.add(String(affected));
    if (watch.dead.size > mostRemembered) watch.dead.delete(watch.dead.values().next().value!);
    for (const listener of watch.listeners) listener(event);
  };
  const subscription = client.subscribe(
    encodeCodes([...deathCodes, 'PMIX_GROUP_MEMBER_FAILED']),
    [],
    onEvent,
  );
  subscription
    .unref()
    .registered()
    .catch(() => {});
  watches.set(client, watch);
  return watch;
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
  const { dead, listeners } = watchOf(client);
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
    const member = dead.size > 0 && members.find((member) => dead.has(String(member)));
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
