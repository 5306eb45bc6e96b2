import { PmixError } from '../base/errors.js';
import { majorOf, releaseOf } from '../base/release.js';
import { native } from './addon.js';
import { candidates, type LibrarySource } from './candidates.js';
import type { Executable } from './linked.js';

export type { LibrarySource };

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

let loaded: Library | undefined;

/** The release alone, such as `5.0.8`. */
export const versionOf = ({ version }: Library): string | undefined => /\d[\w.]*/.exec(version)?.[0];

/** Loads libpmix once for the process, preferring that of the server with this process id, or of a host's programs. */
export function loadLibrary(serverPid?: number, programs: readonly Executable[] = []): Library {
  if (loaded) return loaded;
  const passedOver: { path: string; reason: string }[] = [];
  const remember = ([path, version]: [string, string], source?: LibrarySource) =>
    (loaded = Object.freeze({ path, version, major: majorOf(releaseOf(version) ?? 0), source, passedOver }));

  const already = native.loaded();
  if (already) return remember(already);
  for (const { path, source } of candidates(serverPid, programs)) {
    if (passedOver.some((one) => one.path === path)) continue;
    try {
      return remember(native.load(path), source);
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
