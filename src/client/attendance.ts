// A server counts a member that has gone out of a collective, and then often reports success (fence-status.c,
// absent-member.c). So the members on one node keep count in shared memory of the collectives that each has entered.
// On one node they check that afterwards. Across nodes they check it first, and a node that lacks a member never joins.
import { dropOldest, memoized } from '../base/collections.js';
import type { Deadline } from '../base/deadline.js';
import { delays } from '../base/delays.js';
import { PmixError } from '../base/errors.js';
import { statusTable } from '../base/generated/statuses.js';
import { decodeProc, jobsOf, type Proc, type WireProc } from '../base/proc.js';
import { now } from '../base/timers.js';
import { begin, type Outcome } from '../binding/operations.js';
import { queue } from '../binding/queue.js';
import { launcherHas, serverHas } from '../quirks/index.js';
import { beginMeeting, Latest, type Meeting } from '../role/latest.js';
import { Neighbours } from '../role/neighbours.js';
import type { Stakes } from '../runtime/calls.js';
import type { Runtime } from '../runtime/runtime.js';
import { Farewell } from './farewell.js';
import { Lookout } from './lookout.js';
import { Sheet } from './sheet.js';

/** The processes of a fence, ready to be used again. */
export interface Party {
  procs: readonly WireProc[];
  lane: string;
}

export interface Collective {
  kind: 'fence' | 'connect' | 'disconnect' | 'construct' | 'destruct';
  /** The same on all members, for all their calls of this kind together. */
  series: string;
  members: readonly WireProc[];
  /** Whether the caller has asked to go on without members that have ended. */
  toleratesDeaths?: boolean | undefined;
  collectsData?: boolean | undefined;
  /** Whether the servers send each other the members' values. */
  takesSnapshot?: boolean | undefined;
  /** Runs before the server hears of the call. */
  onEntry?: ((sheet: Sheet) => void) | undefined;
}

const { PMIX_ERR_PARTIAL_SUCCESS: partial } = statusTable;

export function collectiveFailure(
  { deaths }: Runtime,
  members: readonly WireProc[],
  status: number,
  operation: string,
): PmixError {
  const dead = deaths.report(members.map(decodeProc));
  const absence =
    status === partial ? 'A member has ended or finalized without making this call.' : undefined;
  return new PmixError(status, {
    operation,
    detail: dead ? `The member ${String(dead)} has ended.` : absence,
  });
}

type Start<Payload> = (stakes: Stakes) => Promise<Outcome<Payload>>;

const failure = <Payload>(status: number): Outcome<Payload | null> => ({ status, payload: null });

/** A member may end as soon as it has completed a fence, which then only has to arrive here. */
const neededBy = ({ kind }: Collective, sheet: Sheet) =>
  kind === 'fence' && sheet.isCompleteElsewhere() ? [] : sheet.members;

const mostSheets = 256;

export class Attendance {
  /** By kind and series. */
  readonly #sheets = memoized<Map<string, Sheet>, Collective['kind']>(() => new Map());
  readonly #fenceSheets = this.#sheets('fence');

  constructor(private readonly runtime: Runtime) {}

  /** Runs the collective with `run`, and gives success only if every member has entered it. */
  async attend<Payload>(
    call: Collective,
    deadline: Deadline | undefined,
    run: Start<Payload>,
  ): Promise<Outcome<Payload | null>> {
    const known = this.#sheets(call.kind).get(call.series);
    const sheet = known?.isFinal ? known : await this.sheetOf(call);
    const start = (stakes: Stakes) =>
      this.runtime.puts.meet(!!call.takesSnapshot && sheet.spansNodes, () => run(stakes));
    const meeting = beginMeeting(sheet.name);
    sheet.enter();
    call.onEntry?.(sheet);
    return this.#conclude(call, sheet, meeting, () =>
      call.toleratesDeaths
        ? start({ needs: () => this.#stuckOn(sheet) })
        : this.#checked(call, sheet, deadline, start),
    );
  }

  /**
   * The same for a fence without directives, if there is nothing to wait for or to find out first. One that succeeds
   * on the spot needs none of the guards of a call that is under way, which take longer than the fence.
   */
  plainFence(party: Party, onEntry?: Collective['onEntry']): Promise<Outcome> | 'over' | undefined {
    const sheet = this.#fenceSheets.get(party.lane);
    if (!sheet || !this.#isPlain(sheet)) return undefined;
    const meeting = beginMeeting(sheet.name);
    sheet.enter();
    onEntry?.(sheet);
    sheet.awaitAnswer();
    const target = begin('fence', [party.procs, []]);
    const hasSucceeded = queue.succeedsOnTheSpot(target);
    if (hasSucceeded && sheet.haveAllEntered()) return this.#end(sheet, meeting);
    return this.#goOn(party, sheet, meeting, hasSucceeded ? undefined : target);
  }

  #isPlain(sheet: Sheet): boolean {
    const { deaths, puts } = this.runtime;
    return sheet.isAllInSight() && !deaths.report(sheet.members) && !puts.mayHoldUp;
  }

  #end(sheet: Sheet, meeting: Meeting): 'over' {
    sheet.answered(0);
    sheet.leave(true);
    this.runtime.part(Latest).met(meeting);
    return 'over';
  }

