// What a communicator runs on: its members, their PMIx group if the host has groups, and its numbered calls.
import { hash } from 'node:crypto';
import { deserialize, serialize } from 'node:v8';
import { hasCode, PmixError } from '../base/errors.js';
import type { Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import { native } from '../binding/addon.js';
import type { Group } from '../client/group.js';
import { memberFailed, unlessEnded } from './endings.js';
import { RoundsByMembers, type Part } from './rounds.js';
import type { Handles } from './shared.js';

class LocalCids {
  readonly taken = new Set<bigint>();

  take(): bigint {
    let cid = 0n;
    while (this.taken.has(cid)) cid++;
    this.taken.add(cid);
    return cid;
  }
}

export const digest = (...facts: unknown[]): string =>
  hash('sha1', JSON.stringify(facts), 'base64url').slice(0, 16);

/** A group id that starts like `label`. Launchers list groups with commas between them. */
export const idOf = (label: string, ...facts: unknown[]): string =>
  `${label.slice(0, 64).replaceAll(/[^\w.:/-]/g, '_')}#${digest(label, ...facts)}`;

function pack(value: unknown, operation: string): Uint8Array {
  try {
    return serialize(value);
  } catch (cause) {
    throw new TypeError(`${operation} takes what structuredClone can copy; got ${show(value)}`, { cause });
  }
}

export class Context {
  /** By rank. */
  localCids: readonly bigint[] = [];
  /** The members that freed it while the others went on. */
  left: readonly Proc[] = [];
  group: Group | undefined;
  /** How many calls this process has made on it. */
  calls = 0;
  readonly #give: ReturnType<RoundsByMembers['among']>;
  readonly #underWay = new Set<{ operation: string; reject: (error: Error) => void; forget: () => void }>();
  readonly #closing = new AbortController();
  readonly #disown: () => void;
  #localCid: bigint | undefined;

  constructor(
    readonly handles: Handles,
    readonly id: string,
    readonly members: readonly Proc[],
  ) {
    this.#give = handles.client.runtime.part(RoundsByMembers).among(members);
    this.#disown = handles.client.own(this);
  }

  /** Aborts when it is closed. */
  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  /** Exchanges local CIDs and forms the group. */
  async open(operation: string): Promise<this> {
    const cid = (this.#localCid = this.handles.client.runtime.part(LocalCids).take());
    try {
      const parts = await this.#call(operation, 'open', serialize(cid), () =>
        this.#construct(operation, cid),
      );
      this.localCids = Object.freeze(parts.map((part) => deserialize(part.data) as bigint));
      return this;
    } catch (error) {
      this.close();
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

  /** Takes leave of the members, unless one has ended or left. */
  async free(): Promise<void> {
    try {
      await this.#call('free', 'free', new Uint8Array());
    } catch (error) {
      if (!hasCode(error, 'PMIX_GROUP_MEMBER_FAILED', 'PMIX_GROUP_LEFT')) throw error;
    } finally {
      this.close();
    }
  }

  /** Ends it in this process alone. */
  close(): void {
    if (this.closed.aborted) return;
    const detail = 'The session was finalized while the call was under way.';
    this.#closing.abort(new PmixError('PMIX_ERR_INIT', { detail }));
    for (const { operation, reject } of this.#underWay) {
      reject(new PmixError('PMIX_ERR_INIT', { operation, detail }));
    }
    this.#disown();
    if (this.#localCid !== undefined)
      this.handles.client.runtime.part(LocalCids).taken.delete(this.#localCid);
    this.#dropGroup();
  }

  /** The others may yet complete a call that this process has begun, and then need it for the group's end. */
  #dropGroup(): void {
    if (this.closed.aborted && this.#underWay.size === 0) this.group?.end();
  }

  #call(operation: string, kind: string, data: Uint8Array, then?: () => Promise<void>): Promise<Part[]> {
    this.handles.client.checkOpen(operation);
    if (this.left.length > 0) throw this.#whoLeft(operation);
    return new Promise((resolve, reject) => {
      const settled = () => {
        this.#underWay.delete(entry);
        this.#dropGroup();
      };
      const complete = async (byMember: ReadonlyMap<string, Part>) => {
        const parts = this.members.map((member) => byMember.get(String(member))!);
        this.left = this.members.filter((_, rank) => parts[rank]!.kind === 'free');
        const rest = this.left.length > 0 ? this.#dissolve(entry) : then?.();
        await Promise.resolve(rest).then(() => resolve(parts), reject);
        settled();
      };
      const fail = (error: unknown) => {
        const member =
          hasCode(error, 'PMIX_GROUP_MEMBER_FAILED') &&
          this.members.find(this.handles.client.runtime.deaths.has);
        reject(member ? memberFailed(member, operation, error.cause) : (error as Error));
        settled();
      };
      const waiter = { client: this.handles.shared, isWanted: () => !this.closed.aborted, complete, fail };
      const forget = this.#give({ call: `${this.id} ${this.calls++}`, kind, data }, waiter);
      const entry = { operation, reject, forget };
      this.#underWay.add(entry);
    });
  }

  async #construct(operation: string, cid: bigint): Promise<void> {
    if (this.handles.client.runtime.isAlone) return;
    const { handles, id, members } = this;
    const directives = {
      PMIX_GROUP_ASSIGN_CONTEXT_ID: true,
      PMIX_GROUP_LOCAL_CID: cid,
      PMIX_GROUP_FINAL_MEMBERSHIP_ORDER: members,
    };
    try {
      this.group = await unlessEnded(handles.shared, members, operation, (signal) =>
        handles.shared.groupConstruct(id, members, directives, { signal }),
      );
    } catch (error) {
      if (!hasCode(error, 'PMIX_ERR_NOT_SUPPORTED')) throw error;
    }
  }

  /** `last` is the last call that all members make, and so the only time at which they can destruct the group. */
  async #dissolve(last: unknown): Promise<void> {
    for (const entry of this.#underWay) {
      if (entry === last) continue;
      this.#underWay.delete(entry);
      entry.forget();
      entry.reject(this.#whoLeft(entry.operation));
    }
    const { group, handles, members } = this;
    if (!group) return;
    await unlessEnded(handles.shared, members, 'free', (signal) => group.destruct({}, { signal }));
  }

  #whoLeft(operation: string): PmixError {
    const detail = `The member ${String(this.left[0])} has left. shrink() gives a communicator of the members that remain.`;
    return new PmixError('PMIX_GROUP_LEFT', { operation, detail });
  }
}

/** The id for the next communicator of these members under this tag. Its members all count alike, through all their inits. */
export function nextId(label: string, tag: string, members: readonly Proc[]): string {
  const key = digest(tag, members.map(String));
  return idOf(label, key, native.count(`communicators ${key}`, 1));
}
