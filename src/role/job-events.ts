import { dropOldest, entryFor } from '../base/collections.js';
import { deferred } from '../base/deferred.js';
import { statusTable } from '../base/generated/statuses.js';
import { decodeInfo } from '../codec/decode.js';
import type { Runtime } from '../runtime/runtime.js';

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
  readonly #awaited = new Map<string, ReturnType<typeof deferred<T>>>();

  reach(nspace: string, result: T): void {
    dropOldest(this.#reached.set(nspace, result), maxRemembered);
    this.#awaited.get(nspace)?.resolve(result);
    this.#awaited.delete(nspace);
  }

  async of(nspace: string): Promise<T> {
    return this.#reached.get(nspace) ?? entryFor(this.#awaited, nspace, deferred<T>).promise;
  }
}

/** Which jobs have ended or are held for a debugger. Either event can come before anybody waits for it. */
export class JobEvents {
  readonly ended = new Milestone<JobResult>();
  readonly held = new Milestone<true>();
  /** Called after any job has ended. */
  readonly afterEnd = new Set<(job: string) => void>();

  constructor(private readonly runtime: Pick<Runtime, 'events'>) {}

  listen(): Promise<unknown> {
    const codes = [statusTable.PMIX_EVENT_JOB_END, statusTable.PMIX_READY_FOR_DEBUG];
    return this.runtime.events.listen(codes, (delivery) => {
      const info = decodeInfo(delivery.info);
      const nspace = info.PMIX_EVENT_AFFECTED_PROC?.nspace ?? info.PMIX_NSPACE ?? delivery.source?.[0] ?? '';
      if (delivery.status === statusTable.PMIX_READY_FOR_DEBUG) return this.held.reach(nspace, true);
      const status = info.PMIX_EXIT_CODE || (info.PMIX_JOB_TERM_STATUS ?? 0);
      this.ended.reach(nspace, { status, message: info.PMIX_EVENT_TEXT_MESSAGE?.trim() });
      for (const listener of this.afterEnd) listener(nspace);
    });
  }
}
