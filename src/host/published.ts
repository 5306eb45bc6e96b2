// The values that processes publish and look up.
import { PmixError } from '../base/errors.js';
import { persistences, ranges } from '../base/generated/constants.js';
import type { Proc } from '../base/proc.js';
import type { StatusName } from '../base/statuses.js';
import { after } from '../base/timers.js';
import type { Info } from '../codec/attributes.js';
import type { Typed } from '../codec/values.js';
import type { ProcessTable } from './table.js';

interface Entry {
  proc: Proc;
  key: string;
  value: Typed;
  range: number;
  persistence: number;
}

type Wishes = Pick<Info, 'PMIX_RANGE' | 'PMIX_PERSISTENCE' | 'PMIX_WAIT' | 'PMIX_TIMEOUT'>;

interface Waiter {
  proc: Proc;
  retry(): void;
  giveUp(status: StatusName): void;
}

/** On one node, a range wider than a job is everybody. */
function rangeOf({ PMIX_RANGE: range }: Wishes): number {
  const isNarrow = range === ranges.PMIX_RANGE_PROC_LOCAL || range === ranges.PMIX_RANGE_NAMESPACE;
  return isNarrow ? range : ranges.PMIX_RANGE_SESSION;
}

function reaches(range: number, from: Proc, to: Proc): boolean {
  if (range === ranges.PMIX_RANGE_PROC_LOCAL) return from.equals(to);
  return range !== ranges.PMIX_RANGE_NAMESPACE || from.nspace === to.nspace;
}

const narrowestFirst: number[] = [
  ranges.PMIX_RANGE_PROC_LOCAL,
  ranges.PMIX_RANGE_NAMESPACE,
  ranges.PMIX_RANGE_SESSION,
];

export class PublishedValues {
  readonly #entries = new Map<string, Entry[]>();
  readonly #waiters = new Set<Waiter>();

  constructor(private readonly table: ProcessTable) {}

  /** All or nothing. */
  publish(proc: Proc, data: ReadonlyArray<readonly [string, Typed]>, wishes: Wishes = {}): void {
    const range = rangeOf(wishes);
    const persistence = wishes.PMIX_PERSISTENCE ?? persistences.PMIX_PERSIST_APP;
    const isTaken = (key: string) =>
      this.#entries.get(key)?.some((entry) => entry.range === range && reaches(range, entry.proc, proc));
    if (new Map(data).size < data.length || data.some(([key]) => isTaken(key))) {
      throw new PmixError('PMIX_ERR_DUPLICATE_KEY');
    }
    for (const [key, value] of data) {
      const entries = [...(this.#entries.get(key) ?? []), { proc, key, value, range, persistence }];
      entries.sort((a, b) => narrowestFirst.indexOf(a.range) - narrowestFirst.indexOf(b.range));
      this.#entries.set(key, entries);
    }
    for (const waiter of this.#waiters) waiter.retry();
  }

  /** With `PMIX_WAIT`, resolves once that many of the keys are there; 0 or true means all. */
  lookup(proc: Proc, keys: readonly string[], wishes: Wishes = {}): Promise<Entry[]> {
    const { PMIX_WAIT: wait = false, PMIX_TIMEOUT: seconds = 0 } = wishes;
    const needed =
      wait === false ? 0 : wait === true || wait <= 0 ? keys.length : Math.min(wait, keys.length);
    const isInReach = (entry: Entry) =>
      reaches(entry.range, entry.proc, proc) && reaches(rangeOf(wishes), proc, entry.proc);
    return new Promise((resolve, reject) => {
      const timer = seconds > 0 ? after(seconds * 1000, () => waiter.giveUp('PMIX_ERR_TIMEOUT')) : undefined;
      const stopWaiting = () => {
        clearTimeout(timer);
        this.#waiters.delete(waiter);
      };
      const waiter: Waiter = {
        proc,
        retry: () => {
          const found = keys.flatMap((key) => this.#entries.get(key)?.find(isInReach) ?? []);
          if (found.length < needed) return;
          stopWaiting();
          const isSpent = (entry: Entry) =>
            entry.persistence === persistences.PMIX_PERSIST_FIRST_READ && found.includes(entry);
          this.#remove(isSpent, keys);
          resolve(found);
        },
        giveUp: (status) => {
          stopWaiting();
          reject(new PmixError(status));
        },
      };
      this.#waiters.add(waiter);
      waiter.retry();
    });
  }

  /** No keys means all of the caller's. Returns how many values went. */
  unpublish(proc: Proc, keys: readonly string[], wishes: Wishes = {}): number {
    const isMeant = (entry: Entry) =>
      entry.proc.equals(proc) && (wishes.PMIX_RANGE === undefined || entry.range === rangeOf(wishes));
    return this.#remove(isMeant, keys.length > 0 ? keys : undefined);
  }

  /** `gone` is a rank, a tool, or the wildcard of a job. */
  publisherGone(gone: Proc): void {
    for (const waiter of this.#waiters) {
      if (gone.covers(waiter.proc)) waiter.giveUp('PMIX_ERR_LOST_CONNECTION');
    }
    const appNumber = this.table.rank(gone)?.appNumber;
    const isOfApp = (proc: Proc) =>
      proc.nspace === gone.nspace && this.table.rank(proc)?.appNumber === appNumber;
    const appHasEnded = !this.table.liveRanks().some(({ proc }) => isOfApp(proc));
    this.#remove(({ proc, persistence }) => {
      if (persistence === persistences.PMIX_PERSIST_PROC) return gone.covers(proc);
      if (persistence === persistences.PMIX_PERSIST_APP) return isOfApp(proc) && appHasEnded;
      return persistence === persistences.PMIX_PERSIST_NSPACE && gone.isWildcard && gone.covers(proc);
    });
  }

  close(): void {
    for (const waiter of this.#waiters) waiter.giveUp('PMIX_ERR_UNREACH');
  }

  #remove(isMeant: (entry: Entry) => boolean, keys: Iterable<string> = this.#entries.keys()): number {
    let removed = 0;
    for (const key of keys) {
      const entries = this.#entries.get(key) ?? [];
      const kept = entries.filter((entry) => !isMeant(entry));
      removed += entries.length - kept.length;
      if (kept.length > 0) this.#entries.set(key, kept);
      else this.#entries.delete(key);
    }
    return removed;
  }
}
