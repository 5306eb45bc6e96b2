// What runs under a server: jobs, processes and groups.
import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename } from 'node:path';
import { memoized, namesIn } from '../base/collections.js';
import type { Deadline } from '../base/deadline.js';
import { hasCode } from '../base/errors.js';
import { procStates } from '../base/generated/constants.js';
import { compareProcs, jobsOf, type Proc, type ProcLike } from '../base/proc.js';
import { statusOf } from '../base/procfs.js';
import { show } from '../base/show.js';
import type { ProcInfo } from '../codec/structs.js';
import { launcherHas } from '../quirks/index.js';
import type { Peer } from '../quirks/table.js';
import { listIn, queryOne, type Asker } from './queries.js';

type Hyphenated<Name> = Name extends `${infer First}_${infer Rest}` ? `${First}-${Hyphenated<Rest>}` : Name;
type Shortened<Name> = Name extends `PMIX_PROC_STATE_${infer Rest}` ? Hyphenated<Lowercase<Rest>> : never;

/** One of `constants.procStates` in short, such as `'running'` or `'term-non-zero'`; or stopped by a signal. */
export type ProcessState = Exclude<Shortened<keyof typeof procStates>, 'undef'> | 'stopped' | 'unknown';

/** One row of the process table. What the launcher does not know is null. */
export interface ProcessInfo extends ProcLike {
  readonly pid: number | null;
  readonly host: string | null;
  readonly state: ProcessState;
  readonly executable: string | null;
  /** Null until the process has ended, and for a failed one under PRRTE, which does not pass it on. */
  readonly exitCode: number | null;
}

/** A namespace that the server knows. */
export interface JobInfo {
  readonly nspace: string;
  /** A tool, such as `prun` or this process, has a namespace too, and so have its daemons. */
  readonly kind: 'application' | 'tool';
  readonly processes: readonly ProcessInfo[];
}

const stateNames = new Map(
  Object.entries(procStates).map(([name, number]) => [
    number as number,
    name.slice('PMIX_PROC_STATE_'.length).toLowerCase().replaceAll('_', '-') as ProcessState,
  ]),
);

const endStates = new Set(
  [...stateNames]
    .filter(([number]) => number > procStates.PMIX_PROC_STATE_UNTERMINATED)
    .map(([, name]) => name),
);

export const isInEndState = ({ state }: ProcessInfo): boolean => endStates.has(state);

export const hasExited = ({ exitCode, state }: ProcessInfo): boolean =>
  exitCode !== null && state !== 'migrating';

/** Whether a job with this table is over. PRRTE gives no exit code for a rank that was killed. */
export const haveAllEnded = (table: readonly ProcessInfo[]): boolean =>
  table.every((row) => hasExited(row) || (isInEndState(row) && row.state !== 'migrating'));

/** What the namespaces of this package's tools start with. */
export const toolPrefix = 'node-pmix-tool-';

/** The program of this package's daemons, spelt so that a process table tells them from a job of shells. */
export const daemonShell = '/bin/./sh';

export const shortName = (host: string): string | undefined => host.split('.')[0];

export const isHere = (host: string | null): boolean =>
  host !== null && shortName(host) === shortName(hostname());

/** The rows of one job's table that `procs` name. */
export function rowsNamed(
  procs: readonly Proc[],
  nspace: string,
  table: ProcessInfo[],
  deadline: Deadline,
): ProcessInfo[] {
  const unknown = (detail: string) => deadline.error('PMIX_ERR_NOT_FOUND', detail);
  const ranksIn = (list: readonly ProcLike[]) => new Set(list.map(({ rank }) => rank));
  if (table.length === 0)
    throw unknown(`The server has no job ${show(nspace)}: it has ended, or never ran there.`);
  const own = procs.filter((proc) => proc.nspace === nspace);
  const [wanted, there] = [ranksIn(own), ranksIn(table)];
  const stray = own.find((proc) => !proc.isWildcard && !there.has(proc.rank));
  if (stray)
    throw unknown(`The job ${show(nspace)} has ranks 0 to ${table.at(-1)!.rank}, and no rank ${stray.rank}.`);
  return own.some((proc) => proc.isWildcard) ? table : table.filter(({ rank }) => wanted.has(rank));
}

