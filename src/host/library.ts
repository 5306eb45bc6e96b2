// A host has to run the libpmix of its programs: group messages differ even between 4.2.2 and 4.2.8.
import { basename } from 'node:path';
import { exactEnvironment } from '../base/inherited.js';
import { attempt, family, statusOf } from '../base/procfs.js';
import { show } from '../base/show.js';
import { libraryOfProcess } from '../binding/candidates.js';
import { library, loadLibrary, type Library } from '../binding/loader.js';
import { describeMismatch } from '../quirks/features.js';
import { neverFormsGroups } from '../quirks/open-mpi.js';
import { checkLaunch } from './checks.js';
import { findProgram, outerLauncherVariable, type Program } from './programs.js';
import type { HostRank } from './rank.js';
import type { HostApp } from './types.js';

/** Makes this process independent of a launcher that has started it, and loads the libpmix for `apps`. */
export function loadHostLibrary(apps: readonly HostApp[]): Library {
  for (const name of Object.keys(process.env)) if (outerLauncherVariable.test(name)) delete process.env[name];
  // The launch reports a program that is missing.
  const programs = apps.flatMap((app) => attempt(() => programBehind(app)) ?? []);
  return loadLibrary(undefined, programs);
}

/** These run the program after their options. To any other command a path may be data, whose code must not be loaded. */
const wrapper =
  /^(chrt|env|gdb|ionice|ltrace|nice|nohup|numactl|setarch|setsid|stdbuf|strace|taskset|time|timeout|valgrind)$/;
const shell = /^(ba|da|k|z)?sh$/;

/** The words that a shell's text starts with, up to the first that has a quote, a variable or a pattern. */
function plainWords(text: string): string[] {
  const [start] = /^(?:[ \t]*[\w%+,./:=@-]+(?![^\s;&|<>]))*/.exec(text)!;
  return start.split(/[ \t]+/).filter((word) => word !== '' && word !== 'exec');
}

/** Sees through commands such as `env X=1 nice ./a.out`, as far as what they start can be told. */
function wrappedProgram(program: Program): Program {
  const name = basename(program.executable);
  const isShell = shell.test(name) && program.args[0] === '-c';
  if (!isShell && !wrapper.test(name)) return program;
  const words = isShell ? plainWords(program.args[1] ?? '') : program.args;
  const env = { ...program.env };
  for (const [index, word] of words.entries()) {
    const [, variable, value] = /^(\w+)=(.*)$/s.exec(word) ?? [];
    if (variable) {
      env[variable] = value!;
      continue;
    }
    const args = words.slice(index + 1);
    const inner = attempt(() => findProgram({ ...program, command: word, args, env }, {}));
    if (inner) return wrappedProgram(inner);
    // A keyword or a built-in command, as in `for file in ./a.out`.
    if (isShell) break;
  }
  return program;
}

export const programBehind = (app: HostApp): Program =>
  wrappedProgram(findProgram(checkLaunch([app], {}).apps[0]!, exactEnvironment()));

/**
 * Warns of ranks whose libpmix the host could not know of when it started. They are not refused, since put, get
 * and fence work between releases.
 */
export class LibraryWatch {
  readonly #programs = new WeakSet<Program>();
  readonly #libraries = new Set<string>();

  /** Looks at one rank of each program. */
  connected({ pid, program }: HostRank): void {
    if (this.#programs.has(program)) return;
    for (const member of family(pid)) {
      const path = libraryOfProcess(member);
      if (!path) continue;
      this.#programs.add(program);
      if (this.#libraries.has(path) || neverFormsGroups(member)) return;
      this.#libraries.add(path);
      const who = show(statusOf(member)?.program ?? '');
      const warning = describeMismatch(who, path, library());
      if (warning) process.emitWarning(warning, 'PmixWarning');
      return;
    }
  }
}
