/** A version that can be compared: 5.0.8 is 5_000_008. A release candidate counts as the release. */
export type Release = number;

/** The first version in a text such as "OpenPMIx 5.0.8 (PMIx Standard: 5.0)", "4.2.2rc2" or "6.1". */
export function releaseOf(text: string | undefined): Release | undefined {
  const [, major, minor = 0, patch = 0] = /(\d+)(?:\.(\d+))?(?:\.(\d+))?/.exec(text ?? '') ?? [];
  return major === undefined ? undefined : Number(major) * 1e6 + Number(minor) * 1e3 + Number(patch);
}

export const showRelease = (release: Release): string =>
  [1e6, 1e3, 1].map((unit) => Math.floor(release / unit) % 1000).join('.');

export const majorOf = (release: Release): number => Math.floor(release / 1e6);