/** The questions of one call to one server. */
export class Inspection {
  /** The bare name, where the launcher has made a path up. */
  readonly #programAt = memoized((path: string) =>
    launcherHas('putsProgramsInFolder', this.server) && !existsSync(path) ? basename(path) : path,
  );

  constructor(
    readonly asker: Asker,
    readonly server: Peer,
    readonly deadline: Deadline,
  ) {}

  /** Empty for a job that is unknown or has not been placed yet. */
  async table(nspace: string): Promise<ProcessInfo[]> {
    const rows = listIn(
      await askAbout(this.asker, this.deadline, 'PMIX_QUERY_PROC_TABLE', { PMIX_NSPACE: nspace }),
    );
    const table = rows.filter(({ proc }) => proc.nspace === nspace).map((row) => this.#describe(row));
    // libpmix leaves the exit code out when it sends a table. `pmix run` gives it on request.
    const withExitCode = async (row: ProcessInfo) => {
      if (row.exitCode !== null || !isInEndState(row) || launcherHas('tableLacksEndings', this.server))
        return row;
      const asked = queryOne(this.asker, this.deadline, 'PMIX_EXIT_CODE', { PMIX_PROCID: row });
      const exitCode = await asked.catch(() => undefined);
      return typeof exitCode === 'number' ? { ...row, exitCode } : row;
    };
    return (await Promise.all(table.map(withExitCode))).sort(compareProcs);
  }

  async jobs(): Promise<JobInfo[]> {
    const names = namesIn(await queryOne(this.asker, this.deadline, 'PMIX_QUERY_NAMESPACES'));
    const describe = async (nspace: string): Promise<JobInfo> => {
      const processes = await this.table(nspace);
      return { nspace, kind: (await this.#isTool(nspace, processes)) ? 'tool' : 'application', processes };
    };
    const jobs = await Promise.all(names.filter((name) => name !== this.server.nspace).map(describe));
    const listsEnded = launcherHas('laterDaemonListsEndedJobs', this.server);
    return listsEnded ? jobs.filter(({ processes }) => processes.length > 0) : jobs;
  }

  async applicationProcesses(): Promise<ProcessInfo[]> {
    return (await this.jobs()).flatMap(({ kind, processes }) => (kind === 'tool' ? [] : processes));
  }

  /** The rows that `procs` name. Rejects if the server does not know one of them. */
  async rows(procs: readonly Proc[]): Promise<ProcessInfo[]> {
    const tables = jobsOf(procs).map(async (nspace) =>
      rowsNamed(procs, nspace, await this.table(nspace), this.deadline),
    );
    return (await Promise.all(tables)).flat();
  }

  #describe({
    proc: { nspace, rank },
    hostname: host,
    executable,
    pid,
    exitCode,
    state,
  }: ProcInfo): ProcessInfo {
    const { server } = this;
    const visible = pid > 0 && server.pid !== undefined && isHere(host);
    const status = visible && state < procStates.PMIX_PROC_STATE_UNTERMINATED ? statusOf(pid) : undefined;
    if (status && status.parent === server.pid) this.asker.queryGuard?.()?.noteRunningRank(pid);
    const guess = launcherHas('tableLacksEndings', server) ? (status ? 'running' : 'terminated') : 'unknown';
    const told = state === procStates.PMIX_PROC_STATE_UNDEF ? guess : (stateNames.get(state) ?? 'unknown');
    const isStale =
      told === 'launch-underway' && !isHere(host) && launcherHas('laterDaemonLacksStates', server);
    const name = status?.stopped ? 'stopped' : isStale ? 'unknown' : told;
    const code = exitCode || (name === 'terminated' ? 0 : null);
    return {
      nspace,
      rank,
      pid: pid > 0 ? pid : null,
      host,
      state: name,
      executable: executable && this.#programAt(executable),
      exitCode: code,
    };
  }

  async #isTool(nspace: string, [first, second]: ProcessInfo[]): Promise<boolean> {
    if (nspace.startsWith(toolPrefix) || first?.executable === daemonShell) return true;
    if (!first?.pid || second || !isHere(first.host) || !launcherHas('listsToolsAsJobs', this.server))
      return false;
    return !(await askAbout(this.asker, this.deadline, 'PMIX_QUERY_LOCAL_PROC_TABLE', {
      PMIX_NSPACE: nspace,
    }));
  }
}

/** PRRTE takes a name that it does not know for a bad parameter. */
export const askAbout: typeof queryOne = (...question) =>
  queryOne(...question).catch((error: unknown) => {
    if (hasCode(error, 'PMIX_ERR_BAD_PARAM')) return undefined;
    throw error;
  });
