import { memoized } from '../base/collections.js';
import type { ProcLike } from '../base/proc.js';
import { releaseOf, type Release } from '../binding/release.js';

/** From the first release with a quirk to the first without it, if there is one yet. */
type Span = readonly [came: string, went?: string];

export interface Quirk {
  /** Branches are mended apart, so a fault can go and come again. */
  in: readonly Span[];
  /** Its reproducer in test/upstream, or else the place in the product's source. */
  see: string;
  symptom: string;
  /** Which of a launcher's servers have it, if not all. */
  where?: (server: Peer) => boolean;
}

/** What is known of a server. */
export interface Peer extends ProcLike {
  /** That of its libpmix. */
  readonly version?: string | undefined;
  readonly pid?: number | undefined;
  /** For the server that started this process: the job that the process is in. */
  readonly job?: string;
}

export const before = (went: string): Span[] => [['0', went]];
export const between = (came: string, went: string): Span[] => [[came, went]];
export const since = (came: string): Span[] => [[came]];
export const always = since('0');

/** Says of one product's releases which quirks they have. */
export class Table<Name extends string> {
  readonly #spans = memoized((release: Release) =>
    memoized((name: Name) => {
      const covers = ([came, went]: Span) =>
        release >= releaseOf(came)! && !(went && release >= releaseOf(went)!);
      return this.quirks[name].in.find(covers) ?? null;
    }),
  );

  constructor(readonly quirks: Readonly<Record<Name, Quirk>>) {}

  lists(name: string): name is Name {
    return name in this.quirks;
  }

  has(release: Release, name: Name): boolean {
    return this.#spans(release)(name) !== null;
  }

  /** The next release after this one that is free of its quirk, as one would write it. */
  mendedIn(release: Release, name: Name): string | undefined {
    return this.#spans(release)(name)?.[1];
  }
}
