// Process sets. PRRTE answers only for those that a launch has named. Of one that is defined later it sends an event,
// which a server keeps for two minutes. So this package also publishes its definitions, under numbered keys.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { checkListedName } from '../base/checks.js';
import { entryFor, namesIn } from '../base/collections.js';
import type { Deadline } from '../base/deadline.js';
import { delays } from '../base/delays.js';
import { absent, hasCode } from '../base/errors.js';
import { statusTable } from '../base/generated/statuses.js';
import { distinctProcs, encodeProcs, jobsOf, Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import { encodeDirectives, Encoder } from '../codec/encode.js';
import { launcherHas } from '../quirks/index.js';
import type { SetDefinition } from '../runtime/sets.js';
import { waitFor } from '../runtime/waits.js';
import { Applications } from './applications.js';
import { Gets } from './get.js';
import { haveAllEnded, isHere, type Inspection } from './inspect.js';
import { encodePublished, lookup } from './publish.js';
import { inAnswerTurn, listIn, queryOne, type Asker } from './queries.js';
import type { Role } from './role.js';

/** A client or a tool. */
export type SetAsker = Role & Asker & { inspect(deadline: Deadline): Inspection };

/** For a set that is to be made. */
export function checkSetName(value: unknown): string {
  const name = checkListedName(value);
  if (!/^(mpi:\/\/|mpix:\/\/shared$)/i.test(name)) return name;
  throw new TypeError(`mpix://SHARED and names that start with mpi:// are reserved; got ${show(name)}`);
}

export const nameTaken = (name: string, deadline: Deadline) =>
  deadline.error('PMIX_ERR_EXISTS', `There is a process set ${show(name)} already, and a set cannot change.`);

/** What has been read of one launcher's published definitions. */
class Ledger {
  length = 0;
  readonly definitions = new Set<SetDefinition>();
}

/** By the namespace of the server, since a tool can have several. */
class Ledgers {
  readonly byServer = new Map<string, Ledger>();
}

const keyAt = (place: number) => `node.pset.${place}`;

/** A definition as it is published. `by` tells a process whether it was the first to take the key. */
type Entry = [by: string, name: string, members: Array<[nspace: string, ranks: number[]]>];

/** The questions of one call about process sets. */
export class ProcessSets {
  readonly #running = new Map<string, Promise<boolean>>();
  #jobs: Promise<string[]> | undefined;
  #names: Promise<string[]> | undefined;

  constructor(
    private readonly pmix: SetAsker,
    private readonly deadline: Deadline,
  ) {}

  async names(): Promise<string[]> {
    const listed = await this.#listedNames();
    if (!launcherHas('listsOnlyLaunchedSets')) return listed;
    await this.#read();
    const defined = (await this.#defined()).map(({ name }) => name);
    const keepsEnded = launcherHas('laterDaemonKeepsSets') || launcherHas('namesNoSetsByRank');
    const current: string[] = [];
    for (const name of listed) {
      if (!keepsEnded || defined.includes(name) || (await this.#mayBeLaunched(name))) current.push(name);
    }
    return namesIn([...current, ...defined]);
  }

  /** Undefined if there is no such set. */
  async members(name: string): Promise<Proc[] | undefined> {
    if (!launcherHas('listsOnlyLaunchedSets')) return this.#listed(name);
    const launched = await this.#launched(name);
    if (launched) return launched;
    await this.#read();
    return (await this.#defined(name))[0]?.members.slice();
  }

  /** Resolves once every process can find the set. `procs` can have wildcards. */
  async define(name: string, procs: readonly Proc[]): Promise<void> {
    const { pmix, deadline } = this;
    const rows = await pmix.inspect(deadline).rows(procs);
    for (const job of jobsOf(rows)) {
      if (!(await this.#runs(job)))
        throw deadline.error('PMIX_ERR_NOT_FOUND', `The server has no job ${show(job)}: it has ended.`);
    }
    const members = rows.map(({ nspace, rank }) => new Proc(nspace, rank));
    const info = encodeDirectives({ PMIX_JOB_CTRL_DEFINE_PSET: name });
    const ask = () => pmix.runtime.calls.start('jobControl', [encodeProcs(members), info]);
    const isPublished = launcherHas('listsOnlyLaunchedSets');
    if (isPublished) await pmix.runtime.lanes.inTurn('sets', deadline, () => this.#publish(name, members));
    // Where the set is published, the launcher only announces it.
    const { status } = await inAnswerTurn(pmix.runtime, deadline, ask, { isRepeatable: isPublished });
    if (status === statusTable.PMIX_ERR_EXISTS) throw nameTaken(name, deadline);
    // A PRRTE that was built without the directive only sends no event.
    if (status !== 0 && !(isPublished && status === statusTable.PMIX_ERR_NOT_SUPPORTED))
      throw deadline.error(status);
  }

  /** Of those that publish one key, a lookup finds the first, and PRRTE 5 refuses the others. They try the next. */
  async #publish(name: string, members: readonly Proc[]): Promise<void> {
    const { pmix, deadline } = this;
    const ranksIn = (job: string) => members.flatMap(({ nspace, rank }) => (nspace === job ? rank : []));
    const entry: Entry = [randomUUID(), name, jobsOf(members).map((job) => [job, ranksIn(job)])];
    const text = JSON.stringify(entry);
    await this.#read();
    for (;;) {
      // Taken before the check, which so covers all earlier keys.
      const place = this.#ledger.length;
      if (await new ProcessSets(pmix, deadline).members(name)) throw nameTaken(name, deadline);
      if (this.#ledger.length > place) continue;
      // A claim that was left half done would hold up all later definitions.
      const uninterrupted = new ProcessSets(pmix, deadline.lifted());
      if (await waitFor(uninterrupted.#take(keyAt(place), text), deadline)) return;
    }
  }

  /** Whether this was the first to publish the key. */
  async #take(key: string, text: string): Promise<boolean> {
    if (launcherHas('losesRepeatedKey') && !(await this.#claim(`${key}.claim`))) return false;
    await this.#put(key, text);
    return (await this.#textOf(key)) === text;
  }

  /** One that finds a key of its own alone keeps it, so no other ever does. */
  async #claim(key: string): Promise<boolean> {
    const { calls } = this.pmix.runtime;
    await this.#put(key, 'claimed');
    const ask = () => calls.start('lookup', [[key], []]);
    const { status, payload } = await inAnswerTurn(this.pmix.runtime, this.deadline, ask, {
      isRepeatable: true,
    });
    if (status === 0 && payload?.length === 1) return true;
    await calls.run('unpublish', [[key], []], this.deadline);
    await sleep(Math.random() * delays.contestedClaim);
    return false;
  }

  async #put(key: string, text: string): Promise<void> {
    const data = encodePublished(new Encoder(), { [key]: text });
    const lasting = encodeDirectives({ PMIX_PERSISTENCE: 'PMIX_PERSIST_SESSION' });
    await this.pmix.runtime.calls
      .run('publish', [[...data, ...lasting]], this.deadline)
      .catch((error: unknown) => {
        if (!hasCode(error, 'PMIX_ERR_DUPLICATE_KEY')) throw error;
      });
  }

  get #server(): string {
    return this.pmix.inspect(this.deadline).server.nspace;
  }

  get #ledger(): Ledger {
    return entryFor(this.pmix.runtime.part(Ledgers).byServer, this.#server, () => new Ledger());
  }

  async #textOf(key: string): Promise<string | undefined> {
    await this.pmix.queryGuard?.()?.hold(this.deadline);
    const found = await lookup(this.pmix.runtime, [key], [], this.deadline).catch(absent);
    return found?.[0]!.value as string | undefined;
  }

  /** Catches up with the definitions. The answer to a lookup comes after the events that the server has kept. */
  async #read(): Promise<void> {
    await waitFor(this.pmix.runtime.sets.listen(), this.deadline);
    for (const ledger = this.#ledger; ;) {
      const place = ledger.length;
      const text = await this.#textOf(keyAt(place));
      if (text === undefined) return;
      // Another call may have read it meanwhile.
      if (ledger.length > place) continue;
      const [, name, jobs] = JSON.parse(text) as Entry;
      const members = jobs.flatMap(([nspace, ranks]) => ranks.map((rank) => new Proc(nspace, rank)));
      ledger.definitions.add({ name, members });
      ledger.length++;
    }
  }

  /** The definitions that stand, the first of a name first. Forgets those whose jobs have all ended. */
  async #defined(name?: string): Promise<SetDefinition[]> {
    const [{ definitions }, { heard }, server] = [this.#ledger, this.pmix.runtime.sets, this.#server];
    const all = [...definitions, ...[...heard.keys()].filter((one) => heard.get(one) === server)];
    // An earlier list could lack a job that these are of.
    this.#jobs = undefined;
    this.#running.clear();
    const standing: SetDefinition[] = [];
    for (const one of all.filter((other) => other.name === (name ?? other.name))) {
      if (await this.#anyRuns(one.members)) standing.push(one);
      else if (await this.#allUnlisted(one.members))
        for (const known of [definitions, heard]) known.delete(one);
    }
    return standing;
  }

  async #listed(name: string): Promise<Proc[] | undefined> {
    const { pmix, deadline } = this;
    const answer = await queryOne(pmix, deadline, 'PMIX_QUERY_PSET_MEMBERSHIP', { PMIX_PSET_NAME: name });
    return answer instanceof Proc || Array.isArray(answer) ? listIn<Proc>(answer) : undefined;
  }

  /** The members that the launch of a running job has given this name. */
  async #launched(name: string): Promise<Proc[] | undefined> {
    if (launcherHas('givesNoSetMembers'))
      return (await this.#listedNames()).includes(name) ? this.#inAnyJob(name) : undefined;
    const listed = await this.#listed(name);
    if (!listed?.length) return undefined;
    const { nspace: first } = listed[0]!;
    if (await this.#runs(first))
      return distinctProcs([...listed, ...((await this.#labelled(first, name)) ?? [])]);
    // PRRTE's later daemons answer with the first job that had the set, even when that has ended.
    return this.#inAnyJob(name);
  }

  async #inAnyJob(name: string): Promise<Proc[] | undefined> {
    let isUnsure = false;
    for (const nspace of await this.#listedJobs()) {
      const members = (await this.#runs(nspace)) ? await this.#labelled(nspace, name) : [];
      if (members?.length) return members;
      isUnsure ||= !members;
    }
    if (!isUnsure || !launcherHas('givesNoSetMembers')) return undefined;
    const detail =
      'Under PRRTE before 3.0.4, a rank cannot read the sets of another job with several applications.';
    throw this.deadline.error('PMIX_ERR_NOT_SUPPORTED', detail);
  }

  async #mayBeLaunched(name: string): Promise<boolean> {
    return this.#launched(name).then(Boolean, (error: unknown) => {
      if (!hasCode(error, 'PMIX_ERR_NOT_SUPPORTED')) throw error;
      return true;
    });
  }

  #labelled(nspace: string, name: string): Promise<Proc[] | undefined> {
    const applications = this.pmix.runtime.part(Applications);
    return waitFor(applications.membersOf(this.pmix, nspace, name), this.deadline);
  }

  #listedNames(): Promise<string[]> {
    return (this.#names ??= queryOne(this.pmix, this.deadline, 'PMIX_QUERY_PSET_NAMES').then(namesIn));
  }

  #listedJobs(): Promise<string[]> {
    return (this.#jobs ??= queryOne(this.pmix, this.deadline, 'PMIX_QUERY_NAMESPACES').then(namesIn));
  }

  /** Unlike a job that does not run yet, these are gone for good. */
  async #allUnlisted(members: readonly Proc[]): Promise<boolean> {
    const listed = await this.#listedJobs();
    return !jobsOf(members).some((job) => listed.includes(job));
  }

  async #anyRuns(members: readonly Proc[]): Promise<boolean> {
    for (const nspace of jobsOf(members)) if (await this.#runs(nspace)) return true;
    return false;
  }

  #runs(nspace: string): Promise<boolean> {
    const { pmix, deadline } = this;
    return entryFor(this.#running, nspace, async () => {
      if (nspace === pmix.self.nspace) return true;
      if (pmix.runtime.deaths.hasJob(nspace) || !(await this.#listedJobs()).includes(nspace)) return false;
      const table = await pmix.inspect(deadline).table(nspace);
      if (haveAllEnded(table)) return false;
      if (!launcherHas('laterDaemonKeepsOtherJobs') || table.some(({ host }) => isHere(host))) return true;
      return waitFor(this.#runsElsewhere(nspace), deadline);
    });
  }

  /** A DVM takes an ended job from each node's libpmix. A process that has the job's data already needs the event. */
  async #runsElsewhere(nspace: string): Promise<boolean> {
    const { runtime } = this.pmix;
    await runtime.events.listen([statusTable.PMIX_EVENT_JOB_END]);
    const size = await runtime.part(Gets).knownHere(nspace, 'PMIX_JOB_SIZE');
    return size !== undefined && !runtime.deaths.hasJob(nspace);
  }
}
