// Gives a spawn's PMIX_PSET_NAME and PMIX_JOB_RECOVERABLE the same meaning under every launcher.
import type { Deadline } from '../base/deadline.js';
import { absent } from '../base/errors.js';
import { Proc } from '../base/proc.js';
import type { WireApp, WireInfo } from '../binding/addon.js';
import type { ArgumentsOf } from '../binding/operations.js';
import { directive, replacing, split, without } from '../codec/directives.js';
import { launcherHas } from '../quirks/index.js';
import { checkLauncherHas } from '../quirks/launchers.js';
import { checkSetName, nameTaken, ProcessSets, type SetAsker } from './psets.js';

function setNamesIn(info: readonly WireInfo[]): string[] {
  const [entries] = split(info, 'PMIX_PSET_NAME');
  return [...new Set(entries.map((entry) => checkSetName(directive([entry], 'PMIX_PSET_NAME'))))];
}

/** The variable of a rank whose launcher takes an exit with an error for a good one. */
export const tellsOwnFailure = 'NODE_PMIX_TELL_FAILURE';

function withRecovery(info: readonly WireInfo[], apps: WireApp[]): ArgumentsOf<'spawn'> {
  if (!launcherHas('recoversSilently')) return [info, apps];
  if (!directive(info, 'PMIX_JOB_RECOVERABLE')) return [without(info, 'PMIX_JOB_RECOVERABLE'), apps];
  const given = directive(info, 'PMIX_RUNTIME_OPTIONS');
  const hidesExits = launcherHas('countsFailedExitTwice') && !given?.includes('error-nonzero');
  const options = ['recoverable,notifyerrors', hidesExits && 'error-nonzero-status=false', given];
  const telling = ([command, argv, env, ...rest]: WireApp): WireApp => {
    return [command, argv, [`${tellsOwnFailure}=1`, ...env], ...rest];
  };
  return [
    replacing(info, { PMIX_RUNTIME_OPTIONS: options.filter(Boolean).join(',') }),
    hidesExits ? apps.map(telling) : apps,
  ];
}

/** Where an app takes one name and a job none: the apps with their names, and the job's that found no place. */
function labelled(apps: readonly WireApp[], ofJob: string[], deadline: Deadline): [WireApp[], string[]] {
  const own = apps.map((app) => setNamesIn(app[5]).filter((name) => !ofJob.includes(name)));
  if (own.some((names) => names.length > 1))
    throw deadline.error('PMIX_ERR_NOT_SUPPORTED', 'Under PRRTE an app takes one PMIX_PSET_NAME of its own.');
  const shared = own.flat().length === 0 ? ofJob[0] : undefined;
  const named = apps.map(([command, argv, env, cwd, count, info], at): WireApp => {
    return [command, argv, env, cwd, count, replacing(info, { PMIX_PSET_NAME: own[at]![0] ?? shared })];
  });
  return [named, ofJob.filter((name) => name !== shared)];
}

interface SpawnPlan {
  args: ArgumentsOf<'spawn'>;
  /** Does the rest, once the job has started. */
  complete(nspace: string): Promise<void>;
}

export async function planSpawn(
  pmix: SetAsker,
  directives: readonly WireInfo[],
  given: WireApp[],
  deadline: Deadline,
): Promise<SpawnPlan> {
  const info = launcherHas('passesOnChildSep') ? without(directives, 'PMIX_SPAWN_CHILD_SEP') : directives;
  const ofJob = setNamesIn(info);
  const names = new Set([...ofJob, ...given.flatMap((app) => setNamesIn(app[5]))]);
  if (names.size > 0) checkLauncherHas('process sets', pmix.runtime, deadline);
  if (directive(info, 'PMIX_JOB_RECOVERABLE')) checkLauncherHas('recoverable jobs', pmix.runtime, deadline);
  const needsLabels = names.size > 0 && launcherHas('labelsOnlyApps');
  const [apps, late] = needsLabels ? labelled(given, ofJob, deadline) : [given, []];
  for (const name of needsLabels ? names : [])
    if (await new ProcessSets(pmix, deadline).members(name)) throw nameTaken(name, deadline);
  return {
    args: withRecovery(needsLabels ? without(info, 'PMIX_PSET_NAME') : info, apps),
    async complete(nspace) {
      // The job may have ended already.
      for (const name of late)
        await new ProcessSets(pmix, deadline).define(name, [new Proc(nspace)]).catch(absent);
    },
  };
}
