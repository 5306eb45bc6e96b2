// Whether programs fit the libpmix that a host would run.
import { linksOf, openMpiOnPath, type Executable } from '../binding/linked.js';
import type { Library } from '../binding/loader.js';
import { programBehind } from '../host/library.js';
import type { Program } from '../host/programs.js';
import type { HostApp } from '../host/types.js';
import { describeMismatch } from '../quirks/features.js';

interface Findings {
  problems: string[];
  notes: string[];
}

function checkUnseenPrograms(env: Executable['env'], host: Library, { problems }: Findings): void {
  const openMpi = openMpiOnPath(env);
  const path = openMpi && linksOf(openMpi).libpmix;
  const mismatch =
    path &&
    describeMismatch('Behind a script or under LocalHost, a program of the Open MPI on PATH', path, host);
  if (mismatch) problems.push(mismatch);
}

/** For when no program is named. */
export function checkOpenMpi(host: Library, findings: Findings): void {
  checkUnseenPrograms(process.env, host, findings);
  findings.notes.push(
    'No program was checked. `pmix doctor PROGRAM` says which libpmix `pmix run` takes for one.',
  );
}

export function checkProgram(app: HostApp, host: Library, findings: Findings): void {
  const { problems, notes } = findings;
  let program: Program;
  try {
    program = programBehind(app);
  } catch (error) {
    return void problems.push((error as Error).message);
  }
  const who = program.executable;
  const { libpmix, missing } = linksOf(program);
  if (missing.length > 0)
    problems.push(`${who} cannot start without ${missing.join(', ')}. Set LD_LIBRARY_PATH.`);
  if (!libpmix) {
    notes.push(`${who} shows no libpmix. If it loads another release as it runs, the host warns of that.`);
    return checkUnseenPrograms(program.env, host, findings);
  }
  const mismatch = describeMismatch(who, libpmix, host);
  if (mismatch) problems.push(mismatch);
  else if (host.source === 'program')
    notes.push(
      `LocalHost and the harness start before they know the program. Give them NODE_PMIX_LIBRARY=${libpmix}.`,
    );
}
