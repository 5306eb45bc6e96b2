// Leading an invitation. Before libpmix 7 that is done here, with the events that a C program at the other end expects.
import type { Deadline } from '../base/deadline.js';
import { deferred } from '../base/deferred.js';
import { hasCode } from '../base/errors.js';
import { encodeProcs, type Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import type { StatusName } from '../base/statuses.js';
import type { WireInfo } from '../binding/addon.js';
import type { DirectiveObject } from '../codec/attributes.js';
import { directive, withTimeLeft } from '../codec/directives.js';
import { needsVersion } from '../quirks/support.js';
import {
  encodeCodes,
  type EventCodes,
  type EventHandler,
  type EventSubscription,
  type PmixEvent,
} from '../role/events.js';
import { waitFor } from '../runtime/waits.js';
import { unlessMemberDies } from './member-deaths.js';
import type { Member } from './members.js';

export function sendGroupEvent(
  client: Member,
  code: StatusName,
  id: string,
  to: readonly Proc[],
  more?: DirectiveObject,
) {
  const info = { PMIX_EVENT_CUSTOM_RANGE: to, PMIX_EVENT_NON_DEFAULT: true, PMIX_GROUP_ID: id, ...more };
  return client.notifyEvent(code, 'PMIX_RANGE_CUSTOM', info);
}

/** For an event that must not be replayed into a later invitation with the same id. */
export const uncached = { PMIX_EVENT_DO_NOT_CACHE: true };

const turnAway = (client: Member, id: string, to: Proc[]) =>
  sendGroupEvent(client, 'PMIX_GROUP_CONSTRUCT_ABORT', id, to, uncached).catch(() => {});

export class Invitations {
  /** By id, the subscriptions that turn away those who accept too late, and who would wait for ever. */
  readonly #lateAnswers = new Map<string, EventSubscription>();
  /** How many of libpmix's invitations will never end. Each keeps its lane. */
  #stuck = 0;

  /** Resolves to the status. libpmix's answers name no group, so a process leads one such invitation at a time. */
  async byLibrary(
    client: Member,
    id: string,
    members: Proc[],
    info: WireInfo[],
    deadline: Deadline,
  ): Promise<number> {
    const { calls, lanes } = client.runtime;
    const invite = async () => {
      for (const earlier of [...this.#lateAnswers.values()]) void earlier.close();
      let isClosed = false;
      if (directive(info, 'PMIX_TIMEOUT')) {
        const onAnswer = ({ source }: PmixEvent) => isClosed && turnAway(client, id, [source]);
        await this.#listen(client, id, 'PMIX_GROUP_INVITE_ACCEPTED', onAnswer).registered;
      }
      const { status } = await calls.start('groupInvite', [
        id,
        encodeProcs(members),
        withTimeLeft(info, deadline),
      ]);
      isClosed = true;
      return status;
    };
    try {
      return await unlessMemberDies(client, { id, members, info }, deadline, (until) =>
        lanes.collective(`invite\0${this.#stuck}`, until, invite),
      );
    } catch (error) {
      if (hasCode(error, 'PMIX_GROUP_MEMBER_FAILED')) this.#stuck++;
      throw error;
    }
  }

  /** Invites `procs`, which include this process, and announces the outcome. */
  async byEvents(
    client: Member,
    id: string,
    procs: Proc[],
    info: WireInfo[],
    deadline: Deadline,
  ): Promise<void> {
    const { operation } = deadline;
    const { deaths } = client.runtime;
    if (directive(info, 'PMIX_GROUP_ASSIGN_CONTEXT_ID'))
      throw needsVersion(
        'invitationsHang',
        'A context id for an invited group',
        operation,
        'groupConstruct gives one.',
      );
    const silent = new Map(procs.map((proc) => [String(proc), proc]));
    const accepted = new Set([String(client.self)]);
    silent.delete(String(client.self));
    let stage: 'before' | 'open' | 'closed' = 'before';
    const answers = deferred();
    const dropDead = () => {
      for (const [name, proc] of silent) if (deaths.has(proc)) silent.delete(name);
      if (silent.size === 0) answers.resolve();
    };
    const onAnswer = ({ code, source, info: { PMIX_GROUP_ID: about } }: PmixEvent) => {
      const accepts = code === 'PMIX_GROUP_INVITE_ACCEPTED';
      if (stage === 'closed' && accepts && about === id) void turnAway(client, id, [source]);
      // An answer from C names no group.
      if (stage !== 'open' || (about ?? id) !== id) return;
      if (silent.delete(String(source)) && accepts) accepted.add(String(source));
      if (silent.size === 0) answers.resolve();
    };
    const subscription = this.#listen(
      client,
      id,
      ['PMIX_GROUP_INVITE_ACCEPTED', 'PMIX_GROUP_INVITE_DECLINED'],
      onAnswer,
    );
    const stopWatching = deaths.watch(() => [...silent.values()], dropDead, 0);
    const members = () => procs.filter((proc) => accepted.has(String(proc)));
    try {
      await subscription.opened(deadline);
      stage = 'open';
      dropDead();
      if (silent.size > 0) {
        const invited = sendGroupEvent(client, 'PMIX_GROUP_INVITED', id, [...silent.values()]);
        const answered = Promise.all([invited, client.whileConnected(answers.promise, operation)]);
        await waitFor(answered, deadline).catch((error) => {
          if (!hasCode(error, 'PMIX_ERR_TIMEOUT')) throw error;
        });
      }
      const missing = procs.filter((proc) => !accepted.has(String(proc)));
      if (missing.length > 0 && !directive(info, 'PMIX_GROUP_OPTIONAL')) {
        const detail = `${missing.slice(0, 4).join(', ')} did not accept the invitation to ${show(id)}.`;
        throw deadline.error('PMIX_GROUP_CONSTRUCT_ABORT', detail);
      }
      stage = 'closed';
      for (const proc of missing) {
        const about = { PMIX_EVENT_AFFECTED_PROC: proc, PMIX_GROUP_ID: id };
        await client.notifyEvent('PMIX_GROUP_INVITE_FAILED', 'PMIX_RANGE_PROC_LOCAL', about);
      }
      await sendGroupEvent(client, 'PMIX_GROUP_CONSTRUCT_COMPLETE', id, members(), {
        PMIX_GROUP_MEMBERSHIP: members(),
      });
    } catch (error) {
      stage = 'closed';
      const waiting = members().filter((proc) => !proc.equals(client.self));
      if (waiting.length > 0) await turnAway(client, id, waiting);
      throw error;
    } finally {
      stopWatching();
      if (silent.size === 0) void subscription.close();
    }
  }

  #listen(client: Member, id: string, codes: EventCodes, onAnswer: EventHandler): EventSubscription {
    void this.#lateAnswers.get(id)?.close();
    const subscription = client.subscribe(encodeCodes(codes), [], onAnswer, () =>
      this.#lateAnswers.delete(id),
    );
    this.#lateAnswers.set(id, subscription);
    return subscription.unref();
  }
}
