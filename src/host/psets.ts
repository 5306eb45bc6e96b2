// Process sets. One lasts until it is deleted or all of its members' jobs have ended.
import { checkListedName } from '../base/checks.js';
import { PmixError } from '../base/errors.js';
import type { Proc, ProcLike } from '../base/proc.js';
import { show } from '../base/show.js';
import type { HostJob } from './job.js';
import type { HostServer } from './server.js';
import type { ProcessTable } from './table.js';

export class ProcessSets {
  readonly members = new Map<string, readonly Proc[]>();

  constructor(
    private readonly table: ProcessTable,
    private readonly server: HostServer,
  ) {}

  checkFree(name: string, operation: string): void {
    if (!this.members.has(name)) return;
    const detail = `There is a process set ${show(name)} already, and a set cannot change.`;
    throw new PmixError('PMIX_ERR_EXISTS', { operation, detail });
  }

  async define(name: string, procs: readonly ProcLike[]): Promise<void> {
    const operation = 'defineProcessSet';
    this.checkFree(checkListedName(name), operation);
    const members = this.table.ranksOf(procs, operation).map(({ proc }) => proc);
    if (!this.#anyRuns(members)) {
      const detail = 'A process set needs at least one member in a running job.';
      throw new PmixError('PMIX_ERR_BAD_PARAM', { operation, detail });
    }
    this.members.set(name, members);
    await this.server.pmix.defineProcessSet(members, name);
  }

  async delete(name: string): Promise<void> {
    if (!this.members.delete(name)) {
      const detail = `There is no process set ${show(name)}.`;
      throw new PmixError('PMIX_ERR_NOT_FOUND', { operation: 'deleteProcessSet', detail });
    }
    await this.server.pmix.deleteProcessSet(name);
  }

  jobStarted(job: HostJob): void {
    for (const name of new Set(job.programs.flatMap(({ pset }) => pset))) {
      const members = job.ranks.filter(({ program }) => program.pset.includes(name)).map(({ proc }) => proc);
      this.server.inBackground(this.define(name, members));
    }
  }

  jobEnded(job: HostJob): void {
    for (const [name, members] of this.members) {
      if (members.some((member) => job.proc.covers(member)) && !this.#anyRuns(members)) {
        this.server.inBackground(this.delete(name));
      }
    }
  }

  #anyRuns(members: readonly Proc[]): boolean {
    return members.some(({ nspace }) => this.table.jobs.get(nspace)?.isOver === false);
  }
}
