// Releases as numbers that can be compared, and the form of an entry in a product's table.

/** 5.0.8 is 5_000_008. A release candidate counts as the release. */
export type Release = number;

/** The first version in a text such as "OpenPMIx 5.0.8 (PMIx Standard: 5.0)", "4.2.2rc2" or "6.1". */
export function releaseOf(text: string | undefined): Release | undefined {
  const [, major, minor = 0, patch = 0] = /(\d+)(?:\.(\d+))?(?:\.(\d+))?/.exec(text ?? '') ?? [];
  return major === undefined ? undefined : Number(major) * 1e6 + Number(minor) * 1e3 + Number(patch);
}

export const showRelease = (release: Release): string =>
  [1e6, 1e3, 1].map((unit) => Math.floor(release / unit) % 1000).join('.');

export const majorOf = (release: Release): number => Math.floor(release / 1e6);

/** From the first release with a quirk to the first without it, if there is one yet. */
type Span = readonly [came: string, went?: string];

export interface Quirk {
  /** Branches are mended apart, so a fault can go and come again. */
  in: readonly Span[];
  /** Its reproducer in test/upstream, or else the place in the product's source. */
  see: string;
}

export const before = (went: string): Span[] => [['0', went]];
export const between = (came: string, went: string): Span[] => [[came, went]];
export const since = (came: string): Span[] => [[came]];

/** Says of one product's releases which quirks they have. */
export class Table<Name extends string> {
  readonly #byRelease = new Map<Release, Map<Name, Span | undefined>>();

  constructor(readonly quirks: Readonly<Record<Name, Quirk>>) {}

  has(release: Release, name: Name): boolean {
    return this.#spanOf(release, name) !== undefined;
  }

  /** The next release after this one that is free of its quirk, as one would write it. */
  mendedIn(release: Release, name: Name): string | undefined {
    return this.#spanOf(release, name)?.[1];
  }

  #spanOf(release: Release, name: Name): Span | undefined {
    const known = this.#byRelease.get(release) ?? this.#byRelease.set(release, new Map()).get(release)!;
    if (!known.has(name)) {
      const covers = ([came, went]: Span) =>
        release >= releaseOf(came)! && !(went && release >= releaseOf(went)!);
      known.set(name, this.quirks[name].in.find(covers));
    }
    return known.get(name);
  }
}
