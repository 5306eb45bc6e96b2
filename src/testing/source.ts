// Makes a function fit to travel. It goes as it was written, since test runners rewrite it to use helpers of theirs.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { transformSync } from 'esbuild';
import { entryFor } from '../base/collections.js';
import { attempt } from '../base/procfs.js';
import { originOf, type Place } from './origin.js';
import { isTypeScript, ParsedFile } from './syntax.js';
import type { Source } from './wire.js';

/** The files on the caller's stack, innermost first. */
export function callerFiles(): string[] {
  const frames = new Error().stack?.matchAll(/(file:\/\/\/.*?|\/.*?):\d+:\d+\)?$/gm) ?? [];
  const files = Array.from(frames, ([, file]) => (file!.startsWith('file:') ? fileURLToPath(file!) : file!));
  return [...new Set(files)].filter((file) => !file.startsWith(import.meta.dirname));
}

type Written = Place & { text: string };
type Code = Omit<Source, 'imports'>;

/** The body of a function that leaves `text`'s value in its parameter `$rank`, and how much comes before `text`. */
function assignment(text: string, gap = ''): [code: string, prefix: number] {
  const isMethod = /^(async\s+)?(?!async\b|function\b)[\w$]+\s*[(<]/.test(text);
  const [before, after] = isMethod ? ['Object.values({', '})[0]'] : ['(', ')'];
  const prefix = `'use strict'; $rank = ${before}`;
  return [prefix + gap + text + after, prefix.length];
}

function asItIs({ text, file, line, column }: Written): Code {
  const [code, prefix] = assignment(text);
  return { code, file, offset: { line, column: column - prefix } };
}

function compiled({ text, file, line, column }: Written): Code {
  const meta = { url: pathToFileURL(file).href, filename: file, dirname: dirname(file) };
  const { code, map } = transformSync(assignment(text, '\n'.repeat(line) + ' '.repeat(column))[0], {
    loader: isTypeScript(file) ? 'ts' : 'js',
    target: `node${process.versions.node}`,
    define: { 'import.meta': JSON.stringify(meta) },
    sourcefile: file,
    sourcemap: true,
  });
  return { code, file, map };
}

/** Most plain JavaScript stands in a caller's file as it runs, which spares the inspector and the compiler. */
function unchangedIn(files: readonly string[], text: string): Written | undefined {
  for (const file of files.filter((file) => !isTypeScript(file))) {
    const whole = attempt(() => readFileSync(file, 'utf8')) ?? '';
    const at = /^\/\/# sourceMappingURL=/m.test(whole) ? -1 : whole.indexOf(text);
    if (at < 0) continue;
    const before = whole.slice(0, at).split('\n');
    return { text, file, line: before.length - 1, column: before.at(-1)!.length };
  }
  return undefined;
}

export class Sources {
  readonly #files = new Map<string, ParsedFile>();

  of(code: { toString(): string }, callers: readonly string[]): Source {
    const text = code.toString();
    if (text.endsWith('{ [native code] }')) {
      throw new TypeError(
        'A bound or built-in function has no source that could be sent to a rank. Call it from another function.',
      );
    }
    const written =
      unchangedIn(callers, text) ??
      attempt(() => {
        const place = originOf(code);
        return this.#parsed(place.file).functionAt(place, /^class\b/.test(text));
      });
    // Such as one from `eval`.
    if (!written)
      return { ...asItIs({ text, file: join(process.cwd(), '[rank]'), line: 0, column: 0 }), imports: {} };
    const fit = written.text === text && !text.includes('import.meta') ? asItIs(written) : compiled(written);
    return { ...fit, imports: attempt(() => this.#parsed(fit.file).importsFor(fit.code)) ?? {} };
  }

  #parsed(file: string): ParsedFile {
    return entryFor(this.#files, file, () => new ParsedFile(file, readFileSync(file, 'utf8')));
  }
}
