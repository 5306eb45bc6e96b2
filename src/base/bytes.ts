// Arguments, variables and paths are bytes. In a string, one that is not part of UTF-8 is U+DC00 plus its value.
import { isUtf8 } from 'node:buffer';

const strayByte = /([\udc80-\udcff])/u;

export function textOfBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  let text = '';
  for (let at = 0; at < bytes.length;) {
    const length = [1, 2, 3, 4].find((length) => isUtf8(bytes.subarray(at, at + length)));
    text += length ? bytes.toString('utf8', at, at + length) : String.fromCharCode(0xdc00 + bytes[at]!);
    at += length ?? 1;
  }
  return text;
}

export const bytesOf = (text: string): Buffer =>
  Buffer.concat(
    text.split(strayByte).map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0)) : Buffer.from(part))),
  );

/** What Node makes of the same bytes. */
export const approximately = (text: string): string =>
  text.isWellFormed() ? text : bytesOf(text).toString();

export const withoutStrayBytes = (text: string): string =>
  text
    .split(strayByte)
    .filter((_, at) => at % 2 === 0)
    .join('?');
