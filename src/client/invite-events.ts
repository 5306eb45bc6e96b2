// Invitations before libpmix 7. There a refusal hangs the leader, a finished invitation leaves a handler that
// swallows the answers to the next, and a join ends before the group exists. An invitation is nothing but
// events, so they are sent from here, as a C program at the other end expects them.
import { hasCode, PmixError } from '../base/errors.js';
import { encodeProc, encodeProcs, type Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import type { StatusName } from '../base/statuses.js';
import type { WireInfo } from '../binding/addon.js';
import type { Directives } from '../codec/attributes.js';
import { directive } from '../codec/directives.js';
import { libraryHas, serverHas } from '../quirks/index.js';
import { needsVersion } from '../quirks/support.js';
import { encodeCodes, type PmixEvent } from '../role/events.js';
import { start, waitFor, type Outcome, type Wait } from '../runtime/calls.js';
import { deathCodes, hasDied } from '../runtime/deaths.js';
import type { Client } from './client.js';

export const libraryInvites = (): boolean => !libraryHas('invitationsHang');

/**
 * Ends an invited group. Where nobody records one, a fence is all there is to do. An early server of 4.2 records
 * it once the announcement has arrived, also where the host has no groups.
 */
export async function destructInvited(
  fence: () => Promise<void>,
  destruct: () => Promise<void>,
): Promise<void> {
  const isUnrecorded = libraryHas('nobodyRecordsInvitedGroup');
  if (!isUnrecorded && !serverHas('serverRecordsInvitedGroup')) return destruct();
  await fence();
  if (isUnrecorded) return;
  await destruct().catch((error: unknown) => {
    if (!hasCode(error, 'PMIX_ERR_NOT_SUPPORTED')) throw error;
  });
}

export const hasEnded = ({ status, info }: PmixEvent, proc: Proc): boolean =>
  encodeCodes(deathCodes).includes(status) && info.PMIX_EVENT_AFFECTED_PROC?.covers(proc) === true;

export function tell(
  client: Client,
  code: StatusName,
  id: string,
  to: readonly Proc[],
  more: Directives = {},
) {
  const info = { PMIX_EVENT_CUSTOM_RANGE: to, PMIX_EVENT_NON_DEFAULT: true, PMIX_GROUP_ID: id, ...more };
  return client.notifyEvent(code, 'PMIX_RANGE_CUSTOM', info);
}

/** `work`, unless the handle is finalized or the server is lost first. */
export function whileConnected<T>(client: Client, work: Promise<T>, operation: string): Promise<T> {
  return new Promise((resolve, reject) => {
    const fail = (code: StatusName) => () => reject(new PmixError(code, { operation }));
    const lost = 'PMIX_ERR_LOST_CONNECTION';
    const watch = client.subscribe(encodeCodes(lost), [], fail(lost), fail('PMIX_ERR_INIT')).unref();
    void work.then(resolve, reject).finally(() => watch.close());
  });
}

/** An event that must not be replayed into a later invitation with the same id. */
export const fleeting = { PMIX_EVENT_DO_NOT_CACHE: true };

/** For each id, what turns away those who accept after the invitation has closed. */
const doorkeepers = new Map<string, { close(): unknown }>();

/** libpmix 7's own invitation, after whose time-out a late joiner would wait for ever. Its answer names no group. */
export async function inviteByLibrary(
  client: Client,
  id: string,
  procs: Proc[],
  info: WireInfo[],
): Promise<Outcome> {
  for (const doorkeeper of [...doorkeepers.values()]) void doorkeeper.close();
  let closed = false;
  if (directive(info, 'PMIX_TIMEOUT')) {
    const turnAway = ({ source }: PmixEvent) =>
      closed && tell(client, 'PMIX_GROUP_CONSTRUCT_ABORT', id, [source], fleeting).catch(() => {});
    const codes = encodeCodes('PMIX_GROUP_INVITE_ACCEPTED');
    const subscription = client.subscribe(codes, [], turnAway, () => doorkeepers.delete(id)).unref();
    doorkeepers.set(id, subscription);
    await subscription.registered();
  }
  const outcome = await start('groupInvite', [id, encodeProcs(procs), info]);
  closed = true;
  return outcome;
}

/** Invites `procs`, which include this process, and announces the outcome. */
export async function inviteByEvents(
  client: Client,
  id: string,
  procs: Proc[],
  info: WireInfo[],
  wait: Wait,
) {
  const { operation } = wait;
  if (directive(info, 'PMIX_GROUP_ASSIGN_CONTEXT_ID')) {
    throw needsVersion(
      'invitationsHang',
      'A context id for an invited group',
      operation,
      'groupConstruct gives one.',
    );
  }
  const silent = new Map(procs.map((proc) => [String(proc), proc]));
  const accepted = new Set([String(client.self)]);
  silent.delete(String(client.self));
  let stage: 'before' | 'open' | 'closed' = 'before';
  let allAnswered!: () => void;
  const answers = new Promise<void>((resolve) => (allAnswered = resolve));
  const abort = (to: Proc[]) => tell(client, 'PMIX_GROUP_CONSTRUCT_ABORT', id, to, fleeting).catch(() => {});

  const onAnswer = (event: PmixEvent) => {
    // An answer from C names no group.
    const about = event.info.PMIX_GROUP_ID;
    const accepts = event.code === 'PMIX_GROUP_INVITE_ACCEPTED';
    const source = String(event.source);
    if (stage === 'closed' && accepts && about === id) void abort([event.source]);
    if (stage !== 'open' || (about ?? id) !== id) return;
    if (accepts && silent.has(source)) accepted.add(source);
    if (accepts || event.code === 'PMIX_GROUP_INVITE_DECLINED') silent.delete(source);
    else for (const [name, proc] of silent) if (hasEnded(event, proc)) silent.delete(name);
    if (silent.size === 0) allAnswered();
  };
  void doorkeepers.get(id)?.close();
  const codes = encodeCodes(['PMIX_GROUP_INVITE_ACCEPTED', 'PMIX_GROUP_INVITE_DECLINED', ...deathCodes]);
  const subscription = client.subscribe(codes, [], onAnswer, () => doorkeepers.delete(id)).unref();
  doorkeepers.set(id, subscription);

  const optional = directive(info, 'PMIX_GROUP_OPTIONAL');
  const members = () => procs.filter((proc) => accepted.has(String(proc)));
  try {
    await subscription.opened(operation, wait.signal);
    stage = 'open';
    for (const [name, proc] of silent) if (hasDied(encodeProc(proc))) silent.delete(name);
    if (silent.size > 0) {
      const invited = tell(client, 'PMIX_GROUP_INVITED', id, [...silent.values()]);
      await waitFor(Promise.all([invited, whileConnected(client, answers, operation)]), wait).catch(
        (error) => {
          if (!hasCode(error, 'PMIX_ERR_TIMEOUT')) throw error;
        },
      );
    }
    const missing = procs.filter((proc) => !accepted.has(String(proc)));
    if (missing.length > 0 && !optional) {
      const detail = `${missing.slice(0, 4).join(', ')} did not accept the invitation to ${show(id)}.`;
      throw new PmixError('PMIX_GROUP_CONSTRUCT_ABORT', { operation, detail });
    }
    stage = 'closed';
    for (const proc of missing) {
      const about = { PMIX_EVENT_AFFECTED_PROC: proc, PMIX_GROUP_ID: id };
      await client.notifyEvent('PMIX_GROUP_INVITE_FAILED', 'PMIX_RANGE_PROC_LOCAL', about);
    }
    await tell(client, 'PMIX_GROUP_CONSTRUCT_COMPLETE', id, members(), { PMIX_GROUP_MEMBERSHIP: members() });
  } catch (error) {
    stage = 'closed';
    const waiting = members().filter((proc) => !proc.equals(client.self));
    if (waiting.length > 0) await abort(waiting);
    throw error;
  } finally {
    if (silent.size === 0) void subscription.close();
  }
}
