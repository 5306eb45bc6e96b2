// Slurm takes no tools, so its commands find the user's jobs, and start daemons on their nodes.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { hostname } from 'node:os';
import { text } from 'node:stream/consumers';
import { delays } from '../base/delays.js';
import { attempt } from '../base/procfs.js';
import { atMost } from '../base/timers.js';
import type { OutputSink } from '../binding/child-output.js';
import { Child } from '../binding/child.js';
import { shortName } from '../role/inspect.js';
import type { Daemons } from './daemons.js';

/** Those of a job that this process runs in, and the user's defaults, would count as options. */
const withoutSlurmOptions = () =>
  Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(SLURM_(?!CONF)|SRUN_|SQUEUE_|PMIX?_)/.test(name)),
  );

/** The lines that a command of Slurm prints; none where there is no Slurm. */
async function linesOf(command: string, ...args: string[]): Promise<string[]> {
  const chunks: Buffer[] = [];
  const output: OutputSink = (stream, data) => stream === 'stdout' && chunks.push(data);
  const child = attempt(
    () => new Child({ command, args, env: withoutSlurmOptions(), input: 'none', output }),
  );
  const exit = child && (await atMost(delays.shortCommand, child.ended()));
  child?.kill('SIGKILL');
  return exit?.status === 0 ? Buffer.concat(chunks).toString().split('\n').filter(Boolean) : [];
}

const squeue = (...args: string[]) =>
  linesOf('squeue', '--noheader', '--states=running', `--user=${process.geteuid?.()}`, ...args);

/** The ids of this user's running jobs. */
export const runningAllocations = (): Promise<string[]> => squeue('--format=%A');

/** The step that an srun on this node has started, as JOB.STEP. */
export async function stepOfSrun(pid: number): Promise<string | undefined> {
  for (const line of await linesOf('scontrol', '--oneliner', 'show', 'step')) {
    const [, step, host, own] = /^StepId=(\d+\.\d+) .* SrunHost:Pid=(\S+):(\d+)/.exec(line) ?? [];
    if (Number(own) === pid && shortName(host!) === shortName(hostname())) return step;
  }
  return undefined;
}

/** Starts a daemon on each node of a job, in a step that takes nothing from the others. Resolves to what went wrong. */
export async function reachAllocation(
  daemons: Daemons,
  allocation: string,
  isOnNode: boolean,
  operation: string,
): Promise<string | undefined> {
  const [nodes = 0] = (await squeue(`--jobs=${allocation}`, '--format=%D')).map(Number);
  if (nodes === 0) return `squeue does not show the job ${allocation} as running.`;
  if (nodes === 1 && isOnNode) return undefined;
  const { command, args, env, cwd } = await daemons.listen({}, operation);
  const options = [
    ...['--overlap', `--jobid=${allocation}`, `--nodes=${nodes}`, `--ntasks=${nodes}`, '--ntasks-per-node=1'],
    ...['--cpus-per-task=1', '--cpu-bind=none', '--gres=none', '--mpi=none', '--export=ALL', '--input=none'],
    ...[
      '--wait=0',
      '--kill-on-bad-exit=0',
      '--job-name=pmix-tool',
      `--immediate=${delays.daemon.call / 1000}`,
    ],
  ];
  // A Ctrl-C is for the tool. The step ends with the daemons, and they with the tool.
  const srun = spawn('srun', [...options, command, ...args], {
    env: { ...withoutSlurmOptions(), ...env },
    cwd,
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  srun.unref();
  let complaint: string | undefined;
  void Promise.all([text(srun.stderr), once(srun, 'exit')]).then(
    ([said]) => (complaint = said.trim()),
    (error: Error) => (complaint = error.message),
  );
  const failure = await daemons.gather(nodes, () => complaint !== undefined);
  srun.stderr.destroy();
  return failure && (complaint || failure);
}
