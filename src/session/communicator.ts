import { resolve } from 'node:path';
import { checkFields, checkKey, checkNspace, checkText, checkWhole } from '../base/checks.js';
import type { CallOptions, Deadline } from '../base/deadline.js';
import { unlessFinalized } from '../base/errors.js';
import type { Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import type { App } from '../codec/apps.js';
import type { SpawnObject } from '../codec/call-directives.js';
import { Computing, type RootOptions } from './computing.js';
import { Context, refuseContext } from './context.js';
import { idOf } from './ids.js';
import { byBootstrap, fromRoot, meet, type Meeting } from './join.js';
import { acceptThrough, connectThrough } from './meeting-file.js';
import { awaitChildren, callParents, spawnChildren, type Parents } from './parents.js';
import { ProcessGroup } from './process-group.js';
import { agree, shrink } from './recovery.js';

/** What `join` takes last. */
export interface JoinOptions extends CallOptions {
  /** How many communicators take part. */
  leaders: number;
}

/** What a communicator's `spawn` takes last. */
export interface SpawnOptions extends RootOptions {
  /** Lets the new job go on when one of its processes fails. The same as the directive `PMIX_JOB_RECOVERABLE`. */
  recoverable?: boolean | undefined;
}

/** A port's name under a common launcher, or a file that the first ranks of both sides can reach. */
export type MeetingPlace = string | { readonly file: string };

function checkInteger(value: unknown, what: string): number {
  if (Number.isSafeInteger(value)) return value as number;
  throw new TypeError(`${what} takes a whole number; got ${show(value)}`);
}

/** Processes that send each other messages and make collective calls together. */
export class Communicator extends Computing implements AsyncDisposable {
  /** The same on all members. Under a launcher, it names this communicator's group and process set. */
  readonly id: string;
  /** The tag, port or file that it, or the communicator that it comes from, was made with. */
  readonly tag: string;
  /** The members, by rank. */
  readonly group: ProcessGroup;
  /** Its group's context id, the same on all members; undefined where there is no group, as without a launcher. */
  readonly contextId: bigint | undefined;
  /** By rank, the number under which each member knows it: the lowest that was free in that process. */
  readonly localCids: readonly bigint[];
  /** The members on the other sides of an `accept`, `connect`, `join` or `spawn`; otherwise empty. */
  readonly remote: ProcessGroup;

  /** @internal */
  constructor(context: Context, tag: string, remote = new ProcessGroup()) {
    super(context);
    this.id = context.id;
    this.tag = tag;
    this.group = new ProcessGroup(context.members);
    this.contextId = context.group?.contextId;
    this.localCids = context.localCids;
    this.remote = remote.intersection(this.group);
  }

  /** What carries this process's messages to the other members: UCX, Node's sockets, or each for some. */
  get transport(): 'ucx' | 'tcp' | 'mixed' {
    const { channel, owner } = this.context;
    const peers = channel.addresses.filter((_, rank) => rank !== this.rank || this.size === 1);
    const [first, second] = new Set(peers.map((peer) => owner.endpoint.transportTo(peer)));
    return second ? 'mixed' : first!;
  }

  /** Whether every member that is still there gave true. All survivors get the same answer, even while members die. */
  async agree(flag: boolean, options?: CallOptions): Promise<boolean> {
    const deadline = this.begin('agree', options);
    if (typeof flag !== 'boolean') throw new TypeError(`agree takes a boolean; got ${show(flag)}`);
    return this.outlast(
      this.context.turns.run(() => agree(this.context, flag)),
      deadline,
    );
  }

  /** A new communicator with the same members. */
  async dup(options?: CallOptions): Promise<Communicator> {
    const deadline = this.begin('dup', options);
    const duplicate = async () => {
      const { id } = await this.#prepare(deadline, 'dup');
      return this.#derived(await new Context(this.context.owner, id, this.context.membership()).open('dup'));
    };
    return this.outlast(duplicate(), deadline);
  }

  /** A communicator for each `color`, ordered by `key` and then by rank. A member with no color gets none. */
  split(color: number, key?: number, options?: CallOptions): Promise<Communicator>;
  split(color: number | undefined, key?: number, options?: CallOptions): Promise<Communicator | undefined>;
  async split(color: number | undefined, key = 0, options?: CallOptions): Promise<Communicator | undefined> {
    if (color !== undefined) checkInteger(color, 'The color');
    checkInteger(key, 'The key');
    const deadline = this.begin('split', options);
    const divide = async () => {
      const { id, all } = await this.#prepare(deadline, 'split', { color, key, rank: this.rank }, color);
      if (color === undefined) return undefined;
      const chosen = all.filter((other) => other!.color === color).sort((a, b) => a!.key - b!.key);
      const membership = this.context.membership(chosen.map((other) => other!.rank));
      return this.#derived(await new Context(this.context.owner, id, membership).open('split'));
    };
    return this.outlast(divide(), deadline);
  }

  /** A communicator of the members that have neither ended nor left, in the same order. All of those call it. */
  async shrink(options?: CallOptions): Promise<Communicator> {
    const deadline = this.begin('shrink', options);
    return this.#derived(
      await this.outlast(
        this.context.turns.run(() => shrink(this.context, this.tag)),
        deadline,
      ),
    );
  }

  /** Waits for another communicator to `connect` at the same place. The result has this one's members first. */
  async accept(place: MeetingPlace, options?: CallOptions): Promise<Communicator> {
    return this.meet('accept', place, [], options);
  }

  /** Waits for another communicator to `accept` at the same place. The result has this one's members last. */
  async connect(place: MeetingPlace, options?: CallOptions): Promise<Communicator> {
    return this.meet('connect', place, [], options);
  }

  /** The bootstrap method: each communicator's rank 0 leads, and all get one communicator, side after side. */
  async join(name: string, options: JoinOptions): Promise<Communicator> {
    const deadline = this.begin('join', options);
    checkNspace(name, 'The name');
    checkFields(options, ['leaders', 'signal'], 'The second argument of join');
    const leaders = checkWhole(options.leaders, 'The option leaders', 1);
    const findLeaders = byBootstrap(idOf(name, 'join'), leaders, 'join');
    return this.#meet(deadline, `join ${name} of ${leaders}`, async () => ({
      role: 'join',
      tag: name,
      findLeaders,
    }));
  }

  /** Starts a job and joins it, with this communicator's members first. The job calls `session.parent()`. */
  async spawn<Given extends string = never>(
    apps: readonly App[],
    directives?: SpawnObject<Given>,
    options?: SpawnOptions,
  ): Promise<Communicator> {
    const [deadline, root] = [this.begin('spawn', options), this.rootOf(options)];
    return this.#meet(deadline, `spawn from ${root}`, async (side) => {
      const port = idOf('spawn', side.id);
      const launch = () => spawnChildren(side, port, apps, directives, options?.recoverable);
      const job = await fromRoot(side, 'spawn', root, launch).catch((error: unknown) => {
        // The job may be running all the same.
        refuseContext(side.owner, port, error);
        throw error;
      });
      return { role: 'accept', tag: port, findLeaders: awaitChildren(port, job) };
    });
  }

  /**
   * Ends this process's membership, and resolves when every other member has made its next collective call. If that
   * is not `free` too, this member has left: the call rejects with `PMIX_GROUP_LEFT`, unless it is `shrink` or `agree`.
   */
  async free(options?: CallOptions): Promise<void> {
    const { context } = this;
    const deadline = context.owner.client.begin('free', [], options, this.id);
    await this.outlast((this.freeing ??= context.turns.run(() => context.free())), deadline);
  }

  /** Frees it, unless its session has been finalized. */
  async [Symbol.asyncDispose](): Promise<void> {
    await this.free().catch(unlessFinalized);
  }

  /** @internal Runs `work` on a communicator that only serves it, and ends that in this process if it fails. */
  async usedFor<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      this.context.close();
      throw error;
    }
  }

  /** @internal Gives up if one of the `awaited` ends. */
  meet(role: 'accept' | 'connect', place: MeetingPlace, awaited: readonly Proc[], options?: CallOptions) {
    const deadline = this.begin(role, options);
    if (typeof place !== 'object') {
      const findLeaders = byBootstrap(idOf(checkKey(place, 'The port'), 'port'), 2, role, awaited);
      return this.#meet(deadline, `${role} ${place}`, async () => ({ role, tag: place, findLeaders }));
    }
    checkFields(place, ['file'], role);
    const tag = checkText(place.file, 'The file');
    if (tag === '') throw new TypeError('The file cannot be empty');
    const findLeaders = (role === 'accept' ? acceptThrough : connectThrough)(resolve(tag));
    return this.#meet(deadline, `${role} through a file`, async () => ({ role, tag, findLeaders }));
  }

  /** @internal */
  joinParents(parents: Parents, options?: CallOptions): Promise<Communicator> {
    const meeting = { role: 'connect', tag: parents.port, findLeaders: callParents(parents) } as const;
    return this.#meet(this.begin('parent', options), 'parent', async () => meeting);
  }

  #derived(context: Context): Communicator {
    return new Communicator(context, this.tag, this.remote);
  }

  /** The collective with which a call that makes another context begins. `variant` tells apart several such. */
  #prepare<V>({ operation }: Deadline, kind: string, value?: V, variant?: number) {
    const { context } = this;
    return context.turns.run(async () => {
      const id = idOf(this.tag, this.id, context.channel.begun, variant);
      try {
        return { id, all: await context.allgather(operation, kind, value) };
      } catch (error) {
        if (context.channel.obstacle(operation)) refuseContext(context.owner, id, error);
        throw error;
      }
    });
  }

  /** On a context of its own, because the wait can be long and the caller may make more calls on this one. */
  #meet(
    deadline: Deadline,
    kind: string,
    arrange: (side: Context) => Promise<Pick<Meeting, 'role' | 'tag' | 'findLeaders'>>,
  ): Promise<Communicator> {
    const { operation, signal } = deadline;
    const join = async () => {
      const { id } = await this.#prepare(deadline, kind);
      const side = new Context(this.context.owner, id, this.context.membership());
      try {
        // After this, the news of a failure reaches a root that is waiting for something else.
        await side.collect({ operation, kind: 'begin' });
        const meeting = { ...(await arrange(side)), operation, signal };
        const joined = await meet(side, meeting);
        return new Communicator(joined, meeting.tag, new ProcessGroup(joined.members).difference(this.group));
      } finally {
        side.close();
      }
    };
    return this.outlast(join(), deadline);
  }
}
