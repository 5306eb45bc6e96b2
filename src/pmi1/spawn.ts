// The spawn request, the only message of many lines: for each program, a block from mcmd=spawn to endcmd.
import { resolve } from 'node:path';
import { checkWhole } from '../base/checks.js';
import { mayExecute, pathsToTry } from '../base/programs.js';
import { BadLine, checkString, checkWord, Fields, limits } from './wire.js';

/** One program of a job that a rank asks for. */
export interface Pmi1App {
  command: string;
  /** The arguments, without the program's name. */
  args: readonly string[];
  /** How many processes. */
  count: number;
  /** The `MPI_Info` that was given for this program, such as `wdir` and `path`. */
  info: Readonly<Record<string, string>>;
}

/** A job that a rank asks for. */
export interface Pmi1Spawn {
  apps: readonly Pmi1App[];
  /** What the new job has to find in its store from the start, such as its parent's port. */
  values: Readonly<Record<string, string>>;
}

export const spawnStart = 'mcmd=spawn';
const spawnEnd = 'endcmd';

/** Counts come from the client, so each is checked against what it really sent. */
function countIn(block: Fields, name: string): number {
  const count = block.integer(name, 0);
  if (count >= 0 && count <= block.size) return count;
  throw new BadLine('a spawn request with a count that does not match its lines', `${name}=${count}`);
}

function pairsIn(block: Fields, prefix: string): [string, string][] {
  return Array.from({ length: countIn(block, `${prefix}_num`) }, (_, index) => [
    block.text(`${prefix}_key_${index}`),
    block.text(`${prefix}_val_${index}`),
  ]);
}

function appIn(block: Fields): Pmi1App {
  const count = block.integer('nprocs');
  if (count < 1) throw new BadLine('a spawn request for no processes', `nprocs=${count}`);
  // MPICH numbers arguments from 1, and the specification from 0.
  const first = block.has('arg0') ? 0 : 1;
  return {
    command: block.text('execname'),
    args: Array.from({ length: countIn(block, 'argcnt') }, (_, index) => block.text(`arg${first + index}`)),
    count,
    info: Object.fromEntries(pairsIn(block, 'info')),
  };
}

/** Collects the lines of one request. */
export class SpawnReader {
  readonly #apps: Pmi1App[] = [];
  readonly #values = new Map<string, string>();
  #block: Fields | undefined;
  #bytes = 0;

  /** Returns the request once its last line has come. */
  add(line: string): Pmi1Spawn | undefined {
    this.#bytes += Buffer.byteLength(line) + 1;
    if (this.#bytes > limits.spawn) {
      throw new BadLine(`a spawn request of more than ${limits.spawn} bytes`, line);
    }
    if (!this.#block) {
      if (line.trim() !== spawnStart) throw new BadLine('another request in the middle of a spawn', line);
      this.#block = new Fields(line);
      return undefined;
    }
    if (line.trim() === spawnEnd) return this.#finish(this.#block);
    const [, name, value] = /^[ \t]*([^ \t=]+)=(.*)$/s.exec(line) ?? [];
    if (name === undefined) throw new BadLine('a line that is not name=value in a spawn request', line);
    if (name === 'cmd' || name === 'mcmd')
      throw new BadLine('another request in the middle of a spawn', line);
    this.#block.set(name, value!);
    return undefined;
  }

  #finish(block: Fields): Pmi1Spawn | undefined {
    this.#block = undefined;
    this.#apps.push(appIn(block));
    for (const [key, value] of pairsIn(block, 'preput')) this.#values.set(key, value);
    const [position, total] = [block.integer('spawnssofar'), block.integer('totspawns')];
    if (position !== this.#apps.length || position > total) {
      throw new BadLine('the parts of a spawn request out of order', `spawnssofar=${position}`);
    }
    return position === total ? { apps: this.#apps, values: Object.fromEntries(this.#values) } : undefined;
  }
}

/** Leaves room in a line for the field's name. */
const longestText = limits.line - 32;

function pairLines(prefix: string, pairs: Readonly<Record<string, string>>): string[] {
  const lines = Object.entries(pairs).flatMap(([key, value], index) => [
    `${prefix}_key_${index}=${checkWord(key, 'A key', limits.key)}`,
    `${prefix}_val_${index}=${checkString(value, `The value of ${key}`, limits.value)}`,
  ]);
  return [`${prefix}_num=${lines.length / 2}`, ...lines];
}

/** The lines of a request. */
export function formatSpawn({ apps, values }: Pmi1Spawn): string[] {
  if (apps.length === 0) throw new TypeError('spawn takes at least one app');
  return apps.flatMap(({ command, args, count, info }, index) => {
    return [
      spawnStart,
      `nprocs=${checkWhole(count, `apps[${index}].count`, 1)}`,
      `execname=${checkString(command, `apps[${index}].command`, longestText)}`,
      `totspawns=${apps.length}`,
      `spawnssofar=${index + 1}`,
      `argcnt=${args.length}`,
      ...args.map((arg, at) => `arg${at + 1}=${checkString(arg, `apps[${index}].args[${at}]`, longestText)}`),
      ...pairLines('preput', index === 0 ? values : {}),
      ...pairLines('info', info),
      spawnEnd,
    ];
  });
}

/** Applies the `MPI_Info` keys `wdir` and `path`, on top of the asking rank's own directory and `PATH`. */
export function resolveApp(
  { command, info }: Pick<Pmi1App, 'command' | 'info'>,
  asker: { cwd: string; env: Readonly<Record<string, string | undefined>> },
): { command: string; cwd: string } {
  const cwd = resolve(asker.cwd, info['wdir'] ?? '.');
  const paths = pathsToTry(command, cwd, info['path'], asker.env['PATH']);
  return { command: paths.find((path) => mayExecute(path)) ?? command, cwd };
}
