// The bootstrap method for servers that lack it. Leaders find each other by event, the first of them calls
// the roll, and only when every member has answered do all go on to a collective construct. So a call that
// fails here leaves nothing behind in libpmix, and can be made again with the same id.
import { randomUUID } from 'node:crypto';
import { PmixError } from '../../base/errors.js';
import { statusTable } from '../../base/generated/statuses.js';
import { decodeProc, encodeProc, encodeProcs, type Proc } from '../../base/proc.js';
import { show } from '../../base/show.js';
import type { WireProc } from '../../binding/addon.js';
import { checkEventsReachHost } from '../../compat/events.js';
import { encodeCodes, type EventSubscription, type PmixEvent } from '../../role/events.js';
import { longestTimer, type Wait } from '../../runtime/calls.js';
import { deathCodes, hasDied } from '../../runtime/deaths.js';
import type { Client } from '../client.js';
import { Leader, type Lead } from './leader.js';
import { eventCode, messageOf, send, type Body, type Failure, type Go, type Message } from './messages.js';
import { hostLacksGroups } from './probe.js';

export interface Agreement {
  members: Proc[];
  /** Call it when the group ends. Until then the first leader turns strangers away. */
  close: () => void;
}

const milliseconds = { firstRepeat: 10, lastRepeat: 1000, beforeProbe: 300, afterFailure: 10_000 };

const deaths = encodeCodes(deathCodes);

/** By group id: the attempt that is over but still answers latecomers, and the failure last taken. */
const lingering = new Map<string, () => void>();
const failuresTaken = new Map<string, Set<string>>();

class Attempt {
  readonly #nonce = randomUUID();
  readonly #leader: Leader | undefined;
  readonly #timers = new Set<NodeJS.Timeout>();
  readonly #subscription: EventSubscription;
  /** The latest roll that named this process. */
  #roll: { offers: string[]; members: WireProc[] } | undefined;
  #over = false;
  #answer: ((message: Message) => void) | undefined;

  constructor(
    private readonly client: Client,
    private readonly id: string,
    lead: Lead | null,
    private readonly wait: Wait,
    private readonly resolve: (agreement: Agreement) => void,
    private readonly reject: (error: unknown) => void,
  ) {
    lingering.get(id)?.();
    this.#leader = lead ? new Leader(client.self, this.#nonce, lead) : undefined;
    const codes = [eventCode, statusTable.PMIX_ERR_LOST_CONNECTION, ...deaths];
    this.#subscription = client
      .subscribe(
        codes,
        [],
        (event) => this.#onEvent(event),
        () => this.#onClosed(),
      )
      .unref();
  }

