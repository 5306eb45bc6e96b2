// What the commands that attach to a server share: their options, and choosing the server, job and ranks.
import { delays } from '../base/delays.js';
import { PmixError } from '../base/errors.js';
import { Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import { statusOfSignal } from '../base/signals.js';
import { stopLingering } from '../tool/connections.js';
import type { Observer } from '../tool/observer.js';
import { Tool } from '../tool/tool.js';
import { exitOnClosedPipe, printLine } from './print.js';
import { onSignal } from './signals.js';
import { UsageError } from './usage.js';

export const commonOptions = {
  pid: { type: 'string', short: 'p' },
  uri: { type: 'string' },
  file: { type: 'string' },
  nspace: { type: 'string' },
  json: { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
} as const;

export const serverHelp = `With several servers running, choose one:
  -p, --pid PID     by its process id
  --uri URI         by its URI
  --file FILE       by a file that holds its URI
  --nspace NAME     by its namespace, or by a job's, which also chooses that job`;

export const launcherHelp = `${serverHelp}

Under srun, Open MPI 4 and Hydra, --pid is that of srun or mpirun. A Slurm job is --nspace slurm.JOB, and one of
its steps slurm.JOB.STEP.`;

export type ServerChoice = Partial<Record<'pid' | 'uri' | 'file' | 'nspace', string>>;

export const patience = () => ({ signal: AbortSignal.timeout(delays.commandAnswer.needed) });

export async function printHelp(usage: string): Promise<number> {
  exitOnClosedPipe();
  await printLine(usage);
  return 0;
}

export function targetOf({ pid, uri, file, nspace }: ServerChoice) {
  if ([pid, uri, file].filter((given) => given !== undefined).length > 1) {
    throw new UsageError('give only one of --pid, --uri and --file.');
  }
  if (pid === undefined) return uri !== undefined ? { uri } : file !== undefined ? { file } : { nspace };
  if (!/^[1-9]\d{0,9}$/.test(pid)) throw new UsageError(`--pid takes a process id; got ${show(pid)}.`);
  return { pid: Number(pid) };
}

export function inPlainWords(error: unknown): unknown {
  if (error instanceof TypeError || error instanceof RangeError) return new UsageError(error.message);
  if ((error as Error).name === 'TimeoutError')
    return new Error(`The server did not answer within ${delays.commandAnswer.needed / 1000} seconds.`);
  if (!(error instanceof PmixError)) return error;
  const [, detail] = /^.*? \(-?\d+\)\. (.+)/s.exec(error.message) ?? [];
  return detail ? new Error(`${detail} (${error.code})`) : error;
}

/**
 * An interrupt detaches first, because launchers wait for a tool that just vanishes. They also wait for one that is
 * stopped, and queue output for it without limit. So work that `follows` a job lets go at Ctrl-Z, and starts again.
 */
async function attached<T extends Observer>(
  attach: () => Promise<T>,
  work: (tool: T) => Promise<void>,
  follows: boolean,
): Promise<number> {
  exitOnClosedPipe();
  let tool: T | undefined;
  let pause: Promise<unknown> | undefined;
  const detach = async () =>
    tool?.detach({ signal: AbortSignal.timeout(delays.commandAnswer.detach) }).catch(() => {});
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    onSignal(name, () => void detach().then(() => process.exit(statusOfSignal(name))), 'once');
  }
  const stop = () => process.kill(process.pid, 'SIGSTOP');
  if (follows)
    onSignal(
      'SIGTSTP',
      () => void (tool ? (pause ??= detach().then(stopLingering).then(stop, stop)) : stop()),
    );
  for (;;) {
    try {
      await work((tool = await attach()));
    } catch (error) {
      if (!pause) throw inPlainWords(error);
    } finally {
      await (pause ?? detach());
    }
    if (!pause) return 0;
    tool = pause = undefined;
    console.error('pmix: this command let go of the job while it was stopped, and has missed that time.');
  }
}

/** Runs a command that needs the launcher's server. */
export const withTool = (
  choice: ServerChoice,
  work: (tool: Tool) => Promise<void>,
  { follows = false } = {},
): Promise<number> => attached(() => Tool.attach(targetOf(choice)), work, follows);

/** Runs a command that works under any launcher. */
export const withObserver = (
  choice: ServerChoice,
  work: (observer: Observer) => Promise<void>,
  { follows = false } = {},
): Promise<number> => attached(() => Tool.observe(targetOf(choice)), work, follows);

/** The job that --nspace names, unless it names the server or has chosen among jobs that have none. */
export const chosenJob = ({ server }: Observer, { nspace }: ServerChoice): string | undefined =>
  !server || nspace === server.nspace ? undefined : nspace;

const maxRanks = 2 ** 20;

export function parseRanks(list: string | undefined): number[] | undefined {
  let count = 0;
  return list?.split(',').flatMap((part) => {
    const [, from, to = from] = /^(\d{1,9})(?:-(\d{1,9}))?$/.exec(part) ?? [];
    const length = Number(to) - Number(from) + 1;
    if (!(length > 0)) throw new UsageError(`--rank takes a list such as 0,4-7; got ${show(list)}.`);
    if ((count += length) > maxRanks) throw new UsageError(`--rank takes at most ${maxRanks} ranks.`);
    return Array.from({ length }, (_, index) => Number(from) + index);
  });
}

/** The chosen ranks of the chosen job. With no choice of job there has to be just one, unless `everyJob`. */
export async function chosenProcs(
  tool: Observer,
  choice: ServerChoice,
  ranks: number[] | undefined,
  everyJob: boolean,
): Promise<Proc[]> {
  const named = chosenJob(tool, choice);
  const rows = named === undefined ? await tool.processes(null, patience()) : [{ nspace: named }];
  const jobs = [...new Set(rows.map(({ nspace }) => nspace))];
  if (jobs.length === 0) throw new Error('The server is running no job.');
  if (jobs.length > 1 && (ranks || !everyJob)) {
    throw new Error(
      `There are ${jobs.length} jobs: ${jobs.map((job) => show(job)).join(', ')}. Choose one with --nspace.`,
    );
  }
  return jobs.flatMap((job) => ranks?.map((rank) => new Proc(job, rank)) ?? new Proc(job));
}
