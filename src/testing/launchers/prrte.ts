// A private DVM: `prte` for as long as the harness lives, and a `prun` for each job.
import { spawn } from 'node:child_process';
import { closeSync, existsSync, openSync, readFileSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { PmixError } from '../../base/errors.js';
import { describeUnaskedEnd } from '../../base/signals.js';
import { poll } from '../../base/timers.js';
import { droppedStatus, logsFailures, withoutFailures } from '../../quirks/prun.js';
import { launchWith, type LauncherSettings, type LaunchProgram, type TestLauncher } from './launcher.js';

/** The DVM's default also holds for spawned jobs. PRRTE 5 renamed the parameter. */
const oversubscribe = ['rmaps_default_mapping_policy', 'mapby'].flatMap((name) => [
  '--prtemca',
  name,
  ':oversubscribe',
]);

/**
 * A daemon that starts ranks on other threads loses track of one that ends at once: PRRTE 3 misses its exit,
 * and PRRTE 5 its start, so that the spawn has no answer.
 */
const singleThreaded = { PRTE_MCA_odls_base_max_threads: '0', PRTE_MCA_prte_num_worker_threads: '0' };

/** Inside an allocation, an event crashes PMIx 5.0.2 to 5.0.4 unless its resource manager plugins are off. */
const withoutAllocationPlugins = { PMIX_MCA_prm: 'default' };

/** PRRTE's programs have to come from one installation. */
function findFolder(path = ''): string {
  const folder = path.split(delimiter).find((folder) => existsSync(join(folder, 'prte')));
  if (folder) return folder;
  const detail =
    "There is no `prte` on PATH. Install PRRTE, or pass { launcher: 'local' }, which needs none.";
  throw new PmixError('PMIX_ERR_NOT_AVAILABLE', { operation: 'Harness.start', detail });
}

function argumentsOf({ command, args, env, cwd, count, pset }: LaunchProgram): string[] {
  if (args.includes(':')) throw new TypeError('prun cannot pass the argument ":" to a direct command');
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  return [
    ...['-n', String(count), '--wdir', cwd],
    ...(pset === undefined ? [] : ['--pset', pset]),
    // PRRTE 3.0.14 loses the last variable, and gives those of the first application to all.
    ...['-x', 'NODE_PMIX_HARNESS_LAST=1'],
    ...(variables.length > 0 ? ['env', ...variables] : []),
    ...[command, ...args],
  ];
}

export async function startPrrte(settings: LauncherSettings): Promise<TestLauncher> {
  const { tmpdir, hosts, args, timeout } = settings;
  const folder = findFolder(settings.env['PATH']);
  const env = {
    PRTE_ALLOW_RUN_AS_ROOT: '1',
    PRTE_ALLOW_RUN_AS_ROOT_CONFIRM: '1',
    ...singleThreaded,
    ...withoutAllocationPlugins,
    ...settings.env,
  };
  const [uriFile, logFile] = [join(tmpdir, 'dvm.uri'), join(tmpdir, 'dvm.log')];
  const log = () => withoutFailures(readFileSync(logFile, 'utf8'));
  const output = openSync(logFile, 'w');
  const placement = hosts.length > 0 ? ['--host', hosts.join(',')] : oversubscribe;
  const dvm = spawn(join(folder, 'prte'), ['--report-uri', uriFile, ...placement, ...args], {
    env: { ...logsFailures, ...env },
    stdio: ['ignore', output, output],
    detached: true,
  });
  closeSync(output);
  let failure: string | undefined;
  dvm.on('error', ({ message }) => (failure = message));
  dvm.on('exit', (status, signal) => (failure = `it ended with ${describeUnaskedEnd(status, signal)}`));
  dvm.unref();

  const isReady = () => log().includes('DVM ready');
  await poll(() => isReady() || failure !== undefined, timeout);
  if (!isReady()) throw new Error(`prte did not start: ${failure ?? 'it was not ready in time'}.\n${log()}`);
  const uri = readFileSync(uriFile, 'utf8').split('\n')[0]!;
  let [launches, running] = [0, 0];

  return {
    pid: dvm.pid,
    uri,
    log,
    async launch(request) {
      const words = [
        ...['--dvm-uri', uri, '--stdin', 'none', ...request.args],
        ...(request.args.includes('--bind-to') ? [] : ['--bind-to', 'none']),
        ...(request.recoverable ? ['--runtime-options', 'recoverable,notifyerrors'] : []),
        ...request.programs.flatMap((program, index) => [
          ...(index > 0 ? [':'] : []),
          ...Object.keys(request.env).flatMap((name) => ['-x', name]),
          ...argumentsOf(program),
        ]),
      ];
      // A prun names itself by its pid. If an earlier one had that too, it ends at once, with status 0.
      const variables = { ...env, ...request.env, PMIX_NAMESPACE: `prun.harness.${++launches}` };
      const [number, logged, beganAlone] = [launches, statSync(logFile).size, running++ === 0];
      let lastWords = '';
      const prun = launchWith(
        { command: join(folder, 'prun'), args: words, env: variables, cwd: tmpdir },
        (stream, data) => {
          if (stream === 'stderr') lastWords = (lastWords + Buffer.from(data).toString()).slice(-4000);
          request.onOutput(stream, data);
        },
      );
      const ended = prun.ended.then((status) => {
        running--;
        // The harness may have stopped, and taken the log with it.
        if (status !== 0 || !existsSync(logFile)) return status;
        const wasAlone = beganAlone && launches === number;
        return droppedStatus({
          lastWords,
          log: readFileSync(logFile).toString('utf8', logged),
          nspace: request.nspace(),
          wasAlone,
        });
      });
      return { ...prun, ended };
    },
  };
}