  start(): void {
    const { signal, timeout } = this.wait;
    if (signal?.aborted) return this.#withdraw();
    signal?.addEventListener('abort', this.#withdraw);
    if (timeout && timeout > 0) {
      this.#after(timeout * 1000, () => {
        const absent =
          this.#leader?.absentees() ??
          (this.#roll
            ? 'A member has not called.'
            : 'No leader has added this process, or a leader has not called.');
        this.#failAll(statusTable.PMIX_ERR_TIMEOUT, absent);
      });
    }
    this.#after(milliseconds.beforeProbe, () => void this.#probe());
    this.#subscription.registered().then(
      () => this.#repeat(milliseconds.firstRepeat),
      (error: unknown) => this.#fail(error),
    );
  }

  #repeat(delay: number): void {
    if (this.#over) return;
    const dead = this.#known().members.find(hasDied);
    if (dead) return this.#failFor(decodeProc(dead));
    if (this.#leader) this.#announce(this.#leader);
    else if (!this.#roll) void this.#send({ kind: 'ask' });
    if (!this.#over) this.#after(delay, () => this.#repeat(Math.min(delay * 4, milliseconds.lastRepeat)));
  }

  #announce(leader: Leader, withOffer = true): void {
    const conflict = leader.conflict();
    if (conflict) return this.#failAll(statusTable.PMIX_ERR_BAD_PARAM, conflict);
    if (withOffer) void this.#send(leader.offer());
    const roll = leader.roll();
    if (roll) void this.#send(roll);
    this.#goIfComplete(leader);
  }

  #goIfComplete(leader: Leader): void {
    const go = leader.go();
    if (!go) return;
    void this.#send(go);
    this.#answer = ({ kind, from, nonce }) => {
      const asker = decodeProc(from);
      if (kind === 'ask' && !go.members.some((member) => asker.equals(decodeProc(member)))) {
        void this.#send({ kind: 'stranger', asker: nonce }, asker);
      }
    };
    this.#succeed(go);
  }

  #onEvent(event: PmixEvent): void {
    const message = messageOf(event);
    if (message?.id === this.id) {
      // libpmix 4 replays a process's own events to it, cached or not.
      if (this.client.self.equals(decodeProc(message.from))) return;
      if (this.#over) this.#answer?.(message);
      else this.#onMessage(message, decodeProc(message.from));
    } else if (event.status === statusTable.PMIX_ERR_LOST_CONNECTION) {
      this.#fail(this.#error(event.status));
    } else if (deaths.includes(event.status) && !this.#over) {
      const dead = event.info.PMIX_EVENT_AFFECTED_PROC ?? event.source;
      if (this.#known().members.some((member) => dead.covers(decodeProc(member)))) this.#failFor(dead);
    }
  }

  #onMessage(message: Message, from: Proc): void {
    const leader = this.#leader;
    switch (message.kind) {
      case 'offer': {
        const isKnown = leader?.hasHeard(message);
        if (leader?.takeOffer(message)) this.#announce(leader, !isKnown);
        break;
      }
      case 'ask': {
        const roll = leader?.roll();
        if (roll) void this.#send(roll, from);
        break;
      }
      case 'roll':
        if (!this.#isNamedIn(message)) break;
        this.#roll = message;
        void this.#send({ kind: 'here', offers: message.offers }, from);
        break;
      case 'here':
        leader?.takeAnswer(from, message.nonce, message.offers);
        if (leader) this.#goIfComplete(leader);
        break;
      case 'go':
        if (message.nonces.includes(this.#nonce)) this.#succeed(message);
        else if (!leader) void this.#send({ kind: 'ask' }, from);
        break;
      case 'withdraw':
        leader?.forget(from);
        break;
      case 'stranger':
        if (message.asker !== this.#nonce) break;
        this.#fail(
          this.#error(
            statusTable.PMIX_ERR_NOT_FOUND,
            `The group ${show(this.id)} formed without this process: no leader added it.`,
          ),
        );
        break;
      case 'failure':
        if (this.#isNamedIn(message) && this.#isNews(message))
          this.#fail(this.#error(message.status, message.detail));
    }
  }

  #isNamedIn({ offers, members }: { offers: string[]; members: WireProc[] }): boolean {
    if (this.#leader) return offers.includes(this.#nonce);
    return members.some((member) => this.client.self.equals(decodeProc(member)));
  }

  /** Several may report one failure, and repeat it to whoever asks. It must not end the next call too. */
  #isNews({ offers }: { offers: string[] }): boolean {
    const taken = failuresTaken.get(this.id);
    if (offers.some((nonce) => taken?.has(nonce))) return false;
    failuresTaken.set(this.id, new Set(offers));
    return true;
  }

  #known(): { offers: string[]; members: WireProc[] } {
    const view = this.#leader?.view;
    return view
      ? { offers: view.offers, members: encodeProcs(view.members) }
      : (this.#roll ?? { offers: [], members: [] });
  }

  async #probe(): Promise<void> {
    if (!(await hostLacksGroups(this.client.self))) return;
    this.#fail(this.#error(statusTable.PMIX_ERR_NOT_SUPPORTED, 'This launcher has no groups.'));
  }

  #succeed({ members }: Go): void {
    failuresTaken.delete(this.id);
    this.#end();
    this.resolve({ members: members.map(decodeProc), close: this.#close });
  }

  #failFor(dead: Proc): void {
    this.#failAll(statusTable.PMIX_GROUP_MEMBER_FAILED, `The member ${String(dead)} has ended.`);
  }

  #failAll(status: number, detail: string): void {
    const { offers, members } = this.#known();
    const failure: Failure = { kind: 'failure', status, detail, offers, members };
    this.#isNews(failure);
    if (this.#leader && status !== statusTable.PMIX_ERR_TIMEOUT) {
      this.#answer = ({ kind, from }) => void (kind === 'ask' && this.#send(failure, decodeProc(from)));
      setTimeout(this.#close, milliseconds.afterFailure).unref();
    }
    this.#end();
    // The caller may exit as soon as it has its error, so the others are told first.
    void Promise.all([this.#send(failure), this.#send({ kind: 'withdraw' })]).then(() =>
      this.reject(this.#error(status, detail)),
    );
  }

  #fail(error: unknown): void {
    if (this.#over) return;
    this.#end();
    this.reject(error);
  }

  readonly #withdraw = (): void => {
    void this.#send({ kind: 'withdraw' });
    this.#fail(this.wait.signal?.reason);
  };

  #onClosed(): void {
    this.#fail(this.#error(statusTable.PMIX_ERR_INIT));
  }

  #end(): void {
    this.#over = true;
    for (const timer of this.#timers) clearTimeout(timer);
    this.wait.signal?.removeEventListener('abort', this.#withdraw);
    if (this.#answer) lingering.set(this.id, this.#close);
    else this.#close();
  }

  readonly #close = (): void => {
    if (lingering.get(this.id) === this.#close) lingering.delete(this.id);
    void this.#subscription.close();
  };

  /** A launcher that cannot pass events on has no groups either, which the probe then finds. */
  #send(body: Body, to?: Proc): Promise<void> {
    const message = { ...body, id: this.id, from: encodeProc(this.client.self), nonce: this.#nonce };
    return send(this.client, message, to).catch(() => {});
  }

  #after(delay: number, action: () => void): void {
    const timer = setTimeout(
      () => {
        this.#timers.delete(timer);
        action();
      },
      Math.min(delay, longestTimer),
    );
    this.#timers.add(timer);
  }

  #error(status: number, detail?: string): PmixError {
    return new PmixError(status, { operation: this.wait.operation, detail });
  }
}

/** Resolves once all participants have agreed on one membership. `lead` is null for an added member. */
export function rendezvous(client: Client, id: string, lead: Lead | null, wait: Wait): Promise<Agreement> {
  checkEventsReachHost(wait.operation);
  return new Promise((resolve, reject) => new Attempt(client, id, lead, wait, resolve, reject).start());
}
