// The data types that libpmix cannot carry inside a value (test/upstream/types.c).
import { PmixError } from '../base/errors.js';
import { show } from '../base/show.js';
import { eitherHas } from '../quirks/index.js';
import type { LibpmixQuirk } from '../quirks/libpmix.js';
import { versionsWithout } from '../quirks/support.js';

const lostWith = (quirk: LibpmixQuirk | 'always', types: string) =>
  types.split(/\s+/).map((type) => [type, quirk] as const);

const quirksByType = new Map([
  ...lostWith('lacksStatsTypes', 'diskStats diskStats[] netStats netStats[]'),
  ...lostWith('lacksResourceTypes', 'device device[] resourceUnit resourceUnit[] resourceBlockDirective'),
  ...lostWith(
    'garblesRareTypes',
    `cpuset cpuset[] topology topology[] regex2 regex2[] allocInheritance allocInheritance[] nodePid[] array[]
    command[] procState[] jobState[] linkState[] allocDirective[] resourceBlockDirective[] iofChannel[]
    deviceType[] locality[] compressedBytes[] dataBuffer[] storageMedium[] storageAccessibility[]
    storagePersistence[] storageAccessType[]`,
  ),
  ...lostWith(
    'always',
    `undefined[] command infoFlags iofChannel nodePid dataType dataType[] dataBuffer regex regex[]
    compressedString procStats procStats[] nodeStats nodeStats[]`,
  ),
]);

const unsupported = (detail: string) => new PmixError('PMIX_ERR_NOT_SUPPORTED', { detail });

/** Refuses a type that would not arrive as it was sent. */
export function checkCarried(type: string, what: string): void {
  const quirk = quirksByType.get(type);
  if (!quirk) return;
  if (quirk === 'always') throw unsupported(`${what}: no libpmix carries the type '${type}' inside a value.`);
  const { needed, found } = versionsWithout(quirk) ?? {};
  if (needed)
    throw unsupported(
      `${what}: the type '${type}' needs PMIx ${needed} inside a value, and this is ${found}.`,
    );
}

const unpackable = new Set(['undefined', 'pointer', 'regex', 'dataType', 'procStats', 'nodeStats']);

/** Refuses a type that PMIx_Data_unpack would not give back. It reports by itself those that it lacks. */
export function checkPacked(type: string, what: string): void {
  if (unpackable.has(type)) throw unsupported(`${what}: no libpmix packs and unpacks the type '${type}'.`);
}

/** libpmix takes a regex for a C string, and crashes on a kind that it has no parser for. */
export function checkRegex(bytes: Uint8Array, what: string): void {
  const kinds = eitherHas('lacksNativeRegex') ? ['raw:'] : ['raw:', 'pmix['];
  const start = Buffer.from(bytes.subarray(0, 5)).toString('latin1');
  if (kinds.some((kind) => start.startsWith(kind)) && bytes.indexOf(0) === bytes.length - 1) return;
  throw new TypeError(
    `${what} takes what generateRegex or getTyped gave, or text that starts with ${kinds.join(' or ')} and ` +
      `ends in a zero byte; got ${show(bytes)}`,
  );
}
