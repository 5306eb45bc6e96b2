// The lines of the PMI-1 wire protocol: cutting a byte stream into them, reading them and writing them.
import { isUtf8 } from 'node:buffer';

/** Sizes in bytes. The first three are what `get_maxes` offers, and MPI libraries assume them. */
export const limits = Object.freeze({
  name: 256,
  key: 64,
  value: 1024,
  /** One line, without its newline. */
  line: 4096,
  /** All lines of one spawn request. */
  spawn: 2 ** 20,
  /** Everything that one rank has put. */
  storedPerRank: 2 ** 24,
});

/** A line between quotes, short and safe to print on a terminal. */
export function quote(line: string, most = 120): string {
  const escape = (character: string) => `\\u{${character.codePointAt(0)!.toString(16)}}`;
  const shown = JSON.stringify(line.slice(0, most)).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, escape);
  return line.length > most ? `${shown}...` : shown;
}

/** A line that breaks the protocol. The message completes "rank 3 sent". */
export class BadLine extends Error {
  constructor(what: string, line: string) {
    super(`${what}: ${quote(line)}`);
  }
}

const newline = 0x0a;

/** Cuts a byte stream into lines, and never holds more than one. */
export class LineReader {
  #rest = Buffer.alloc(0);

  /** The start of a line whose end has not come. */
  get unfinished(): string {
    return this.#rest.toString();
  }

  *read(chunk: Uint8Array): Generator<string> {
    for (let from = 0; from < chunk.length;) {
      const end = chunk.indexOf(newline, from);
      const piece = chunk.subarray(from, end < 0 ? undefined : end);
      const bytes = Buffer.concat([this.#rest, piece.subarray(0, limits.line + 1)]);
      if (bytes.length > limits.line) {
        throw new BadLine(`a line of more than ${limits.line} bytes`, bytes.toString());
      }
      this.#rest = end < 0 ? bytes : Buffer.alloc(0);
      if (end < 0) return;
      if (bytes.includes(0) || !isUtf8(bytes)) throw new BadLine('a line that is not text', bytes.toString());
      from = end + 1;
      yield bytes.toString();
    }
  }
}

/** The named parts of one message. */
export class Fields extends Map<string, string> {
  /** `line` is what to show when a part is wrong. */
  constructor(readonly line: string) {
    super();
  }

  text(name: string): string {
    const text = this.get(name);
    if (text === undefined) throw new BadLine(`a line without ${name}=`, this.line);
    return text;
  }

  /** A C int. With `fallback`, the field may be missing. */
  integer(name: string, fallback?: number): number {
    if (fallback !== undefined && !this.has(name)) return fallback;
    const text = this.text(name);
    if (/^[+-]?\d{1,10}$/.test(text) && Number(text) === (Number(text) | 0)) return Number(text) | 0;
    throw new BadLine(`a line whose ${name}= is not an integer`, this.line);
  }
}

/** PMI-1 has no quoting, so these run to the end of the line, spaces and `=` included. */
const lastFields = ['value', 'message', 'error_msg'];
/** These run on to the next `name=`. */
const phraseFields = ['service', 'port', 'msg'];

function split(line: string, last: readonly string[]): Fields {
  const fields = new Fields(line);
  let previous = { name: '', start: 0 };
  for (const { 0: word, index } of line.matchAll(/[^ \t]+/g)) {
    const equals = word.indexOf('=');
    if (equals < 0 && phraseFields.includes(previous.name)) {
      fields.set(previous.name, line.slice(previous.start, index + word.length));
      continue;
    }
    if (equals < 1) throw new BadLine('a line that is not a list of name=value', line);
    const [name, start] = [word.slice(0, equals), index + equals + 1];
    if (fields.has(name)) throw new BadLine(`a line that repeats ${quote(name)}`, line);
    if (last.includes(name)) return fields.set(name, line.slice(start));
    fields.set(name, word.slice(equals + 1));
    previous = { name, start };
  }
  return fields;
}

/** Reads a line. Its fields may come in any order, with any white space between them. */
export function parseLine(line: string): Fields {
  const fields = split(line, lastFields);
  const command = fields.get('cmd');
  const complete = command === 'put' ? fields.has('key') : command !== undefined;
  // What is missing can only be behind the value, which is then a single word.
  return complete ? fields : split(line, []);
}

/** What a line says besides its command, in order. */
export type Parts = Readonly<Record<string, string | number>>;

export const formatLine = (command: string, parts: Parts = {}): string =>
  Object.entries(parts).reduce((line, [name, value]) => `${line} ${name}=${value}`, `cmd=${command}`);

/** `text`, if it can travel as the rest of a line. */
export function checkString(text: unknown, what: string, most: number): string {
  if (typeof text !== 'string') throw new TypeError(`${what} takes a string; got ${typeof text}`);
  if (/[\n\0]/.test(text) || !text.isWellFormed()) {
    throw new TypeError(`${what} cannot hold a newline, a NUL or half a surrogate pair; got ${quote(text)}`);
  }
  const bytes = Buffer.byteLength(text);
  if (bytes > most) throw new RangeError(`${what} takes at most ${most} bytes; got ${bytes}`);
  return text;
}

/** `text`, if it can travel in the middle of a line. */
export function checkWord(text: unknown, what: string, most: number): string {
  const word = checkString(text, what, most);
  if (/^[^ \t]+$/.test(word)) return word;
  throw new TypeError(`${what} takes one word, without spaces; got ${quote(word)}`);
}
