import type { CallOptions } from '../base/deadline.js';
import { PmixError } from '../base/errors.js';
import { scopes } from '../base/generated/constants.js';
import { encodeProc, encodeProcs, Proc, type ProcLike } from '../base/proc.js';
import { show } from '../base/show.js';
import { checkOwnKey, checkText } from '../base/text.js';
import type { WireProc } from '../binding/addon.js';
import { loadLibrary } from '../binding/loader.js';
import type { Directives } from '../codec/attributes.js';
import { checkCarried } from '../codec/carried-types.js';
import { decodeValue } from '../codec/decode.js';
import { waitOf } from '../codec/directives.js';
import { encodeDirectives, Encoder } from '../codec/encode.js';
import { encodeNamed } from '../codec/scalars.js';
import { Typed, type Input, type InputOfType } from '../codec/values.js';
import { chooseStore } from '../compat/get.js';
import { forAbort } from '../compat/services.js';
import { encodeWanted, readOne, valueOrThrow, type Wanted } from '../role/get.js';
import { Requester } from '../role/requester.js';
import { call, waitFor } from '../runtime/calls.js';
import { translateProcs } from '../runtime/groups.js';
import { afterPuts, commit, replace, wasReplaced } from '../runtime/puts.js';
import { acquireRole, releaseRole, watchConnection } from '../runtime/runtime.js';
import { checkedAllgather, circleOfJob, type Circle, type Gathered } from './allgather.js';
import { changeConnection } from './connect.js';
import { constructGroup } from './construct.js';
import { fence, partyOf, type Party } from './fence.js';
import type { Group } from './group.js';
import { decline, invite, join } from './invite.js';
import { learnSlurmStep } from './slurm-fence.js';
import { becomeSingleton, explainInit, missingLauncher } from './startup.js';

/** Who may read a value that is put, such as `'PMIX_LOCAL'` for the processes on this node. */
export type Scope = InputOfType<'scope'>;

/** What `Client.init` takes last. */
export interface InitOptions extends CallOptions {
  /** Runs as a job of one when no launcher started this process, instead of failing. */
  singleton?: boolean | undefined;
}

async function jobSize(job: Proc): Promise<number> {
  const wanted = encodeWanted(job, 'PMIX_JOB_SIZE');
  return decodeValue(valueOrThrow(await readOne(wanted, []), wanted, 'init'), wanted.attribute) as number;
}

/** A process of a parallel job, connected to the launcher that started it. */
export class Client extends Requester {
  /** All processes of this job, as a wildcard. */
  readonly job: Proc;
  /** How many processes this job has. */
  readonly size: number;
  #circle: Circle | undefined;
  #wholeJob: Party | undefined;
  #ranks: readonly Proc[] | undefined;
  #peers: readonly Proc[] | undefined;

  private constructor(self: Proc, size: number) {
    super(self);
    this.job = new Proc(self.nspace);
    this.size = size;
  }

  /** Connects to the launcher. Each call gives a handle of its own, and all share one connection. */
  static async init(directives?: Directives, options?: InitOptions): Promise<Client> {
    const info = encodeDirectives(directives);
    const wait = waitOf('init', info, options);
    const missing = missingLauncher();
    if (missing && options?.singleton !== true) {
      throw new PmixError('PMIX_ERR_UNREACH', { operation: 'init', detail: missing });
    }
    loadLibrary();
    chooseStore();
    const self = await acquireRole('client', [info, Boolean(missing)], wait, explainInit);
    if (missing) {
      becomeSingleton();
      return new Client(self, 1);
    }
    try {
      const [size] = await waitFor(Promise.all([jobSize(new Proc(self.nspace)), watchConnection()]), wait);
      await waitFor(learnSlurmStep(self, size), wait);
      return new Client(self, size);
    } catch (error) {
      await releaseRole({ operation: 'init' }).catch(() => {});
      throw error;
    }
  }

