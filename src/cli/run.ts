// `pmix run`: this process becomes the host of one job.
import { constants } from 'node:os';
import { delays } from '../base/delays.js';
import { hasCode } from '../base/errors.js';
import { describeShortage } from '../base/limits.js';
import { statusOfSignal } from '../base/signals.js';
import { nodeName } from '../base/this-node.js';
import { after } from '../base/timers.js';
import { Host } from '../host/host.js';
import { defaultGraceSeconds, type HostJob } from '../host/job.js';
import type { LocalOutputChunk } from '../host/types.js';
import { exitSoon } from './exit.js';
import { printableLines } from './print.js';
import { parseRunArguments, usage } from './run-arguments.js';
import { passInputOn } from './run-input.js';
import { OutputTargets } from './run-targets.js';
import { onSignal } from './signals.js';
import { packageVersion } from './version.js';

const { signals } = constants;
const endingSignals = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'] as const;
const otherSignals = ['SIGUSR1', 'SIGUSR2', 'SIGALRM', 'SIGCONT'] as const;

function passSignalsOn(jobs: ReadonlyMap<string, HostJob>, grace = defaultGraceSeconds): void {
  let isEnding = false;
  const pass = (signal: number) => {
    for (const job of jobs.values()) if (!job.options.parent) job.kill(signal);
  };
  for (const name of otherSignals) process.on(name, () => pass(signals[name]));
  for (const name of endingSignals) {
    onSignal(name, () => {
      // Whoever presses Ctrl-C twice does not want to wait.
      pass(name === 'SIGINT' && isEnding ? signals.SIGKILL : signals[name]);
      isEnding = true;
      after(grace * 1000 + delays.stalledReader, () => process.exit(statusOfSignal(name))).unref();
    });
  }
  onSignal('SIGTSTP', () => {
    // The ranks have no terminal, and for such processes the kernel discards SIGTSTP.
    pass(signals.SIGSTOP);
    process.kill(process.pid, 'SIGSTOP');
  });
}

/** Gives the statuses that a shell would. */
function statusOfLaunchError(error: unknown): number {
  if (hasCode(error, 'PMIX_ERR_JOB_EXE_NOT_FOUND')) return 127;
  return hasCode(error, 'PMIX_ERR_JOB_APP_NOT_EXECUTABLE') ? 126 : 1;
}

const describeBinding = (cpus: readonly number[] | undefined) =>
  cpus ? `is bound to ${cpus.length > 1 ? 'processors' : 'processor'} ${cpus.join(',')}` : 'is not bound';

export async function main(args: string[]): Promise<number> {
  const request = parseRunArguments(args);
  if (typeof request === 'string') {
    console.log(request === 'help' ? usage : packageVersion());
    return 0;
  }
  const { apps, launch, size, cpus } = request;
  Object.assign(process.env, request.libraryEnv);
  const starting = Host.start(launch.recoverable ?? false, apps);
  // Node opens its standard streams at their first use, which so happens while libpmix finds the topology.
  const input = launch.stdin === 'none' ? undefined : process.stdin;
  const endJobs = () => starting.then(({ table }) => table.jobs.forEach((job) => job.end()));
  const targets = new OutputTargets(request.output, nodeName(), () => void endJobs());
  const host = await starting;
  passSignalsOn(host.table.jobs, launch.grace);
  const say = (line: string) => targets.own.stderr.say(`pmix run: ${printableLines(line)}`);

  let status: number;
  let report: string[];
  try {
    targets.prepare(host.nextNspace, size);
    if (request.binding.isReported)
      for (let rank = 0; rank < size; rank++) void say(`rank ${rank} ${describeBinding(cpus?.[rank])}`);
    const output = (chunk: LocalOutputChunk) =>
      targets.write(chunk, host.table.jobs.get(chunk.nspace)!.ranks.length);
    const job = await host.launch(apps, launch, { output, cpus });
    if (input) passInputOn(input, job);
    const result = await job.finished;
    [status, report] = [result.status, result.failures.map(({ message }) => message)];
  } catch (error) {
    [status, report] = [statusOfLaunchError(error), [describeShortage(error)]];
  }
  await Promise.all([host.stop(), targets.end()]);
  const { failure } = targets;
  if (failure?.code === 'EPIPE') [status, report] = [statusOfSignal('SIGPIPE'), []];
  else if (failure) [status, report] = [1, [`the output could not be written: ${failure.message}`]];
  for (const line of report) await say(line);
  // A read of standard input may still be waiting.
  input?.destroy();
  return exitSoon(status);
}
