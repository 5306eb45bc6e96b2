// Nobody knows who leads a bootstrap, so nobody would miss a leader that has died. One that has to wait therefore
// leaves word with the servers, where a participant that stalls can find it, also after the leader's end.
import { dropOldest } from '../../base/collections.js';
import type { Deadline } from '../../base/deadline.js';
import { deferred } from '../../base/deferred.js';
import { delays } from '../../base/delays.js';
import { statusTable } from '../../base/generated/statuses.js';
import { decodeProc, encodeProc, encodeProcs, type Proc, type WireProc } from '../../base/proc.js';
import { after } from '../../base/timers.js';
import { launcherHas } from '../../quirks/index.js';
import { eventsReachHost } from '../../quirks/launchers.js';
import { listen, send } from '../../role/messaging.js';
import { isProc, isText, listOf, Protocol, withFields } from '../../role/protocol.js';
import { constructOperation } from '../../runtime/groups.js';
import type { Runtime } from '../../runtime/runtime.js';

/** One call of one leader. It is said once when the call has to wait, and once more when it is over. */
interface Word {
  id: string;
  leader: WireProc;
  /** When the call began, by the wall clock. */
  since: number;
  added: WireProc[];
  toleratesDeaths: boolean;
  isOver: boolean;
}

const isFlag = (field: unknown) => typeof field === 'boolean';

const isWord = withFields({
  id: isText,
  leader: isProc,
  since: Number.isFinite,
  added: listOf(isProc),
  toleratesDeaths: isFlag,
  isOver: isFlag,
});

const words = new Protocol<Word[]>(-1_886_218_619, 'node.pmix.leaders.1', listOf(isWord), true);

export interface Bootstrap {
  id: string;
  /** Undefined for a caller that does not lead. */
  added: readonly Proc[] | undefined;
  toleratesDeaths: boolean;
}

const mostRemembered = 4096;

const now = () => performance.timeOrigin + performance.now();

export class WaitingLeaders {
  readonly #heard = new Map<string, Word>();
  /** By id, when this process last saw an attempt come to its end. */
  readonly #ends = new Map<string, number>();
  readonly #listeners = new Set<() => void>();
  readonly #unsaid = new Set<Word>();
  #leading = 0;
  #nextWord: NodeJS.Timeout | undefined;

  constructor(private readonly runtime: Runtime) {}

  /** Runs `construct` with a deadline that also comes when a leader has ended in its call. */
  async unlessOneDies<T>(
    call: Bootstrap,
    deadline: Deadline,
    construct: (until: Deadline) => Promise<T>,
  ): Promise<T> {
    if (!eventsReachHost()) return construct(deadline);
    const { id } = call;
    const failure = deferred<Error>();
    const noteEnd = () => dropOldest(this.#ends.set(id, now()), mostRemembered);
    const needs = () => {
      const others = this.#othersIn(id);
      return [call, ...others].some((one) => one.toleratesDeaths)
        ? []
        : others.map(({ leader }) => decodeProc(leader));
    };
    const fail = (status: number) => {
      const dead = status === statusTable.PMIX_ERR_PROC_ABORTED && this.runtime.deaths.report(needs(), true);
      if (!dead) return;
      noteEnd();
      failure.resolve(deadline.error('PMIX_GROUP_MEMBER_FAILED', `The leader ${String(dead)} has ended.`));
    };
    const stops = [this.runtime.calls.guard(needs, fail), this.#lead(call), this.#listenOnceStalled(call)];
    try {
      const result = await construct(deadline.or(failure.promise));
      noteEnd();
      return result;
    } finally {
      for (const stop of stops) stop?.();
    }
  }

  /** The other leaders that wait in this attempt. A job that is run again must not fail for its earlier run. */
  #othersIn(id: string): Word[] {
    const { self } = this.runtime;
    return [...this.#heard.values()].filter((word) => {
      if (word.id !== id || word.isOver || self.equals(decodeProc(word.leader))) return false;
      if (word.since < (this.#ends.get(id) ?? 0)) return false;
      return word.since > performance.timeOrigin || word.leader[0] === self.nspace || this.#isAddedBy(word);
    });
  }

  readonly #isAddedBy = ({ added }: Word) => added.some((proc) => this.runtime.self.equals(decodeProc(proc)));

  #lead({ id, added, toleratesDeaths }: Bootstrap): (() => void) | undefined {
    if (!added) return undefined;
    const leader = encodeProc(this.runtime.self);
    const word = { id, leader, since: now(), added: encodeProcs(added), toleratesDeaths, isOver: false };
    this.#sayLater(word);
    this.#leading++;
    return () => {
      if (!this.#unsaid.delete(word)) this.#sayLater({ ...word, added: [], isOver: true });
      // The process may exit next.
      if (--this.#leading === 0) this.#say();
    };
  }

  #sayLater(word: Word): void {
    this.#unsaid.add(word);
    this.#nextWord ??= after(delays.leaderWord, () => this.#say()).unref();
  }

  #say(): void {
    clearTimeout(this.#nextWord);
    this.#nextWord = undefined;
    if (this.#unsaid.size > 0) void send(this.runtime, words, [...this.#unsaid]);
    this.#unsaid.clear();
  }

  #listenOnceStalled({ id, added }: Bootstrap): () => void {
    // The answer to the leader's own call is that to this one too.
    const callAsAddedToo = () => {
      if (!this.#othersIn(id).some(this.#isAddedBy)) return;
      this.#listeners.delete(callAsAddedToo);
      void this.runtime.calls.start(constructOperation(), [id, null, []]);
    };
    const timer = after(delays.bootstrapProbe, () => {
      listen(this.runtime, words, (said) => this.#hear(said)).catch(() => {});
      if (!added || !launcherHas('awaitsAddedLeaderTwice')) return;
      this.#listeners.add(callAsAddedToo);
      callAsAddedToo();
    }).unref();
    return () => {
      clearTimeout(timer);
      this.#listeners.delete(callAsAddedToo);
    };
  }

  /** A server replays what it has kept in any order. */
  #hear(said: readonly Word[]): void {
    for (const word of said) {
      const name = JSON.stringify([word.id, word.leader, word.since]);
      if (word.isOver || !this.#heard.has(name)) dropOldest(this.#heard.set(name, word), mostRemembered);
    }
    for (const listener of this.#listeners) listener();
  }
}
