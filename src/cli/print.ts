// What the commands print. Names come from the job, and must not be able to steer a terminal.
import { once } from 'node:events';

const unprintable = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

export const printable = (text: string): string => text.replace(unprintable, escape);

export const printableLines = (text: string): string => String(text).split('\n').map(printable).join('\n');

/** One line of JSON. 64-bit integers become strings of digits, and bytes become `{ base64 }`. */
export function json(value: unknown): string {
  function plain(this: Record<string, unknown>, key: string, converted: unknown) {
    const original = this[key];
    if (original instanceof Uint8Array) return { base64: Buffer.from(original).toString('base64') };
    return typeof converted === 'bigint' ? String(converted) : (converted ?? null);
  }
  return printable(JSON.stringify(value, plain));
}

export type Cell = string | number | null | undefined;

/** Columns as wide as their content. What is not known is a dash. */
export function table(rows: ReadonlyArray<readonly Cell[]>): string {
  const texts = rows.map((row) => row.map((cell) => printable(String(cell ?? '-'))));
  const widths: number[] = [];
  for (const row of texts) row.forEach((text, at) => (widths[at] = Math.max(widths[at] ?? 0, text.length)));
  return texts
    .map((row) =>
      row
        .map((text, at) => text.padEnd(widths[at]!))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

/** A reader that has seen enough, such as `head`, ends the command quietly. */
export function exitOnClosedPipe(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE' && stream === process.stdout) console.error(`pmix: ${error.message}`);
      process.exit(error.code === 'EPIPE' ? 0 : 1);
    });
  }
}

export async function printLine(line: string): Promise<void> {
  if (!process.stdout.write(`${line}\n`)) await once(process.stdout, 'drain');
}
