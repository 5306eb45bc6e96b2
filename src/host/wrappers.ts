// Sees through commands such as `env X=1 nice ./a.out` to the program that does the work.
import { basename } from 'node:path';
import { attempt } from '../base/procfs.js';
import { findProgram, type Program } from './programs.js';

/** These run the program after their options. To any other command a path may be data, whose code must not be loaded. */
const wrapper =
  /^(chrt|env|gdb|ionice|ltrace|nice|nohup|numactl|setarch|setsid|stdbuf|strace|taskset|time|timeout|valgrind)$/;
const shell = /^(ba|da|k|z)?sh$/;

/** The words that a shell's text starts with, up to the first that has a quote, a variable or a pattern. */
function plainWords(text: string): string[] {
  const [start] = /^(?:[ \t]*[\w%+,./:=@-]+(?![^\s;&|<>]))*/.exec(text)!;
  return start.split(/[ \t]+/).filter((word) => word !== '' && word !== 'exec');
}

/** The program itself where it is no wrapper, or where what it starts cannot be told. */
export function unwrap(program: Program): Program {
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
    if (inner) return unwrap(inner);
    // A keyword or a built-in command, as in `for file in ./a.out`.
    if (isShell) break;
  }
  return program;
}
