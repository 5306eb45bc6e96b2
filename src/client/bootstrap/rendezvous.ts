import { randomUUID } from 'node:crypto';
import { dropOldest, entryFor, memoized } from '../../base/collections.js';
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
import { listen, send } from '../../role/messaging.js';
import { constructOperation, contextIdOf } from '../../runtime/groups.js';
import type { Runtime } from '../../runtime/runtime.js';
import type { Lead } from './leader.js';
import { bootstrap, type Message } from './messages.js';
import { Participant } from './participant.js';

export interface Agreement {
  members: Proc[];
  /** Gives an error if a member had given up just as the others agreed. */
  deserted: Promise<Error>;
  /** Call it when the group ends. Until then the first leader turns strangers away. */
  close: () => void;
}

const mostFailures = 1024;

/** Gives the participants of portable bootstraps their events and their clock. All share each event. */
export class Rendezvous {
  /** By group id. One whose call is over may still answer latecomers. */
  readonly #participants = new Map<string, Participant>();
  readonly #failuresTaken = new Map<string, string[]>();
  readonly #unsent = new Map<string, { to: Proc | undefined; messages: Message[] }>();

  constructor(private readonly runtime: Runtime) {}

  /** Resolves once all participants have agreed on one membership. `lead` is null for an added member. */
  async meet(
    client: Pick<Role, 'whileConnected'>,
    id: string,
    lead: Lead | null,
    deadline: Deadline,
  ): Promise<Agreement> {
    checkEventsReachHost(deadline);
    const { self, deaths } = this.runtime;
    const [outcome, desertion] = [deferred<Proc[]>(), deferred<Error>()];
    const participant = new Participant(self, id, lead, this.#failuresTaken, {
      send: (message, to) => this.#send(message, to),
      succeed: outcome.resolve,
      // The caller may exit as soon as it has its error, so the others are told first.
      fail: (status, detail) => void this.#flush().then(() => outcome.reject(deadline.error(status, detail))),
      desert: (member) =>
        desertion.resolve(deadline.error('PMIX_GROUP_CONSTRUCT_ABORT', `${String(member)} has given up.`)),
    });
    this.#participants.set(id, participant);
    const close = () => void (this.#participants.get(id) === participant && this.#participants.delete(id));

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
    listen(this.runtime, bootstrap, (messages) =>
      messages.forEach((one) => this.#participants.get(one.id)?.receive(one)),
    ).then(() => repeat(delays.bootstrapRepeat.first), outcome.reject);
    const stopWatching = deaths.watch(() => participant.members, failFor, 0);
    try {
      const agreed = client.whileConnected(outcome.promise, deadline.operation);
      const members = await deadline.untimed().race(agreed);
      return { members, deserted: desertion.promise, close };
    } catch (error) {
      participant.withdraw();
      void this.#flush();
      after(delays.bootstrapFailure, close).unref();
      dropOldest(this.#failuresTaken, mostFailures);
      throw error;
    } finally {
      stopWatching();
      timers.forEach(clearTimeout);
    }
  }

  #send(message: Message, to: Proc | undefined): void {
    if (this.#unsent.size === 0) setImmediate(() => void this.#flush());
    entryFor(this.#unsent, String(to), () => ({ to, messages: [] })).messages.push(message);
  }

  /** A launcher that cannot pass events on has no groups either, which the probe then finds. */
  #flush(): Promise<unknown> {
    const batches = [...this.#unsent.values()];
    this.#unsent.clear();
    return Promise.allSettled(
      batches.map(async ({ to, messages }) => send(this.runtime, bootstrap, messages, to)),
    );
  }

  /** A launcher without groups may not pass events on either, so the only way to know is to try a group of one. */
  readonly #hostLacksGroups = memoized(async () => {
    if (launcherHas('formsGroups')) return false;
    const { self, calls } = this.runtime;
    const [id, info] = [
      `node.pmix.probe.${randomUUID()}`,
      encodeDirectives({ PMIX_GROUP_ASSIGN_CONTEXT_ID: true }),
    ];
    const { status, payload } = await calls.start(constructOperation(), [id, [encodeProc(self)], info]);
    if (status !== 0) return status === statusTable.PMIX_ERR_NOT_SUPPORTED;
    await calls.start('groupDestruct', [id, []]);
    return contextIdOf(payload ?? []) === undefined;
  });
}
