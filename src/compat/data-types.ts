// The data types that libpmix cannot carry inside a value. It loses or garbles them, or crashes, in the
// client or in the launcher. test/upstream/types.c shows it.
import { PmixError } from '../core/errors.js';
import { show } from '../core/show.js';
import { isNumeric, type Form } from '../core/types.js';
import { libraryMajor, serverMajor } from './version.js';

const versionsOf = (first: number, last: number, types: string) =>
  types.split(/\s+/).map((type) => [type, { first, last }] as const);

const versions = new Map([
  ...versionsOf(4, 5, 'diskStats diskStats[] netStats netStats[]'),
  ...versionsOf(6, Infinity, 'device device[] resourceUnit resourceUnit[] resourceBlockDirective'),
  ...versionsOf(
    7,
    Infinity,
    `cpuset cpuset[] topology topology[] regex2 regex2[] allocInheritance allocInheritance[] nodePid[] array[]
    command[] procState[] jobState[] linkState[] allocDirective[] resourceBlockDirective[] iofChannel[]
    deviceType[] locality[] compressedBytes[] dataBuffer[] storageMedium[] storageAccessibility[]
    storagePersistence[] storageAccessType[]`,
  ),
  ...versionsOf(
    Infinity,
    0,
    `undefined[] command infoFlags iofChannel nodePid dataType dataType[] dataBuffer regex regex[]
    compressedString procStats procStats[] nodeStats nodeStats[]`,
  ),
]);

const majors = () => [libraryMajor(), serverMajor()].filter(Number.isFinite);

const unsupported = (detail: string) => new PmixError('PMIX_ERR_NOT_SUPPORTED', { detail });

/** Refuses a type that would not arrive as it was sent. */
export function checkCarried(type: string, what: string): void {
  const range = versions.get(type);
  if (!range) return;
  const { first, last } = range;
  if (first > last) throw unsupported(`${what}: no libpmix carries the type '${type}' inside a value.`);
  const major = majors().find((candidate) => candidate < first || candidate > last);
  if (major === undefined) return;
  const needed = last === Infinity ? `${first} or later` : `${first} to ${last}`;
  throw unsupported(`${what}: the type '${type}' needs PMIx ${needed} inside a value, and this is ${major}.`);
}

const unpackable = new Set(['undefined', 'pointer', 'regex', 'dataType', 'procStats', 'nodeStats']);

/** Refuses a type that PMIx_Data_unpack would not give back. It reports by itself those that it lacks. */
export function checkPacked(type: string, what: string): void {
  if (unpackable.has(type)) throw unsupported(`${what}: no libpmix packs and unpacks the type '${type}'.`);
}

/** libpmix takes a regex for a C string, and crashes on a kind that it has no parser for. */
export function checkRegex(bytes: Uint8Array, what: string): void {
  const kinds = majors().some((major) => major >= 7) ? ['raw:'] : ['raw:', 'pmix['];
  const start = Buffer.from(bytes.subarray(0, 5)).toString('latin1');
  if (kinds.some((kind) => start.startsWith(kind)) && bytes.indexOf(0) === bytes.length - 1) return;
  throw new TypeError(
    `${what} takes what generateRegex or getTyped gave, or text that starts with ${kinds.join(' or ')} and ` +
      `ends in a zero byte; got ${show(bytes)}`,
  );
}

/** Before libpmix 7, unpacking trusts the lengths and type codes that it finds in the bytes. */
export const unpackCanCrash = (forms: readonly Form[]): boolean =>
  libraryMajor() < 7 && forms.some(({ layout }) => !isNumeric(layout) || layout.kind === 'float');
