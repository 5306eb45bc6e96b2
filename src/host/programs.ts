// Finds each program of a job and settles its environment, so that a job starts whole or not at all.
import { existsSync, realpathSync } from 'node:fs';
import { bytesOf } from '../base/bytes.js';
import { PmixError } from '../base/errors.js';
import { attempt } from '../base/procfs.js';
import { mayExecute, pathsToTry } from '../base/programs.js';
import { show } from '../base/show.js';
import type { StatusName } from '../base/statuses.js';
import { withHome } from '../binding/home.js';
import type { CheckedApp } from './checks.js';
import type { Environment } from './types.js';

export interface Program extends CheckedApp {
  /** The absolute path of `command`. */
  executable: string;
  /** All variables, apart from those that differ by rank. */
  env: Record<string, string>;
}

/** What another launcher has told its ranks. Settings such as PMIX_MCA_* are the user's, and stay. */
export const outerLauncherVariable = new RegExp(
  '^(PMIX_(NAMESPACE|RANK|ID|VERSION|HOSTNAME|SECURITY_MODE|GDS_MODULE|BFROP_BUFFER_TYPE|SYSTEM_TMPDIR)' +
    '|PMIX_(SERVER|DSTORE)_.*|PMI_(FD|PORT|ID|RANK|SIZE|SPAWNED)|PRTE_LAUNCHED|OMPI_COMM_WORLD_.*|OMPI_MCA_orte_hnp_uri)$',
);

function mergeEnvironments(...layers: Environment[]): Record<string, string> {
  const merged = new Map(layers.flatMap((layer) => Object.entries(layer)));
  return Object.fromEntries(
    [...merged].filter(([name, value]) => value !== undefined && !outerLauncherVariable.test(name)),
  ) as Record<string, string>;
}

const realFolder = (path: string) => attempt(() => realpathSync.native(bytesOf(path), 'latin1'));

const refuse = (status: StatusName, detail: string) => new PmixError(status, { operation: 'launch', detail });

export function findProgram(app: CheckedApp, base: Environment): Program {
  const { command, cwd } = app;
  if (!mayExecute(cwd, 'isDirectory')) {
    throw refuse('PMIX_ERR_JOB_WDIR_NOT_FOUND', `The working directory ${show(cwd)} cannot be entered.`);
  }
  // A shell's PWD keeps the links by which the user came there.
  const moves = realFolder(base['PWD'] ?? '') !== realFolder(cwd);
  const env = withHome(mergeEnvironments(base, moves ? { PWD: cwd } : {}, app.env));
  const candidates = pathsToTry(command, cwd, env['PATH'] ?? '/usr/bin:/bin');
  const executable = candidates.find((path) => mayExecute(path));
  if (executable) return { ...app, env, executable };
  const present = candidates.find((path) => existsSync(bytesOf(path)));
  if (present) throw refuse('PMIX_ERR_JOB_APP_NOT_EXECUTABLE', `${show(present)} is not an executable file.`);
  const where = command.includes('/') ? '' : ' in PATH or in the working directory';
  throw refuse('PMIX_ERR_JOB_EXE_NOT_FOUND', `There is no program ${show(command)}${where}.`);
}