  /** The other processes of this job, by rank. */
  get peers(): readonly Proc[] {
    return (this.#peers ??= Object.freeze(this.#everyRank().filter(({ rank }) => rank !== this.self.rank)));
  }

  /** Stores a copy of `value` under a key of your own. Others can read it after `commit`. */
  put(key: string, value: Input, scope: Scope = 'PMIX_GLOBAL'): void {
    this.checkOpen('put');
    checkOwnKey(key);
    const number = encodeNamed('scope', scope, 'The scope');
    if (number < scopes.PMIX_LOCAL || number > scopes.PMIX_INTERNAL) {
      throw new RangeError(
        `The scope is PMIX_LOCAL, PMIX_REMOTE, PMIX_GLOBAL or PMIX_INTERNAL; got ${show(scope)}`,
      );
    }
    const what = `The value of '${key}'`;
    if (value instanceof Typed) checkCarried(value.type, what);
    replace(number, key, new Encoder({ copyBytes: false }).value(value, what));
  }

  /** Hands what has been put to the launcher. */
  async commit(options?: CallOptions): Promise<void> {
    const wait = this.begin('commit', [], options);
    await waitFor(commit('commit'), wait);
  }

  /** Waits until all of `procs`, by default this job, have called. `PMIX_COLLECT_DATA` also spreads their data. */
  async fence(
    procs?: readonly ProcLike[] | null,
    directives?: Directives,
    options?: CallOptions,
  ): Promise<void> {
    const party =
      procs === null || procs === undefined
        ? (this.#wholeJob ??= partyOf([encodeProc(this.job)]))
        : partyOf(this.participants(procs, 'fence'));
    const info = encodeDirectives(directives);
    await fence(party, info, this.begin('fence', info, options));
  }

  /** Gives `value` to every process of this job, and returns theirs by rank. `key` names the exchange. */
  async allgather<V extends Input>(
    key: string,
    value: V,
    directives?: Directives,
    options?: CallOptions,
  ): Promise<Gathered<V>[]> {
    this.checkOpen('allgather');
    this.#circle ??= circleOfJob(this, this.#everyRank());
    return checkedAllgather(this, this.#circle, [key, value, directives, options]);
  }

  /**
   * Forms a group. In the collective method all members give the same `procs`. In the bootstrap method each
   * leader gives `[self]` and `PMIX_GROUP_BOOTSTRAP`, and each member that a leader adds gives `null`.
   */
  async groupConstruct(
    id: string,
    procs: readonly ProcLike[] | null,
    directives?: Directives,
    options?: CallOptions,
  ): Promise<Group> {
    return constructGroup(this, id, procs, directives, options);
  }

  /** Invites `procs`, who get the event `PMIX_GROUP_INVITED`, and forms a group of them and this process. */
  async groupInvite(
    id: string,
    procs: readonly ProcLike[],
    directives?: Directives,
    options?: CallOptions,
  ): Promise<Group> {
    const info = encodeDirectives(directives);
    return invite(this, id, procs, info, this.begin('groupInvite', info, options, id));
  }

  /** Accepts the invitation of `leader`, and resolves once the group has formed. */
  async groupJoin(
    id: string,
    leader: ProcLike,
    directives?: Directives,
    options?: CallOptions,
  ): Promise<Group> {
    const info = encodeDirectives(directives);
    return join(this, id, leader, info, this.begin('groupJoin', info, options, id));
  }

  /** Turns down the invitation of `leader`. */
  async groupDecline(id: string, leader: ProcLike, options?: CallOptions): Promise<void> {
    await decline(this, id, leader, this.begin('groupDecline', [], options, id));
  }

  /** Has the launcher treat `procs` as one job, once all have called: they learn of each other and fail together. */
  async connect(procs: readonly ProcLike[], directives?: Directives, options?: CallOptions): Promise<void> {
    const [members, info] = [this.participants(procs, 'connect'), encodeDirectives(directives)];
    await changeConnection(members, info, this.begin('connect', info, options));
  }

  /** Undoes the `connect` of the same processes, once all have called. */
  async disconnect(
    procs: readonly ProcLike[],
    directives?: Directives,
    options?: CallOptions,
  ): Promise<void> {
    const [members, info] = [this.participants(procs, 'disconnect'), encodeDirectives(directives)];
    await changeConnection(members, info, this.begin('disconnect', info, options));
  }

  /** Asks the launcher to end `procs`, by default this job, with `status`. It may never return. */
  async abort(
    status = 1,
    message = '',
    procs?: readonly ProcLike[] | null,
    options?: CallOptions,
  ): Promise<void> {
    const targets = translateProcs(encodeProcs(procs ?? [this.job]));
    const args = [
      encodeNamed('int', status, 'The status'),
      checkText(message, 'The message'),
      forAbort(targets, this.job),
    ];
    await call('abort', args, this.begin('abort', [], options));
  }

  /** @internal */
  override hasPutAgain({ proc, attribute }: Wanted): boolean {
    return proc[1] === this.self.rank && proc[0] === this.self.nspace && wasReplaced(attribute.key);
  }

  /** @internal */
  override afterPuts<T>(work: () => Promise<T>): Promise<T> {
    return afterPuts(work);
  }

  /** @internal Checks the members of a collective for the mistakes that would make it hang. */
  participants(procs: unknown, operation: string): WireProc[] {
    const members = translateProcs(encodeProcs(procs));
    const refuse = (detail: string) => new PmixError('PMIX_ERR_BAD_PARAM', { operation, detail });
    if (members.length === 0) throw refuse('The list of processes is empty.');
    let included = false;
    for (const [nspace, rank] of members) {
      if (nspace !== this.job.nspace) continue;
      if (rank >= this.size && rank !== this.job.rank) {
        throw refuse(`This job has ranks 0 to ${this.size - 1}, and the list names rank ${rank}.`);
      }
      included ||= rank === this.self.rank || rank === this.job.rank;
    }
    if (!included) throw refuse(`The list of processes has to include the caller, ${String(this.self)}.`);
    return members;
  }

  #everyRank(): readonly Proc[] {
    return (this.#ranks ??= Array.from({ length: this.size }, (_, rank) => new Proc(this.job.nspace, rank)));
  }
}
