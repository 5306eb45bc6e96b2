// libpmix lets a get for a job's wildcard join the request for one of its ranks, and the reverse. The answer then
// serves only its own kind, and the other get waits for ever (test/upstream/wildcard-get.c). So the kinds take turns.
import { entryFor } from '../base/collections.js';

interface Turn {
  isWildcard: boolean;
  gets: number;
  waiting: Array<() => void>;
}

export class JobTurns {
  readonly #turns = new Map<string, Turn>();

  /** The turn of the other kind that a get from this job would have to wait for. */
  obstacle(job: string, isWildcard: boolean): Turn | undefined {
    const turn = this.#turns.get(job);
    return turn?.isWildcard === isWildcard ? undefined : turn;
  }

  run<T>(jobs: readonly string[], isWildcard: boolean, start: () => Promise<T>): Promise<T> {
    for (const job of jobs) {
      const other = this.obstacle(job, isWildcard);
      if (other)
        return new Promise<void>((resume) => other.waiting.push(resume)).then(() =>
          this.run(jobs, isWildcard, start),
        );
    }
    const started = start();
    for (const job of jobs) {
      const turn = entryFor(this.#turns, job, () => ({ isWildcard, gets: 0, waiting: [] }));
      const leave = () => {
        if (--turn.gets > 0) return;
        this.#turns.delete(job);
        for (const resume of turn.waiting) resume();
      };
      turn.gets++;
      started.then(leave, leave);
    }
    return started;
  }
}
