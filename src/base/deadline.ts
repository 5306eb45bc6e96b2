import { onAbort } from './abort.js';
import { delays } from './delays.js';
import { PmixError } from './errors.js';
import { show } from './show.js';
import type { Status } from './statuses.js';
import { after, now } from './timers.js';

/** What every call that waits takes last. */
export interface CallOptions {
  /** Stops the waiting and rejects with the signal's reason. PMIx cannot take the request itself back. */
  signal?: AbortSignal | undefined;
}

export function checkOptions(options: CallOptions | undefined): AbortSignal | undefined {
  if (options === undefined) return undefined;
  if (typeof options !== 'object' || options === null) {
    throw new TypeError(`The options are an object; got ${show(options)}`);
  }
  const { signal } = options;
  if (signal !== undefined && !(signal instanceof AbortSignal)) {
    throw new TypeError(`The option signal takes an AbortSignal; got ${show(signal)}`);
  }
  signal?.throwIfAborted();
  return signal;
}

/** When a call stops waiting. Each call makes one at its start, and hands it down to all its stages. */
export class Deadline {
  #signal: AbortSignal | undefined;
  #end: number;
  #call: Deadline = this;
  #failure: Promise<Error> | undefined;

  /** `subject` is what the call is about. `seconds` count as PMIX_TIMEOUT does, so 0 is no limit. */
  constructor(
    readonly operation: string,
    options?: CallOptions,
    readonly subject?: string,
    seconds = 0,
  ) {
    this.#signal = checkOptions(options);
    this.#end = seconds > 0 ? now() + seconds * 1000 : Infinity;
  }

  get signal(): AbortSignal | undefined {
    return this.#signal;
  }

  /** The deadline that the call began with. */
  get call(): Deadline {
    return this.#call;
  }

  /** Infinity without a time limit, and negative once it has passed. */
  get millisecondsLeft(): number {
    return this.#end === Infinity ? Infinity : this.#end - now();
  }

  /** The same, for a stage that also fails with the error that `failure` gives. A signal takes far longer to make. */
  or(failure: Promise<Error>): Deadline {
    return this.#stage(
      this.#signal,
      this.#end,
      this.#failure ? Promise.race([this.#failure, failure]) : failure,
    );
  }

  /** The same, without the time limit. */
  untimed(): Deadline {
    return this.#stage(this.#signal, Infinity, this.#failure);
  }

  /** For a stage that ends by itself, or only at `signal`. */
  lifted(signal?: AbortSignal): Deadline {
    return this.#stage(signal, Infinity);
  }

  /** A failure of this call. */
  error(status: Status, detail?: string): PmixError {
    return new PmixError(status, { operation: this.operation, detail });
  }

  /** Settles as `work` does, unless the signal aborts or the time is up first. */
  race<T>(work: Promise<T>): Promise<T> {
    const failure = this.#failure;
    const raced = !failure
      ? work
      : new Promise<T>((resolve, reject) => {
          void failure.then(reject);
          work.then(resolve, reject);
        });
    return !this.#signal && this.#end === Infinity ? raced : this.#timed(raced);
  }

  #timed<T>(work: Promise<T>): Promise<T> {
    const { signal } = this;
    let timer: NodeJS.Timeout | undefined;
    let forget = () => {};
    return new Promise<T>((resolve, reject) => {
      work.then(resolve, reject);
      if (signal?.aborted) return reject(signal.reason);
      forget = onAbort(signal, () => reject(signal!.reason));
      const timeOut = () => reject(this.error('PMIX_ERR_TIMEOUT'));
      if (this.#end < Infinity) timer = after(this.millisecondsLeft + delays.launcherTimeout, timeOut);
    }).finally(() => {
      clearTimeout(timer);
      forget();
    });
  }

  #stage(signal: AbortSignal | undefined, end: number, failure?: Promise<Error>): Deadline {
    const stage = new Deadline(this.operation, undefined, this.subject);
    stage.#signal = signal;
    stage.#end = end;
    stage.#failure = failure;
    stage.#call = this.#call;
    return stage;
  }
}

/** For a call that the package makes by itself, beside the one that its user waits for. */
export class SideDeadline extends Deadline {}
