import { checkOwnKey, checkText } from '../base/checks.js';
import type { CallOptions, Deadline } from '../base/deadline.js';
import { scopes } from '../base/generated/constants.js';
import { statusTable } from '../base/generated/statuses.js';
import { decodeProc, encodeProc, Proc, ranksOf, type ProcLike } from '../base/proc.js';
import { show } from '../base/show.js';
import { loadLibrary } from '../binding/loader.js';
import { start } from '../binding/operations.js';
import type {
  ClientInitDirectives,
  ConnectDirectives,
  FenceDirectives,
  GroupConstructDirectives,
  GroupInviteDirectives,
  GroupJoinDirectives,
} from '../codec/call-directives.js';
import { checkCarried } from '../codec/carried-types.js';
import { deadlineOf } from '../codec/directives.js';
import { encodeDirectives, Encoder } from '../codec/encode.js';
import { encodeNamed } from '../codec/scalars.js';
import { Typed, type Input, type InputOfType } from '../codec/values.js';
import { missingLauncher } from '../quirks/launchers.js';
import { chooseStore } from '../quirks/stores.js';
import { Gets } from '../role/get.js';
import type { Inspection } from '../role/inspect.js';
import { Neighbours } from '../role/neighbours.js';
import { Requester } from '../role/requester.js';
import { acquireRole, releaseRole, type Runtime } from '../runtime/runtime.js';
import { waitFor } from '../runtime/waits.js';
import { checkedAllgather, gatheringOfJob, type Gathered, type Gathering } from './allgather.js';
import type { Party } from './attendance.js';
import { constructGroup } from './construct.js';
import { endsRank, Farewell } from './farewell.js';
import { changeConnection } from './connection.js';
import { fence, partyOf } from './fence.js';
import type { Group } from './group.js';
import { decline, invite, join } from './invite.js';
import { Lookout } from './lookout.js';
import { participants } from './members.js';
import { SlurmFences } from './slurm-fence.js';
import { explainInit } from './startup.js';

/** Who may read a value that is put, such as `'PMIX_LOCAL'` for the processes on this node. */
export type Scope = InputOfType<'scope'>;

/** What `Client.init` takes last. */
export interface InitOptions extends CallOptions {
  /** Runs as a job of one when no launcher started this process, instead of failing. */
  singleton?: boolean | undefined;
}

/** A process of a parallel job, connected to the launcher that started it. */
export class Client extends Requester {
  /** All processes of this job, as a wildcard. */
  readonly job: Proc;
  /** How many processes this job has. */
  readonly size: number;
  /** @internal */
  readonly runtime: Runtime;
  #gathering: Gathering | undefined;
  #wholeJob: Party | undefined;
  #ranks: readonly Proc[] | undefined;
  #peers: readonly Proc[] | undefined;

  private constructor(runtime: Runtime, size: number) {
    super(runtime.self);
    this.runtime = runtime;
    this.job = new Proc(this.self.nspace);
    this.size = size;
  }

