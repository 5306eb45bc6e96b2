// Finds where a function was written, so that on a rank its stack traces and imports are those of that file.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { attempt } from '../base/procfs.js';
import type { Source } from './wire.js';

/** The files on the caller's stack, innermost first. */
export function callerFiles(): string[] {
  const frames = new Error().stack?.matchAll(/(file:\/\/\/.*?|\/.*?):\d+:\d+\)?$/gm) ?? [];
  const files = Array.from(frames, ([, file]) => (file!.startsWith('file:') ? fileURLToPath(file!) : file!));
  return [...new Set(files)].filter((file) => !file.startsWith(import.meta.dirname));
}

export function sourceOf(code: { toString(): string }, files: readonly string[]): Source {
  const text = code.toString();
  if (text.endsWith('{ [native code] }')) {
    throw new TypeError('A bound or built-in function has no source that could be sent to a rank');
  }
  for (const file of files) {
    const whole = attempt(() => readFileSync(file, 'utf8')) ?? '';
    const at = whole.indexOf(text);
    if (at < 0) continue;
    const before = whole.slice(0, at).split('\n');
    return { text, file, line: before.length - 1, column: before.at(-1)!.length };
  }
  return { text, file: join(process.cwd(), '[rank]'), line: 0, column: 0 };
}
