// The processes of each job that run on this node, and the memory that those of this package share.
import { unlinkSync } from 'node:fs';
import { dropOldest, entryFor, namesIn } from '../base/collections.js';
import { delays } from '../base/delays.js';
import { jobsOf, type Proc } from '../base/proc.js';
import { poll } from '../base/timers.js';
import { native } from '../binding/addon.js';
import { launcherHas, serverHas } from '../quirks/index.js';
import type { Runtime } from '../runtime/runtime.js';
import { fromOtherNode, Gets, type Found, type Wanted } from './get.js';

/** A job's part of this node. */
export class Neighbourhood {
  /** By rank, each process's place among those on this node. */
  readonly places: ReadonlyMap<number, number>;
  /** By place, a positive number for each rank that uses this package. Undefined where the job has no folder. */
  readonly handles: Int32Array | undefined;
  #fetches: Int32Array | undefined;

  constructor(
    readonly nspace: string,
    readonly size: number,
    ranks: readonly number[],
    private readonly folder: string | undefined,
  ) {
    this.places = new Map(ranks.toSorted((a, b) => a - b).map((rank, place) => [rank, place]));
    this.handles = this.share('handles', 1);
  }

  /** Shows the others that a rank uses this package, until the result is closed. */
  countHandle(rank: number): { close(): void } {
    const place = this.places.get(rank);
    const add = (step: number) =>
      void (this.handles && place !== undefined && Atomics.add(this.handles, place, step));
    add(1);
    return { close: () => add(-1) };
  }

  /**
   * Runs a fetch of this job's values from another node, but not while processes on the other side make one: the
   * job's own, or those of other jobs.
   */
  async fetchApart<T>(isOwn: boolean, fetch: () => Promise<T>): Promise<T> {
    const counts = (this.#fetches ??= this.share('fetches', 2));
    if (!counts) return fetch();
    const [mine, theirs] = isOwn ? [0, 1] : [1, 0];
    const leave = () => void (Atomics.sub(counts, mine, 1) <= 0 && Atomics.add(counts, mine, 1));
    const isFree = () => Atomics.load(counts, theirs) <= 0;
    // The job's own processes have the right of way.
    const enter = () => (Atomics.add(counts, mine, 1), isFree() || (leave(), false));
    if (isOwn) Atomics.add(counts, mine, 1);
    if (!(await poll(isOwn ? isFree : enter, delays.otherFetch, false))) {
      Atomics.store(counts, theirs, 0);
      if (!isOwn) Atomics.add(counts, mine, 1);
    }
    return fetch().finally(leave);
  }

  /** The table of this name, which starts as zeros and has `width` cells for each place. */
  share(name: string, width: number): Int32Array | undefined {
    if (this.folder === undefined || this.places.size === 0) return undefined;
    const bytes = this.places.size * width * Int32Array.BYTES_PER_ELEMENT;
    const memory = native.shareFile(this.#fileOf(name), bytes);
    return memory ? new Int32Array(memory) : undefined;
  }

  /** Those that have the table keep it, and the next of this name starts as zeros. */
  unshare(name: string): void {
    try {
      unlinkSync(this.#fileOf(name));
    } catch {
      // Another member was first.
    }
  }

  #fileOf(name: string): string {
    // A host may give all nodes one folder, or use it again. The server's address tells them apart.
    const facts = [process.env['PMIX_SERVER_URI41'], this.nspace, name].join('\0');
    return `${this.folder!}/node.pmix.1.${native.digest(facts)}`;
  }
}

const mostJobs = 1024;

export class Neighbours {
  /** It is never forgotten. */
  #own: Neighbourhood | undefined;
  readonly #jobs = new Map<string, Neighbourhood>();
  /** Callers that share a lookup go on in the order of their calls. */
  readonly #lookups = new Map<string, Promise<Neighbourhood | undefined>>();

  constructor(private readonly runtime: Runtime) {}

  known(nspace: string): Neighbourhood | undefined {
    return nspace === this.#own?.nspace ? this.#own : this.#jobs.get(nspace);
  }

  /** What `hasAll` needs; undefined if that is known. */
  learnOf(procs: readonly Proc[]): Promise<unknown> | undefined {
    const unknown = jobsOf(procs).filter((nspace) => !this.known(nspace));
    return unknown.length > 0 ? Promise.all(unknown.map((nspace) => this.of(nspace))) : undefined;
  }

  /** Whether all of `procs` are known to run on this node. */
  hasAll(procs: readonly Proc[]): boolean {
    return procs.every(({ nspace, rank, isWildcard }) => {
      const job = this.known(nspace);
      return job && (isWildcard ? job.places.size === job.size : job.places.has(rank));
    });
  }

  /** Undefined for a job that this node's server does not know, or not yet. */
  async of(nspace: string): Promise<Neighbourhood | undefined> {
    return (
      this.known(nspace) ??
      entryFor(this.#lookups, nspace, () => this.#lookUp(nspace).finally(() => this.#lookups.delete(nspace)))
    );
  }

  async #lookUp(nspace: string): Promise<Neighbourhood | undefined> {
    const gets = this.runtime.part(Gets);
    const size = await gets.knownHere(nspace, 'PMIX_JOB_SIZE');
    if (size === undefined) return undefined;
    const ranks = namesIn(await gets.knownHere(nspace, 'PMIX_LOCAL_PEERS')).map(Number);
    const folder = launcherHas('lacksJobFolder')
      ? process.env['PMIX_SERVER_TMPDIR']
      : await gets.knownHere(nspace, 'PMIX_NSDIR');
    const job = new Neighbourhood(nspace, size, ranks, folder ?? undefined);
    if (nspace === this.runtime.self.nspace) this.#own = job;
    else dropOldest(this.#jobs.set(nspace, job), mostJobs);
    return job;
  }
}

/** Has this node's server ask the owner's node again. */
export function fetchFromOwner(runtime: Runtime, wanted: Wanted): Promise<Found> {
  const [nspace] = wanted.proc;
  const fetch = () => runtime.part(Gets).one(wanted, fromOtherNode());
  const mayDouble = launcherHas('fetchesFromOtherNodes') && serverHas('sharedFetchDoublesSession');
  const job = mayDouble ? runtime.part(Neighbours).known(nspace) : undefined;
  return job?.fetchApart(nspace === runtime.self.nspace, fetch) ?? fetch();
}
