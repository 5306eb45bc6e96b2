import { randomUUID } from 'node:crypto';
import { checkKey, checkList } from '../base/checks.js';
import type { CallOptions } from '../base/deadline.js';
import { hasCode, PmixError, unlessFinalized } from '../base/errors.js';
import { Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import type { App } from '../codec/apps.js';
import type { DirectiveObject } from '../codec/attributes.js';
import { withDefaults } from '../codec/directives.js';
import { waitFor } from '../runtime/waits.js';
import { Context, idOf, nextId } from './context.js';
import { meet, parentVariables } from './join.js';
import { checkRank, ProcessGroup } from './process-group.js';

/** What a collective with a root takes last. */
export interface RootOptions extends CallOptions {
  /** The rank whose arguments count. The default is 0. */
  root?: number | undefined;
}

type Launch = { nspace: string; port: string } | { status: number; message: string };

function checkInteger(value: unknown, what: string): number {
  if (Number.isSafeInteger(value)) return value as number;
  throw new TypeError(`${what} takes a whole number; got ${show(value)}`);
}

/**
 * Processes that make collective calls together. This is a control plane over PMIx, for names, addresses and
 * decisions. It is not a message-passing library.
 */
export class Communicator implements AsyncDisposable {
  /** The same on all members. Under a launcher, it names this communicator's group and process set. */
  readonly id: string;
  /** The tag or port that it, or the communicator that it comes from, was made with. */
  readonly tag: string;
  /** The members, by rank. */
  readonly group: ProcessGroup;
  /** This process's rank. */
  readonly rank: number;
  /** How many members it has. */
  readonly size: number;
  /** Its group's context id, the same on all members; undefined where there is no group, as without a launcher. */
  readonly contextId: bigint | undefined;
  /** By rank, the number under which each member knows it: the lowest that was free in that process. */
  readonly localCids: readonly bigint[];
  /** The members on the other side of an `accept`, `connect` or `spawn`; otherwise empty. */
  readonly remote: ProcessGroup;
  readonly #context: Context;
  /** Stays the same through `shrink`, so that members that saw failures at different times still meet. */
  readonly #lineage: string;
  #freeing: Promise<void> | undefined;

  /** @internal */
  constructor(context: Context, tag: string, remote = new ProcessGroup(), lineage = context.id) {
    this.#context = context;
    this.#lineage = lineage;
    this.id = context.id;
    this.tag = tag;
    this.group = new ProcessGroup(context.members);
    this.rank = this.group.rankOf(context.handles.client.self)!;
    this.size = this.group.size;
    this.contextId = context.group?.contextId;
    this.localCids = context.localCids;
    this.remote = remote.intersection(this.group);
  }

  /** Waits until all members have called. */
  async barrier(options?: CallOptions): Promise<void> {
    await this.#run('barrier', options, (context) => context.exchange('barrier', 'barrier'));
  }

  /** Gives `value` to every member, and returns theirs by rank. Values are copied as `structuredClone` does. */
  async allgather<V>(value: V, options?: CallOptions): Promise<V[]> {
    return this.#run('allgather', options, (context) => context.exchange('allgather', 'allgather', value));
  }

  /** Returns the root's `value` on every member. That of the others is ignored. */
  async broadcast<V>(value: V | undefined, options?: RootOptions): Promise<V> {
    return this.#run('broadcast', options, async (context) => {
      const root = checkRank(options?.root ?? 0, this.size, 'The option root');
      const mine = root === this.rank ? value : undefined;
      return (await context.exchange('broadcast', `broadcast from ${root}`, mine))[root] as V;
    });
  }

  /** A new communicator with the same members. */
  async dup(options?: CallOptions): Promise<Communicator> {
    return this.#run('dup', options, async (context) => {
      const id = idOf(this.tag, this.id, context.calls);
      await context.exchange('dup', 'dup');
      return this.#derive('dup', id, context.members);
    });
  }

  /** A communicator for each `color`, ordered by `key` and then by rank. A member with no color gets none. */
  split(color: number, key?: number, options?: CallOptions): Promise<Communicator>;
  split(color: number | undefined, key?: number, options?: CallOptions): Promise<Communicator | undefined>;
  async split(color: number | undefined, key = 0, options?: CallOptions): Promise<Communicator | undefined> {
    if (color !== undefined) checkInteger(color, 'The color');
    checkInteger(key, 'The key');
    return this.#run('split', options, async (context) => {
      const id = idOf(this.tag, this.id, context.calls, color);
      const all = await context.exchange('split', 'split', { color, key, rank: this.rank });
      if (color === undefined) return undefined;
      const chosen = all.filter((other) => other.color === color).sort((a, b) => a.key - b.key);
      return this.#derive('split', id, this.group.include(chosen.map(({ rank }) => rank)).members);
    });
  }

  /** A communicator of the members that have neither ended nor left, in the same order. All of those call it. */
  async shrink(options?: CallOptions): Promise<Communicator> {
    return this.#run('shrink', options, async (context) => {
      await context.exchange('shrink', 'shrink').catch((error: unknown) => {
        if (!hasCode(error, 'PMIX_GROUP_MEMBER_FAILED', 'PMIX_GROUP_LEFT')) throw error;
      });
      const stayed = this.group.difference(new ProcessGroup(context.left)).members;
      const { deaths } = context.handles.client.runtime;
      for (;;) {
        const members = stayed.filter((member) => !deaths.has(member));
        try {
          const id = nextId(this.tag, this.#lineage, members);
          return await this.#derive('shrink', id, members, this.#lineage);
        } catch (error) {
          if (!hasCode(error, 'PMIX_GROUP_MEMBER_FAILED') || !members.some(deaths.has)) throw error;
        }
      }
    });
  }

  /** Waits for another communicator to `connect` to `port`. The result has this one's members first. */
  async accept(port: string, options?: CallOptions): Promise<Communicator> {
    return this.meet('accept', port, [], options);
  }

  /** Waits for another communicator to `accept` on `port`. The result has this one's members last. */
  async connect(port: string, options?: CallOptions): Promise<Communicator> {
    return this.meet('connect', port, [], options);
  }

  /** Starts a job and joins it, with this communicator's members first. The job calls `session.parent()`. */
  async spawn(
    apps: readonly App[],
    directives?: DirectiveObject,
    options?: RootOptions,
  ): Promise<Communicator> {
    return this.#run('spawn', options, async (context) => {
      const root = checkRank(options?.root ?? 0, this.size, 'The option root');
      const [kind, outcome] = [`spawn from ${root}`, idOf(this.tag, this.id, context.calls)];
      await context.exchange('spawn', kind);
      let failure: unknown;
      const mine =
        this.rank === root
          ? await this.#launch(apps, directives).catch((error: unknown): Launch => {
              failure = error;
              return { status: error instanceof PmixError ? error.status : -1, message: String(error) };
            })
          : undefined;
      // A context of its own, because the caller may have made more calls on this one meanwhile.
      const aside = new Context(context.handles, outcome, context.members);
      const launch = (await aside.exchange('spawn', kind, mine).finally(() => aside.close()))[root]!;
      if ('port' in launch) {
        return this.#join('accept', launch.port, 'spawn', [new Proc(launch.nspace)], options?.signal);
      }
      const detail = `Rank ${root} could not start the job: ${launch.message}`;
      throw failure instanceof Error ? failure : new PmixError(launch.status, { operation: 'spawn', detail });
    });
  }

  /**
   * Ends this process's membership, and resolves when every other member has made its next call. If that call
   * is not `free` too, this member has left: the call rejects with `PMIX_GROUP_LEFT`, unless it is `shrink`.
   */
  async free(options?: CallOptions): Promise<void> {
    const deadline = this.#context.handles.client.begin('free', [], options, this.id);
    await waitFor((this.#freeing ??= this.#context.free()), deadline);
  }

  /** Frees it, unless its session has been finalized. */
  async [Symbol.asyncDispose](): Promise<void> {
    await this.free().catch(unlessFinalized);
  }

  #run<T>(operation: string, options: CallOptions | undefined, work: (context: Context) => Promise<T>) {
    const deadline = this.#context.handles.client.begin(operation, [], options, this.id);
    if (!this.#freeing) return waitFor(work(this.#context), deadline);
    const detail = `The communicator ${show(this.id)} has been freed.`;
    throw deadline.error('PMIX_ERR_NOT_FOUND', detail);
  }

  async #derive(operation: string, id: string, members: readonly Proc[], lineage?: string) {
    const context = await new Context(this.#context.handles, id, members).open(operation);
    return new Communicator(context, this.tag, this.remote, lineage);
  }

  /** @internal Runs `work` on a communicator that only serves it, and ends that in this process if it fails. */
  async usedFor<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      this.#context.close();
      throw error;
    }
  }

  /** @internal Gives up if one of the `awaited` ends. */
  meet(
    side: 'accept' | 'connect',
    port: string,
    awaited: readonly Proc[],
    options?: CallOptions,
  ): Promise<Communicator> {
    checkKey(port, 'The port');
    return this.#run(side, options, async (context) => {
      await context.exchange(side, `${side} ${port}`);
      return this.#join(side, port, side, awaited, options?.signal);
    });
  }

  async #join(
    side: 'accept' | 'connect',
    port: string,
    operation: string,
    awaited: readonly Proc[],
    signal: AbortSignal | undefined,
  ): Promise<Communicator> {
    const sides = await meet(this.#context, side, port, operation, awaited, signal);
    const members = [...sides.accept, ...sides.connect];
    const context = new Context(this.#context.handles, nextId(port, port, members), members);
    const remote = new ProcessGroup(side === 'accept' ? sides.connect : sides.accept);
    return new Communicator(await context.open(operation), port, remote);
  }

  async #launch(apps: readonly App[], directives: DirectiveObject | undefined): Promise<Launch> {
    const { client } = this.#context.handles;
    const port = `spawn-${randomUUID()}`;
    const told = (checkList(apps, 'spawn', 'apps such as { command, args, count }') as App[]).map((app) => ({
      ...app,
      env: { ...app?.env, ...parentVariables(client.self, port) },
    }));
    // Without these, launchers end the parents when the new job fails, or do not tell them.
    const apart = { PMIX_NOTIFY_COMPLETION: true, PMIX_SPAWN_CHILD_SEP: true };
    const { nspace } = await client.spawn(told, withDefaults(apart, directives));
    return { nspace, port };
  }
}
