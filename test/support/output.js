import { execFileSync } from 'node:child_process';

/** The lines that a command prints, sorted because ranks print in any order. Throws unless it succeeds. */
export function sortedLines([program, ...args]) {
  const options = { encoding: 'utf8', stdio: 'pipe', timeout: 50_000, killSignal: 'SIGKILL' };
  return execFileSync(program, args, options).trim().split('\n').sort();
}
