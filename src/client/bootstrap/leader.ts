// What a leader knows of the other leaders, and, if it is the first of them, of the members.
import { compareProcs, decodeProc, distinctProcs, encodeProcs, inOrder, type Proc } from '../../base/proc.js';
import type { Go, Message, Offer, Roll } from './messages.js';

/** A leader's part of the call, with wildcards expanded. */
export interface Lead {
  leaders: number;
  added: readonly Proc[];
  order: readonly Proc[];
}

interface Known extends Lead {
  proc: Proc;
  nonce: string;
}

export class Leader {
  readonly #own: Known;
  /** Nonces by process, of every leader heard of. */
  readonly #heard = new Map<string, string>();
  /** The leaders that have heard of this one. */
  readonly #confirmed = new Map<string, Known>();
  /** Nonces by process, of those who answered the current roll. */
  readonly #present = new Map<string, string>();
  #view: { offers: string[]; members: Proc[]; calls: boolean } | undefined;

  constructor(proc: Proc, nonce: string, lead: Lead) {
    this.#own = { ...lead, proc, nonce };
  }

  /** The confirmed leaders' nonces, the members that they name, and whether this one calls the roll. */
  get view() {
    if (this.#view) return this.#view;
    const all = this.#all();
    const named = distinctProcs(all.flatMap(({ proc, added }) => [proc, ...added]));
    return (this.#view = {
      offers: all.map(({ nonce }) => nonce),
      members: inOrder(named, all.find(({ order }) => order.length > 0)?.order ?? []),
      calls: all.length === this.#own.leaders && all[0] === this.#own,
    });
  }

  offer(): Offer {
    const { leaders, added, order } = this.#own;
    return {
      kind: 'offer',
      leaders,
      added: encodeProcs(added),
      order: encodeProcs(order),
      heard: [...this.#heard.values()],
    };
  }

  roll(): Roll | undefined {
    const { offers, members, calls } = this.view;
    return calls ? { kind: 'roll', offers, members: encodeProcs(members) } : undefined;
  }

  /** Whether this leader's latest offer says that it has heard of the sender. */
  hasHeard({ from, nonce }: Message): boolean {
    return this.#heard.get(String(decodeProc(from))) === nonce;
  }

  /** Returns whether the offer told anything new. */
  takeOffer(message: Message & Offer): boolean {
    const { nonce, leaders } = message;
    const proc = decodeProc(message.from);
    const name = String(proc);
    const isNew = !this.hasHeard(message);
    if (isNew) this.forget(proc);
    this.#heard.set(name, nonce);
    if (this.#confirmed.has(name) || !message.heard.includes(this.#own.nonce)) return isNew;
    this.#confirmed.set(name, {
      proc,
      nonce,
      leaders,
      added: message.added.map(decodeProc),
      order: message.order.map(decodeProc),
    });
    this.#restartRoll();
    return true;
  }

  takeAnswer(proc: Proc, nonce: string, offers: readonly string[]): void {
    if (String(offers) === String(this.view.offers)) this.#present.set(String(proc), nonce);
  }

  forget(proc: Proc): void {
    this.#heard.delete(String(proc));
    this.#present.delete(String(proc));
    if (this.#confirmed.delete(String(proc))) this.#restartRoll();
  }

  /** What makes the offers impossible to reconcile, if anything does. */
  conflict(): string | undefined {
    const all = this.#all();
    const { leaders } = this.#own;
    const dissenter = all.find((other) => other.leaders !== leaders);
    if (dissenter) {
      return (
        `The leaders disagree on their number: PMIX_GROUP_BOOTSTRAP is ${leaders} at ${String(this.#own.proc)} ` +
        `and ${dissenter.leaders} at ${String(dissenter.proc)}.`
      );
    }
    if (all.length <= leaders) return undefined;
    return `PMIX_GROUP_BOOTSTRAP gives the number of leaders as ${leaders}, but ${all.length} have called.`;
  }

  go(): Go | undefined {
    const { members, calls } = this.view;
    if (!calls || this.#present.size < members.length - 1) return undefined;
    const nonces = members.map((proc) =>
      proc.equals(this.#own.proc) ? this.#own.nonce : this.#present.get(String(proc)),
    );
    return nonces.every((nonce) => nonce !== undefined)
      ? { kind: 'go', members: encodeProcs(members), nonces }
      : undefined;
  }

  /** Who is being waited for, as far as this leader can tell. */
  absentees(): string {
    const { offers, members, calls } = this.view;
    if (offers.length < this.#own.leaders)
      return `Only ${offers.length} of ${this.#own.leaders} leaders have called.`;
    if (!calls) return 'An added member has not called.';
    const absent = members.filter((proc) => !proc.equals(this.#own.proc) && !this.#present.has(String(proc)));
    return `Not yet called: ${absent.slice(0, 8).join(', ')}${absent.length > 8 ? ` and ${absent.length - 8} more` : ''}.`;
  }

  #all(): Known[] {
    return [this.#own, ...this.#confirmed.values()].sort((a, b) => compareProcs(a.proc, b.proc));
  }

  #restartRoll(): void {
    this.#view = undefined;
    this.#present.clear();
  }
}
