// A debugger's daemons. Each runs under one of the tool's own, which keeps its status and output from the launcher.
import { checkOptions } from '../base/deadline.js';
import { deferred } from '../base/deferred.js';
import { statusTable } from '../base/generated/statuses.js';
import { Proc } from '../base/proc.js';
import { signalNumber } from '../base/signals.js';
import { decodeEnv, encodeApps, type App } from '../codec/apps.js';
import type { Directives } from '../codec/attributes.js';
import { directive, filledIn, without } from '../codec/directives.js';
import { encodeDirectives, Encoder } from '../codec/encode.js';
import { haveAllEnded } from '../role/inspect.js';
import type { JobResult } from '../role/job-events.js';
import { planSpawn } from '../role/spawn-plan.js';
import { waitFor } from '../runtime/waits.js';
import { stdinOf, type Controller } from './controls.js';
import { Daemons, type Daemon } from './daemons.js';
import { SpawnedJob } from './job.js';
import { limitOf, PulledOutput, type OutputOptions } from './output.js';
import { requestSpawn } from './spawn.js';

/** Has a daemon start its program, and resolves to the reason if it cannot. */
function start(daemon: Daemon, nspace: string, output: PulledOutput, failures: JobResult[]) {
  const { line, closed, host, rank } = daemon;
  const started = deferred<string | undefined>();
  let status: number = statusTable.PMIX_ERR_PROC_ABORTED;
  daemon.onMessage = (message) => {
    if (message.type === 'started') started.resolve(message.failure && `On ${host}, ${message.failure}.`);
    else if (message.type === 'output')
      output.push({ nspace, rank, stream: message.stream, data: message.data });
    else if (message.type === 'exit') status = message.status;
  };
  void closed.then(() => {
    const message = `The daemon on ${host} ${status < 0 ? 'was lost' : `ended with status ${status}`}.`;
    if (status !== 0) failures.push({ status, message });
    started.resolve(message);
  });
  void line.send({ type: 'start' });
  return started.promise;
}

export async function spawnDaemons(
  tool: Controller,
  target: string,
  app: App,
  directives: Directives | undefined,
  options: OutputOptions | undefined,
): Promise<SpawnedJob> {
  const given = encodeDirectives(directives);
  const info = filledIn(without(given, 'PMIX_WDIR'), {
    PMIX_DEBUGGER_DAEMONS: true,
    PMIX_DEBUG_TARGET: new Proc(target),
    PMIX_DEBUG_DAEMONS_PER_NODE:
      directive(given, 'PMIX_DEBUG_DAEMONS_PER_PROC') === undefined ? 1 : undefined,
    PMIX_NOTIFY_COMPLETION: true,
    PMIX_STDIN_TGT: '0',
  });
  const [command, [, ...args], env, cwd, count, own] = encodeApps(new Encoder(), [{ count: 0, ...app }])[0]!;
  const program = {
    command: command!,
    args,
    env: decodeEnv(env),
    cwd: directive([...given, ...own], 'PMIX_WDIR') ?? cwd ?? '/',
  };
  const [daemons, failures] = [new Daemons(), [] as JobResult[]];
  const output = new PulledOutput(limitOf(options), () => {});
  const deadline = tool.begin('spawnDaemons', info, options);
  const inspection = tool.inspect(deadline);
  // PRRTE fails the launch for a target that it does not know, and prterun takes that for its own failure.
  await inspection.rows([new Proc(target)]);
  const disown = tool.own(daemons);
  const end = () => (daemons.close(), disown(), output.end());
  try {
    const keeper = { ...(await daemons.listen({ program }, deadline.operation)), count };
    const [name, argv, variables, folder] = encodeApps(new Encoder(), [keeper])[0]!;
    const plan = await planSpawn(
      tool,
      info,
      [[name, argv, variables, folder, count, without(own, 'PMIX_WDIR')]],
      deadline,
    );
    const nspace = await requestSpawn(tool.runtime, plan.args, deadline);
    await plan.complete(nspace);
    const size = Math.max(1, (await inspection.table(nspace)).length);
    const launch = async () => {
      const absent = await daemons.gather(size, async () => haveAllEnded(await inspection.table(nspace)));
      daemons.stopListening();
      return (
        absent ??
        (await Promise.all(daemons.all.map((one) => start(one, nspace, output, failures)))).find(Boolean)
      );
    };
    const failure = await waitFor(launch(), deadline);
    if (failure) throw deadline.error('PMIX_ERR_JOB_FAILED_TO_LAUNCH', failure);
    const result = Promise.all(daemons.all.map(({ closed }) => closed))
      .then(() => failures[0] ?? { status: 0, message: undefined })
      .finally(end);
    const signal = (signal: NodeJS.Signals | number, options: OutputOptions | undefined) => {
      const message = { type: 'signal', signal: signalNumber(signal) } as const;
      checkOptions(options);
      return Promise.all(daemons.all.map(({ line }) => line.send(message))).then(() => {});
    };
    return new SpawnedJob(
      nspace,
      { ended: () => result, signal, hold: () => Promise.resolve(undefined) },
      output,
      stdinOf(tool, nspace, info),
    );
  } catch (error) {
    end();
    throw error;
  }
}
