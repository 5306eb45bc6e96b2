// `pmix pmi1`: a PMIx client towards the launcher, and a PMI-1 server for one child.
import { setTimeout as sleep } from 'node:timers/promises';
import { deferred } from '../base/deferred.js';
import { delays } from '../base/delays.js';
import { exactEnvironment, exactFolder } from '../base/inherited.js';
import { describeShortage } from '../base/limits.js';
import { describeSignal } from '../base/signals.js';
import { atMost } from '../base/timers.js';
import { Child, lineDescriptor, type ChildSettings } from '../binding/child.js';
import { Client } from '../client/client.js';
import { pmi1Environment } from './environment.js';
import { describeJob, readSpawnedValues, servicesOf, spawnedVariable } from './launcher.js';
import type { Pmi1Abort, Pmi1ServerOptions, Pmi1Trace } from './options.js';
import { Peers, type Departure } from './peers.js';
import { Pmi1Server, serveStream } from './server.js';
import { relaySignals } from './signals.js';
import { resolveApp } from './spawn.js';
import { quote } from './wire.js';

export interface BridgeOptions {
  command: string;
  args: readonly string[];
  /** The words that start another bridge, for the ranks of spawned jobs. */
  bridge: readonly [string, ...string[]];
  report: (message: string) => void;
  trace?: ((trace: Pmi1Trace) => void) | undefined;
}

/** The child's status as a shell gives it, and what to say about it. */
type End = { status: number; remark?: string };

function startChild(settings: ChildSettings): { child?: Child; ended: Promise<End> } {
  try {
    const child = new Child(settings);
    const ended = child.exited.then(({ status, signal }): End => {
      const name = signal && describeSignal(signal);
      // These are how a job is ended on purpose, and every rank would say so.
      if (!name || ['SIGHUP', 'SIGINT', 'SIGTERM'].includes(name)) return { status };
      return { status, remark: `${quote(settings.command)} was killed by ${name}` };
    });
    return { child, ended };
  } catch (error) {
    const status = (error as NodeJS.ErrnoException).code === 'ENOENT' ? 127 : 126;
    return { ended: Promise.resolve({ status, remark: describeShortage(error) }) };
  }
}

/** The server for this rank alone. `aborted` resolves when the job has to end. */
async function startServer(client: Client, peers: Peers, given: Partial<Pmi1ServerOptions>) {
  const { rank } = client.self;
  const { promise: aborted, resolve: abort } = deferred<Pmi1Abort>();
  const abortFor = (gone: Departure, what: string) =>
    abort({ rank: gone.rank, status: gone.status || 1, message: `rank ${gone.rank} ${what}` });
  let [inUse, hasBeenInUse] = [false, false];

  /** MPICH 5 waits for its peers on a node without any barrier, so a missing one has to be looked for. */
  async function lookForEndedPeers(): Promise<void> {
    const answer = await peers.exchange([]);
    if (Array.isArray(answer)) return;
    await sleep(delays.bridgeFailure);
    if (inUse) abortFor(answer, `has ended without initialising PMI-1, which leaves rank ${rank} waiting`);
  }

  const server = new Pmi1Server({
    ...(await describeJob(client)),
    ...given,
    localSize: 1,
    // The launcher judges this rank by its exit status.
    recoverable: true,
    abort,
    initialized() {
      // A failure comes up again at the next barrier.
      if (!hasBeenInUse) lookForEndedPeers().catch(() => {});
      inUse = hasBeenInUse = true;
    },
    finalized: () => void (inUse = false),
    async exchange(values) {
      const answer = await peers.exchange(values).catch(async (error: unknown) => {
        // The launcher is probably ending the job for another rank's reason, which an abort would replace.
        await sleep(delays.bridgeFailure);
        throw error;
      });
      if (Array.isArray(answer)) return answer;
      abortFor(answer, `has ended, but rank ${rank} waits for it in a PMI-1 barrier`);
      throw new Error('a rank has ended');
    },
  });
  await client.on('PMIX_ERR_LOST_CONNECTION', () => {
    abort({ rank, status: 1, message: `rank ${rank} has lost its launcher` });
  });
  return { server, aborted, isInUse: () => inUse };
}

/** Runs the program as this rank, and resolves to the status to exit with. */
export async function runBridge({ command, args, bridge, report, trace }: BridgeOptions): Promise<number> {
  // Taken first, because libpmix changes the environment.
  const { [spawnedVariable]: fromParent, ...env } = exactEnvironment();
  const values = readSpawnedValues(fromParent);
  const client = await Client.init();
  const { rank } = client.self;
  const peers = new Peers(client);
  const { server, aborted, isInUse } = await startServer(client, peers, {
    ...servicesOf(client, bridge),
    values,
    trace,
  });

  // The child stays in this process group, so that the launcher's SIGKILL and SIGSTOP reach it.
  const { child, ended: exited } = startChild({
    command,
    args,
    file: resolveApp({ command, info: {} }, { cwd: exactFolder(), env }).command,
    env: pmi1Environment(env, {
      fd: lineDescriptor(),
      rank,
      size: client.size,
      spawned: fromParent !== undefined,
    }),
    hasLine: true,
  });
  const stopRelaying = relaySignals((signal) => child?.kill(signal));
  const closeLine = child && serveStream(server, rank, child.line!);
  const ended = exited.then(async (end) => (await closeLine?.(end.status), end));
  const outcome = await Promise.race([aborted, ended]);
  const relayStopped = stopRelaying();
  // PRRTE 3 crashes or hangs when a job fails while one of its ranks is connecting.
  const letPeersConnect = () => atMost(delays.bridgeFailure, peers.allConnected()).catch(() => {});

  if ('message' in outcome) {
    const { status, message } = outcome;
    // MPICH 5 returns from MPI_Abort and runs on. Its death, before the launcher knows why, could fail its peers.
    child?.kill('SIGSTOP');
    report(message);
    await letPeersConnect();
    // Whatever the launcher answers, or if it never does, the exit tells it the same.
    await client
      .abort(status, message, null, { signal: AbortSignal.timeout(delays.bridgeFailure) })
      .catch(() => {});
    child?.kill('SIGKILL');
    await Promise.all([ended, relayStopped]);
    return status;
  }

  await relayStopped;
  const { status, remark } = outcome;
  if (remark) report(`rank ${rank}: ${remark}`);
  // An exit without finalize makes the launcher end the job.
  if (isInUse()) {
    if (status === 0) report(`rank ${rank} ended without finalizing PMI-1, as MPI_Finalize does`);
    await letPeersConnect();
    return status || 1;
  }
  // A peer's failure does not change this rank's status.
  const left = peers
    .exchange(status)
    .then(() => client.finalize())
    .catch(() => {});
  await (status === 0 ? left : atMost(delays.bridgeFailure, left));
  return status;
}
