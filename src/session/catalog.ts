// The process sets that exist now, from the four places that know of them.
import { namesIn } from '../base/collections.js';
import { compareProcs, jobsOf, Proc } from '../base/proc.js';
import type { Client } from '../client/client.js';
import { expandWildcards } from '../client/members.js';
import { launcherHas } from '../quirks/index.js';
import { listIn } from '../role/queries.js';
import { jobIsGone } from './endings.js';
import { askLauncher, canAsk, unanswered, type Handle } from './launcher.js';
import { ProcessGroup } from './process-group.js';

/** The caller's job, the caller, its job's part of its node, a set from the launcher or host, or a PMIx group. */
export type ProcessSetKind = 'world' | 'self' | 'node' | 'launcher' | 'group';

/** A named set of processes, as it was when asked for. */
export interface ProcessSet {
  /** Stands for this name for as long as the session is open. */
  readonly index: number;
  readonly name: string;
  readonly kind: ProcessSetKind;
  /** How many members it has. */
  readonly size: number;
  /** The members. Those of a launcher's set are ordered by job and rank. */
  readonly group: ProcessGroup;
}

const builtIn = new Map<string, ProcessSetKind>([
  ['mpi://WORLD', 'world'],
  ['mpi://SELF', 'self'],
  ['mpix://SHARED', 'node'],
]);

/** Launchers go on listing the sets and groups of jobs that have ended. */
async function allGone(pmix: Handle, procs: readonly Proc[]): Promise<boolean> {
  for (const nspace of jobsOf(procs)) if (!(await jobIsGone(pmix, nspace))) return false;
  return true;
}

/** The members of a launcher's set, perhaps with wildcards; empty if there is no such set. */
export async function launcherSet(pmix: Handle, name: string): Promise<readonly Proc[]> {
  const answer = (canAsk(pmix) ? await pmix.psetMembers(name).catch(unanswered) : undefined) ?? [];
  // Under PRRTE, psetMembers has left out the sets of ended jobs already.
  return launcherHas('listsOnlyLaunchedSets') || !(await allGone(pmix, answer)) ? answer : [];
}

export class Catalog {
  /** By index. A name is never taken out. */
  readonly #names = [...builtIn.keys()];
  readonly #indices = new Map(this.#names.map((name, index) => [name, index]));

  constructor(private readonly client: Client) {
    // From now on, since a server keeps the event only for a while. A failure shows at the first question.
    client.runtime.sets.listen().catch(() => {});
  }

  nameAt(index: number): string | undefined {
    return this.#names[index];
  }

  async list(): Promise<ProcessSet[]> {
    const [sets, groups] = await Promise.all([
      canAsk(this.client) ? this.client.psets().catch(unanswered) : [],
      askLauncher(this.client, 'PMIX_QUERY_GROUP_NAMES'),
    ]);
    const own = this.client.runtime.groups.members.keys();
    const names = new Set([...builtIn.keys(), ...namesIn(sets), ...namesIn(groups), ...own]);
    const found: ProcessSet[] = [];
    for (const name of names) {
      const set = await this.find(name);
      if (set) found.push(set);
    }
    return found.sort((a, b) => a.index - b.index);
  }

  async find(name: string): Promise<ProcessSet | undefined> {
    const [kind, procs] = await this.#lookUp(name);
    // A job can end between the two questions.
    const members = await expandWildcards(this.client, procs, 'pset').catch(unanswered);
    if (!members?.length) return undefined;
    const group = new ProcessGroup(kind === 'launcher' ? members.sort(compareProcs) : members);
    if (!this.#indices.has(name)) this.#indices.set(name, this.#names.push(name) - 1);
    return Object.freeze({ index: this.#indices.get(name)!, name, kind, size: group.size, group });
  }

  async #lookUp(name: string): Promise<[ProcessSetKind, readonly Proc[]]> {
    const { client } = this;
    const kind = builtIn.get(name);
    if (kind === 'world') return [kind, [client.job]];
    if (kind === 'self' || (kind && client.size === 1)) return [kind, [client.self]];
    if (kind) {
      const ranks = namesIn(await client.get(client.job, 'PMIX_LOCAL_PEERS'));
      return [kind, ranks.map((rank) => new Proc(client.job.nspace, Number(rank))).sort(compareProcs)];
    }
    const labelled = await launcherSet(client, name);
    if (labelled.length > 0) return ['launcher', labelled];
    const own = client.runtime.groups.members.get(name);
    if (own) return ['group', own];
    const members = listIn(await askLauncher(client, 'PMIX_QUERY_GROUP_MEMBERSHIP', { PMIX_GROUP_ID: name }));
    return ['group', (await allGone(client, members)) ? [] : members];
  }
}
