// Launchers tell of a process's end by event only sometimes, so a long wait also looks for itself.
import { dropOldest } from '../base/collections.js';
import { SideDeadline, type Deadline } from '../base/deadline.js';
import { delays } from '../base/delays.js';
import { jobsOf, Proc } from '../base/proc.js';
import { ancestors, childrenOf, family, mapsOf, statusOf, variableOf } from '../base/procfs.js';
import { currentServer, launcherHas } from '../quirks/index.js';
import type { Peer } from '../quirks/table.js';
import { askAbout, hasExited, Inspection } from '../role/inspect.js';
import { Neighbours } from '../role/neighbours.js';
import { listIn } from '../role/queries.js';
import type { Runtime } from '../runtime/runtime.js';
import { SlurmFences } from './slurm-fence.js';

/** By rank, the process that the launcher started on this node; 0 for one that has gone. */
type Pids = Map<number, number>;

const mostJobs = 64;

const briefly = () => new SideDeadline('queryInfo', undefined, undefined, delays.lookoutAnswer / 1000);

/** The server that started this client. It has no pid where this process cannot see it. */
function ownServer(): Peer {
  const server = currentServer();
  const pid = [...ancestors()].find((one) => variableOf(one, 'PMIX_NAMESPACE') !== server.job);
  return { ...server, pid };
}

/** For a launcher that answers no questions. Undefined while one of its children has yet to become a rank. */
function pidsOfSiblings(nspace: string, ranks: Iterable<number>): Pids | undefined {
  const { pid: daemon } = ownServer();
  if (daemon === undefined || !/^(slurmstepd|mpirun|mpiexec|orte)/.test(statusOf(daemon)?.program ?? ''))
    return undefined;
  const pids: Pids = new Map(Array.from(ranks, (rank) => [rank, 0]));
  for (const pid of childrenOf(daemon)) {
    if (variableOf(pid, 'PMIX_NAMESPACE') === nspace) pids.set(Number(variableOf(pid, 'PMIX_RANK')), pid);
    else if (statusOf(pid) && statusOf(pid)?.program !== 'ssh') return undefined;
  }
  return pids;
}

export class Lookout {
  readonly #pids = new Map<string, Pids>();
  #server: Peer | undefined;
  /** Not in a container that has process ids of its own. */
  #seesLaunchersPids = false;

  constructor(readonly runtime: Runtime) {}

  inspect(deadline: Deadline): Inspection {
    return new Inspection(this, (this.#server ??= ownServer()), deadline);
  }

  /** Records the ends of those of `members` that it can find out about. */
  async look(members: readonly Proc[]): Promise<void> {
    const jobs = jobsOf(members);
    if (launcherHas('answersNoTables')) {
      this.#lookAtSiblings();
      return void this.runtime.part(SlurmFences).step?.probe(members);
    }
    await this.lookAtProcesses(jobs);
    // Events and the processes themselves show all that PRRTE's table has on this job.
    const others = jobs.filter(
      (job) => job !== this.runtime.self.nspace || !launcherHas('tableLacksEndings'),
    );
    for (const nspace of others) await this.#askAbout(nspace).catch(() => {});
  }

  /** The same for processes on this node, where a launcher would count them out. It asks only the first time. */
  async lookAtProcesses(jobs: readonly string[]): Promise<void> {
    if (!launcherHas('countsOutEndedRanks')) return;
    for (const nspace of new Set([this.runtime.self.nspace, ...jobs])) {
      const pids = this.#pids.get(nspace) ?? (await this.#askForPids(nspace).catch(() => undefined));
      if (this.#seesLaunchersPids) this.#recordGone(nspace, pids);
    }
  }

  /** Whether a process that `lookAtProcesses` has found has loaded libpmix in some other way than by an addon. */
  runsOtherClient({ nspace, rank }: Proc): boolean {
    const pid = this.#seesLaunchersPids ? this.#pids.get(nspace)?.get(rank) : undefined;
    // Until it has begun its program, a rank is a copy of PRRTE's daemon.
    const isClient = (maps: string) => maps.includes('/libpmix.') && !maps.includes('/libprrte.');
    const clients = pid === undefined ? [] : Array.from(family(pid), mapsOf).filter(isClient);
    return clients.length > 0 && !clients.some((maps) => maps.includes('.node\n'));
  }

  #lookAtSiblings(): void {
    const { nspace } = this.runtime.self;
    const ranks = this.runtime.part(Neighbours).known(nspace)?.places.keys() ?? [];
    this.#recordGone(nspace, pidsOfSiblings(nspace, ranks));
  }

  #recordGone(nspace: string, pids: Pids | undefined): void {
    for (const [rank, pid] of pids ?? []) if (!statusOf(pid)) this.runtime.deaths.record({ nspace, rank });
  }

  async #askForPids(nspace: string): Promise<Pids | undefined> {
    const asked = askAbout(this, briefly(), 'PMIX_QUERY_LOCAL_PROC_TABLE', { PMIX_NSPACE: nspace });
    const rows = listIn(await asked).filter(({ proc, pid }) => proc.nspace === nspace && pid > 0);
    const pids: Pids = new Map(rows.map(({ proc, pid }) => [proc.rank, pid]));
    const { self } = this.runtime;
    if (nspace === self.nspace)
      this.#seesLaunchersPids = [process.pid, ...ancestors()].includes(pids.get(self.rank)!);
    // Some have yet to be started.
    if (pids.size < (this.runtime.part(Neighbours).known(nspace)?.places.size ?? Infinity)) return pids;
    dropOldest(this.#pids.set(nspace, pids), mostJobs);
    return pids;
  }

  async #askAbout(nspace: string): Promise<void> {
    const { deaths } = this.runtime;
    const table = await this.inspect(briefly()).table(nspace);
    for (const row of table) if (hasExited(row)) deaths.record(row);
    if (table.length === 0 && launcherHas('listsToolsAsJobs') && !launcherHas('laterDaemonForgetsJobs'))
      deaths.record(new Proc(nspace));
  }
}
