// Before 6.1 libpmix lets a host's thread queue the answer to a query, lookup or job control while its own thread is
// sending to the same process. That loses the answer, or hangs or crashes the server (concurrent-answers.c). So such
// requests go one at a time, and not beside the hundreds of kept events that can follow a handler's registration.
import type { Deadline } from '../base/deadline.js';
import { delays } from '../base/delays.js';
import { hasCode, PmixError } from '../base/errors.js';
import { atMost } from '../base/timers.js';
import type { RoleName } from '../binding/addon.js';
import { launcherHas, serverHas } from '../quirks/index.js';
import type { Lanes } from './lanes.js';
import { waitFor } from './waits.js';

const ignore = () => {};

export interface Preparations {
  /** A request that the server's libpmix answers by itself, and so after all that it has queued. */
  drain: () => Promise<unknown>;
  hold?: (() => Promise<void> | undefined) | undefined;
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

  /** Makes a request that ends at the deadline by itself. */
  ask<T>(deadline: Deadline, request: () => Promise<T>, { drain, hold }: Preparations): Promise<T> {
    if (!this.#mayCollide) return hold?.()?.then(request) ?? request();
    const ask = async () => {
      const held = hold?.();
      if (held) await held;
      const earlier = this.#registrations?.then(drain);
      this.#registrations = undefined;
      const answer = earlier
        ? waitFor(atMost(delays.answerTurn, earlier), deadline).then(request)
        : request();
      const end = (error?: unknown) => {
        if (this.#request === ended) this.#request = undefined;
        return this.role === 'client' && hasCode(error, 'PMIX_ERR_LOST_CONNECTION');
      };
      const ended: Promise<boolean> = atMost(delays.answerTurn, answer).then(() => end(), end);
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
