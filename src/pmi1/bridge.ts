// `pmix pmi1`: a PMIx client towards the launcher, and a PMI-1 server for one child.
import { spawn, type ChildProcess } from 'node:child_process';
import { constants } from 'node:os';
import type { Duplex } from 'node:stream';
import { Client } from '../client/client.js';
import { pmi1Environment } from './environment.js';
import { describeJob, exchange, leave, servicesOf, spawnedVariable } from './launcher.js';
import type { Pmi1Abort, Pmi1Trace } from './options.js';
import { Pmi1Server, serveStream } from './server.js';
import { relaySignals } from './signals.js';
import { quote } from './wire.js';

export interface BridgeOptions {
  command: string;
  args: readonly string[];
  /** The words that start another bridge, for the ranks of spawned jobs. */
  bridge: readonly [string, ...string[]];
  report: (message: string) => void;
  trace?: ((trace: Pmi1Trace) => void) | undefined;
}

/** How long a failed rank waits for the launcher or its peers before it exits, which ends the job too. */
const graceMs = 2000;

/** The child's status as a shell gives it, and what to say about it. */
function endOf(child: ChildProcess): Promise<{ status: number; remark?: string }> {
  const name = quote(child.spawnfile);
  return new Promise((resolve) => {
    child.on('error', ({ code }: NodeJS.ErrnoException) => {
      if (child.pid !== undefined) return;
      const missing = code === 'ENOENT';
      resolve({ status: missing ? 127 : 126, remark: `cannot run ${name}: ${missing ? 'not found' : code}` });
    });
    child.on('exit', (code, signal) => {
      if (signal)
        resolve({ status: 128 + constants.signals[signal], remark: `${name} was ended by ${signal}` });
      else resolve({ status: code! });
    });
  });
}

/** Runs the program as this rank, and resolves to the status to exit with. */
export async function runBridge({ command, args, bridge, report, trace }: BridgeOptions): Promise<number> {
  // Taken first, because libpmix changes the environment.
  const { [spawnedVariable]: fromParent, ...env } = process.env;
  const client = await Client.init();
  const { rank } = client.self;

  let abort!: (reason: Pmi1Abort) => void;
  const aborted = new Promise<Pmi1Abort>((resolve) => (abort = resolve));
  const server = new Pmi1Server({
    ...(await describeJob(client)),
    ...servicesOf(client, bridge),
    values: JSON.parse(fromParent ?? '{}') as Record<string, string>,
    localSize: 1,
    exchange: (values) => exchange(client, values, abort),
    abort,
    trace,
  });
  await client.on('PMIX_ERR_LOST_CONNECTION', () => {
    abort({ rank, status: 1, message: `rank ${rank} has lost its launcher` });
  });

  // The child stays in this process group, so that the launcher's SIGKILL and SIGSTOP reach it.
  const child = spawn(command, args, {
    env: pmi1Environment(env, { fd: 3, rank, size: client.size, spawned: fromParent !== undefined }),
    stdio: ['inherit', 'inherit', 'inherit', 'pipe'],
  });
  const stopRelaying = relaySignals(child);
  const closeLine = serveStream(server, rank, child.stdio[3] as Duplex);
  const ended = endOf(child).then(async ({ status, remark }) => {
    if (remark && !child.killed) report(`rank ${rank}: ${remark}`);
    await closeLine(status);
    return status;
  });

  const outcome = await Promise.race([aborted, ended]);
  stopRelaying();
  if (typeof outcome === 'number') {
    await leave(client, outcome, outcome === 0 ? undefined : AbortSignal.timeout(graceMs));
    return outcome;
  }
  const { status, message } = outcome;
  report(message);
  // Whatever the launcher answers, or if it never does, the exit tells it the same.
  await client.abort(status, message, null, { signal: AbortSignal.timeout(graceMs) }).catch(() => {});
  child.kill('SIGKILL');
  return status;
}
