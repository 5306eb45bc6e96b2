// The bootstrap method for servers that lack it. Leaders find each other by event, the first of them calls
// the roll, and only when every member has answered do all go on to a collective construct. So a call that
// fails here leaves nothing behind in libpmix, and can be made again with the same id.
import { randomUUID } from 'node:crypto';
import { statusTable } from '../../base/generated/statuses.js';
import { decodeProc, encodeProc, encodeProcs, type Proc } from '../../base/proc.js';
import { show } from '../../base/show.js';
import { Leader, type Lead } from './leader.js';
import type { Body, Failure, Go, Message, Roll } from './messages.js';

/** All that a participant does to the world. */
export interface Effects {
  /** Without `to`, to everyone. */
  send(message: Message, to?: Proc): void;
  succeed(members: Proc[]): void;
  fail(status: number, detail: string): void;
  /** After a success: this member had withdrawn by then, and will not come to the construct. */
  desert?(member: Proc): void;
}

/** One process's side of one call. It has no clock and no connection of its own. */
export class Participant {
  isOver = false;
  /** What it tells those who ask once the call is over, if anything. */
  answerLate: ((ask: Message) => Body | undefined) | undefined;
  readonly #nonce = randomUUID();
  readonly #leader: Leader | undefined;
  /** The nonces of calls that have been withdrawn. What they said before that may still be on its way. */
  readonly #withdrawn = new Set<string>();
  /** The latest roll that named this process. */
  #roll: Omit<Roll, 'kind'> | undefined;
  #go: Go | undefined;

  /** `failuresTaken` has, by group id, the leaders' nonces in the failure that ended the last call. */
  constructor(
    private readonly self: Proc,
    private readonly id: string,
    lead: Lead | null,
    private readonly failuresTaken: Map<string, string[]>,
    private readonly effects: Effects,
  ) {
    this.#leader = lead ? new Leader(self, this.#nonce, lead) : undefined;
  }

  /** As far as this process knows them. */
  get members(): readonly Proc[] {
    return this.#leader?.view.members ?? this.#roll?.members.map(decodeProc) ?? [];
  }

  /** Says what others may not have heard yet. */
  repeat(): void {
    if (this.isOver) return;
    if (this.#leader) this.#announce(this.#leader);
    else if (!this.#roll) this.#send({ kind: 'ask' });
  }

  receive(message: Message): void {
    const [leader, from] = [this.#leader, decodeProc(message.from)];
    // libpmix 4 replays a process's own events to it, cached or not.
    if (message.id !== this.id || from.equals(this.self)) return;
    if (this.#withdrawn.has(message.nonce) && message.kind !== 'failure') return;
    if (message.kind === 'withdraw' && this.#go?.nonces.includes(message.nonce)) this.effects.desert?.(from);
    if (this.isOver) return this.#send(message.kind === 'ask' ? this.answerLate?.(message) : undefined, from);
    switch (message.kind) {
      case 'offer': {
        const isKnown = leader?.hasHeard(message);
        if (leader?.takeOffer(message)) this.#announce(leader, !isKnown);
        break;
      }
      case 'ask':
        return this.#send(leader?.roll(), from);
      case 'roll':
        if (!this.#isNamedIn(message)) break;
        this.#roll = message;
        return this.#send({ kind: 'here', offers: message.offers }, from);
      case 'here':
        leader?.takeAnswer(from, message.nonce, message.offers);
        return this.#goIfComplete();
      case 'go':
        if (message.nonces.includes(this.#nonce)) this.#succeed(message);
        else if (!leader) this.#send({ kind: 'ask' }, from);
        break;
      case 'withdraw':
        this.#withdrawn.add(message.nonce);
        return leader?.forget(from);
      case 'stranger':
        if (message.asker !== this.#nonce) break;
        return this.#fail(
          statusTable.PMIX_ERR_NOT_FOUND,
          `The group ${show(this.id)} formed without this process: no leader added it.`,
        );
      case 'failure':
        if (this.#isNamedIn(message) && this.#isNews(message)) this.#fail(message.status, message.detail);
    }
  }

  /** Stops waiting. The others go on, and this process may come again. */
  withdraw(): void {
    if (!this.isOver) this.#send({ kind: 'withdraw' });
    this.isOver = true;
  }

  timeOut(): void {
    const unnamed = 'No leader has added this process, or a leader has not called.';
    this.failAll(
      statusTable.PMIX_ERR_TIMEOUT,
      this.#leader?.absentees() ?? (this.#roll ? 'A member has not called.' : unnamed),
    );
  }

  /** Ends the call for all who are known to be in it. */
  failAll(status: number, detail: string): void {
    if (this.isOver) return;
    const offers = (this.#leader?.view ?? this.#roll)?.offers ?? [];
    const failure: Failure = { kind: 'failure', status, detail, offers, members: encodeProcs(this.members) };
    this.#isNews(failure);
    if (this.#leader && status !== statusTable.PMIX_ERR_TIMEOUT) this.answerLate = () => failure;
    this.#send(failure);
    this.withdraw();
    this.#fail(status, detail);
  }

  #announce(leader: Leader, withOffer = true): void {
    const conflict = leader.conflict();
    if (conflict) return this.failAll(statusTable.PMIX_ERR_BAD_PARAM, conflict);
    if (withOffer) this.#send(leader.offer());
    this.#send(leader.roll());
    this.#goIfComplete();
  }

  #goIfComplete(): void {
    const go = this.#leader?.go();
    if (!go) return;
    this.#send(go);
    const members = new Set(go.members.map(String));
    this.answerLate = ({ from, nonce }) =>
      members.has(String(from)) ? undefined : { kind: 'stranger', asker: nonce };
    this.#succeed(go);
  }

  #isNamedIn({ offers, members }: Roll | Failure): boolean {
    return this.#leader
      ? offers.includes(this.#nonce)
      : members.some((member) => this.self.equals(decodeProc(member)));
  }

  /** Several may report one failure, and repeat it to whoever asks. It must not end the next call too. */
  #isNews({ offers }: Failure): boolean {
    if (this.failuresTaken.get(this.id)?.some((nonce) => offers.includes(nonce))) return false;
    this.failuresTaken.set(this.id, offers);
    return true;
  }

  #succeed(go: Go): void {
    const members = go.members.map(decodeProc);
    this.#go = go;
    this.isOver = true;
    this.failuresTaken.delete(this.id);
    this.effects.succeed(members);
    const deserter = members[go.nonces.findIndex((nonce) => this.#withdrawn.has(nonce))];
    if (deserter) this.effects.desert?.(deserter);
  }

  #fail(status: number, detail: string): void {
    this.isOver = true;
    this.effects.fail(status, detail);
  }

  #send(body: Body | undefined, to?: Proc): void {
    if (body)
      this.effects.send({ ...body, id: this.id, from: encodeProc(this.self), nonce: this.#nonce }, to);
  }
}
