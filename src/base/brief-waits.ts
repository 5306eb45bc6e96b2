import { delays } from './delays.js';
import { now } from './timers.js';

const atOnce = Promise.resolve();

/** Waits on the spot for a result that is about to come, which is cheaper than a turn of the event loop. */
export class BriefWaits {
  #sliceEnd: number | undefined;
  #isScheduled = false;
  #toSkip = 0;
  #backOff = 0;

  /** `wait` returns whether anything came. `onTurn` runs when the event loop turns after a slice. */
  constructor(
    private readonly wait: () => boolean,
    private readonly onTurn: () => void,
  ) {}

  /** Waits once the caller has returned. Waits that were in vain make further ones rarer. */
  expectSoon(): void {
    if (this.#isScheduled || !this.mayWait()) return;
    this.#isScheduled = true;
    void atOnce.then(this.#waitNow);
  }

  /** For a caller that waits in a way of its own, and then has to `note` how that went. */
  mayWait(): boolean {
    return !(this.#toSkip > 0 && this.#toSkip--);
  }

  note(hasCome: boolean): boolean {
    this.#toSkip = this.#backOff = hasCome ? 0 : Math.min(this.#backOff * 2 + 1, 63);
    return hasCome;
  }

  /** Begins a slice if there is none. Results that follow each other give way to timers and I/O at its end. */
  sliceHasTime(): boolean {
    if (this.#sliceEnd !== undefined) return now() < this.#sliceEnd;
    this.#sliceEnd = now() + delays.resultSlice;
    setImmediate(() => {
      this.#sliceEnd = undefined;
      this.onTurn();
    });
    return true;
  }

  readonly #waitNow = (): void => {
    this.#isScheduled = false;
    if (this.sliceHasTime()) this.note(this.wait());
  };
}
