// One attempt at forming a group. libpmix counts the members of an ordinary construct, and none of a bootstrap.
import { deferred } from '../base/deferred.js';
import { PmixError } from '../base/errors.js';
import { compareProcs, inOrder, type Proc } from '../base/proc.js';
import type { Status } from '../base/statuses.js';
import { after } from '../base/timers.js';
import type { AttributeName, AttributeValue } from '../codec/attributes.js';
import { libraryHas } from '../quirks/index.js';
import type { GroupRequest, GroupResult, WithDirectives } from '../server/handlers.js';
import type { GroupWatch } from './group-watch.js';
import type { ProcessTable } from './table.js';

/** Every value of a directive. In an ordinary construct each member may have given one. */
export const valuesOf = <Name extends AttributeName>({ rawDirectives }: WithDirectives, name: Name) =>
  rawDirectives.flatMap(([key, { value }]) => (key === name ? [value as AttributeValue<Name>] : []));

/** libpmix does not say who an added member is, but names it in any data that it brings. */
export const callerOf = ({ directives }: GroupRequest): Proc | undefined =>
  (directives.PMIX_GROUP_INFO ?? directives.PMIX_PROC_INFO_ARRAY)?.PMIX_PROCID ?? directives.PMIX_PROCID;

export class Construction {
  readonly #result = deferred<GroupResult>();
  readonly #leaders = new Set<Proc>();
  readonly #added = new Set<Proc>();
  readonly #arrived = new Set<Proc>();
  readonly #lost = new Set<Proc>();
  readonly #timers: NodeJS.Timeout[] = [];
  #unnamedArrivals = 0;
  #expectedLeaders: number | undefined;
  #isBootstrap = false;
  #order: Proc[] = [];
  #needsContextId = false;
  #survivesLosses = false;
  #isSettled = false;
  #refusal: Status | undefined;
  /** A leader of a job that starts later makes a new attempt. */
  #jobsAtLoss: readonly Proc[] = [];

  constructor(
    private readonly table: ProcessTable,
    private readonly watch: GroupWatch,
    private readonly newContextId: () => number,
    private readonly onEnd: (members: Proc[] | undefined) => void,
  ) {}

