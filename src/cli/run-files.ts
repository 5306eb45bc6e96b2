// The host lists and the files of applications that `pmix run` is given.
import { readFileSync } from 'node:fs';
import { bytesOf, textOfBytes } from '../base/bytes.js';
import { show } from '../base/show.js';
import { isThisNode } from '../base/this-node.js';
import { BadValue, countOf } from './run-values.js';

export interface Line {
  words: string[];
  /** For the end of a message. */
  where: string;
}

/** `#` starts a comment, a backslash continues a line, and quotes keep a word together. No shell reads it. */
export function linesOf(path: string): Line[] {
  let text: string;
  try {
    text = textOfBytes(readFileSync(bytesOf(path)));
  } catch (error) {
    throw new BadValue('a file that can be read', path, ` (${(error as NodeJS.ErrnoException).code})`);
  }
  if (text.includes('\0')) throw new BadValue('text in UTF-8, not UTF-16', path);
  const lines: Line[] = [];
  let goesOn = false;
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const where = ` in line ${index + 1} of ${show(path)}`;
    if (!goesOn) lines.push({ words: [], where });
    goesOn = false;
    for (const [word] of line.matchAll(/#.*|(?:"[^"]*"|'[^']*'|\S)+/gs)) {
      if (word.startsWith('#')) break;
      goesOn = word.endsWith('\\') && line.trimEnd().endsWith(word);
      const unquoted = (goesOn ? word.slice(0, -1) : word).replace(/"([^"]*)"|'([^']*)'/g, '$1$2');
      if (word !== '\\') lines.at(-1)!.words.push(unquoted);
    }
  }
  const filled = lines.filter(({ words }) => words.length > 0);
  if (filled.length === 0) throw new BadValue('a file that is not empty', path);
  return filled;
}

/** An entry such as `localhost` or `localhost:4`. */
function slotsOf(entry: string, where?: string): number {
  const [, host = entry, slots = '1'] = /^([^:]+):([^:]*)$/.exec(entry) ?? [];
  if (isThisNode(host)) return countOf(slots, where);
  throw new BadValue('only this node, and PRRTE or Slurm runs a job on several', host, where);
}

export const slotsInList = (list: string): number =>
  list.split(',').reduce((sum, entry) => sum + slotsOf(entry), 0);

/** Open MPI's lines are `HOST slots=4`, and Hydra's `HOST:4`. */
export function slotsInFile(path: string): number {
  const slotsInLine = ({ words: [entry, ...rest], where }: Line) => {
    let slots = slotsOf(entry!, where);
    const settings = rest.join(' ').replace(/ ?= ?/g, '=');
    for (const setting of settings.match(/\S+/g) ?? []) {
      const [, name, count] = /^(slots|cpu|count|max[-_]slots)=(.*)$/.exec(setting) ?? [];
      if (!name) throw new BadValue('lines such as "localhost slots=4"', setting, where);
      if (!name.startsWith('max')) slots = countOf(count!, where);
    }
    return slots;
  };
  return linesOf(path).reduce((sum, line) => sum + slotsInLine(line), 0);
}
