// What a communicator runs on: a channel with its protocols, a local CID, and a PMIx group.
import { setTimeout as sleep } from 'node:timers/promises';
import { onAbort } from '../base/abort.js';
import { deferred } from '../base/deferred.js';
import { delays } from '../base/delays.js';
import { hasCode, PmixError } from '../base/errors.js';
import { Mutex } from '../base/mutex.js';
import type { Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import { after, afterReadyInput } from '../base/timers.js';
import type { Address } from '../links/address.js';
import { formGroup, type ContextGroup } from './context-group.js';
import { unlessEnded } from './endings.js';
import { numberOf } from './ids.js';
import { Agreement } from './messaging/agreement.js';
import { Channel, refuseChannel } from './messaging/channel.js';
import { Collectives, type Collective } from './messaging/collectives.js';
import { callsDiffer, memberLeft } from './messaging/errors.js';
import { Inbox } from './messaging/inbox.js';
import { Outbox } from './messaging/outbox.js';
import { everyone } from './messaging/steps.js';
import { decode, encodeCopy, type Payload } from './messaging/values.js';
import { firstAddress, latestAddresses, type Owner } from './network.js';

class LocalCids {
  readonly taken = new Set<bigint>();

  take(): bigint {
    let cid = 0n;
    while (this.taken.has(cid)) cid++;
    this.taken.add(cid);
    return cid;
  }
}

export interface Membership {
  members: readonly Proc[];
  /** By rank; empty if they have yet to be found. */
  addresses: readonly Address[];
  /** Whether some may have another launcher. */
  isForeign: boolean;
}

const finalized = (operation: string) =>
  new PmixError('PMIX_ERR_INIT', {
    operation,
    detail: 'The session was finalized while the call was under way.',
  });

export const isLoss = (error: unknown): boolean =>
  hasCode(error, 'PMIX_GROUP_MEMBER_FAILED', 'PMIX_GROUP_LEFT');

/** Whom the others are to take for failed when this member gives up after `error`. */
const blamedFor = (error: unknown, { client }: Owner): readonly Proc[] =>
  (error instanceof PmixError ? error.failed : undefined) ?? [client.self];

/** Tells members that may have got further that this one, after `error`, is not going to open the context `id`. */
export function refuseContext(owner: Owner, id: string, error: unknown): void {
  refuseChannel(owner, numberOf(id), blamedFor(error, owner));
}

export class Context {
  readonly members: readonly Proc[];
  readonly isForeign: boolean;
  readonly channel: Channel;
  readonly inbox: Inbox;
  readonly outbox: Outbox;
  readonly agreement: Agreement;
  /** Collectives and agreements take turns. */
  readonly turns = new Mutex();
  /** By rank. */
  localCids: readonly bigint[] = [];
  group: ContextGroup | undefined;
  readonly #collectives: Collectives;
  readonly #watchers = new Set<() => void>();
  readonly #cleanUps: Array<() => void>;
  /** A member that has freed it in a call in which others went on. There are no collectives after that. */
  #leaver: Proc | undefined;
  /** How many stages of calls are under way in which the others count on this member. */
  #commitments = 0;

  constructor(
    readonly owner: Owner,
    readonly id: string,
    { members, addresses, isForeign }: Membership,
  ) {
    const { client } = owner;
    const rank = members.findIndex((member) => member.equals(client.self));
    const channel = (this.channel = new Channel(owner, numberOf(id), members, rank));
    [this.members, this.isForeign, channel.addresses] = [members, isForeign, addresses];
    this.inbox = new Inbox(channel);
    this.outbox = new Outbox(channel);
    this.agreement = new Agreement(channel);
    this.#collectives = new Collectives(channel);
    const onChange = () => this.#watchers.forEach((watcher) => watcher());
    const watchers = { types: [], onFrame: () => undefined, onChange };
    channel.start([this.inbox, this.outbox, this.#collectives, this.agreement, watchers]);
    this.#cleanUps = [client.own(this), client.runtime.deaths.onFailure((proc) => this.#onFailure(proc))];
    owner.users.add(this);
    if (client.isFinalized) this.close();
  }

  /** Some of its members, by their ranks here. */
  membership(ranks: readonly number[] = [...this.members.keys()]): Membership {
    const members = ranks.map((rank) => this.members[rank]!);
    return {
      members,
      addresses: ranks.map((rank) => this.channel.addresses[rank]!),
      isForeign: this.isForeign,
    };
  }

  /** Exchanges local CIDs, and addresses if need be, and forms the group. */
  async open(operation: string): Promise<this> {
    const { channel, members, owner } = this;
    const { client, endpoint } = owner;
    const cids = client.runtime.part(LocalCids);
    const cid = cids.take();
    this.#cleanUps.push(() => cids.taken.delete(cid));
    try {
      const isNew = channel.addresses.length === 0;
      if (isNew)
        await unlessEnded(client, members, operation, (signal) => this.#findPartners(operation, signal));
      const all = await this.allgather(operation, 'open', { cid, address: isNew && endpoint.address });
      if (isNew) channel.addresses = all.map(({ address }) => address as Address);
      this.localCids = Object.freeze(all.map((member) => member.cid));
      if (this.isForeign || client.runtime.isAlone) return this;
      const assembly = {
        client,
        id: this.id,
        members,
        allgather: <V>(value: V) => this.#confer(operation, value),
      };
      this.group = await this.#atLauncher(operation, (signal) => formGroup(assembly, this.localCids, signal));
      if (channel.closedBy) throw channel.closedBy(operation);
      return this;
    } catch (error) {
      this.giveUp(error);
      throw error;
    }
  }

  /** For a caller whose turn it is. Resolves to what this member gets, by the rank that gave it. */
  async collect(collective: Collective): Promise<Payload[]> {
    const { operation } = collective;
    if (this.#leaver && !this.channel.closedBy) throw memberLeft(this.#leaver, operation);
    const { got, discord } = await this.#committed(this.#collectives.run(collective));
    if (!discord) return got;
    if (discord.leaver === undefined) throw callsDiffer(discord.claims, operation);
    this.#leaver = this.members[discord.leaver]!;
    // This is the last call that all members make.
    await this.#destructGroup();
    throw memberLeft(this.#leaver, operation);
  }

  async allgather<V>(operation: string, kind: string, value: V): Promise<V[]> {
    const got = await this.collect({ operation, kind, gives: [[everyone, encodeCopy(value, operation)]] });
    return got.map(decode) as V[];
  }

  /** Resolves once `holds`, and rejects if the channel fails or the signal aborts first. */
  async until(operation: string, holds: () => boolean, signal: AbortSignal): Promise<void> {
    const { promise, resolve, reject } = deferred();
    const look = () => {
      const obstacle = signal.aborted ? (signal.reason as Error) : this.channel.obstacle(operation);
      if (holds()) resolve();
      else if (obstacle) reject(obstacle);
    };
    this.#watchers.add(look);
    const forget = onAbort(signal, look);
    try {
      look();
      await promise;
    } finally {
      this.#watchers.delete(look);
      forget();
    }
  }

  /** Runs `work` with a signal that aborts `grace` ms after a failure, or as soon as this is closed. */
  async whileWhole<T>(
    operation: string,
    grace: number,
    work: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const { channel } = this;
    const controller = new AbortController();
    const abort = () => controller.abort(channel.obstacle(operation));
    let timer: NodeJS.Timeout | undefined;
    const look = () => {
      if (channel.closedBy) abort();
      else if (channel.failed.size > 0) timer ??= after(grace, () => void afterReadyInput().then(abort));
    };
    this.#watchers.add(look);
    look();
    try {
      return await work(controller.signal);
    } finally {
      clearTimeout(timer);
      this.#watchers.delete(look);
    }
  }

  /** For a caller whose turn it is. Takes leave of the members, unless one has ended or left. */
  async free(): Promise<void> {
    try {
      this.channel.leave();
      await this.collect({ operation: 'free', kind: 'free' });
      await this.#destructGroup();
    } catch (error) {
      if (!isLoss(error)) throw error;
    } finally {
      this.close((operation) => this.freed(operation));
    }
  }

  freed(operation: string): PmixError {
    const detail = `The communicator ${show(this.id)} has been freed.`;
    return new PmixError('PMIX_ERR_NOT_FOUND', { operation, detail });
  }

  /** Closes it, and fails the calls of the other members. */
  giveUp(error: unknown): void {
    if (!this.channel.closedBy) this.channel.fail(blamedFor(error, this.owner));
    this.close();
  }

  /** Ends it in this process alone. */
  close(reason = finalized): void {
    if (this.#commitments > 0 && !this.channel.closedBy) this.channel.fail([this.owner.client.self]);
    this.owner.users.delete(this);
    this.channel.close(reason);
    for (const cleanUp of this.#cleanUps.splice(0)) cleanUp();
    this.group?.end();
  }

  /** A link shows most ends at once. This is for the others, such as that of a whole node. */
  #onFailure(proc: Proc): void {
    const abandon = () =>
      this.members.forEach((member, rank) => {
        if (proc.covers(member) && !this.channel.closedBy && !this.channel.silent.has(rank))
          this.channel.abandon(rank);
      });
    if (this.members.some((member) => proc.covers(member)))
      after(delays.answerAfterDeath, () => void afterReadyInput().then(abandon)).unref();
  }

  /** Of two partners, the higher rank looks for the lower. */
  async #findPartners(operation: string, signal: AbortSignal): Promise<void> {
    const { channel, owner } = this;
    const { partners } = this.#collectives;
    const found = new AbortController();
    const search = async (rank: number) => {
      const [member, until] = [this.members[rank]!, found.signal];
      channel.knock(rank, await firstAddress(owner.client, member, until));
      for (let pause: number = delays.longestPause; ; pause = Math.min(pause * 2, delays.addressPoll)) {
        await sleep(pause, undefined, { ref: false });
        if (channel.isContact(rank) || until.aborted) return new Promise<never>(() => {});
        for (const address of await latestAddresses(owner.client, member, until))
          channel.knock(rank, address);
      }
    };
    const met = this.until(operation, () => partners.every((rank) => channel.isContact(rank)), signal);
    const searches = partners.filter((rank) => rank < channel.rank).map(search);
    await Promise.race([met, ...searches]).finally(() => found.abort());
  }

  /** An allgather within a call, in which a member that is leaving takes part too. */
  async #confer<V>(operation: string, value: V): Promise<V[]> {
    const gives = [[everyone, encodeCopy(value, operation)] as const];
    return (await this.#collectives.run({ operation, kind: 'group', gives })).got.map(decode) as V[];
  }

  /** A member can end as soon as its own call has returned, hence the grace. */
  async #atLauncher<T>(operation: string, call: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const guarded = (broken: AbortSignal) =>
      unlessEnded(this.owner.client, this.members, operation, (ended) =>
        call(AbortSignal.any([broken, ended])),
      );
    return this.#committed(this.whileWhole(operation, delays.answerAfterDeath, guarded));
  }

  async #committed<T>(stage: Promise<T>): Promise<T> {
    this.#commitments++;
    try {
      return await stage;
    } finally {
      this.#commitments--;
    }
  }

  async #destructGroup(): Promise<void> {
    const { group } = this;
    if (!group) return;
    await this.#atLauncher('free', (signal) => group.destruct(signal)).catch((error: unknown) => {
      if (!isLoss(error)) throw error;
    });
  }
}
