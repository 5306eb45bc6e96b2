// What a communicator runs on: its members, their PMIx group if the host has groups, and its numbered calls.
import { hash } from 'node:crypto';
import { deserialize, serialize } from 'node:v8';
import type { Client } from '../client/client.js';
import type { Group } from '../client/group.js';
import { hasCode, PmixError } from '../core/errors.js';
import type { Proc } from '../core/proc.js';
import { show } from '../core/show.js';
import { circleOf, type Part } from './circle.js';
import { hasEnded, memberFailed, unlessEnded } from './endings.js';

const localCids = new Set<bigint>();

function takeLocalCid(): bigint {
  let cid = 0n;
  while (localCids.has(cid)) cid++;
  localCids.add(cid);
  return cid;
}

export const digest = (...facts: unknown[]): string =>
  hash('sha1', JSON.stringify(facts), 'base64url').slice(0, 16);

/** A group id that starts like `label`. Launchers list groups with commas between them. */
export const idOf = (label: string, ...facts: unknown[]): string =>
  `${label.slice(0, 64).replaceAll(/[^\w.:/-]/g, '_')}#${digest(label, ...facts)}`;

export function pack(value: unknown, operation: string): Uint8Array {
  try {
    return serialize(value);
  } catch (cause) {
    throw new TypeError(`${operation} takes what structuredClone can copy; got ${show(value)}`, { cause });
  }
}

export class Channel {
  /** By rank. */
  localCids: readonly bigint[] = [];
  /** The members that freed it while the others went on. */
  left: readonly Proc[] = [];
  group: Group | undefined;
  /** How many calls this process has made on it. */
  calls = 0;
  readonly #give: ReturnType<typeof circleOf>;
  readonly #stoppers = new Set<(reason: (operation: string) => Error) => void>();
  readonly #closed = new AbortController();
  readonly #disown: () => void;
  #localCid: bigint | undefined;
  #destructing: Promise<unknown> | undefined;

  constructor(
    readonly client: Client,
    readonly id: string,
    readonly members: readonly Proc[],
  ) {
    this.#give = circleOf(members);
    this.#disown = client.own(this);
  }

  /** Forms the group and exchanges local CIDs. */
  async open(operation: string): Promise<this> {
    const { client, id, members } = this;
    const directives = {
      PMIX_GROUP_ASSIGN_CONTEXT_ID: true,
      PMIX_GROUP_LOCAL_CID: (this.#localCid = takeLocalCid()),
      PMIX_GROUP_FINAL_MEMBERSHIP_ORDER: members,
    };
    try {
      this.group = await this.guard(operation, members, (signal) =>
        client.groupConstruct(id, members, directives, { signal }).catch((error: unknown) => {
          if (!hasCode(error, 'PMIX_ERR_NOT_SUPPORTED')) throw error;
          return undefined;
        }),
      );
      this.localCids = Object.freeze(await this.exchange(operation, 'open', this.#localCid));
      return this;
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Runs a PMIx collective until one of `members` ends or this is closed. */
  async guard<T>(
    operation: string,
    members: readonly Proc[],
    work: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    try {
      return await unlessEnded(
        () => this.client,
        members,
        operation,
        (signal) => work(AbortSignal.any([signal, this.#closed.signal])),
      );
    } catch (error) {
      this.client.checkOpen(operation);
      throw error;
    }
  }

  /** Gives `value` to all members, and returns theirs by rank. `kind` has to be the same on all. */
  async exchange<V>(operation: string, kind: string, value?: V): Promise<V[]> {
    const parts = await this.#call(operation, kind, pack(value, operation));
    if (this.left.length > 0) throw this.#whoLeft(operation);
    const odd = parts.findIndex((part) => part.kind !== kind);
    if (odd < 0) return parts.map((part) => deserialize(part.data) as V);
    const detail =
      `This call is ${show(kind)} here, but ${show(parts[odd]!.kind)} at rank ${odd}. ` +
      'All members have to make the same calls on a communicator, in the same order.';
    throw new PmixError('PMIX_ERR_BAD_PARAM', { operation, detail });
  }

  /** Takes leave of the members that can still be reached. */
  async free(): Promise<void> {
    try {
      if (this.left.length === 0) await this.#call('free', 'free', new Uint8Array());
      await this.#destructing;
    } catch (error) {
      if (!hasCode(error, 'PMIX_GROUP_MEMBER_FAILED', 'PMIX_GROUP_LEFT')) throw error;
    } finally {
      this.close();
    }
  }

  /** Ends it in this process alone. */
  close(): void {
    if (this.#closed.signal.aborted) return;
    const detail = 'The session was finalized while the call was under way.';
    this.#stop((operation) => new PmixError('PMIX_ERR_INIT', { operation, detail }));
    this.#closed.abort();
    this.#disown();
    if (!this.#destructing) this.group?.end();
    if (this.#localCid !== undefined) localCids.delete(this.#localCid);
  }

  #call(operation: string, kind: string, data: Uint8Array): Promise<Part[]> {
    this.client.checkOpen(operation);
    if (this.left.length > 0) throw this.#whoLeft(operation);
    const call = `${this.id} ${this.calls++}`;
    return new Promise((resolve, reject) => {
      const stop = (reason: (operation: string) => Error) => {
        withdraw();
        reject(reason(operation));
      };
      const complete = (byMember: ReadonlyMap<string, Part>) => {
        this.#stoppers.delete(stop);
        const parts = this.members.map((member) => byMember.get(String(member))!);
        this.#noteLeavers(parts);
        resolve(parts);
      };
      const fail = (error: unknown) => {
        this.#stoppers.delete(stop);
        const member = hasCode(error, 'PMIX_GROUP_MEMBER_FAILED') && this.members.find(hasEnded);
        reject(member ? memberFailed(member, operation, error.cause) : (error as Error));
      };
      const withdraw = this.#give({ call, kind, data }, { client: this.client, complete, fail });
      this.#stoppers.add(stop);
    });
  }

  /** This is the last call that all members make, and so the only time at which they can destruct the group. */
  #noteLeavers(parts: readonly Part[]): void {
    this.left = this.members.filter((_, rank) => parts[rank]!.kind === 'free');
    if (this.left.length === 0) return;
    this.#stop((operation) => this.#whoLeft(operation));
    const { group } = this;
    if (!group) return;
    this.#destructing = this.guard('free', this.members, (signal) => group.destruct({}, { signal }));
    this.#destructing.catch(() => group.end());
  }

  #stop(reason: (operation: string) => Error): void {
    for (const stop of this.#stoppers) stop(reason);
    this.#stoppers.clear();
  }

  #whoLeft(operation: string): PmixError {
    const detail = `The member ${String(this.left[0])} has left. shrink() gives a communicator of the members that remain.`;
    return new PmixError('PMIX_GROUP_LEFT', { operation, detail });
  }
}

const uses = new Map<string, number>();

/** The id for the next communicator of these members under this tag. Its members all count alike. */
export function nextId(label: string, tag: string, members: readonly Proc[]): string {
  const key = digest(tag, members.map(String));
  const count = (uses.get(key) ?? 0) + 1;
  uses.set(key, count);
  return idOf(label, key, count);
}
