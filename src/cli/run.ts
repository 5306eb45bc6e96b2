// `pmix run`: this process becomes the host of one job.
import { constants } from 'node:os';
import { isatty } from 'node:tty';
import { delays } from '../base/delays.js';
import { hasCode } from '../base/errors.js';
import { statusOf } from '../base/procfs.js';
import { statusOfSignal } from '../base/signals.js';
import { after, poll } from '../base/timers.js';
import { Host } from '../host/host.js';
import { defaultGraceSeconds, type HostJob } from '../host/job.js';
import type { LocalOutputChunk } from '../host/types.js';
import { exitSoon } from './exit.js';
import { parseRunArguments, usage } from './run-arguments.js';
import { MergedOutput } from './run-output.js';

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
    process.on(name, () => {
      // Whoever presses Ctrl-C twice does not want to wait.
      pass(name === 'SIGINT' && isEnding ? signals.SIGKILL : signals[name]);
      isEnding = true;
      after(grace * 1000 + delays.stalledReader, () => process.exit(statusOfSignal(name))).unref();
    });
  }
  process.on('SIGTSTP', () => {
    // The ranks have no terminal, and for such processes the kernel discards SIGTSTP.
    pass(signals.SIGSTOP);
    process.kill(process.pid, 'SIGSTOP');
  });
}

/** Reading a terminal from the background would stop this process. */
function mayReadInput(): boolean {
  const { group, foreground } = statusOf(process.pid) ?? {};
  return !isatty(0) || foreground === group || foreground === -1;
}

async function passInputOn(input: NodeJS.ReadStream, job: HostJob): Promise<void> {
  await poll(mayReadInput, Infinity, false);
  try {
    for await (const data of input) {
      await job.writeInput(data as Buffer);
      if (!job.ranks.some(({ stdin }) => stdin?.writable)) break;
    }
  } catch {
    // An input that cannot be read has ended.
  }
  await job.writeInput(new Uint8Array());
}

/** Gives the statuses that a shell would. */
function statusOfLaunchError(error: unknown): number {
  if (hasCode(error, 'PMIX_ERR_JOB_EXE_NOT_FOUND')) return 127;
  return hasCode(error, 'PMIX_ERR_JOB_APP_NOT_EXECUTABLE') ? 126 : 1;
}

export async function main(args: string[]): Promise<number> {
  const request = parseRunArguments(args);
  if (!request) {
    console.log(usage);
    return 0;
  }
  const starting = Host.start(request.options.recoverable ?? false, request.apps);
  // Node opens its standard streams at their first use, which so happens while libpmix finds the topology.
  const input = request.options.stdin === 'none' ? undefined : process.stdin;
  const merged = {
    stdout: new MergedOutput(process.stdout, request.tagOutput),
    stderr: new MergedOutput(process.stderr, request.tagOutput),
  };
  const host = await starting;
  passSignalsOn(host.table.jobs, request.options.grace);
  let lostOutput: NodeJS.ErrnoException | undefined;
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: Error) => {
      if (!lostOutput) for (const job of host.table.jobs.values()) job.end();
      lostOutput ??= error;
    });
  }

  let status: number;
  let report: string[];
  try {
    const output = (chunk: LocalOutputChunk) => merged[chunk.stream].write(chunk);
    const job = await host.launch(request.apps, request.options, { output });
    if (input) void passInputOn(input, job);
    const result = await job.finished;
    [status, report] = [result.status, result.failures.map(({ message }) => message)];
  } catch (error) {
    [status, report] = [statusOfLaunchError(error), [(error as Error).message]];
  }
  await Promise.all([host.stop(), merged.stdout.flush(), merged.stderr.flush()]);
  if (lostOutput?.code === 'EPIPE') [status, report] = [statusOfSignal('SIGPIPE'), []];
  else if (lostOutput) [status, report] = [1, [`the output could not be written: ${lostOutput.message}`]];
  for (const line of report) await merged.stderr.say(`pmix run: ${line}`);
  // A read of standard input may still be waiting.
  input?.destroy();
  return exitSoon(status);
}
