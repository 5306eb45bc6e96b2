import { randomUUID } from 'node:crypto';
import { memoized } from '../../base/collections.js';
import type { Deadline } from '../../base/deadline.js';
import { deferred } from '../../base/deferred.js';
import { delays } from '../../base/delays.js';
import { statusTable } from '../../base/generated/statuses.js';
import { encodeProc, type Proc } from '../../base/proc.js';
import { after } from '../../base/timers.js';
import { encodeDirectives } from '../../codec/encode.js';
import { launcherHas } from '../../quirks/index.js';
import { checkEventsReachHost } from '../../quirks/launchers.js';
import type { Role } from '../../role/role.js';
import { contextIdOf } from '../../runtime/groups.js';
import type { Runtime } from '../../runtime/runtime.js';
import type { Lead } from './leader.js';
import { bootstrap } from './messages.js';
import { Participant } from './participant.js';

export interface Agreement {
  members: Proc[];
  /** Call it when the group ends. Until then the first leader turns strangers away. */
  close: () => void;
}

/** Gives the participants of portable bootstraps their events and their clock. */
export class Rendezvous {
  /** By group id, what closes the call that is over but still answers latecomers. */
  readonly #lingering = new Map<string, () => void>();
  readonly #failuresTaken = new Map<string, string[]>();

  constructor(private readonly runtime: Pick<Runtime, 'self' | 'calls' | 'deaths'>) {}

  /** Resolves once all participants have agreed on one membership. `lead` is null for an added member. */
  async meet(
    client: Pick<Role, 'notifyEvent' | 'subscribe' | 'whileConnected'>,
    id: string,
    lead: Lead | null,
    deadline: Deadline,
  ): Promise<Agreement> {
    checkEventsReachHost(deadline);
    this.#lingering.get(id)?.();
    const { self, deaths } = this.runtime;
    const outcome = deferred<Proc[]>();
    let lastSent: Promise<unknown> = Promise.resolve();
    const participant = new Participant(self, id, lead, this.#failuresTaken, {
      send(message, to) {
        const info = { ...bootstrap.write(message), PMIX_EVENT_CUSTOM_RANGE: to && [to] };
        // A launcher that cannot pass events on has no groups either, which the probe then finds.
        lastSent = client
          .notifyEvent(bootstrap.code, to ? 'PMIX_RANGE_CUSTOM' : 'PMIX_RANGE_SESSION', info)
          .catch(() => {});
      },
      succeed: outcome.resolve,
      // The caller may exit as soon as it has its error, so the others are told first.
      fail: (status, detail) => void lastSent.then(() => outcome.reject(deadline.error(status, detail))),
    });
    const subscription = client.subscribe([bootstrap.code], [], (event) => {
      const message = bootstrap.read(event);
      if (message) participant.receive(message);
    });
    const close = () => {
      if (this.#lingering.get(id) === close) this.#lingering.delete(id);
      void subscription.close();
    };

    const failFor = (dead: Proc) =>
      participant.failAll(statusTable.PMIX_GROUP_MEMBER_FAILED, `The member ${String(dead)} has ended.`);
    const probe = async () => {
      if (await this.#hostLacksGroups())
        outcome.reject(deadline.error('PMIX_ERR_NOT_SUPPORTED', 'This launcher has no groups.'));
    };
    const timers = [
      after(deadline.millisecondsLeft, () => participant.timeOut()),
      after(delays.bootstrapProbe, () => void probe()),
    ];
    const repeat = (pause: number) => {
      const dead = participant.members.find(deaths.has);
      if (dead) failFor(dead);
      participant.repeat();
      if (!participant.isOver)
        timers[2] = after(pause, () => repeat(Math.min(pause * 4, delays.bootstrapRepeat.last)));
    };
    subscription.unref().registered.then(() => repeat(delays.bootstrapRepeat.first), outcome.reject);
    const stopWatching = deaths.watch(() => participant.members, failFor, 0);
    try {
      const agreed = client.whileConnected(outcome.promise, deadline.operation);
      return { members: await deadline.lifted(deadline.signal).race(agreed), close };
    } catch (error) {
      participant.withdraw();
      after(delays.bootstrapFailure, close).unref();
      throw error;
    } finally {
      stopWatching();
      timers.forEach(clearTimeout);
      if (participant.answerLate) this.#lingering.set(id, close);
      else close();
    }
  }

  /** A launcher without groups may not pass events on either, so the only way to know is to try a group of one. */
  readonly #hostLacksGroups = memoized(async () => {
    if (launcherHas('formsGroups')) return false;
    const { self, calls } = this.runtime;
    const [id, info] = [
      `node.pmix.probe.${randomUUID()}`,
      encodeDirectives({ PMIX_GROUP_ASSIGN_CONTEXT_ID: true }),
    ];
    const { status, payload } = await calls.start('groupConstruct', [id, [encodeProc(self)], info]);
    if (status !== 0) return status === statusTable.PMIX_ERR_NOT_SUPPORTED;
    await calls.start('groupDestruct', [id, []]);
    return contextIdOf(payload ?? []) === undefined;
  });
}