  /** Connects to the launcher. Each call gives a handle of its own, and all share one connection. */
  static async init<Given extends string = never>(
    directives?: ClientInitDirectives<Given>,
    options?: InitOptions,
  ): Promise<Client> {
    const info = encodeDirectives(directives);
    const deadline = deadlineOf('init', info, options);
    const missing = missingLauncher();
    if (missing && options?.singleton !== true) throw deadline.error('PMIX_ERR_UNREACH', missing);
    loadLibrary();
    chooseStore();
    const runtime = await acquireRole(
      'client',
      () => start('clientInit', [info, Boolean(missing)]),
      deadline,
      explainInit,
    );
    if (missing) return new Client(runtime, 1);
    try {
      const listening = runtime.events.listen([statusTable.PMIX_ERR_LOST_CONNECTION]);
      const [size, job] = await waitFor(
        Promise.all([
          runtime.part(Gets).ofJob('PMIX_JOB_SIZE'),
          runtime.part(Neighbours).of(runtime.self.nspace),
          listening,
        ]),
        deadline,
      );
      const { step } = runtime.part(SlurmFences);
      if (step) await waitFor(step.begin(), deadline);
      runtime.deaths.lookout ??= (members) => runtime.part(Lookout).look(members);
      runtime.part(Farewell).begin(job);
      const client = new Client(runtime, size);
      const mark = job?.countHandle(runtime.self.rank);
      // Unless another program can follow as this rank, the others go on expecting this one in their collectives.
      if (mark) client.own({ close: () => void (endsRank(runtime.self.nspace) || mark.close()) });
      return client;
    } catch (error) {
      await waitFor(releaseRole(), deadline.lifted());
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
    const { puts } = this.runtime;
    const travels = number !== scopes.PMIX_INTERNAL;
    puts.replace(number, key, new Encoder({ copyBytes: puts.has(key), travels }).value(value, what));
  }

  /** Hands what has been put to the launcher. */
  async commit(options?: CallOptions): Promise<void> {
    const deadline = this.begin('commit', [], options);
    await waitFor(this.runtime.puts.commit('commit'), deadline);
  }

  /** Waits until all of `procs`, by default this job, have called. `PMIX_COLLECT_DATA` also spreads their data. */
  fence<Given extends string = never>(
    procs?: readonly ProcLike[] | null,
    directives?: FenceDirectives<Given>,
    options?: CallOptions,
  ): Promise<void> {
    try {
      const party = this.#partyOf(procs);
      const info = encodeDirectives(directives);
      return fence(this.runtime, party, info, this.begin('fence', info, options));
    } catch (error) {
      return Promise.reject(error);
    }
  }

  #partyOf(procs: unknown): Party {
    return procs === null || procs === undefined
      ? (this.#wholeJob ??= partyOf(this.runtime, [encodeProc(this.job)]))
      : partyOf(this.runtime, participants(this, procs, 'fence'));
  }

  /** Gives `value` to every process of this job, and returns theirs by rank. `key` names the exchange. */
  async allgather<V extends Input, Given extends string = never>(
    key: string,
    value: V,
    directives?: FenceDirectives<Given>,
    options?: CallOptions,
  ): Promise<Gathered<V>[]> {
    this.checkOpen('allgather');
    this.#gathering ??= gatheringOfJob(this, this.#everyRank());
    return checkedAllgather(this, this.#gathering, [key, value, directives, options]);
  }

  /**
   * Forms a group. In the collective method all members give the same `procs`. In the bootstrap method each
   * leader gives `[self]` and `PMIX_GROUP_BOOTSTRAP`, and each member that a leader adds gives `null`.
   */
  async groupConstruct<Given extends string = never>(
    id: string,
    procs: readonly ProcLike[] | null,
    directives?: GroupConstructDirectives<Given>,
    options?: CallOptions,
  ): Promise<Group> {
    return constructGroup(this, id, procs, directives, options);
  }

  /** Invites `procs`, who get the event `PMIX_GROUP_INVITED`, and forms a group of them and this process. */
  async groupInvite<Given extends string = never>(
    id: string,
    procs: readonly ProcLike[],
    directives?: GroupInviteDirectives<Given>,
    options?: CallOptions,
  ): Promise<Group> {
    const info = encodeDirectives(directives);
    return invite(this, id, procs, info, this.begin('groupInvite', info, options, id));
  }

  /** Accepts the invitation of `leader`, and resolves once the group has formed. */
  async groupJoin<Given extends string = never>(
    id: string,
    leader: ProcLike,
    directives?: GroupJoinDirectives<Given>,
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
  async connect<Given extends string = never>(
    procs: readonly ProcLike[],
    directives?: ConnectDirectives<Given>,
    options?: CallOptions,
  ): Promise<void> {
    await changeConnection(this, 'connect', procs, directives, options);
  }

  /** Undoes the `connect` of the same processes, once all have called. */
  async disconnect<Given extends string = never>(
    procs: readonly ProcLike[],
    directives?: ConnectDirectives<Given>,
    options?: CallOptions,
  ): Promise<void> {
    await changeConnection(this, 'disconnect', procs, directives, options);
  }

  /** Asks the launcher to end `procs`, by default this job, with `status`. It may never return. */
  async abort(
    status = 1,
    message = '',
    procs?: readonly ProcLike[] | null,
    options?: CallOptions,
  ): Promise<void> {
    const targets = this.runtime.groups.encodeAll(procs ?? [this.job]);
    const reason = [encodeNamed('int', status, 'The status'), checkText(message, 'The message')] as const;
    // No processes means the caller's job. PRRTE 3 reads a list after libpmix has freed it.
    const isOwnJob = targets.length === 1 && this.job.equals(decodeProc(targets[0]!));
    await this.call('abort', [...reason, isOwnJob ? null : targets], options);
  }

  /** @internal */
  inspect(deadline: Deadline): Inspection {
    return this.runtime.part(Lookout).inspect(deadline);
  }

  #everyRank(): readonly Proc[] {
    return (this.#ranks ??= ranksOf(this.job.nspace, this.size));
  }
}
