// An `srun` for each job: a step inside an allocation, or else an allocation of its own.
import { isDeepStrictEqual } from 'node:util';
import { PmixError } from '../../base/errors.js';
import { launchWith, type LauncherSettings, type TestLauncher } from './launcher.js';

const refuse = (detail: string) => new PmixError('PMIX_ERR_NOT_SUPPORTED', { operation: 'launch', detail });

export function startSlurm({ env }: LauncherSettings): TestLauncher {
  return {
    async launch(request) {
      const { programs, recoverable } = request;
      const first = programs[0]!;
      if (programs.some(({ pset }) => pset !== undefined)) throw refuse('Slurm has no process sets.');
      if (programs.some((program) => !isDeepStrictEqual({ ...program, count: first.count }, first))) {
        throw refuse('srun starts one program for all ranks. Leave out the option direct.');
      }
      const size = programs.reduce((sum, { count }) => sum + count, 0);
      const args = [
        ...['--mpi=pmix', `--ntasks=${size}`, '--overcommit', '--export=ALL'],
        ...[`--kill-on-bad-exit=${recoverable ? 0 : 1}`, ...request.args, first.command, ...first.args],
      ];
      // The harness's own TMPDIR does not exist on other nodes.
      const variables = { ...env, TMPDIR: process.env['TMPDIR'] ?? '/tmp', ...request.env, ...first.env };
      return launchWith({ command: 'srun', args, env: variables, cwd: first.cwd }, request.onOutput);
    },
  };
}
