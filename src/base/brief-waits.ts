import { delays } from './delays.js';

const now = Promise.resolve();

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
    if (this.#isScheduled || (this.#toSkip > 0 && this.#toSkip-- > 0)) return;
    this.#isScheduled = true;
    void now.then(this.#waitNow);
  }

  /** Begins a slice if there is none. Results that follow each other give way to timers and I/O at its end. */
  sliceHasTime(): boolean {
    if (this.#sliceEnd !== undefined) return performance.now() < this.#sliceEnd;
    this.#sliceEnd = performance.now() + delays.resultSlice;
    setImmediate(() => {
      this.#sliceEnd = undefined;
      this.onTurn();
    });
    return true;
  }

  readonly #waitNow = (): void => {
    this.#isScheduled = false;
    if (this.sliceHasTime())
      this.#toSkip = this.#backOff = this.wait() ? 0 : Math.min(this.#backOff * 2 + 1, 63);
  };
}
