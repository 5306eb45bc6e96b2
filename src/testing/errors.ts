import { inspect, types } from 'node:util';
import { entryFor } from '../base/collections.js';

/** A rank's function threw, or its process failed. `cause` is what was thrown, with its class and fields. */
export class RankError extends Error {
  readonly rank: number;

  constructor(rank: number, message: string, options?: { cause: unknown }) {
    super(message, options);
    this.rank = rank;
  }

  /** @internal Shows the rank's stack, and lets test runners show an assertion's difference. */
  static threw(rank: number, cause: unknown): RankError {
    // Under jest, Node's own errors are no instances of the test's Error.
    const text = types.isNativeError(cause) ? `${cause.name}: ${cause.message}` : inspect(cause);
    const error = new RankError(rank, `Rank ${rank} threw ${text}`, { cause });
    if (!types.isNativeError(cause)) return error;
    error.stack = [`RankError: ${error.message}`, ...(cause.stack?.match(/^ +at .*/gm) ?? [])].join('\n');
    if (!('actual' in cause && 'expected' in cause)) return error;
    return Object.assign(error, { actual: cause.actual, expected: cause.expected });
  }
}
RankError.prototype.name = 'RankError';

/** A job did not end in time, and has been killed. */
export class JobTimeoutError extends Error {
  /** What each rank was doing, such as `'waits in fence'`, by rank. */
  readonly states: readonly string[];
  /** The native frames of each rank that is a command, the innermost first; empty for any other. */
  readonly stacks: ReadonlyArray<readonly string[]>;

  constructor(
    milliseconds: number,
    states: readonly string[],
    output = '',
    traces: ReadonlyArray<{ frames: string[]; error?: string } | undefined> = [],
  ) {
    const ranksByPlace = new Map<string, number[]>();
    states.forEach((state, rank) => {
      const { frames = [], error } = traces[rank] ?? {};
      const place = [state, ...frames, ...(error ? [`(no stack: ${error})`] : [])].join('\n    ');
      entryFor(ranksByPlace, place, () => []).push(rank);
    });
    const lines = Array.from(ranksByPlace, ([place, ranks]) => `  rank ${ranks.join(', ')}: ${place}`);
    super([`The job did not end within ${milliseconds} ms.`, ...lines].join('\n') + output);
    this.states = states;
    this.stacks = states.map((_, rank) => traces[rank]?.frames ?? []);
  }
}
JobTimeoutError.prototype.name = 'JobTimeoutError';

/** The end of some output, for an error's message. */
export function excerpt(title: string, text: string): string {
  const limit = 4000;
  const tail = text.length > limit ? `…${text.slice(-limit)}` : text;
  return text.trim() === '' ? '' : `\n${title}:\n${tail.trimEnd().replace(/^/gm, '  | ')}`;
}
