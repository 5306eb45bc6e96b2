// Which jobs have ended or are held for a debugger. Either event can come before anybody waits for it.
import { statusTable } from '../base/generated/statuses.js';
import { decodeInfo } from '../codec/decode.js';
import { Registration, type Delivery } from '../runtime/events.js';
import { onRestart } from '../runtime/runtime.js';

/** How a job ended. */
export interface JobResult {
  /** 0, or the exit status of the process that failed first. A launcher's own failure is a negative PMIx status. */
  readonly status: number;
  /** What the launcher says about a failure. */
  readonly message: string | undefined;
}

const maxRemembered = 4096;

/** Something that happens once to a job. */
class Milestone<T> {
  readonly #reached = new Map<string, T>();
  readonly #waiting = new Map<string, Array<(result: T) => void>>();

  reach(nspace: string, result: T): void {
    this.#reached.set(nspace, result);
    if (this.#reached.size > maxRemembered) this.#reached.delete(this.#reached.keys().next().value!);
    for (const resolve of this.#waiting.get(nspace) ?? []) resolve(result);
    this.#waiting.delete(nspace);
  }

  of(nspace: string): Promise<T> {
    if (this.#reached.has(nspace)) return Promise.resolve(this.#reached.get(nspace)!);
    return new Promise((resolve) =>
      this.#waiting.set(nspace, [...(this.#waiting.get(nspace) ?? []), resolve]),
    );
  }
}

export const jobEnd = new Milestone<JobResult>();
export const jobHeld = new Milestone<true>();

let afterJobEnd: (() => void) | undefined;

/** Replaces the one function that is called after any job has ended. */
export const onJobEnd = (listener: () => void): void => void (afterJobEnd = listener);

function receive(delivery: Delivery): void {
  const info = decodeInfo(delivery.info);
  delivery.finish(statusTable.PMIX_EVENT_NO_ACTION_TAKEN, []);
  const nspace = info.PMIX_EVENT_AFFECTED_PROC?.nspace ?? info.PMIX_NSPACE ?? delivery.source?.[0] ?? '';
  if (delivery.status === statusTable.PMIX_READY_FOR_DEBUG) return jobHeld.reach(nspace, true);
  const status = info.PMIX_EXIT_CODE || (info.PMIX_JOB_TERM_STATUS ?? 0);
  jobEnd.reach(nspace, { status, message: info.PMIX_EVENT_TEXT_MESSAGE?.trim() });
  afterJobEnd?.();
}

let watching: Promise<unknown> | undefined;
onRestart(() => void (watching = undefined));

export function watchJobs(): Promise<unknown> {
  const codes = [statusTable.PMIX_EVENT_JOB_END, statusTable.PMIX_READY_FOR_DEBUG];
  return (watching ??= Registration.open(codes, [], receive).catch((error: unknown) => {
    watching = undefined;
    throw error;
  }));
}
