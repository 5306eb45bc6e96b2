// What this process was started with, before Node changed it. The programs that it starts get the same.
import { fstatSync, readFileSync, realpathSync } from 'node:fs';
import { approximately, textOfBytes } from './bytes.js';
import { memoized } from './collections.js';
import { softLimitIn } from './limits.js';
import { attempt } from './procfs.js';

/** What src/cli/start.sh has noted. Each variable has a piece. */
const noteVariable = (index: number) => `NODE_PMIX_START_${index}`;

function takeNote(): string {
  const pieces: Buffer[] = [];
  for (let name; (name = noteVariable(pieces.length + 1)) in process.env; delete process.env[name])
    pieces.push(Buffer.from(process.env[name]!, 'base64'));
  return textOfBytes(Buffer.concat(pieces));
}

const ownFile = (name: string) => attempt(() => textOfBytes(readFileSync(`/proc/self/${name}`))) ?? '';

const variablesIn = (block: string) =>
  Array.from(block.matchAll(/([^\0=]+)=([^\0]*)\0/g), ([, name, value]) => [name!, value!] as const);

/** Only the command has more than `variables`, and only if it was not started as `node main.js`. */
export const inherited = memoized(() => {
  const note = takeNote();
  const end = note.lastIndexOf('\0') + 1;
  const facts = note.slice(end);
  const variables = variablesIn(note.slice(0, end) || ownFile('environ'));
  // The shell drops some, such as bash's exported functions, and sets others.
  for (const [name, value] of end > 0 ? variables : []) {
    if (name.isWellFormed() && process.env[name] !== approximately(value))
      process.env[name] = approximately(value);
  }
  const ignored = parseInt(/^SigIgn:\s*\w*(\w{8})$/m.exec(facts)?.[1] ?? '0', 16);
  return {
    variables,
    ignoredSignals: Array.from({ length: 31 }, (_, bit) => bit + 1).filter(
      (signal) => (ignored >> (signal - 1)) & 1,
    ),
    /** The soft limit, which Node raises. */
    openFiles: softLimitIn(facts, 'open files'),
    /** Those beyond the standard three. A wrapper around `node` may have closed some. */
    descriptors: (/^Descriptors:(.*)/m.exec(facts)?.[1] ?? '')
      .split(' ')
      .map(Number)
      .filter((number) => number > 2 && attempt(() => fstatSync(number))),
  };
});

/** `process.env`, with the bytes that Node could not decode. */
export function exactEnvironment(): Record<string, string | undefined> {
  const { variables } = inherited();
  const isUnchanged = ([name, value]: readonly [string, string]) =>
    !name.isWellFormed() || process.env[name] === approximately(value);
  return { ...process.env, ...Object.fromEntries(variables.filter(isUnchanged)) };
}

const replacement = '\ufffd';

/** The script's arguments, likewise. */
export function exactArguments(): string[] {
  const args = process.argv.slice(2);
  if (!args.some((arg) => arg.includes(replacement))) return args;
  const exact = ownFile('cmdline')
    .split('\0')
    .slice(-args.length - 1);
  // Node's option --title overwrites them.
  return args.map((arg, at) => (approximately(exact[at] ?? '') === arg ? exact[at]! : arg));
}

/** The working directory, likewise. */
export const exactFolder = (): string =>
  process.cwd().includes(replacement) ? textOfBytes(realpathSync.native('.', 'buffer')) : process.cwd();
