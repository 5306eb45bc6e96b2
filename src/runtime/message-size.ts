import { serverHas } from '../quirks/index.js';

const variable = 'PMIX_MCA_ptl_base_max_msg_size';
const mebibyte = 2 ** 20;
const roomForHeaders = 1024;

/** At least the bytes that data in the addon's form takes when packed. */
export function sizeOnWire(wire: unknown): number {
  if (typeof wire === 'string') return 5 + Buffer.byteLength(wire);
  if (Array.isArray(wire)) return wire.reduce((sum: number, item) => sum + sizeOnWire(item), 5);
  // libpmix packs a fraction as text.
  if (typeof wire === 'number' && !Number.isSafeInteger(wire)) return 32;
  return 10 + (ArrayBuffer.isView(wire) ? wire.byteLength : 0);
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