  /** All callers get one answer, because libpmix hands the first that it gets to all of them. */
  join(request: GroupRequest): Promise<GroupResult> {
    try {
      this.#note(request);
      this.watch.update();
      for (const member of this.#members()) if (this.table.isGone(member)) this.memberGone(member);
      this.#finishIfComplete();
    } catch (error) {
      if (!(error instanceof PmixError)) throw error;
      this.#refuse(error.status);
    }
    return this.#result.promise;
  }

  memberGone(proc: Proc): void {
    if (this.#isSettled || this.#lost.has(proc) || !(this.#leaders.has(proc) || this.#added.has(proc)))
      return;
    this.#lost.add(proc);
    if (this.#survivesLosses) this.#finishIfComplete();
    else {
      this.#jobsAtLoss = this.table.runningJobs().map((job) => job.proc);
      this.#refuse('PMIX_GROUP_CONSTRUCT_ABORT');
    }
  }

  fail(status: Status): void {
    if (this.#end(undefined)) this.#result.reject(new PmixError(status));
  }

  /** Whether this member, or for `undefined` any, has yet to hear that the attempt was refused. */
  owesAnswer(member: Proc | undefined): boolean {
    const missing = this.#refusal ? this.#missing().filter((proc) => !this.table.isGone(proc)) : [];
    return member ? missing.some((proc) => proc.equals(member)) : missing.length > this.#unnamedArrivals;
  }

  /** Whether a leader that could still call has yet to hear that a member was lost. */
  get owesLeader(): boolean {
    const isRunning = ({ nspace }: Proc) => this.table.jobs.get(nspace)?.isOver === false;
    return this.#leaders.size < (this.#expectedLeaders ?? 0) && this.#jobsAtLoss.some(isRunning);
  }

  /** Throws the refusal at such a leader. It is then owed to those that this one adds, too. */
  answerLateLeader(request: GroupRequest): void {
    const [leader] = this.table.expand(request.procs);
    const isKnown = this.#leaders.has(leader!) || this.#arrived.has(leader!);
    if (!this.owesLeader || isKnown || !this.#jobsAtLoss.some((job) => job.covers(leader!))) return;
    this.#leaders.add(leader!);
    for (const member of this.table.expand(valuesOf(request, 'PMIX_GROUP_ADD_MEMBERS').flat()))
      this.#added.add(member);
    throw new PmixError(this.#refusal!);
  }

  /** Throws the refusal at a member that comes after it, which would otherwise wait for ever. */
  answerLateMember(member: Proc | undefined): void {
    if (!this.#refusal || !this.owesAnswer(member)) return;
    this.#noteArrival(member);
    throw new PmixError(this.#refusal);
  }

  #note(request: GroupRequest): void {
    const { table, watch } = this;
    const isSet = (name: AttributeName) => valuesOf(request, name).some(Boolean);
    const callers =
      request.procs.length > 0 ? table.expand(request.procs) : this.#noteArrival(callerOf(request));
    if (isSet('PMIX_GROUP_NOTIFY_TERMINATION')) for (const caller of callers) watch.listeners.add(caller);
    // In an ordinary construct the directive could be any member's.
    if (isSet('PMIX_GROUP_LEADER') && callers.length === 1) watch.leaders.add(callers[0]!);
    for (const caller of callers) watch.members.add(caller);
    this.#survivesLosses ||= isSet('PMIX_GROUP_FT_COLLECTIVE') || isSet('PMIX_GROUP_OPTIONAL');
    // libpmix can store the members' own values only under a context id.
    this.#needsContextId ||= (['PMIX_GROUP_ASSIGN_CONTEXT_ID', 'PMIX_GROUP_INFO'] as const).some(isSet);
    this.#needsContextId ||= request.directives.PMIX_GROUP_LOCAL_CID !== undefined;
    const seconds = request.directives.PMIX_TIMEOUT ?? 0;
    if (seconds > 0) this.#timers.push(after(seconds * 1000, () => this.fail('PMIX_ERR_TIMEOUT')));
    if (request.procs.length === 0) return;

    for (const caller of callers) this.#leaders.add(caller);
    for (const member of table.expand(valuesOf(request, 'PMIX_GROUP_ADD_MEMBERS').flat()))
      for (const set of [this.#added, watch.members]) set.add(member);
    const order = request.directives.PMIX_GROUP_FINAL_MEMBERSHIP_ORDER;
    if (order) this.#order = table.expand(order);
    const bootstrap = request.directives.PMIX_GROUP_BOOTSTRAP;
    this.#isBootstrap = bootstrap !== undefined;
    const expected = bootstrap ?? callers.length;
    const agrees = expected === (this.#expectedLeaders ??= expected) && this.#leaders.size <= expected;
    if (!agrees || (this.#isBootstrap && callers.length > 1)) throw new PmixError('PMIX_ERR_BAD_PARAM');
  }

  #noteArrival(caller: Proc | undefined): Proc[] {
    const known = caller && (this.table.rank(caller)?.proc ?? this.table.tools.get(caller.nspace));
    if (known) this.#arrived.add(known);
    else this.#unnamedArrivals++;
    return known ? [known] : [];
  }

  #members(): Proc[] {
    return [...new Set([...this.#leaders, ...this.#added])].filter((member) => !this.#lost.has(member));
  }

  #missing(): Proc[] {
    if (libraryHas('lacksBootstrap')) return [];
    return this.#members().filter((member) => !this.#leaders.has(member) && !this.#arrived.has(member));
  }

  #finishIfComplete(): void {
    if (this.#leaders.size !== this.#expectedLeaders || this.#missing().length > this.#unnamedArrivals)
      return;
    // The order of arrival must not show in the result.
    const all = this.#isBootstrap ? this.#members().sort(compareProcs) : this.#members();
    const members = inOrder(all, this.#order);
    if (!this.#end(members)) return;
    this.#result.resolve({ members, ...(this.#needsContextId && { contextId: this.newContextId() }) });
  }

  #refuse(status: Status): void {
    this.#refusal = status;
    this.fail(status);
  }

  #end(members: Proc[] | undefined): boolean {
    if (this.#isSettled) return false;
    this.#isSettled = true;
    for (const timer of this.#timers) clearTimeout(timer);
    this.onEnd(members);
    return true;
  }
}
