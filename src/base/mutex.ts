/** Lets work run one piece at a time, in the order of asking. */
export class Mutex {
  /** Undefined while nothing runs. */
  #waiting: Array<() => void> | undefined;

  constructor(private readonly onFree?: () => void) {}

  /** Starts `work` at once if nothing runs. Otherwise `wait` gets the turn, and gives it up by rejecting. */
  async run<T>(work: () => T | Promise<T>, wait = (turn: Promise<void>) => turn): Promise<T> {
    const waiting = this.#waiting;
    this.#waiting ??= [];
    if (waiting) {
      const turn = new Promise<void>((resolve) => waiting.push(resolve));
      await wait(turn).catch((error: unknown) => {
        void turn.then(() => this.#passOn());
        throw error;
      });
    }
    try {
      return await work();
    } finally {
      this.#passOn();
    }
  }

  #passOn(): void {
    const next = this.#waiting!.shift();
    if (next) return next();
    this.#waiting = undefined;
    this.onFree?.();
  }
}
