import { serverHas } from '../quirks/index.js';

const variable = 'PMIX_MCA_ptl_base_max_msg_size';
const mebibyte = 2 ** 20;
const roomForHeaders = 1024;

/** At least the bytes that data in the addon's form takes when packed. */
export function sizeOnWire(wire: unknown): number {
  let size = 0;
  for (const parts = [wire]; parts.length > 0;) {
    const part = parts.pop();
    if (Array.isArray(part)) for (let at = 0; at < part.length; at++) parts.push(part[at]);
    size += ownSize(part);
  }
  return size;
}

function ownSize(part: unknown): number {
  if (typeof part === 'string') return 5 + Buffer.byteLength(part);
  // libpmix packs a fraction as text.
  if (typeof part === 'number') return Number.isSafeInteger(part) ? 10 : 32;
  return Array.isArray(part) ? 5 : 10 + (ArrayBuffer.isView(part) ? part.byteLength : 0);
}

export function checkMessageSize(bytes: number, what: () => string): void {
  if (bytes + roomForHeaders < mebibyte) return;
  const limit = Number(process.env[variable] ?? (serverHas('limitsMessagesByDefault') ? 32 : 0));
  if (!(limit > 0) || bytes + roomForHeaders <= limit * mebibyte) return;
  throw new RangeError(
    `${what()} takes ${Math.ceil(bytes / mebibyte)} MiB, and libpmix drops a connection on a message of more ` +
      `than ${limit} MiB. To raise that, set ${variable} for the launcher and the job.`,
  );
}
