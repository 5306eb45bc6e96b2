// What the members on one node know of each other in one series of collectives. Each has a row of shared memory.
import { Proc } from '../base/proc.js';
import { native } from '../binding/addon.js';
import type { ArgumentsOf } from '../binding/operations.js';
import type { Neighbourhood } from '../role/neighbours.js';

/** The calls that have succeeded or are under way. One that fails is taken back, so a retry counts as the same. */
const entered = 0;
const succeeded = 1;
/** The number of the fence whose answer the member waits for, or 0. */
const waiting = 2;
/** The status with which that fence has failed for a neighbour. */
const refused = 3;
/** Whether anybody has ever slept until this row changes. */
const watched = 4;
const width = 5;

interface Seat {
  proc: Proc;
  row: Int32Array;
  /** One cell, which is positive while the member uses this package. */
  handles: Int32Array;
}

type Change = ArgumentsOf<'awaitChange'>;

/** In place of a count of handles, for a member that the others must not wait for. */
const neverMarked = -(2 ** 30);

const isMarked = ({ handles }: Seat) => Atomics.load(handles, 0) > 0;

export class Sheet {
  readonly spansNodes: boolean;
  hasSucceeded = false;
  #own: Int32Array = new Int32Array(width);
  #ownHandles: Int32Array = new Int32Array(1);
  /** The other members on this node. */
  readonly #seats: Seat[] = [];
  readonly #sharers: Neighbourhood[] = [];

  /** `isFinal` says that `jobs` has all those with a member on this node. */
  constructor(
    readonly name: string,
    self: Proc,
    readonly members: readonly Proc[],
    jobs: ReadonlyArray<Neighbourhood | undefined>,
    readonly isFinal: boolean,
  ) {
    this.spansNodes = jobs.includes(undefined);
    for (const job of jobs) {
      if (!job) continue;
      const named = members.filter(({ nspace }) => nspace === job.nspace);
      const isWhole = named.some(({ isWildcard }) => isWildcard);
      const here = isWhole
        ? [...job.places.keys()]
        : named.map(({ rank }) => rank).filter((rank) => job.places.has(rank));
      this.spansNodes ||= here.length < (isWhole ? job.size : named.length);
      const isShared = here.length > (jobs.length === 1 ? 1 : 0);
      const rows = isShared ? job.share(name, width) : undefined;
      if (rows) this.#sharers.push(job);
      for (const rank of here) {
        const [proc, place] = [new Proc(job.nspace, rank), job.places.get(rank)!];
        const row = rows?.subarray(place * width, (place + 1) * width) ?? new Int32Array(width);
        const handles = job.handles?.subarray(place, place + 1) ?? new Int32Array(1);
        if (!proc.equals(self)) this.#seats.push({ proc, row, handles: rows ? handles : new Int32Array(1) });
        else {
          [this.#own, this.#ownHandles] = [row, handles];
          if (isShared && !rows) this.stopMarking();
        }
      }
    }
  }

  enter(): void {
    const own = this.#own;
    let done = Atomics.load(own, succeeded);
    if (done === Atomics.load(own, entered)) {
      // A call can have succeeded for the others alone, or with another program as this rank.
      for (const { row } of this.#seats) done = Math.max(done, Atomics.load(row, succeeded));
      Atomics.store(own, succeeded, done);
      Atomics.store(own, entered, done);
    }
    Atomics.store(own, refused, 0);
    Atomics.add(own, entered, 1);
    this.#announce(entered);
  }

  /** Whether all members are on this node and make marks. */
  isAllInSight(): boolean {
    return !this.spansNodes && this.#seats.every(isMarked);
  }

  /** Whether all on this node make marks, and have entered the next call to succeed. */
  haveAllEntered(): boolean {
    return this.#seats.every(this.#hasEntered);
  }

  readonly #hasEntered = (seat: Seat) => Atomics.load(seat.row, entered) >= this.next && isMarked(seat);

  leave(isSuccess: boolean): void {
    Atomics.add(this.#own, isSuccess ? succeeded : entered, isSuccess ? 1 : -1);
    this.hasSucceeded ||= isSuccess;
  }

  /** For the last call of a series, once it has succeeded. */
  discard(): void {
    for (const job of this.#sharers) job.unshare(this.name);
  }

  /** The members on this node that make no marks: those in other languages, and those that have not begun. */
  unmarked(): Proc[] {
    return this.#seats.filter((seat) => !isMarked(seat)).map(({ proc }) => proc);
  }

  /** Settles for everyone that those of `procs` that have not begun never will. */
  giveUpOn(procs: readonly Proc[]): void {
    for (const { proc, handles } of this.#seats)
      if (procs.includes(proc)) Atomics.compareExchange(handles, 0, 0, neverMarked);
  }

  get isShared(): boolean {
    return this.#sharers.length > 0;
  }

  /** Tells the others not to count on this rank's shared memory. */
  stopMarking(): void {
    Atomics.store(this.#ownHandles, 0, neverMarked);
  }

  /** Whether it is settled that a member on this node makes no marks. */
  get isMixed(): boolean {
    const cells = [this.#ownHandles, ...this.#seats.map(({ handles }) => handles)];
    return cells.some((cell) => Atomics.load(cell, 0) < 0);
  }

  /** Those that make marks and have not entered the next call to succeed. */
  absent(): Proc[] {
    const next = this.next;
    return this.#seats
      .filter((seat) => Atomics.load(seat.row, entered) < next && isMarked(seat))
      .map(({ proc }) => proc);
  }

  isCompleteElsewhere(): boolean {
    return this.#seats.some(({ row }) => Atomics.load(row, succeeded) >= this.next);
  }

  /** What to sleep on until another member has entered; undefined once all have. */
  nextEntry(milliseconds: number): Change | undefined {
    const next = this.next;
    for (const seat of this.#seats) {
      const count = Atomics.load(seat.row, entered);
      if (count >= next || !isMarked(seat)) continue;
      Atomics.store(seat.row, watched, 1);
      return [seat.row, entered, count, Math.ceil(milliseconds)];
    }
    return undefined;
  }

  awaitAnswer(): void {
    Atomics.store(this.#own, waiting, this.next);
  }

  /** Passes a fence's failure on to the members that are in it. */
  answered(status: number): void {
    const next = this.next;
    if (status !== 0) {
      for (const { row } of this.#seats)
        if (Atomics.load(row, entered) === next) Atomics.store(row, refused, status);
    }
    Atomics.store(this.#own, waiting, 0);
    this.#announce(waiting);
  }

  /** What to sleep on until another member has had its answer to this fence; undefined once all have. */
  nextAnswer(milliseconds: number): Change | undefined {
    const next = this.next;
    const row = this.#seats.find((seat) => Atomics.load(seat.row, waiting) === next)?.row;
    if (row) Atomics.store(row, watched, 1);
    return row && [row, waiting, next, Math.ceil(milliseconds)];
  }

  refusal(): number {
    return Atomics.load(this.#own, refused);
  }

  /** The number of the next call to succeed, which is the same for all members that share the sheet. */
  get next(): number {
    return Atomics.load(this.#own, succeeded) + 1;
  }

  #announce(cell: number): void {
    if (Atomics.load(this.#own, watched)) native.announceChange(this.#own, cell);
  }
}