  /** Guards and checks a fence that has begun. Without a `target` it has had its success. */
  #goOn({ procs, lane }: Party, sheet: Sheet, meeting: Meeting, target?: number): Promise<Outcome> {
    const call = { kind: 'fence', series: lane, members: procs } as const;
    const follow = (stakes: Stakes) =>
      target
        ? this.runtime.calls.follow('fence', target, stakes)
        : queue.resolved({ status: 0, payload: null });
    return this.#conclude(call, sheet, meeting, () => this.#verified(call, sheet, false, follow));
  }

  async #conclude<Payload>(
    call: Collective,
    sheet: Sheet,
    meeting: Meeting,
    run: () => Promise<Outcome<Payload | null>>,
  ): Promise<Outcome<Payload | null>> {
    let outcome = failure<Payload>(statusTable.PMIX_ERROR);
    try {
      outcome = await run();
    } finally {
      sheet.leave(outcome.status === 0 || (!!call.toleratesDeaths && outcome.status === partial));
    }
    if (call.kind === 'destruct' && outcome.status === 0) sheet.discard();
    // A new group does this itself.
    if (outcome.status === 0 && call.kind !== 'construct')
      this.runtime.part(Latest).fenced(meeting, call.collectsData ? call.members : undefined);
    return outcome;
  }

  /** A launcher that can go on without a member does so as soon as the others are there. */
  #stuckOn(sheet: Sheet): readonly Proc[] {
    const { deaths } = this.runtime;
    const absent = [...sheet.absent(), ...sheet.unmarked()];
    return sheet.spansNodes ? [] : absent.every(deaths.has) ? absent : [];
  }

  async #checked<Payload>(
    call: Collective,
    sheet: Sheet,
    deadline: Deadline | undefined,
    start: Start<Payload>,
  ): Promise<Outcome<Payload | null>> {
    const unmarked = sheet.unmarked();
    if (unmarked.length > 0) await this.runtime.part(Lookout).lookAtProcesses(jobsOf(unmarked));
    if (this.runtime.deaths.report(sheet.members)) return failure(partial);
    const checksFirst =
      sheet.spansNodes || (call.kind === 'construct' && serverHas('keepsUnfinishedConstruct'));
    const waited =
      checksFirst && sheet.absent().length > 0
        ? await this.#awaitNeighbours(sheet, () => neededBy(call, sheet), deadline)
        : 0;
    if (waited !== 0) return failure(waited);
    if (call.kind === 'fence') sheet.awaitAnswer();
    return this.#verified(call, sheet, unmarked.length > 0, start);
  }

  /** Runs the collective, and takes its success only if the sheet agrees. */
  async #verified<Payload>(
    call: Collective,
    sheet: Sheet,
    hadUnmarked: boolean,
    start: Start<Payload>,
  ): Promise<Outcome<Payload | null>> {
    const { kind } = call;
    const isPartlyUnseen = () => hadUnmarked || !sheet.isAllInSight();
    const outcome = await start({
      needs: () => neededBy(call, sheet),
      isVoid: () => isPartlyUnseen() && sheet.members.some(this.runtime.deaths.hasFailed),
    });
    if (kind === 'fence') sheet.answered(outcome.status);
    if (outcome.status !== 0) return outcome;
    const lacksMember = sheet.absent().length > 0;
    const mayBeRefused =
      kind === 'fence' && serverHas('failsOnlyFirstCaller') && (lacksMember || isPartlyUnseen());
    const status = (mayBeRefused && (await this.#refusalOfNeighbours(sheet))) || (lacksMember ? partial : 0);
    return status === 0 ? outcome : failure(status);
  }

  /** Resolves to the failure that another member on this node got for this fence, or 0. */
  async #refusalOfNeighbours(sheet: Sheet): Promise<number> {
    const end = now() + delays.neighboursAnswer;
    while (!sheet.refusal() && now() < end) {
      const change = sheet.nextAnswer(end - now());
      if (!change || (await this.runtime.calls.start('awaitChange', change)).status !== 0) break;
    }
    return sheet.refusal();
  }

  /** Resolves to a status once the members on this node have entered, or cannot. */
  async #awaitNeighbours(sheet: Sheet, needs: () => readonly Proc[], deadline?: Deadline): Promise<number> {
    const { calls } = this.runtime;
    let status = 0;
    const stopGuarding = calls.guard(needs, (failure) => (status = failure));
    while (status === 0) {
      const left = deadline?.millisecondsLeft ?? Infinity;
      const change = sheet.nextEntry(Math.min(left, delays.stallPatrol));
      if (!change) break;
      const woken =
        left > 0 ? (await calls.start('awaitChange', change)).status : statusTable.PMIX_ERR_TIMEOUT;
      status ||= woken;
    }
    stopGuarding();
    return status;
  }

  async sheetOf({ kind, series, members }: Collective): Promise<Sheet> {
    const { runtime } = this;
    const [name, sheets] = [`${kind} ${series}`, this.#sheets(kind)];
    const procs = members.map(decodeProc);
    const hadSucceeded = sheets.get(series)?.hasSucceeded ?? false;
    const neighbours = runtime.part(Neighbours);
    const [jobs] = await Promise.all([
      Promise.all(jobsOf(procs).map((nspace) => neighbours.of(nspace))),
      runtime.deaths.listen(),
    ]);
    // A job that is unknown here may yet be started here, until it has taken part.
    const sheet = new Sheet(name, runtime.self, procs, jobs, hadSucceeded || !jobs.includes(undefined));
    if (sheet.spansNodes && launcherHas('hidesEndsOnOtherNodes')) runtime.part(Farewell).prepare();
    if (kind !== 'destruct') dropOldest(sheets.set(series, sheet), mostSheets);
    return sheet;
  }
}
