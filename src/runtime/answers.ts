// Before 6.1 libpmix lets a host's thread queue the answer to a query, lookup or job control while its own thread is
// sending to the same process. That loses the answer, or hangs or crashes the server (concurrent-answers.c). So such
// requests go one at a time, and not beside the hundreds of kept events that can follow a handler's registration.
// A new event can still collide with an answer, which is then asked for again.
import type { Deadline } from '../base/deadline.js';
import { deferred } from '../base/deferred.js';
import { delays } from '../base/delays.js';
import { PmixError } from '../base/errors.js';
import { statusTable } from '../base/generated/statuses.js';
import { atMost } from '../base/timers.js';
import type { RoleName } from '../binding/addon.js';
import type { Outcome } from '../binding/operations.js';
import { currentServer, launcherHas, serverHas } from '../quirks/index.js';
import type { Lanes } from './lanes.js';
import { waitFor } from './waits.js';

const ignore = () => {};

export interface Preparations {
  /** A request that the server's libpmix answers by itself, and so after all that it has queued. */
  drain: () => Promise<unknown>;
  hold?: (() => Promise<void> | undefined) | undefined;
  /** Whether it does no harm if the host gets the request twice. */
  isRepeatable: boolean;
}

type Request<T> = () => Promise<Outcome<T>>;

/** Makes the request. Any later message brings out an answer that is stuck, and only a repeat one that is lost. */
function insist<T>(request: Request<T>, deadline: Deadline, { drain, hold, isRepeatable }: Preparations) {
  const { promise: answer, resolve, reject } = deferred<Outcome<T>>();
  const send = () => void request().then(resolve);
  send();
  const waiting = waitFor(answer, deadline);
  const [ended, server] = [Promise.allSettled([waiting]), currentServer()];
  // A tool may have turned to another server.
  const isMissedAfter = async (pause: number) => !(await atMost(pause, ended)) && currentServer() === server;
  const chase = async () => {
    const { push, repeat } = delays.lostAnswer;
    for (let factor = 1; await isMissedAfter(push * factor); factor *= 2) {
      await drain();
      if (!isRepeatable || !(await isMissedAfter(repeat * factor))) return;
      await hold?.();
      if (await isMissedAfter(0)) send();
    }
  };
  chase().catch(reject);
  return waiting;
}

export class Answers {
  /** Resolves to whether the request under way has found the server gone. */
  #request: Promise<boolean> | undefined;
  /** The registrations since the last drain. */
  #registrations: Promise<void> | undefined;

  constructor(
    private readonly role: RoleName,
    private readonly lanes: Lanes,
  ) {}

  register<T>(start: () => Promise<T>): Promise<T> {
    if (!this.#mayCollide) return start();
    const startLate = (isLost: boolean) => {
      // libpmix would now keep the handler to itself, and report success.
      if (isLost) throw new PmixError('PMIX_ERR_LOST_CONNECTION', { operation: 'on' });
      return start();
    };
    const registration = this.#request?.then(startLate) ?? start();
    this.#registrations = Promise.allSettled([this.#registrations, registration]).then(ignore);
    return registration;
  }

  ask<T>(deadline: Deadline, start: Request<T>, preparations: Preparations): Promise<Outcome<T>> {
    const { drain, hold } = preparations;
    const request = () =>
      this.#mayCollide && launcherHas('answersFromOwnThread')
        ? insist(start, deadline, preparations)
        : waitFor(start(), deadline);
    if (!this.#mayCollide) return hold?.()?.then(request) ?? request();
    const ask = async () => {
      const held = hold?.();
      if (held) await held;
      const earlier = this.#registrations?.then(drain);
      this.#registrations = undefined;
      const answer = earlier
        ? waitFor(atMost(delays.answerTurn, earlier), deadline).then(request)
        : request();
      const end = (outcome?: Outcome<T>) => {
        if (this.#request === ended) this.#request = undefined;
        return this.role === 'client' && outcome?.status === statusTable.PMIX_ERR_LOST_CONNECTION;
      };
      const ended: Promise<boolean> = atMost(delays.answerTurn, answer).then(end, () => end());
      this.#request = ended;
      return answer;
    };
    return this.lanes.inTurn('answers', deadline, ask);
  }

  get #mayCollide(): boolean {
    return (
      serverHas('answersAreNotThreadSafe') && (this.role === 'tool' || launcherHas('answersFromOwnThread'))
    );
  }
}
