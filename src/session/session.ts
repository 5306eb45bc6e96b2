import { checkKey } from '../base/checks.js';
import { Deadline, type CallOptions } from '../base/deadline.js';
import { show } from '../base/show.js';
import { native } from '../binding/addon.js';
import { Client, type InitOptions } from '../client/client.js';
import { participants } from '../client/members.js';
import type { ClientInitDirectives } from '../codec/call-directives.js';
import { waitFor } from '../runtime/waits.js';
import { Catalog, type ProcessSet } from './catalog.js';
import { Communicator } from './communicator.js';
import { Context } from './context.js';
import { definePset } from './define.js';
import { digest, nextId } from './ids.js';
import { Networks } from './network.js';
import { parentsOf } from './parents.js';
import { checkGroup, type ProcessGroup } from './process-group.js';
import { Watch, type ProcessSetWatch, type WatchOptions } from './watch.js';

/** One user's way to process sets and communicators. A process can have several, each on its own. */
export class Session implements AsyncDisposable {
  /** This session's own handle, for the rest of PMIx. It ends with the session. */
  readonly client: Client;
  readonly #catalog: Catalog;
  /** Communicators that are still forming although their caller has stopped waiting. */
  readonly #givenUp = new Map<string, Promise<Communicator>>();

  private constructor(client: Client) {
    this.client = client;
    this.#catalog = new Catalog(client);
  }

  /** Opens a session. It takes what `Client.init` takes, and waits for no other process. */
  static async init<Given extends string = never>(
    directives?: ClientInitDirectives<Given>,
    options?: InitOptions,
  ): Promise<Session> {
    const client = await Client.init(directives, options);
    try {
      await waitFor(client.runtime.deaths.listen(true), client.begin('init', [], options));
      return new Session(client);
    } catch (error) {
      await client.finalize();
      throw error;
    }
  }

  /** The process sets that exist now, by rising `index`. */
  async psets(options?: CallOptions): Promise<ProcessSet[]> {
    const deadline = this.client.begin('psets', [], options);
    return waitFor(this.#catalog.list(), deadline);
  }

  /** The process set with this name or index, as it is now. */
  async pset(nameOrIndex: string | number, options?: CallOptions): Promise<ProcessSet> {
    const name =
      typeof nameOrIndex === 'number' ? this.#catalog.nameAt(nameOrIndex) : checkKey(nameOrIndex, 'The name');
    if (name === undefined) throw new RangeError(`No set of this session has had the index ${nameOrIndex}`);
    const deadline = this.client.begin('pset', [], options, name);
    const set = await waitFor(this.#catalog.find(name), deadline);
    if (set) return set;
    const detail = `There is no process set ${show(name)}. psets() lists those that exist.`;
    throw deadline.error('PMIX_ERR_NOT_FOUND', detail);
  }

  /** The members of a process set. */
  async group(nameOrIndex: string | number, options?: CallOptions): Promise<ProcessGroup> {
    return (await this.pset(nameOrIndex, options)).group;
  }

  /**
   * Makes a process set of `group`, for all processes and until its members' jobs have ended. One process calls this,
   * which need not be a member. Others may too, with the same members.
   */
  definePset(name: string, group: ProcessGroup, options?: CallOptions): Promise<ProcessSet> {
    return definePset(this.client, this.#catalog, name, group, options);
  }

  /** Reports each set that exists as added, and from then on each that comes or goes. */
  watch(options?: WatchOptions): ProcessSetWatch {
    return new Watch(this.client, this.#catalog, options);
  }

  /** The process set with this name, once it exists. */
  async waitForPset(name: string, options?: WatchOptions): Promise<ProcessSet> {
    checkKey(name, 'The name');
    const deadline = new Deadline('waitForPset', undefined, name);
    const search = async (watch: ProcessSetWatch) => {
      for await (const { set } of watch) if (set.name === name) return set;
      throw deadline.error('PMIX_ERR_INIT');
    };
    return waitFor(search(this.watch(options)), deadline);
  }

  /**
   * Makes a communicator. All members of `group` call this with the same group and tag. The tag tells apart
   * communicators of the same members that are being made at the same time.
   */
  async communicator(group: ProcessGroup, tag: string, options?: CallOptions): Promise<Communicator> {
    const operation = 'communicator';
    const { members } = checkGroup(group, operation);
    const deadline = this.client.begin(operation, [], options, checkKey(tag, 'The tag'));
    if (!group.has(this.client.self)) {
      const detail = `Only members make a communicator, and ${String(this.client.self)} is not in the group.`;
      throw deadline.error('PMIX_ERR_BAD_PARAM', detail);
    }
    participants(this.client, members, operation);
    const key = digest(tag, members.map(String));
    const form = async (id: string) => {
      const owner = await this.client.runtime.part(Networks).openFor(this.client, operation);
      const context = new Context(owner, id, { members, addresses: [], isForeign: false });
      return new Communicator(await context.open(operation), tag);
    };
    const forming = this.#givenUp.get(key) ?? form(nextId(tag, members));
    this.#givenUp.delete(key);
    try {
      return await waitFor(forming, deadline);
    } catch (error) {
      if (deadline.signal?.aborted) this.#givenUp.set(key, forming);
      throw error;
    }
  }

  /**
   * Joins the communicator whose `spawn` started this job; undefined if none did. All processes of the job
   * call it, once.
   */
  async parent(options?: CallOptions): Promise<Communicator | undefined> {
    const deadline = this.client.begin('parent', [], options);
    const parents = await waitFor(parentsOf(this.client), deadline);
    if (parents === undefined) return undefined;
    // The process counts, since its parents meet it once whatever its threads and inits.
    const calls = native.count('parent', 1);
    try {
      if (calls > 1)
        throw deadline.error(
          'PMIX_ERR_EXISTS',
          'This process has already joined its parents. Keep that communicator, or dup() it.',
        );
      const world = await this.communicator(await this.group('mpi://WORLD', options), parents.port, options);
      const joined = await world.usedFor(() => world.joinParents(parents, options));
      await world.free(options);
      return joined;
    } catch (error) {
      native.count('parent', -1);
      throw error;
    }
  }

  /**
   * Closes the session without waiting for any other process. Its communicators end in this process, and
   * their calls under way reject. Calling it again does nothing more.
   */
  finalize(options?: CallOptions): Promise<void> {
    return this.client.finalize(options);
  }

  /** The same as `finalize`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.finalize();
  }
}
