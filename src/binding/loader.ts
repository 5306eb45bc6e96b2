import { PmixError } from '../base/errors.js';
import { olderKeys } from '../base/generated/attributes.js';
import { olderStatuses } from '../base/generated/statuses.js';
import { olderNames, type StatusName } from '../base/statuses.js';
import { native } from './addon.js';
import { candidates, type LibrarySource } from './candidates.js';
import type { Executable } from './linked.js';
import { majorOf, releaseOf, type Release } from './release.js';

/** The libpmix that this process uses. */
export interface Library {
  readonly path: string;
  /** The library's own words, such as `OpenPMIx 5.0.8 (PMIx Standard: 5.0, …)`. */
  readonly version: string;
  readonly major: number;
  /** Why it was chosen; undefined when another thread loaded it. */
  readonly source: LibrarySource | undefined;
  /** The better candidates that could not be loaded. */
  readonly passedOver: ReadonlyArray<{ readonly path: string; readonly reason: string }>;
}

let loaded: { library: Library; release: Release } | undefined;

function remember(
  [path, version]: [string, string],
  source?: LibrarySource,
  passedOver: Library['passedOver'] = [],
) {
  const stated = releaseOf(version);
  const [release, major] = [stated ?? Infinity, majorOf(stated ?? 0)];
  for (const [name, { before, key }] of Object.entries(olderKeys))
    if (majorOf(release) < before) olderNames.keys.set(name, key);
  for (const [name, { before, status }] of Object.entries(olderStatuses))
    if (majorOf(release) < before) olderNames.statuses.set(name as StatusName, status);
  return (loaded = { library: Object.freeze({ path, version, major, source, passedOver }), release });
}

/** Also one that another thread has loaded. */
function alreadyLoaded(): typeof loaded {
  const found = !loaded && native.loaded();
  return found ? remember(found) : loaded;
}

/** With no library loaded, there is no quirk to make up for. */
export const libraryRelease = (): Release => alreadyLoaded()?.release ?? Infinity;

/** The release alone, such as `5.0.8`. */
export const versionOf = ({ version }: Library): string | undefined => /\d[\w.]*/.exec(version)?.[0];

/** Loads libpmix once for the process, preferring that of the server with this process id, or of a host's programs. */
export function loadLibrary(serverPid?: number, programs: readonly Executable[] = []): Library {
  const already = alreadyLoaded();
  if (already) return already.library;
  const passedOver: { path: string; reason: string }[] = [];
  for (const { path, source } of candidates(serverPid, programs)) {
    if (passedOver.some((one) => one.path === path)) continue;
    try {
      return remember(native.load(path), source, passedOver).library;
    } catch (error) {
      passedOver.push({ path, reason: (error as Error).message });
    }
  }
  throw new PmixError('PMIX_ERR_NOT_AVAILABLE', {
    operation: 'Loading libpmix',
    detail: [
      "Install libpmix 4.2 or newer, or set NODE_PMIX_LIBRARY to the path of your launcher's libpmix.so.2. Tried:",
      ...passedOver.map(({ path, reason }) => `  ${path}: ${reason}`),
      "Where the system's is too old, as on Ubuntu 22.04 and RHEL 8 and 9, take conda-forge's:",
      '  micromamba create -n pmix -c conda-forge libpmix && micromamba activate pmix',
      ...(process.env['NODE_PMIX_LIBRARY'] ? ['While NODE_PMIX_LIBRARY is set, nothing else is tried.'] : []),
    ].join('\n'),
  });
}

/** Describes the libpmix in use, loading it if no role has yet. A tool calls it after attaching, which chooses. */
export const library = (): Library => loadLibrary();
