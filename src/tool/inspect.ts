// What runs under a server: jobs, processes and groups.
import { hostname } from 'node:os';
import { hasCode, PmixError } from '../base/errors.js';
import { procStates } from '../base/generated/constants.js';
import { compareProcs, Proc, type ProcLike } from '../base/proc.js';
import { statusOf } from '../base/procfs.js';
import { show } from '../base/show.js';
import type { ProcInfo } from '../codec/structs.js';
import { isPrrte } from '../quirks/prrte.js';
import { ask } from '../role/queries.js';
import type { Wait } from '../runtime/calls.js';
import type { ServerInfo } from './discover.js';
import { noteRunningRank } from './late-queries.js';
import { toolPrefix } from './name.js';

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
  /** A tool, such as `prun` or this process, has a namespace too. */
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

export const hasEnded = ({ state }: ProcessInfo): boolean => endStates.has(state);

const shortName = (host: string) => host.split('.')[0];

export const isHere = (host: string | null): boolean =>
  host !== null && shortName(host) === shortName(hostname());

function describe(
  { proc, hostname: host, executable, pid, exitCode, state }: ProcInfo,
  server: ServerInfo,
): ProcessInfo {
  const known = state !== procStates.PMIX_PROC_STATE_UNDEF;
  const visible = pid > 0 && server.pid !== undefined && isHere(host);
  const status = visible && state < procStates.PMIX_PROC_STATE_UNTERMINATED ? statusOf(pid) : undefined;
  if (status && status.parent === server.pid) noteRunningRank(pid);
  // PRRTE 3 has no PMIx state for a process that has exited, nor for one that has only closed its output.
  const guess = isPrrte(server) ? (status ? 'running' : 'terminated') : 'unknown';
  const name = status?.stopped ? 'stopped' : known ? stateNames.get(state) : guess;
  const { nspace, rank } = proc;
  return {
    nspace,
    rank,
    pid: pid > 0 ? pid : null,
    host,
    state: name ?? 'unknown',
    executable,
    exitCode: exitCode || (name === 'terminated' ? 0 : null),
  };
}

/** PRRTE takes a name that it does not know for a bad parameter. */
async function askAbout(...question: Parameters<typeof ask>): Promise<unknown> {
  try {
    return await ask(...question);
  } catch (error) {
    if (hasCode(error, 'PMIX_ERR_BAD_PARAM')) return undefined;
    throw error;
  }
}

const listOf = <T>(answer: unknown): T[] =>
  answer === undefined || answer === null ? [] : ([answer].flat() as T[]);

/** The Standard says an array, and launchers answer with one string. */
const namesIn = (answer: unknown) =>
  [...new Set(listOf<string>(answer).flatMap((text) => text.split(',')))].filter(Boolean);

/** Empty for a job that is unknown or has not been placed yet. */
export async function tableOf(nspace: string, server: ServerInfo, wait: Wait): Promise<ProcessInfo[]> {
  const rows = listOf<ProcInfo>(await askAbout('PMIX_QUERY_PROC_TABLE', { PMIX_NSPACE: nspace }, wait));
  const table = rows.filter(({ proc }) => proc.nspace === nspace).map((row) => describe(row, server));
  // libpmix leaves the exit code out when it sends a table. `pmix run` gives it on request.
  const withExitCode = async (row: ProcessInfo) => {
    if (row.exitCode !== null || !hasEnded(row) || isPrrte(server)) return row;
    const asked = ask('PMIX_EXIT_CODE', { PMIX_PROCID: new Proc(nspace, row.rank) }, { ...wait });
    const exitCode = await asked.catch(() => undefined);
    return typeof exitCode === 'number' ? { ...row, exitCode } : row;
  };
  return (await Promise.all(table.map(withExitCode))).sort(compareProcs);
}

function unknownJob(nspace: string, operation: string): PmixError {
  const detail = `The server has no job ${show(nspace)}: it has ended, or never ran there.`;
  return new PmixError('PMIX_ERR_NOT_FOUND', { operation, detail });
}

/** PRRTE lists a tool like a job of one process, but leaves it out of the processes that it started here. */
async function isTool(nspace: string, [first, second]: ProcessInfo[], server: ServerInfo, wait: Wait) {
  if (nspace.startsWith(toolPrefix)) return true;
  if (!first || second || !isPrrte(server) || !isHere(first.host) || first.pid === null) return false;
  return (await askAbout('PMIX_QUERY_LOCAL_PROC_TABLE', { PMIX_NSPACE: nspace }, wait)) === undefined;
}

export async function listJobs(server: ServerInfo, wait: Wait): Promise<JobInfo[]> {
  const names = namesIn(await ask('PMIX_QUERY_NAMESPACES', {}, wait)).filter(
    (name) => name !== server.nspace,
  );
  const jobs = names.map(async (nspace): Promise<JobInfo> => {
    const processes = await tableOf(nspace, server, { ...wait });
    return {
      nspace,
      kind: (await isTool(nspace, processes, server, { ...wait })) ? 'tool' : 'application',
      processes,
    };
  });
  return Promise.all(jobs);
}

export async function applicationProcesses(server: ServerInfo, wait: Wait): Promise<ProcessInfo[]> {
  return (await listJobs(server, wait)).flatMap(({ kind, processes }) => (kind === 'tool' ? [] : processes));
}

/** The rows that `procs` name. Rejects if the server does not know one of them. */
export async function rowsOf(procs: readonly Proc[], server: ServerInfo, wait: Wait): Promise<ProcessInfo[]> {
  const tables = [...new Set(procs.map(({ nspace }) => nspace))].map(async (nspace) => {
    const table = await tableOf(nspace, server, { ...wait });
    if (table.length === 0) throw unknownJob(nspace, wait.operation);
    const own = procs.filter((proc) => proc.nspace === nspace);
    const [wanted, there] = [own, table].map((list) => new Set(list.map(({ rank }) => rank))) as [
      Set<number>,
      Set<number>,
    ];
    const stray = own.find((proc) => !proc.isWildcard && !there.has(proc.rank));
    if (stray) {
      const detail = `The job ${show(nspace)} has ranks 0 to ${table.at(-1)!.rank}, and no rank ${stray.rank}.`;
      throw new PmixError('PMIX_ERR_NOT_FOUND', { operation: wait.operation, detail });
    }
    return own.some((proc) => proc.isWildcard) ? table : table.filter(({ rank }) => wanted.has(rank));
  });
  return (await Promise.all(tables)).flat();
}

export const groupNames = async (wait: Wait): Promise<string[]> =>
  namesIn(await ask('PMIX_QUERY_GROUP_NAMES', {}, wait));

export async function groupMembers(id: string, wait: Wait): Promise<Proc[]> {
  const members = listOf<Proc>(await askAbout('PMIX_QUERY_GROUP_MEMBERSHIP', { PMIX_GROUP_ID: id }, wait));
  if (members.length > 0) return members;
  const detail = `There is no group ${show(id)}. groups() lists those that exist.`;
  throw new PmixError('PMIX_ERR_NOT_FOUND', { operation: wait.operation, detail });
}
